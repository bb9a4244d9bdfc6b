"""The lines in Open Threads that say a pattern has reached its threshold."""

import re

from hubtool.extract.patterns.find import recommendation
from hubtool.hub import files
from hubtool.hub.context_file import context_section
from hubtool.hub.draft import Draft
from hubtool.hub.known_patterns import known_patterns
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import Section
from hubtool.memory import events
from hubtool.memory.ids import line_digest
from hubtool.memory.state import THRESHOLD

MARK = "PATTERN THRESHOLD"
MOST_STANDING = 5

_NUMBER = re.compile(r"(\d{1,8})[.)] ")


def flag_patterns(draft: Draft) -> list[str]:
    """Add a line for each pattern that is due one, as far as there is room. Returns what to print."""
    retire_flags(draft)
    lines = [words(plain(line)) for line in draft.page(files.CONTEXT).lines if MARK in line]
    room = MOST_STANDING - sum(MARK in line for line in _open_threads(draft).body)
    due = [
        (pattern.occurrences, pattern.known)
        for pattern in known_patterns(draft).values()
        if pattern.is_live and pattern.occurrences >= THRESHOLD and pattern.known.id not in draft.memories.flags
        if not any(f" {words(pattern.known.text)} at count" in line for line in lines)  # someone else's flag
    ]
    announcements = []
    for count, pattern in sorted(due, key=lambda pair: (-pair[0], pair[1].id))[: max(room, 0)]:
        section = context_section(draft, files.OPEN_THREADS)
        number = 1 + max((int(found[1]) for line in section.body if (found := _NUMBER.match(line))), default=0)
        advice = recommendation(pattern.kind, pattern.text)
        text = escape(f"{pattern.text} at count {count} — {advice}")
        line = draft.claim(f"{number}. **{MARK} ({draft.hub.context.today}):** {text}")
        section.append_entries([line])
        draft.record(events.Flagged(pattern.id, line_digest(line)), shown=True)
        announcements.append(f"{MARK}: {pattern.text} reached count {count} — {advice}")
    return announcements


def retire_flags(draft: Draft) -> None:
    """Remove the unedited lines of patterns that are no longer live, and doubles that a merge left."""
    if not draft.memories.flags:
        return
    section = _open_threads(draft)
    owners = {digest: flagged for flagged, digests in draft.memories.flags.items() for digest in digests}
    unshown = {key for key, pattern in known_patterns(draft).items() if pattern.is_live}
    spent = []
    for index, line in enumerate(section.body):
        if (owner := owners.get(line_digest(line))) in unshown:
            unshown.remove(owner)
        elif owner:
            spent.append(index)
    for index in reversed(spent):
        section.remove(index, index + 1)


def _open_threads(draft: Draft) -> Section:
    return draft.parsed(files.CONTEXT).section(files.OPEN_THREADS) or Section.new(files.OPEN_THREADS)

"""The lines in Open Threads that say a pattern has reached its threshold."""

import re

from hubtool.extract.patterns.advice import has_command, recommendation
from hubtool.hub import files
from hubtool.hub.context_file import context_section
from hubtool.hub.draft import Draft
from hubtool.hub.known_patterns import KnownPattern, known_patterns
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import Section, bare
from hubtool.store import events
from hubtool.store.facts import Fact
from hubtool.store.ids import line_digest
from hubtool.store.state import THRESHOLD

MARK = "PATTERN THRESHOLD"
MOST_STANDING = 5

_NUMBER = re.compile(r"(\d{1,8})[.)] ")
_LABEL_END = ":** "


class Invoked(Fact, frozen=True):
    """The logs show a slash command or a skill of this name in use."""


def flag_patterns(draft: Draft) -> list[str]:
    """Keep the counts current, and add the lines that are due, as far as there is room. Returns what to print."""
    retire_flags(draft)
    advised, section = _advised(draft), _open_threads(draft)
    for index, owner in _own_lines(draft, section).items():
        label = section.body[index].partition(_LABEL_END)[0]
        if (line := f"{label}{_LABEL_END}{_statement(*advised[owner])}") != bare(section.body[index]):
            section.body[index] = _flagged(draft, owner, line)

    lines = [words(plain(line)) for line in draft.page(files.CONTEXT).lines if MARK in line]
    due = [
        (pattern, advice)
        for key, (pattern, advice) in advised.items()
        if key not in draft.memories.flags
        if not any(f" {words(pattern.known.text)} at count" in line for line in lines)  # someone else's flag
    ]
    due.sort(key=lambda pair: (pair[0].known.kind != "rule", -pair[0].occurrences, pair[0].known.id))
    announcements = []
    for pattern, advice in due[: max(MOST_STANDING - sum(MARK in line for line in section.body), 0)]:
        section = context_section(draft, files.OPEN_THREADS)
        number = 1 + max((int(found[1]) for line in section.body if (found := _NUMBER.match(line))), default=0)
        line = f"{number}. **{MARK} ({draft.hub.context.today}){_LABEL_END}{_statement(pattern, advice)}"
        section.append_entries([_flagged(draft, pattern.known.id, line)])
        announcements.append(f"{MARK}: {pattern.known.text} reached count {pattern.occurrences} — {advice}")
    return announcements


def retire_flags(draft: Draft) -> None:
    """Remove the unedited lines of patterns that ask for nothing any more, and doubles that a merge left."""
    if not draft.memories.flags:
        return
    section, advised = _open_threads(draft), _advised(draft)
    spent = [index for index, owner in _own_lines(draft, section).items() if not advised.pop(owner, None)]
    for index in reversed(spent):
        section.remove(index, index + 1)


def _advised(draft: Draft) -> dict[str, tuple[KnownPattern, str]]:
    """By id, the patterns at their threshold about which the person could do something, and what."""
    found, commands = {}, draft.memories.facts.of(Invoked)
    for key, pattern in known_patterns(draft).items():
        known = pattern.known
        if pattern.is_live and pattern.occurrences >= THRESHOLD:
            is_served = known.kind == "habit" and has_command(known.text, known.key, commands)
            if not is_served and (advice := recommendation(known.kind, known.text, known.key)):
                found[key] = (pattern, advice)
    return found


def _statement(pattern: KnownPattern, advice: str) -> str:
    return escape(f"{pattern.known.text} at count {pattern.occurrences} — {advice}")


def _flagged(draft: Draft, pattern_id: str, line: str) -> str:
    draft.record(events.Flagged(pattern_id, line_digest(line)), shown=True)
    return draft.claim(line)


def _own_lines(draft: Draft, section: Section) -> dict[int, str]:
    """The place of each unedited line, with the id of its pattern."""
    owners = {digest: flagged for flagged, digests in draft.memories.flags.items() for digest in digests}
    return {index: owner for index, line in enumerate(section.body) if (owner := owners.get(line_digest(line)))}


def _open_threads(draft: Draft) -> Section:
    return draft.parsed(files.CONTEXT).section(files.OPEN_THREADS) or Section.new(files.OPEN_THREADS)

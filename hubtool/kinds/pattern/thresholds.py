"""The lines in Open Threads that say a pattern has reached its threshold."""

import re

from hubtool.extract.patterns.described import has_command, recommendation
from hubtool.hub import files
from hubtool.hub.blocks import Place, find_section, section_at
from hubtool.hub.draft import Draft
from hubtool.kinds.pattern.entries import KnownPattern, known_patterns
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import Section, bare
from hubtool.store.facts import Fact
from hubtool.store.ids import line_digest
from hubtool.store.state import THRESHOLD

MARK = "PATTERN THRESHOLD"
MOST_STANDING = 5

_PLACE = Place(files.CONTEXT, files.OPEN_THREADS, order=files.CONTEXT_SECTIONS)
_NUMBER = re.compile(r"(\d{1,8})[.)] ")
_LABEL_END = ":** "


class Invoked(Fact, frozen=True):
    """The logs show a slash command or a skill of this name in use."""


def flag_patterns(draft: Draft) -> list[str]:
    """Add the lines that are due, as far as there is room. A pattern gets one once. Returns what to print."""
    show_flags(draft)
    lines = [words(plain(line)) for line in draft.page(files.CONTEXT).lines if MARK in line]
    flagged = set(_owners(draft).values())
    due = [
        (pattern, advice)
        for key, (pattern, advice) in _advised(draft).items()
        if key not in flagged and not any(f" {words(pattern.known.text)} at count" in line for line in lines)
    ]
    due.sort(key=lambda pair: (pair[0].known.kind != "rule", -pair[0].occurrences, pair[0].known.id))
    standing = sum(MARK in line for line in (find_section(draft, _PLACE) or Section([], [])).body)
    announcements = []
    for pattern, advice in due[: max(MOST_STANDING - standing, 0)]:
        section = section_at(draft, _PLACE)
        number = 1 + max((int(found[1]) for line in section.body if (found := _NUMBER.match(line))), default=0)
        section.append_entries([_line(draft, f"{number}. **{MARK} ({draft.hub.context.today})", pattern, advice)])
        announcements.append(f"{MARK}: {pattern.known.text} reached count {pattern.occurrences} — {advice}")
    return announcements


def show_flags(draft: Draft) -> None:
    """Keep the counts current. An unedited line goes when its pattern asks for nothing, or a merge doubled it."""
    section = any(MARK in line for line in draft.page(files.CONTEXT).lines) and find_section(draft, _PLACE)
    if not section:
        return
    advised, owners = _advised(draft), _owners(draft)
    spent = []
    for index, old in enumerate(section.body):
        if MARK not in old or not draft.wrote(old):
            continue
        if (owner := owners.get(line_digest(old), "")) not in advised:
            spent.append(index)
        elif (line := _line(draft, old.partition(_LABEL_END)[0], *advised.pop(owner))) != bare(old):
            section.body[index] = line
    for index in reversed(spent):
        section.remove(index, index + 1)


def _owners(draft: Draft) -> dict[str, str]:
    """The digest of each line ever written, with its pattern or the one that it was merged into."""
    shown = [block for _, writing in draft.memories.writings for block in writing.blocks.items()]
    shown += [(block, " ".join(digests)) for block, digests in draft.edits.blocks.items()]
    owners: dict[str, str] = {}
    for block, digests in shown:
        if block.startswith("threshold "):
            memory = draft.memories.get(key := block.removeprefix("threshold "))
            owners |= dict.fromkeys(digests.split(), memory.link if memory and memory.status == "superseded" else key)
    return owners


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


def _line(draft: Draft, lead: str, pattern: KnownPattern, advice: str) -> str:
    line = f"{lead}{_LABEL_END}{escape(f'{pattern.known.text} at count {pattern.occurrences} — {advice}')}"
    draft.note_shown(f"threshold {pattern.known.id}", [line])
    return line

"""Reads the entries of patterns.md, whoever wrote them, and writes hubtool's own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.redact import admit
from hubtool.extract.found import Known
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID, Pins, unpinned
from hubtool.hub.location import Hub
from hubtool.hub.phrasing import project_label, prose, quoted
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import heading_starts, words
from hubtool.markdown.page import BULLET, Section, bare, is_placeholder
from hubtool.store.events import Evidence
from hubtool.store.ids import pattern_id
from hubtool.store.state import PURGED, THRESHOLD, Memory
from hubtool.text.words import shorten

MOST_QUOTES = 3

# The ways in which people and models write a count, likeliest first.
_COUNTS = tuple(
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        r"\(count: (\d{1,6})",
        r"\b(?:count|occurrences?|frequency)\b[*_:= ]{1,6}(\d{1,6})(?![-\d])",
        r"(?<![-\d/.])(\d{1,6})\+? ?(?:occurrences?\b|times\b|instances?\b|x\b|×)",
        r"(?<!\w)[x×] ?(\d{1,6})\b",
    )
)
_HASHES = re.compile("#+ +")
_BOLD = re.compile(r"(?:\*\*|__)((?:\\.|[^\\])+?)(?:\*\*|__)")
_AFTER_NAME = re.compile(r" [—–-] |: |\. | ?\((?:count|applied|dismissed|promoted|seen|\d|[x×]\d)", re.IGNORECASE)
_STATE = re.compile(r" ?\((?:count|applied|dismissed|promoted|seen|\d|[x×]\d)[^()]*\):?$|:$", re.IGNORECASE)


@dataclass(frozen=True)
class PatternEntry:
    section: Section
    start: int
    lines: list[str]
    place: str  # the full title of the standard section that it stands in; empty in any other

    @property
    def head(self) -> str:
        return bare(self.lines[0])

    @property
    def name(self) -> str:
        text = BLOCK_ID.sub("", BULLET.sub("", self.head.lstrip("#"), count=1) if self._is_listed else self.head)
        text = unpinned(text).strip("# \t")[:2000]
        bold = _BOLD.match(text)
        return plain(_STATE.sub("", bold[1]) if bold else _AFTER_NAME.split(text)[0]).strip(" .")

    @property
    def count(self) -> int:
        found = self._find_count()
        return int(found[1][1]) if found else 0

    @property
    def _is_listed(self) -> bool:
        return BULLET.match(self.head) is not None

    def recounted(self, memory: Memory) -> list[str]:
        """Someone else's lines, with nothing changed but the count, the pins and the id."""
        lines = [bare(line) for line in self.lines]
        if found := self._find_count():
            index, number = found
            lines[index] = f"{lines[index][: number.start(1)]}{memory.count}{lines[index][number.end(1) :]}"
        else:
            lines[0] = f"{BLOCK_ID.sub('', lines[0]).rstrip()} (count: {memory.count})"
        if Pins.on(lines[0], memory.text) != Pins.of(memory) and (
            lead := BULLET.match(lines[0]) or _HASHES.match(lines[0])
        ):
            lines[0] = f"{lead[0]}{Pins.of(memory).marks}{unpinned(lines[0][lead.end() :], memory.text)}"
        if not any(f"^{memory.id}" in line for line in lines):
            lines[0] = f"{lines[0].rstrip()} ^{memory.id}"
        return lines

    def _find_count(self) -> tuple[int, re.Match[str]] | None:
        theirs = [(index, line) for index, line in enumerate(self.lines) if not _is_quote(line)]
        found = ((index, match) for spelling in _COUNTS for index, line in theirs if (match := spelling.search(line)))
        return next(found, None)


def pattern_entries(draft: Draft, name: str = files.PATTERNS) -> dict[str, PatternEntry]:
    """The entries by id. One without an id has that of the pattern of its name, or else one made from its name."""
    named = {words(memory.text): memory.id for memory in draft.memories.patterns if not memory.is_gone}
    marked: dict[str, PatternEntry] = {}
    unmarked: dict[str, PatternEntry] = {}
    for section in draft.sections(name):
        place = standard_title(section) if name == files.PATTERNS else ""
        for entry in _entries(section, place) if place or any("^p-" in line for line in section.body) else ():
            if ids := [found for found in BLOCK_ID.findall("".join(entry.lines)) if found.startswith("p-")]:
                marked.setdefault(ids[0], entry)
            elif place and (key := words(entry.name)):
                unmarked.setdefault(named.get(key) or pattern_id("written", key), entry)
    return marked | {key: entry for key, entry in unmarked.items() if key not in marked}


class KnownPattern(NamedTuple):
    known: Known
    occurrences: int
    is_live: bool
    entry: PatternEntry | None  # in patterns.md


def known_patterns(draft: Draft) -> dict[str, KnownPattern]:
    """By id, the live ones first."""
    entries = pattern_entries(draft)
    found = []
    for memory in draft.memories.patterns:
        entry = entries.get(memory.id)
        if memory.reason != PURGED and memory.status != "superseded":
            known = replace(Known.of(memory), detail=_their_text(draft, entry) if entry else "")
            found.append(KnownPattern(known, memory.count, memory.status == "open" and memory.file != "", entry))
    for entry_id, entry in entries.items():
        if entry_id not in draft.memories.by_id and entry.place:
            known = Known(entry_id, "", admit(entry.name), detail=_their_text(draft, entry))
            count = entry.count or (THRESHOLD if entry.place == files.OBSERVED else 1)
            found.append(KnownPattern(known, count, entry.place in (files.OBSERVED, files.TRACKING), entry))
    return {pattern.known.id: pattern for pattern in sorted(found, key=lambda pattern: not pattern.is_live)}


def _their_text(draft: Draft, entry: PatternEntry) -> str:
    return admit(plain(" ".join(line.strip() for line in entry.lines if not draft.wrote(line))))[:2000]


def standard_title(section: Section) -> str:
    titles = (title for title in files.PATTERN_SECTIONS if heading_starts(section.title, title.split()[0]))
    return next(titles, "") if section.level == 2 else ""


def head_line(hub: Hub, memory: Memory) -> str:
    """The entry's first line, for the pattern's status."""
    name = escape(memory.text)
    if memory.status in ("done", "materialized", "discarded"):
        word = "dismissed" if memory.status == "discarded" else "applied"
        what = f"promoted to {memory.link}" if memory.status == "materialized" and memory.link else memory.reason
        said = f"seen {memory.count} times" if memory.status == "discarded" else what or "applied"
        return f"- **{name} ({word} {memory.marked_at:%Y-%m-%d}):** {prose(hub, said)} ^{memory.id}"
    stale = ", stale" if memory.kind == "postponed" and memory.count >= THRESHOLD else ""
    projects = [] if memory.kind in ("hours", "stalled") else memory.projects
    where = f"{len(projects)} projects" if len(projects) > 3 else " ".join(project_label(hub, p) for p in projects)
    facts = [f"count: {memory.count}", memory.kind + stale, where, f"last {memory.day}"]
    return f"- {Pins.of(memory).marks}**{name}** ({', '.join(filter(None, facts))}) ^{memory.id}"


def quote_lines(memory: Memory, most: int, indent: str = "  ") -> list[str]:
    """The newest evidence, in different words where there are any."""
    newest = sorted((source for source in memory.evidence if source.quote), key=lambda source: source.at, reverse=True)
    distinct: dict[str, Evidence] = {}
    for source in newest:
        distinct.setdefault(words(source.quote), source)
    shown = [*distinct.values()] if len(distinct) > 1 else [*{source.at.date(): source for source in newest}.values()]
    return [f"{indent}- {source.at:%Y-%m-%d}: {quoted(shorten(source.quote, 160))}" for source in shown[:most]]


def _is_quote(line: str) -> bool:
    return re.match(r'\s*- \d{4}-\d\d-\d\d: "', line) is not None


def _entries(section: Section, place: str) -> Iterator[PatternEntry]:
    """List items; or, under a subheading that has a count or no list of named entries, the subsection."""
    blocks = section.blocks
    covered = 0
    for block in blocks:
        if block.start < covered or is_placeholder(section.body[block.start]):
            continue
        end = block.end
        if block.kind == "heading" and place:
            end = next(
                (other.start for other in blocks if other.kind == "heading" and other.start > block.start), section.end
            )
            lines = section.body[block.start : end]
            if any(re.match(r"(?:[-*+]|\d+[.)]) \*\*[^*]*[^*:]\*\*(?!:)|[-*+] .*\^p-", line) for line in lines):
                continue  # it only groups entries
            end = max(other.end for other in blocks if block.start <= other.start < max(end, block.start + 1))
        elif block.kind != "item":
            continue
        covered = end
        yield PatternEntry(section, block.start, section.body[block.start : end], place)

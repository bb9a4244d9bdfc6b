"""What search can find: a memory, or one paragraph, list entry or topic of a note.

A note's passage bears marks: its block id, its digest and digests of its words. `repeat_marks` gives the marks of
lines that only repeat a memory, so notes and the ledger can be indexed apart.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from hashlib import blake2b
from pathlib import PurePosixPath
from typing import NamedTuple

from hubtool.hub import files
from hubtool.hub.item_line import BLOCK_ID, ItemLine
from hubtool.hub.location import Hub
from hubtool.logs.redact import redact
from hubtool.markdown.escape import plain
from hubtool.markdown.fields import label
from hubtool.markdown.frontmatter import BOM, read_frontmatter
from hubtool.markdown.headings import heading_date, words
from hubtool.markdown.outline import Block, UnreadableMarkdown, outline
from hubtool.markdown.page import BULLET, is_placeholder
from hubtool.memory.ids import line_digest
from hubtool.memory.state import Memories, Memory

_WEIGHTS = {"open": 1.0, "done": 0.8, "materialized": 0.8}  # by status
_SHELVED = 0.6  # any other status
_NOTE = 0.55
_TOPIC = 0.35
_LABELS = frozenset(map(label, files.DAY_FIELDS))
_BOLD_NAME = re.compile(r"\*\*(.{1,500}?)\*\*")
_LINKED = re.compile(r"\[\[([^\[\]|#/]{1,100})")
_PROJECT_LEAD = re.compile(r"\[\[([^\[\]|]{1,100})[^\[\]]{0,100}\]\] |([^\s:]{1,80}): ")


class Passage(NamedTuple):
    id: str  # a memory's, or `file:line`
    kind: str
    text: str
    context: str  # searched too, with less weight
    projects: tuple[str, ...]
    at: datetime
    weight: float
    file: str
    status: str = ""
    line: int = 0
    heading: str = ""
    marks: tuple[str, ...] = ()

    @property
    def has_block_id(self) -> bool:
        return any(mark.startswith("^") for mark in self.marks)


def memory_passage(memory: Memory) -> Passage:
    quotes = dict.fromkeys(source.quote for source in memory.evidence)
    context = " ".join([*quotes, *memory.remembered.files, *memory.projects, memory.id])
    weight = _WEIGHTS.get(memory.status, _SHELVED)
    projects = tuple(memory.projects)
    return Passage(
        memory.id, memory.kind, memory.text, context, projects, memory.at, weight, memory.file or "", memory.status
    )


def repeat_marks(memories: Memories) -> set[str]:
    """The marks of every memory's line and words, forgotten ones included, and of the lines that hubtool derived."""
    said = [memory.text for memory in memories.by_id.values()]
    said += [source.quote for memory in memories.by_id.values() for source in memory.evidence]
    turns = {memory.sources[0] for memory in memories.items if memory.evidence}
    gone = [memory for memory in memories.by_id.values() if memory.status == "discarded" and memory.is_gone]
    turns.update(turn for memory in gone for turn in memory.sources)
    said += [
        quote.text for activity in memories.activities.values() for quote in activity.quotes if quote.turn in turns
    ]
    shown = {topic for activity in memories.shown_activities() for topic in activity.topics}
    said += [topic for activity in memories.activities.values() for topic in activity.topics if topic not in shown]
    ids = {f"^{memory_id}" for memory_id in memories.by_id} | {f"purged {found}" for found in memories.erasure.ids}
    return {_gist(text) for text in set(said) if text} | ids | memories.written


def note_passages(hub: Hub, name: str) -> list[Passage]:
    """None for a note that cannot be read; `hubtool check` says why."""
    path = hub.root / name
    try:
        content = path.read_bytes().removeprefix(BOM.encode()) if path.is_file() else b""
        lines = [line.decode("utf-8", "replace") for line in content.splitlines()]
        modified = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        blocks = outline(lines).blocks
    except (OSError, UnreadableMarkdown):
        return []
    is_own = files.is_own(name) or name.lower() in map(str.lower, files.THREE_FILES)
    stem, folder = PurePosixPath(name).stem, name.partition("/")[0]
    projects = (folder,) if folder in hub.projects else ()
    note = Passage("", "note", "", "" if is_own else stem, projects, _dated(stem) or modified, _NOTE, name)

    found = []
    front = read_frontmatter(lines)
    if not is_own and (about := " — ".join(filter(None, map(front.text, ("name", "title", "description"))))):
        found.append(_passage(note, 1, [about], is_own=False))
    section, at = note, note.at
    for block in blocks:
        if block.kind == "heading":
            at = _dated(block.text) or (note.at if block.level <= 2 else at)
            heading = redact(plain(block.text))[:200]
            section = note._replace(heading=heading, at=at, context="" if is_own else f"{stem} {heading}")
            found += [] if is_own else [_passage(section, block.start + 1, [block.text], is_own=False)]
        for number, entry in _entries(lines, block):
            if is_own and entry[0].startswith(label(files.TOPICS)):
                found += _topics(section, number, " ".join(entry))
            else:
                found.append(_passage(section, number, entry, is_own=is_own))
    return [passage for passage in found if words(passage.text)]


def _entries(lines: Sequence[str], block: Block) -> Iterator[tuple[int, list[str]]]:
    """A block's lines, with each nested list entry apart, and the number of the first."""
    if block.kind == "heading" or lines[block.start].lstrip().startswith("<!--"):
        return
    starts = [block.start]
    if block.kind != "code":
        inner = range(block.start + 1, block.end)
        starts += [i for i in inner if BULLET.match(lines[i]) or BLOCK_ID.search(lines[i - 1])]
    for start, end in zip(starts, [*starts[1:], block.end], strict=True):
        if lines[start].strip() not in _LABELS and not is_placeholder(lines[start]):
            yield start + 1, list(lines[start:end])


def _passage(section: Passage, number: int, lines: list[str], *, is_own: bool) -> Passage:
    markdown = " ".join(" ".join(lines).split())
    entry = ItemLine.parse(markdown)
    text = redact(plain(entry.body))
    wording = entry.wording("")
    marks = [f"^{found}" for found in BLOCK_ID.findall(markdown)]
    marks += [_gist(wording), _gist(wording.partition(": ")[2])]
    if is_own and (name := _BOLD_NAME.match(wording)):  # a pattern's earlier wording
        marks.append(_gist(name[1]))
    # A notable quote is the one line that hubtool writes which need not repeat a memory.
    if not (is_own and markdown.startswith('- "')) and not lines[0].startswith("#"):
        marks.append(line_digest(lines[0]))
    projects = tuple(dict.fromkeys([*section.projects, *_LINKED.findall(markdown)]))
    where = f"{section.file}:{number}"
    return section._replace(id=where, text=text, line=number, projects=projects, marks=tuple(marks))


def _topics(section: Passage, number: int, line: str) -> Iterator[Passage]:
    projects: tuple[str, ...] = ()
    for topic in line.removeprefix(label(files.TOPICS)).strip().split(", "):
        marks = [_gist(plain(topic))]
        if lead := _PROJECT_LEAD.match(topic):
            projects = (plain(lead[1] or lead[2]),)
            marks.append(_gist(plain(topic[lead.end() :])))
        where, text = f"{section.file}:{number}", redact(plain(topic))
        yield section._replace(id=where, text=text, line=number, projects=projects, weight=_TOPIC, marks=tuple(marks))


def _dated(title: str) -> datetime | None:
    """The end of the day that a title starts with."""
    day = heading_date(title)[0]
    return datetime.combine(day, time(23, 59)).astimezone() if day and 1971 < day.year < 3000 else None


def _gist(text: str) -> str:
    return blake2b(words(text).encode(), digest_size=8).hexdigest() if text else ""

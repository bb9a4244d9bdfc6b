"""What search can find: a memory, or one paragraph, list entry or topic of a record or a note.

A note's passage bears marks, which are hashes of what it says. One that shares a mark with a memory only repeats it, so
notes and memories can be indexed apart.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from hashlib import blake2b
from itertools import combinations
from pathlib import PurePath
from typing import NamedTuple

from hubtool.agents.redact import admit
from hubtool.extract.records.cues import cues_in
from hubtool.extract.records.exchange import Exchange
from hubtool.extract.reversal import marks_a_change, reverses
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID, MemoryLine
from hubtool.index.ranking import Offer
from hubtool.kinds.record.note import entries_of, title_of
from hubtool.kinds.trust import ground, holds_everywhere
from hubtool.markdown.escape import plain
from hubtool.markdown.fields import label
from hubtool.markdown.frontmatter import BOM, Frontmatter, body_start, read_frontmatter
from hubtool.markdown.headings import heading_date, words
from hubtool.markdown.outline import Block, UnreadableMarkdown, outline
from hubtool.markdown.page import BULLET, is_placeholder
from hubtool.store.ids import line_digest
from hubtool.store.state import Memories, Memory
from hubtool.text.words import saying

_WEIGHTS = {"open": 1.0, "done": 0.8, "materialized": 0.8}  # by status
_SHELVED = 0.6  # any other status
_RECORD = 1.0
_NOTE = 0.8
_TOPIC = 0.35
_STALE = 0.3  # low enough for the passage that puts it right to come first
_NO_CLAIMS = ("wanted", "commits", "files", "uncommitted", "tests")  # among a record's parts
_LIST = 3  # semicolons, which join the entries of a list in a passage
_COMMENT = re.compile(rb"(?s)(?<![`\\])<!--.*?-->")
_NAMES = ("id:", "branch:", "tickets:", "pull_requests:", "session:")
_LABELS = frozenset(map(label, files.DAY_FIELDS))
_BOLD_NAME = re.compile(r"\*\*(.{1,500}?)\*\*")
_LINKED = re.compile(r"\[\[([^\[\]|#/]{1,100})")
_PROJECT_LEAD = re.compile(r"\[\[([^\[\]|]{1,100})[^\[\]]{0,100}\]\] |([^\s:]{1,80}): ")


class Passage(NamedTuple):
    id: str  # a memory's or a record's, else `file:line`
    kind: str
    text: str
    context: str  # searched too, with less weight
    projects: tuple[str, ...]
    at: datetime
    weight: float
    file: str
    status: str = ""
    title: str = ""
    session: str = ""
    part: str = ""  # of a record; "agent" in the agent's own notes
    marks: tuple[str, ...] = ()
    ground: str = ""  # a memory's or a record's
    offer: Offer = Offer.UNASKED
    family: str = ""
    everywhere: bool = False


def memory_passage(memories: Memories, memory: Memory, *, is_withheld: bool) -> Passage:
    exchange, why = memories.facts.of(Exchange).get(memory.id), ground(memories, memory)
    is_told = memory.status == "open" and why != "guessed" and not is_withheld
    quotes = dict.fromkeys(source.quote for source in memory.evidence)
    around = [exchange.before, exchange.said] if exchange else []
    return Passage(
        memory.id,
        memory.kind,
        memory.text,
        context=" ".join([*quotes, *around, *memory.remembered.files, *memory.projects, memory.id]),
        projects=() if memory.remembered.of_machine and not memory.project else tuple(memory.projects),
        at=memory.at,
        weight=_WEIGHTS.get(memory.status, _SHELVED) * (_SHELVED if memory.is_pattern and memory.count < 2 else 1),
        file=memory.file or "",
        status=memory.status,
        session=memory.evidence[0 if memory.is_item else -1].session if memory.evidence else "",
        ground=why,
        offer=Offer.UNASKED if is_told and memory.kind != "habit" else Offer.NEVER,  # a habit only echoes the prompt
        family=memory.family,
        everywhere=holds_everywhere(memory),
    )


def memory_marks(memory: Memory) -> set[str]:
    """The marks of a memory's words. A forgotten one keeps them, so that no copy of it is found."""
    return {_gist(text) for text in {memory.text, *(source.quote for source in memory.evidence)} if text}


def gone_marks(memories: Memories, gone: list[Memory]) -> set[str]:
    """The marks of the days' quotes and topics that were drawn from these discarded memories."""
    turns = {turn for memory in gone for turn in memory.sources}
    activities = memories.activities.values() if gone else ()
    said = {quote.text for activity in activities for quote in activity.quotes if quote.turn in turns}
    shown = {topic for activity in memories.shown_activities() for topic in activity.topics} if gone else set()
    said |= {topic for activity in activities for topic in activity.topics} - shown
    return set(map(_gist, filter(None, said)))


def note_passages(draft: Draft, name: str, record: Memory | None = None) -> list[Passage]:
    """None for a note that cannot be read; `hubtool check` says why."""
    hub, memories, path = draft.hub, draft.memories, draft.hub.root / name
    try:
        content = path.read_bytes().removeprefix(BOM.encode()) if path.is_file() else b""
        content = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), content)
        lines = [line.decode("utf-8", "replace") for line in content.splitlines()]
        front = read_frontmatter(lines) if record is None else Frontmatter({})
        if record := record or memories.records.get(front.text("id")):
            return [] if record.is_gone else list(_record_passages(draft, record, name, lines))
        modified = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        blocks = outline(lines).blocks
    except (OSError, UnreadableMarkdown):
        return []
    is_own = files.is_own(name) or name.lower() in map(str.lower, files.THREE_FILES)
    stem, folder = PurePath(name).stem, name.partition("/")[0]
    projects = (folder,) if folder in hub.projects else ()
    note = Passage("", "note", "", "" if is_own else stem, projects, _dated(stem) or modified, _NOTE, name, title=stem)
    note = note._replace(offer=Offer.NEVER) if is_own else note

    found = []
    if not is_own and (about := " — ".join(filter(None, map(front.text, ("name", "title", "description"))))):
        found.append(_passage(note, 1, [about], is_own=False))
    section, at = note, note.at
    for block in blocks:
        if block.kind == "heading":
            at = _dated(block.text) or (note.at if block.level <= 2 else at)
            heading = admit(plain(block.text))[:200]
            section = note._replace(title=heading, at=at, context="" if is_own else f"{stem} {heading}")
            found += [] if is_own else [_passage(section, block.start + 1, [block.text], is_own=False)]
        for number, entry in _entries(lines, block):
            if is_own and entry[0].startswith(label(files.TOPICS)):
                found += _topics(section, number, " ".join(entry))
            elif not _is_derived(memories, entry, is_own=is_own):
                found.append(_passage(section, number, entry, is_own=is_own))
    return [passage for passage in found if words(passage.text)]


def _record_passages(draft: Draft, record: Memory, name: str, lines: list[str]) -> Iterator[Passage]:
    """The first stands for the whole, and is found by its title, branch, tickets and session too."""
    title, session = title_of(lines), record.evidence[0].session
    is_edited = not all(draft.was_shown(record.id, line) for line in lines if line.strip("- ") and line[:3] != "## ")
    clean = admit if is_edited else str  # what hubtool wrote was redacted as it was read from the log
    title = clean(title)
    whole = Passage(record.id, "record", title, title, (record.project,), record.at, _RECORD, name, "", title, session)
    whole = whole._replace(ground=ground(draft.memories, record))
    entries = [(part, clean(text)) for part, text in entries_of(lines)]
    names = (line.partition(":")[2] for line in lines[: body_start(lines)] if line.startswith(_NAMES))
    wanted = " ".join(text for part, text in entries if part == "wanted")
    text = f"{title}: {wanted}" if wanted and not wanted.startswith(title.rstrip("…")) else wanted or title
    yield whole._replace(text=text, context=clean(" ".join(names)), part="wanted", offer=Offer.NEVER)
    claims = [(part, text) for part, text in entries if part not in _NO_CLAIMS]
    stale = _reversed(claims)
    for part, text in entries:
        if part != "wanted" and words(text):
            marks = (_gist(text),) if len(text) < 200 and part != "files" else ()
            found = whole._replace(text=text, part=part, marks=marks, offer=_offer(part, text))
            if text in stale:
                yield found._replace(weight=_STALE, offer=Offer.NEVER)
            elif put_right := [earlier for earlier, later in stale.items() if later == text]:
                yield found._replace(context=" ".join([title, *put_right]), offer=Offer.UNASKED)
            else:
                yield found


def _reversed(claims: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Each text that a later one puts right, with that one.

    A record is in order of time only within each part, so a word such as "now" counts for more than the place.
    """
    changes = {text for _, text in claims if marks_a_change(text)}
    stale = {}
    for (part, first), (other_part, second) in combinations(claims, 2):
        earlier, later = (second, first) if first in changes and second not in changes else (first, second)
        is_in_order = (later in changes) != (earlier in changes) or other_part in (part, "stopped")
        if is_in_order and reverses(later, earlier):
            stale[earlier] = later
    return stale


def _offer(part: str, text: str) -> Offer:
    """In a long list of changes, some word of reason is bound to turn up."""
    if part in (*_NO_CLAIMS, "open"):
        return Offer.NEVER
    cues = cues_in(text)
    gives_reason = cues & {"reason", "choice", "remedy"} and text.count("; ") < _LIST
    if part in ("", "picked", "summary") or gives_reason or cues & {"diagnosis", "retraction"}:
        return Offer.UNASKED
    return Offer.NEVER if part == "stopped" else Offer.IF_ASKED


def _is_derived(memories: Memories, lines: list[str], *, is_own: bool) -> bool:
    """A memory's line, or one that hubtool wrote. Of those, only a notable quote need not repeat something."""
    if any(found in memories.by_id for line in lines for found in BLOCK_ID.findall(line)):
        return True
    return not (is_own and lines[0].startswith('- "')) and line_digest(lines[0]) in memories.written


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
    entry = MemoryLine.parse(markdown)
    text = admit(plain(entry.body))
    wording = entry.wording("")
    marks = [_gist(wording), _gist(wording.partition(": ")[2])]
    if is_own and (name := _BOLD_NAME.match(wording)):  # a pattern's earlier wording
        marks.append(_gist(name[1]))
    projects = tuple(dict.fromkeys([*section.projects, *_LINKED.findall(markdown)]))
    where = f"{section.file}:{number}"
    return section._replace(id=where, text=text, projects=projects, marks=tuple(marks))


def _topics(section: Passage, number: int, line: str) -> Iterator[Passage]:
    projects: tuple[str, ...] = ()
    for topic in line.removeprefix(label(files.TOPICS)).strip().split(", "):
        marks = [_gist(plain(topic))]
        if lead := _PROJECT_LEAD.match(topic):
            projects = (plain(lead[1] or lead[2]),)
            marks.append(_gist(plain(topic[lead.end() :])))
        where, text = f"{section.file}:{number}", admit(plain(topic))
        yield section._replace(id=where, text=text, projects=projects, weight=_TOPIC, marks=tuple(marks))


def _dated(title: str) -> datetime | None:
    """The end of the day that a title starts with."""
    day = heading_date(title)[0]
    return datetime.combine(day, time(23, 59)).astimezone() if day and 1971 < day.year < 3000 else None


def _gist(text: str) -> str:
    return blake2b(ascii(saying(text.strip('"'))).encode(), digest_size=8).hexdigest() if text else ""

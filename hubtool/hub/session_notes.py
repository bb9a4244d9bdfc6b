"""The records' notes in `sessions/`: where each stands, and what it says. The store holds none of their text."""

import os
import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.errors import HubtoolError
from hubtool.extract.records.record import Record
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.safety import require_in_lane
from hubtool.hub.session_page import MARK_LENGTH, SUMMARY, joined, mark, parse, render, title_of, updated
from hubtool.hub.vanished import MOST_DELETED
from hubtool.markdown.escape import escape
from hubtool.markdown.frontmatter import body_start
from hubtool.markdown.headings import words
from hubtool.markdown.outline import split_lines
from hubtool.markdown.page import is_blank
from hubtool.markdown.respelt import seen_through
from hubtool.store import events
from hubtool.store.facts import Fact
from hubtool.store.ids import new_id
from hubtool.store.state import DELETED, Memories, Memory
from hubtool.text.letters import folded

_LONGEST_SLUG = 40
_OWN_ID = re.compile(rb"""^id: *["']?(s-[0-9a-z]{6})""", re.MULTILINE)
_UNFIT_FOR_A_FOLDER = re.compile(r"[^\w .+-]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))", re.IGNORECASE)


class Noted(Fact, frozen=True):
    """How far a record's note goes, and which of its lines are hubtool's."""

    last: datetime  # the latest moment of the session that it has seen
    branch: str = ""
    tickets: tuple[str, ...] = ()
    lines: str = ""  # the marks, end to end, of the lines written; those that the person removed stay listed
    summary: str = ""  # the mark of a model's summary

    @property
    def marks(self) -> set[str]:
        return {self.lines[at : at + MARK_LENGTH] for at in range(0, len(self.lines), MARK_LENGTH)}


class SessionNote(NamedTuple):
    id: str
    session: str
    project: str
    file: str
    day: date
    last: datetime
    branch: str
    tickets: tuple[str, ...]

    @property
    def link(self) -> str:
        return self.file.removesuffix(".md")


def record_id(session: str) -> str:
    return new_id("record", session)


def standing_notes(memories: Memories, project: str | None = None) -> list[SessionNote]:
    """Newest first."""
    noted = memories.facts.of(Noted)
    notes = [
        SessionNote(r.id, r.evidence[0].session, r.project, r.file, r.day, fact.last, fact.branch, fact.tickets)
        for r in memories.records.values()
        if (project is None or r.project == project) and r.file and not r.is_gone and (fact := noted.get(r.id))
    ]
    return sorted(notes, key=lambda note: (note.last, note.id), reverse=True)


def note_lines(draft: Draft, file: str) -> list[str]:
    """As this draft leaves it. A note that is missing or cannot be read has none."""
    try:
        return split_lines((draft.replacements[file] if file in draft.replacements else draft.read(file)) or b"")
    except OSError:
        return []


def read_record(draft: Draft, file: str) -> Record | None:
    return parse(lines) if (lines := note_lines(draft, file)) else None


def record_text(draft: Draft, memory_id: str) -> str:
    record = read_record(draft, draft.memories.records[memory_id].file or "")
    return record.prose() if record else ""


def note_title(draft: Draft, note: SessionNote) -> str:
    return title_of(note_lines(draft, note.file))


def note_link(draft: Draft, note: SessionNote) -> str:
    title = " ".join(re.sub(r"[\[\]|`*\\<>^%$~]", " ", note_title(draft, note)).split())
    return f"[[{note.link}|{title}]]" if title else f"[[{note.link}]]"


def note_name(record: Record, memory_id: str) -> str:
    """It ends in part of the id, so that two machines never give two sessions one name."""
    slug = ""
    for word in words(folded(record.title)).split():
        if slug and len(slug) + len(word) > _LONGEST_SLUG:
            break
        slug += f"{word[:_LONGEST_SLUG]}-"
    folder = _UNFIT_FOR_A_FOLDER.sub("_", record.project)[:60]
    return f"{files.SESSIONS}/{folder}/{record.day}-{slug}{memory_id[2:6]}.md"


def write_note(draft: Draft, memory: Memory, record: Record, last: datetime) -> None:
    """Write a new record's note, or bring one up to date."""
    fresh = render(record, memory.id)
    marks = {mark(line) for line in fresh if not is_blank(line)}
    summary = ""
    if is_lost(memory):
        draft.record(events.Marked(memory.id, "open", "written again"))
        draft.record(events.Placed(None, (memory.id,)), shown=True)
    if not memory.file:
        name = note_name(record, memory.id)
        draft.record(events.Placed(name, (memory.id,)), shown=True)
        if not note_lines(draft, name):  # else it is this record's, from a store that was lost
            draft.write(name, joined(fresh))
    elif lines := editable_lines(draft, memory):
        earlier = draft.memories.facts.of(Noted).get(memory.id) or Noted(memory.id, last)
        after = updated(lines, fresh, earlier.marks)
        if after != lines:
            draft.write(memory.file, joined(after))
        marks, summary = marks | (earlier.marks - set(map(mark, lines))), earlier.summary
    else:
        return
    draft.keep(Noted(memory.id, last, record.branch, tuple(record.tickets), "".join(sorted(marks)), summary))


def editable_lines(draft: Draft, memory: Memory) -> list[str]:
    """None for a note that is read-only, not UTF-8 or in the midst of a merge: it waits, and the run goes on."""
    try:
        require_in_lane(draft.hub, draft.path(memory.file or ""), ())
    except HubtoolError:
        return []
    lines, noted = note_lines(draft, memory.file or ""), draft.memories.facts.of(Noted).get(memory.id)
    if any("\0" in line or line.startswith("<<<<<<< ") for line in lines):
        return []
    own = {*noted.marks, noted.summary} if noted else set()
    return seen_through(lines, lambda line: mark(line) in own)


def set_summary(draft: Draft, memory_id: str, text: str) -> bool:
    """Put a model's summary under the title. False if the person has edited or removed an earlier one."""
    memory, noted = draft.memories.records.get(memory_id), draft.memories.facts.of(Noted).get(memory_id)
    if not (memory and noted and memory.file and not memory.is_gone and (lines := editable_lines(draft, memory))):
        return False
    summary = SUMMARY + escape(text)
    if noted.summary:
        if noted.summary not in (marks := [mark(line) for line in lines]):
            return False
        lines[marks.index(noted.summary)] = summary
    else:
        start = body_start(lines)
        at = next((at + 1 for at in range(start, len(lines)) if lines[at].startswith("# ")), start)
        lines[at:at] = ["", summary] if at == len(lines) or is_blank(lines[at]) else ["", summary, ""]
    draft.write(memory.file, joined(lines))
    draft.keep(replace(noted, summary=mark(summary)))
    return True


def is_lost(memory: Memory) -> bool:
    """Its note went with many others and their folder, which looks like an accident. It may be written again."""
    return memory.reason == DELETED and not memory.marked_by_hand


def follow_notes(draft: Draft) -> None:
    """Take in that notes were moved, renamed, deleted or put back."""

    @cache
    def names_in(folder: str) -> frozenset[str]:
        try:
            return frozenset(os.listdir(draft.hub.root / folder))  # noqa: PTH208 (a Path for each is slow)
        except OSError:
            return frozenset()

    missing = []
    for memory in draft.memories.records.values():
        if not memory.file or (memory.is_gone and memory.reason != DELETED):
            continue
        folder, _, name = memory.file.rpartition("/")
        stands = name in names_in(folder) or (not memory.is_gone and draft.path(memory.file).is_file())
        if stands and memory.is_gone:
            draft.record(events.Marked(memory.id, "open", "put back by hand", by_hand=True), shown=True)
        elif not stands and not memory.is_gone:
            missing.append(memory)
    moved = _find(draft) if missing else {}
    for memory in missing:
        if memory.id in moved:
            draft.record(events.Placed(moved[memory.id], (memory.id,)), shown=True)
    deleted = [memory for memory in missing if memory.id not in moved]
    lost = {memory.id for memory in deleted if not draft.path(memory.file or "").parent.is_dir()}
    if is_accident := len(lost) > MOST_DELETED:
        fix = "Restore it from git; `hubtool consolidate --since DATE` writes again those whose logs still exist."
        draft.report(files.SESSIONS, f"a folder is missing, with {len(lost)} records. {fix}")
    for memory in deleted:
        by_hand = not (is_accident and memory.id in lost)
        draft.record(events.Marked(memory.id, "discarded", DELETED, by_hand=by_hand), shown=True)


def _find(draft: Draft) -> dict[str, str]:
    """By the id in its frontmatter, each note that is not where a record is known to stand."""
    taken = {memory.file for memory in draft.memories.records.values()}
    found: dict[str, str] = {}
    for name in (name for name in draft.hub.notes() if name not in taken and draft.path(name).is_file()):
        with suppress(OSError), draft.path(name).open("rb") as file:
            if named := _OWN_ID.search(file.read(4096).partition(b"\n---")[0]):
                found.setdefault(named[1].decode(), name)
    return found

"""Takes a record, or a purged memory's words, out of the records' notes."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from hubtool.extract.records.find import copy_of, echo_of
from hubtool.hub.draft import Draft
from hubtool.hub.session_notes import Noted, editable_lines, note_name, record_id
from hubtool.hub.session_page import joined, mark, parse, without
from hubtool.markdown.escape import plain
from hubtool.markdown.frontmatter import body_start
from hubtool.store import events
from hubtool.store.ids import name_id
from hubtool.store.state import DELETED, Memories, Memory

_UNTITLED = "Session"
_ELSEWHERE = 0.85  # of a wording's terms, in the record of another session than the one it was said in


def forgotten_words(memories: Memories) -> dict[str, list[str]]:
    """By session, the wordings of the items that the person discarded."""
    found: dict[str, list[str]] = {}
    for item in memories.items:
        if item.is_gone and item.marked_by_hand and item.evidence:
            found.setdefault(item.evidence[0].session, []).extend(_wordings(item))
    return found


def take_out(draft: Draft, memory: Memory, holds: Callable[[str], bool] | None = None) -> None:
    """Remove a record's note, or from its session's record the lines of hubtool's that have an item's very words.

    A purge gives `holds`. Then a line of hubtool's goes from any record if it so much as echoes the memory.
    """
    if memory.family == "record":
        if memory.file:
            draft.write(memory.file, None)
            draft.record(events.Placed(None, (memory.id,)), shown=True)
        return
    said, own = _wordings(memory), {record_id(source.session) for source in memory.evidence}
    near = (holds, echo_of(said)) if holds else (copy_of(said),) if memory.is_item else ()
    far = (holds, echo_of(said, _ELSEWHERE)) if holds else ()
    for record in list(draft.memories.records.values()):
        if record.file and not record.is_gone and (tests := near if record.id in own else far):
            _erase(draft, record, record.file, tests, is_purge=holds is not None)


def take_out_deleted(draft: Draft) -> None:
    """The same for each item whose line this draft found deleted by hand."""
    for event in [entry.event for entry in draft.entries]:
        if (
            isinstance(event, events.Marked)
            and event.reason == DELETED
            and (item := draft.memories.by_id.get(event.id))
        ):
            take_out(draft, item)


def _wordings(memory: Memory) -> list[str]:
    return [memory.text, memory.remembered.text, *(source.quote for source in memory.evidence[:1] if memory.is_item)]


def _erase(draft: Draft, record: Memory, file: str, tests: Sequence[Callable[[str], bool]], *, is_purge: bool) -> None:
    noted, lines = draft.memories.facts.of(Noted).get(record.id), editable_lines(draft, record)
    own = {*noted.marks, noted.summary} if noted else set()
    body = (line for line in lines[body_start(lines) :] if mark(line) in own and not line.startswith("## "))
    leaving = [line for line in body if any(repeats(plain(line)) for repeats in tests)]
    if not leaving:
        return
    kept = without(
        [f"# {_UNTITLED}" if line in leaving and line[0] == "#" else line for line in lines], {*map(mark, leaving)}
    )
    if is_purge and any(line.startswith("# ") for line in leaving) and file.endswith(f"{record.id[2:6]}.md"):
        draft.write(file, None)
        draft.record(events.Purged(name_id(file), (), ()))
        file = note_name(replace(parse(kept), project=record.project, day=record.day), record.id)
        draft.record(events.Placed(file, (record.id,)))
    draft.write(file, joined(kept))

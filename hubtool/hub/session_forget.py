"""Takes a record, or a purged memory's words, out of the records' notes."""

from collections.abc import Callable

from msgspec.structs import replace

from hubtool.extract.records.find import echo_of
from hubtool.hub.draft import Draft
from hubtool.hub.session_notes import Noted, editable_lines, note_name
from hubtool.hub.session_page import joined, mark, parse, without
from hubtool.markdown.escape import plain
from hubtool.markdown.frontmatter import body_start
from hubtool.memory import events
from hubtool.memory.ids import short_hash
from hubtool.memory.state import Memory

_UNTITLED = "Session"
_ELSEWHERE = 0.85  # of a wording's terms, in the record of another session than the one it was said in


def name_id(file: str) -> str:
    """What a tombstone calls a note's name, which is made of its title's words."""
    return f"n-{short_hash(file, length=10)}"


def take_out(draft: Draft, memory: Memory, holds: Callable[[str], bool] | None = None) -> None:
    """Remove a record's note. With `holds`, remove from every record the lines of hubtool's that repeat the memory."""
    if memory.family == "record":
        if memory.file:
            draft.write(memory.file, None)
            draft.record(events.Placed(None, (memory.id,)), shown=True)
        return
    if holds is None:
        return
    said = [memory.text, memory.remembered.text, *(source.quote for source in memory.evidence[:1] if memory.is_item)]
    sessions = {source.session for source in memory.evidence}
    near, far = echo_of(said), echo_of(said, _ELSEWHERE)
    for record in list(draft.memories.records.values()):
        if record.file and not record.is_gone:
            echoes = near if record.evidence[0].session in sessions else far
            _erase(draft, record, record.file, lambda text, echoes=echoes: holds(text) or echoes(text))  # type: ignore[misc]


def _erase(draft: Draft, record: Memory, file: str, repeats: Callable[[str], bool]) -> None:
    noted, lines = draft.memories.facts.of(Noted).get(record.id), editable_lines(draft, record)
    own = {*noted.marks, noted.summary} if noted else set()
    body = (line for line in lines[body_start(lines) :] if mark(line) in own and not line.startswith("## "))
    leaving = [line for line in body if repeats(plain(line))]
    if not leaving:
        return
    kept = without(
        [f"# {_UNTITLED}" if line in leaving and line[0] == "#" else line for line in lines], {*map(mark, leaving)}
    )
    if any(line.startswith("# ") for line in leaving) and file.endswith(f"{record.id[2:6]}.md"):
        draft.write(file, None)
        draft.record(events.Purged(name_id(file), (), ()))
        file = note_name(replace(parse(kept), project=record.project, day=record.day), record.id)
        draft.record(events.Placed(file, (record.id,)))
    draft.write(file, joined(kept))

"""Brings back a memory that was archived, forgotten, deleted by hand or lost from its file."""

from msgspec import Struct

from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.locate import locate
from hubtool.hub.purged_lines import redraw_days
from hubtool.store import events
from hubtool.store.events import Status
from hubtool.store.state import PURGED, Memory

FORGOTTEN = "forgotten"  # the reason for which `forget` discards


class Restored(Struct):
    id: str
    restored: bool  # false when there was nothing to undo


def forgotten_with(memory: Memory) -> str:
    """The reason for which a memory's twins are discarded."""
    return f"{FORGOTTEN} with #{memory.id}"


def restore_vanished(draft: Draft) -> list[str]:
    """Write again the lines that vanished, with their days. Returns their ids."""
    vanished = draft.memories.vanished
    if vanished:
        draft.record(events.Placed(None, tuple(memory.id for memory in vanished)))
    return [memory.id for memory in vanished]


def restore(draft: Draft, given: str) -> Restored:
    memory = draft.memories.find(given)
    if memory.reason == PURGED:
        raise HubtoolError(f"{memory.id} was purged, so its words are gone. `hubtool remember TEXT` adds it anew.")
    is_note = memory.traits.shape == "note"
    has_line = bool(memory.file and draft.path(memory.file).is_file()) if is_note else memory.id in locate(draft)
    if has_line and memory.status not in ("archived", "discarded") and not memory.is_gone:
        return Restored(memory.id, restored=False)
    twins = [other for other in draft.memories.by_id.values() if other.reason == forgotten_with(memory)]
    for returning in (memory, *twins):
        if returning is not memory or not has_line:
            draft.record(events.Placed(None, (returning.id,)))
        status, link = _standing(returning)
        draft.record(events.Marked(returning.id, status, "restored", link, by_hand=True))
    redraw_days(draft, {source.at.date() for source in memory.evidence})
    return Restored(memory.id, restored=True)


def _standing(memory: Memory) -> tuple[Status, str]:
    """The status and link that it had before it was put away: a todo that was done comes back done."""
    put_away = ("archived", "discarded") if not memory.is_pattern else ("archived", "discarded", "superseded")
    marks = (entry.event for entry in reversed(memory.history) if isinstance(entry.event, events.Marked))
    last = next((mark for mark in marks if mark.status not in put_away), None)
    return (last.status, last.link) if last else ("open", "")

"""Keeps a memory at the top of the brief, or makes it hold in every project."""

from msgspec import Struct

from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.store import events


class Pinning(Struct):
    id: str
    text: str
    project: str
    pinned: bool
    everywhere: bool
    new: bool  # false when it was so already


def set_pins(draft: Draft, given: str, *, top: bool | None = None, everywhere: bool | None = None) -> Pinning:
    """None leaves that mark as it is."""
    memory = draft.memories.find(given)
    if memory.family == "record":
        raise HubtoolError(f"{memory.id} is a session's record. Keep its lesson with `hubtool remember TEXT`.")
    if (top or everywhere) and (memory.status != "open" or memory.is_vanished):
        state = "without its line" if memory.is_vanished else memory.status
        raise HubtoolError(f"{memory.id} is {state}, so no session is told of it. Restore or reopen it first.")
    marks = (memory.pinned if top is None else top, memory.everywhere if everywhere is None else everywhere)
    if is_new := marks != (memory.pinned, memory.everywhere):
        draft.record(events.Pinned(memory.id, *marks))
    return Pinning(memory.id, memory.text, memory.project, *marks, is_new)

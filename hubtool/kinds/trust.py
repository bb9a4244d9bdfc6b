"""Why a memory can be believed. Whatever speaks to the agent unasked leaves out what is only guessed."""

from typing import Literal

from hubtool.store.state import Memories, Memory

Ground = Literal["confirmed", "stated", "vetted", "repeated", "observed", "guessed"]


def ground(memories: Memories, memory: Memory) -> Ground:
    if memory.pinned or memory.worded_by_hand or (memory.is_item and memory.remembered.origin == "hand"):
        return "confirmed"
    if memory.family in ("learning", "record"):
        return "observed"
    return "guessed"


def is_trusted(memories: Memories, memory: Memory) -> bool:
    return ground(memories, memory) != "guessed"

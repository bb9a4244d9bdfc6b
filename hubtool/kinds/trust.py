"""Why a memory can be believed, and what therefore stands in a project. No guess is told to the agent unasked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from hubtool.extract.items.stated import is_stated
from hubtool.extract.patterns.mentions import is_instruction
from hubtool.kinds.recipe import is_remote
from hubtool.store.facts import Fact
from hubtool.store.state import Memories, Memory, count_sessions
from hubtool.text.words import saying

Ground = Literal["confirmed", "stated", "vetted", "repeated", "observed", "guessed"]  # the firmest first

MEANINGS: dict[Ground, str] = {
    "confirmed": "you pinned, accepted, reworded or added it",
    "stated": "your own sentence says what it is",
    "vetted": "a model worded it, and your words bear that out",
    "repeated": "you gave this instruction in three sessions or more",
    "observed": "the tool calls show it",
    "guessed": "the agent is not told of it until you confirm it, with `hubtool triage` or `hubtool pin`",
}

_SESSIONS = 3  # in which an instruction has to come
_REMEMBERED_AGAIN = "remembered again"  # how `remember` marked an item before there was `Confirmed`


class Confirmed(Fact, frozen=True):
    """The person accepted the memory with this id: in triage, or by giving its words to `remember`."""


class Vetted(Fact, frozen=True):
    """A model kept or worded the memory with this id, and the person's turn bore that out."""


class Noted(Fact, frozen=True):
    """The agent worded the memory with this id in the session itself. It is vetted too."""


@dataclass(eq=False)
class Standing:
    """One thing that can be told, however often and in whatever wordings it was said."""

    memory: Memory  # the wording to tell
    ground: Ground
    sayings: list[Memory]  # that one first

    @property
    def sessions(self) -> int:
        return count_sessions(source for memory in self.sayings for source in memory.evidence)


def ground(memories: Memories, memory: Memory) -> Ground:
    if _is_confirmed(memories, memory):
        return "confirmed"
    if not (memory.is_item or memory.is_pattern):
        return "observed"
    # A task from the assistant's own list quotes whatever turn set it to work.
    is_theirs = memory.is_item and memory.remembered.owner != "assistant"
    if is_theirs and any(is_stated(memory.kind, source.quote) for source in memory.evidence):
        return "stated"
    if memory.remembered.origin == "model" or memory.id in memories.facts.of(Vetted):
        return "vetted"
    if memory.kind in ("preference", "rule", "habit") and _is_repeated(memory):
        return "repeated"
    return "guessed"


def is_trusted(memories: Memories, memory: Memory) -> bool:
    return ground(memories, memory) != "guessed"


def holds_everywhere(memory: Memory) -> bool:
    """What the person made global or added for no project, and a machine's learning."""
    is_of_none = memory.remembered.origin == "hand" and memory.is_item and not memory.projects
    return memory.everywhere or is_of_none or (memory.family == "learning" and not memory.project)


def holds_in(memory: Memory, project: str) -> bool:
    return project in memory.projects or holds_everywhere(memory)


def standing(memories: Memories, project: str, writer: str | None = None) -> list[Standing]:
    """What is open and trusted in a project, each thing once. Pins lead, then the firmest and the most often said."""
    held_back = withheld(memories, writer, project)
    found = [
        Standing(memory, why, [memory])
        for memory in memories.by_id.values()
        if memory.status == "open" and not memory.is_vanished and memory.id not in held_back
        if holds_in(memory, project) and (why := ground(memories, memory)) != "guessed"
    ]
    return sorted(_each_once(sorted(found, key=_rank, reverse=True)), key=_rank, reverse=True)


def withheld(memories: Memories, writer: str | None, project: str | None = None) -> set[str]:
    """The ids of what is not for agents, whatever its ground: in this project, or without one in any.

    Working hours and put-off tasks are for the person to read. A rule's pattern is lifted, dropped or promoted with the
    item that quotes the same words. With a `writer`, the faults of other machines are left out too.
    """
    ended = by_turn(item for item in memories.items if _was_ended(item) and project in (None, item.project))
    found = {each.id for each in memories.learnings if writer not in (None, each.added[0]) and not each.project}
    found |= {each.id for each in memories.by_id.values() if each.kind == "recipe" and is_remote(each)}
    for pattern in memories.patterns:
        has_ended = any(not _was_said_since(pattern, item) for item in _instances(pattern, ended))
        if pattern.kind not in ("rule", "habit") or (has_ended and not _is_confirmed(memories, pattern)):
            found.add(pattern.id)
    return {key for key in found if not memories.by_id[key].pinned}


def _is_confirmed(memories: Memories, memory: Memory) -> bool:
    is_added = memory.is_item and (memory.remembered.origin == "hand" or memory.reason == _REMEMBERED_AGAIN)
    is_marked = memory.pinned or memory.everywhere or memory.worded_by_hand
    return is_added or is_marked or memory.id in memories.facts.of(Confirmed)


def _is_repeated(memory: Memory) -> bool:
    if count_sessions(memory.evidence) < _SESSIONS or not is_instruction(memory.text):
        return False
    sessions: set[str] = set()
    for source in memory.evidence:  # a habit of years has thousands
        if len(sessions) < _SESSIONS and source.session not in sessions and is_instruction(source.quote):
            sessions.add(source.session)
    return len(sessions) == _SESSIONS


def _rank(one: Standing) -> tuple[object, ...]:
    return one.memory.pinned, -get_args(Ground).index(one.ground), one.sessions, one.memory.at, one.memory.id


def _was_ended(item: Memory) -> bool:
    return item.status in ("superseded", "materialized") or (item.status != "open" and item.marked_by_hand)


def _was_said_since(pattern: Memory, ended: Memory) -> bool:
    since = ended.marked_at
    return not since or any(source.project == ended.project and source.at > since for source in pattern.evidence)


def by_turn(items: Iterable[Memory]) -> dict[str, list[Memory]]:
    found: dict[str, list[Memory]] = {}
    for item in items:
        for turn in item.sources:
            found.setdefault(turn, []).append(item)
    return found


def _instances(pattern: Memory, items: dict[str, list[Memory]]) -> list[Memory]:
    """The items that were drawn from the same words as a pattern."""
    return [
        item
        for source in (pattern.evidence if pattern.is_pattern else ())
        for item in items.get(source.turn, ())
        if item.kind != "todo" and source.quote
        if any(said.quote and (said.quote in source.quote or source.quote in said.quote) for said in item.evidence)
    ]


def _each_once(found: Sequence[Standing]) -> list[Standing]:
    """Each joins the first before it that says the same, and a pattern joins an item that quotes its words.

    So a pattern comes after the items, whose sentence has its conditions too, unless the person chose its wording.
    """
    said: dict[tuple[bool, tuple[str, ...]], Standing] = {}
    homes: dict[str, Standing] = {}
    items = by_turn(one.memory for one in found if one.memory.is_item)
    for one in sorted(found, key=lambda one: one.memory.is_pattern and one.ground != "confirmed"):
        memory = one.memory
        quoting = (homes[item.id] for item in _instances(memory, items) if item.id in homes and not memory.pinned)
        home = homes[memory.id] = said.setdefault((memory.kind == "todo", saying(memory.text)), next(quoting, one))
        if home is not one:
            home.sayings.append(memory)
    return list(dict.fromkeys(homes.values()))

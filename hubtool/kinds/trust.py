"""Why a memory can be believed, and what therefore stands in a project. No guess is told to the agent unasked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from hubtool.extract.items.stated import is_stated
from hubtool.extract.patterns.mentions import is_instruction
from hubtool.store.events import Evidence
from hubtool.store.facts import Fact
from hubtool.store.state import Memories, Memory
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
    def evidence(self) -> list[Evidence]:
        """Oldest first, each turn once."""
        by_turn = {source.turn: source for memory in self.sayings for source in memory.evidence}
        return sorted(by_turn.values(), key=lambda source: source.at)

    @property
    def sessions(self) -> int:
        return _sessions(source for memory in self.sayings for source in memory.evidence)


def ground(memories: Memories, memory: Memory) -> Ground:
    if memory.pinned or memory.everywhere or memory.worded_by_hand or _is_confirmed(memories, memory):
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


def holds_in(memory: Memory, project: str) -> bool:
    """Beyond its own project holds only what the person made global or added for none, and a machine's learning."""
    is_of_none = not memory.projects and memory.is_item and memory.remembered.origin == "hand"
    is_of_machine = memory.family == "learning" and not memory.project
    return memory.everywhere or is_of_none or is_of_machine or project in memory.projects


def standing(memories: Memories, project: str, writer: str | None = None) -> list[Standing]:
    """What is open and trusted in a project, each thing once. Pins lead, then the firmest and the most often said.

    With a `writer`, the learnings of other machines are left out.
    """
    here = [memory for memory in memories.by_id.values() if holds_in(memory, project)]
    ended = _by_turn(memory for memory in here if memory.is_item and _was_ended(memory))
    found = [
        Standing(memory, why, [memory])
        for memory in here
        if memory.status == "open" and not memory.is_vanished and _is_for_agents(memory, writer)
        if (why := ground(memories, memory)) != "guessed"
        if why == "confirmed" or not _ended_with_item(memory, ended)
    ]
    return sorted(_each_once(sorted(found, key=_rank, reverse=True)), key=_rank, reverse=True)


def _is_confirmed(memories: Memories, memory: Memory) -> bool:
    is_added = memory.is_item and (memory.remembered.origin == "hand" or memory.reason == _REMEMBERED_AGAIN)
    return is_added or memory.id in memories.facts.of(Confirmed)


def _is_repeated(memory: Memory) -> bool:
    if _sessions(memory.evidence) < _SESSIONS or not is_instruction(memory.text):
        return False
    return _sessions(source for source in memory.evidence if is_instruction(source.quote)) >= _SESSIONS


def _sessions(evidence: Iterable[Evidence]) -> int:
    return len({source.session for source in evidence})


def _is_for_agents(memory: Memory, writer: str | None) -> bool:
    """Working hours and put-off tasks are for the person to read, and a machine's faults are its own."""
    if memory.is_pattern:
        return memory.pinned or memory.kind in ("rule", "habit")
    return memory.family != "learning" or bool(memory.project) or writer in (None, memory.added[0])


def _rank(one: Standing) -> tuple[object, ...]:
    return one.memory.pinned, -get_args(Ground).index(one.ground), one.sessions, one.memory.at, one.memory.id


def _was_ended(item: Memory) -> bool:
    return item.status in ("superseded", "materialized") or (item.status != "open" and item.marked_by_hand)


def _ended_with_item(memory: Memory, ended: dict[str, list[Memory]]) -> bool:
    """A pattern is lifted, dropped or promoted with the item that quotes the same words, unless it was said since."""
    return any(item.marked_at and item.marked_at >= memory.at for item in _instances(memory, ended))


def _by_turn(items: Iterable[Memory]) -> dict[str, list[Memory]]:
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
    """Each joins the first before it that says the same. A pattern also joins an item that quotes its words."""
    kept: list[Standing] = []
    said: dict[tuple[bool, tuple[str, ...]], Standing] = {}
    homes: dict[str, Standing] = {}
    items = _by_turn(one.memory for one in found if one.memory.is_item)
    for one in found:
        memory = one.memory
        quoting = (homes[item.id] for item in _instances(memory, items) if item.id in homes and not memory.pinned)
        home = homes[memory.id] = said.setdefault((memory.kind == "todo", saying(memory.text)), next(quoting, one))
        if home is one:
            kept.append(one)
        else:
            home.sayings.append(memory)
    return kept

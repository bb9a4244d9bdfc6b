"""The guessed rules that are most worth the person's tick, and the rules that may hold everywhere. Pure."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from math import log2

from hubtool.extract.patterns.described import is_errand
from hubtool.extract.patterns.mentions import is_instruction
from hubtool.kinds.trust import is_trusted
from hubtool.store.facts import Fact
from hubtool.store.state import Memories, Memory, count_sessions
from hubtool.text.words import saying
from hubtool.triage.policy import state_of

MOST_ASKED = 10

_PER_DOUBLING = 0.2  # added to a guess's strength as the sessions in which it was said double
_STRENGTHS = {"rule": 0.8, "habit": 0.5, "decision": 0.5}  # a preference has its own


class Local(Fact, frozen=True):
    """The person was asked, and this memory is not to hold everywhere."""


def likeliest_guesses(
    memories: Memories, is_wanted: Callable[[Memory], bool] = lambda _: True, most: int = MOST_ASKED
) -> list[Memory]:
    """Each thing once. What is told already, or was answered in other words or of another turn, is left out."""
    rules = [memory for memory in memories.by_id.values() if _is_rule(memory)]
    guesses = [memory for memory in rules if _awaits_review(memories, memory)]
    waiting = {memory.id for memory in guesses}
    settled = _Words(memory for memory in rules if memory.id not in waiting)
    guesses.sort(key=lambda memory: (state_of(memories, memory.id) != "needs_review", _likelihood(memory), memory.at))
    found: list[Memory] = []
    for memory in filter(is_wanted, reversed(guesses)):
        if len(found) < most and memory not in settled and is_instruction(memory.text):
            found.append(memory)
            settled.add(memory)
    return found


def said_in_several_projects(memories: Memories) -> dict[str, list[str]]:
    """The projects of each trusted rule that was given in more than one, by the id of its latest saying."""
    groups: dict[Hashable, list[Memory]] = {}
    for memory in memories.by_id.values():
        if _is_rule(memory) and _stands(memory) and is_trusted(memories, memory):
            groups.setdefault(saying(memory.text), []).append(memory)
    found = {}
    for group in groups.values():
        projects = sorted({project for memory in group for project in memory.projects})
        was_asked = any(memory.everywhere or memory.id in memories.facts.of(Local) for memory in group)
        if len(projects) > 1 and not was_asked:
            found[max(group, key=lambda memory: (memory.pinned, memory.at)).id] = projects
    return found


class _Words:
    """Holds every memory that says the same as one that was added, or quotes the same words of a turn."""

    def __init__(self, memories: Iterable[Memory]) -> None:
        self._sayings: set[Hashable] = set()
        self._quotes: dict[str, list[str]] = {}
        for memory in memories:
            self.add(memory)

    def add(self, memory: Memory) -> None:
        places = [""] if memory.everywhere or memory.status == "discarded" else memory.projects or [""]
        self._sayings.update((place, key) for place in places for key in _sayings(memory))
        for source in memory.evidence:
            self._quotes.setdefault(source.turn, []).append(source.quote)

    def __contains__(self, memory: Memory) -> bool:
        if any((place, key) in self._sayings for place in ("", *memory.projects) for key in _sayings(memory)):
            return True
        pairs = ((source.quote, other) for source in memory.evidence for other in self._quotes.get(source.turn, ()))
        return any(one and other and (one in other or other in one) for one, other in pairs)


def _sayings(memory: Memory) -> Iterator[Hashable]:
    return map(saying, filter(None, {memory.text, memory.remembered.text}))


def _is_rule(memory: Memory) -> bool:
    """A habit counts if it is a way to work, and a decision once it has been made in two sessions."""
    if memory.kind == "habit":
        return not is_errand(memory.text, memory.remembered.key)
    return memory.kind in ("preference", "rule") or (memory.kind == "decision" and count_sessions(memory.evidence) > 1)


def _stands(memory: Memory) -> bool:
    return memory.status == "open" and not memory.is_vanished


def _awaits_review(memories: Memories, memory: Memory) -> bool:
    return _stands(memory) and state_of(memories, memory.id) != "resolved" and not is_trusted(memories, memory)


def _likelihood(memory: Memory) -> float:
    strength = _STRENGTHS.get(memory.kind, memory.remembered.strength)
    return strength + _PER_DOUBLING * log2(max(count_sessions(memory.evidence), 1))

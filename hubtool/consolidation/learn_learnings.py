"""Turns setbacks into learnings, counts their returns, and ends those whose command has since worked.

A learning follows from all its setbacks, in whichever runs they were read. So one that is not a lesson yet is stored.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from hubtool.extract.learnings.find import Setback, find_setbacks, first_success
from hubtool.hub.draft import Draft
from hubtool.logs.records import Session
from hubtool.memory import events
from hubtool.memory.ids import new_id
from hubtool.memory.state import Memories, Memory
from hubtool.memory.stored import Evidence
from hubtool.parallel import spread

WORKS_NOW = "the command has since worked"

_WORTH_PROCESSES = 10_000  # commands

_Lesson = tuple[str, str, str]  # its machine or else its project, and its key
_Change = events.Event | Setback


def learn_learnings(draft: Draft, sessions: Sequence[Session]) -> int:
    """Returns how many learnings are new."""
    if not draft.hub.config.consolidate.learnings:
        return 0
    known = len(draft.memories.by_id)
    for change in _changes(draft.memories, sessions, draft.hub.writer):
        if isinstance(change, Setback):
            draft.keep(change)
        else:
            draft.record(change)
    return len(draft.memories.by_id) - known


def preview_learnings(memories: Memories, sessions: Sequence[Session], writer: str, now: datetime) -> None:
    """Make `memories` what they would be once these sessions were consolidated. Nothing is stored."""
    for change in _changes(memories, sessions, writer):
        if isinstance(change, Setback):
            memories.facts.add(change)
        else:
            memories.apply(writer, events.Entry(events.VERSION, 0, now, change))


def _changes(memories: Memories, sessions: Sequence[Session], writer: str) -> Iterator[_Change]:
    """Each must be applied to `memories` before the next is asked for."""
    learnings: dict[_Lesson, Memory] = {}
    for each in memories.learnings:
        yield from _merged(learnings.setdefault(_lesson_of(each), each), each)
    counted = {call: memory for memory in memories.learnings for call in memory.sources}
    stored = memories.facts.of(Setback)
    is_much = sum(len(session.commands) for session in sessions) >= _WORTH_PROCESSES
    each_session = spread(partial(find_setbacks, writer=writer), sessions, list[Setback], is_much=is_much)
    found = {setback.id: setback for setbacks in each_session for setback in setbacks}
    cured = {
        call: setback
        for call, setback in stored.items()
        if setback.is_cured and not (call in found and found[call].is_cured)
    }
    lessons: dict[_Lesson, list[Setback]] = {}
    for setback in sorted((stored | found | cured).values(), key=lambda setback: (setback.evidence.at, setback.id)):
        if setback.id not in memories.erasure.turns and setback.machine in ("", writer):
            project = memories.renamed.get(setback.evidence.project, setback.evidence.project)
            own = (setback.machine, "" if setback.machine else project, setback.key)
            lessons.setdefault(_lesson_of(counted[setback.id]) if setback.id in counted else own, []).append(setback)
    for lesson, setbacks in lessons.items():
        memory = learnings.get(lesson) or memories.get(_id(lesson, setbacks[0]))
        if memory and memory.is_gone:
            continue
        best = next((setback for setback in setbacks if setback.is_cured), None) or _best_known(setbacks)
        if memory is None and not _is_lesson(setbacks):
            yield from (each for each in setbacks if not _is_erased(memories, each))
            continue
        worded = {stored[each.id].text for each in setbacks if each.id in stored}
        yield from (each for each in (setbacks[0], best) if not _is_erased(memories, each))
        if memory is None:
            evidence = (setbacks[0].evidence, *map(_later_evidence, setbacks[1:]))
            new = events.Remembered(_id(lesson, setbacks[0]), "learning", best.text, evidence, key=best.key)
            yield replace(new, of_machine=bool(best.machine))
            memory = memories.by_id[new.id]
        elif more := [_later_evidence(each) for each in setbacks if each.id not in counted]:
            yield events.Observed(memory.id, tuple(more))
        if memory.text != best.text and memory.text in worded and not memory.worded_by_hand:
            yield events.Reworded(memory.id, best.text)
        yield from _status(memory, setbacks[0], sessions)


def _merged(oldest: Memory, other: Memory) -> Iterator[events.Event]:
    """Two projects that become one may each have had the lesson."""
    if other is not oldest and other.status == oldest.status == "open" and not (other.pinned or other.marked_by_hand):
        yield events.Observed(oldest.id, tuple(replace(evidence, quote="") for evidence in other.evidence))
        yield events.Marked(other.id, "superseded", "the same lesson", oldest.id)


def _lesson_of(memory: Memory) -> _Lesson:
    machine = memory.added[0] if memory.remembered.of_machine else ""
    project = "" if machine or not memory.evidence else memory.evidence[0].project
    return machine, project, memory.remembered.key or memory.id


def _id(lesson: _Lesson, first: Setback) -> str:
    """Two machines give a project's lesson the same id, and their own lessons different ones."""
    machine, project, key = lesson
    return new_id("learning", first.id if machine else project, key)


def _best_known(setbacks: Sequence[Setback]) -> Setback:
    return min(setbacks, key=lambda setback: setback.proof == "return")


def _is_lesson(setbacks: Sequence[Setback]) -> bool:
    return len({setback.session for setback in setbacks}) > 1 or any(
        setback.proof == "none"
        or (setback.proof != "return" and setback.is_cured)
        or (setback.proof == "cure or repeat" and len(setbacks) > 1)
        for setback in setbacks
    )


def _is_erased(memories: Memories, setback: Setback) -> bool:
    return memories.erasure.covers(setback.id, setback.turns, setback.session)


def _later_evidence(setback: Setback) -> Evidence:
    """A learning keeps one line of output, so its other failures quote the command."""
    return replace(setback.evidence, quote=setback.call)


def _status(memory: Memory, first: Setback, sessions: Sequence[Session]) -> Iterator[events.Marked]:
    """It stands from its last failure until the command works. The person's own marks stay."""
    if memory.marked_by_hand:
        return
    if memory.reason == WORKS_NOW and memory.marked_at and memory.marked_at < memory.at:
        yield events.Marked(memory.id, "open", "it failed again", when=memory.at)
    if memory.status == "open" and first.trigger:
        failed = memory.at
        near = (each for each in sessions if each.commands and each.commands[-1].at > failed)
        same = (each for each in near if first.machine or each.project == memory.evidence[0].project)
        if times := [command.at for each in same if (command := first_success(first, each, failed))]:
            yield events.Marked(memory.id, "done", WORKS_NOW, when=min(times))

"""Lessons from failed commands, in `learnings.md`, with a section for each project and for this machine.

A learning follows from all its setbacks, in whichever runs they were read. So one that is not a lesson yet is stored.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.session import Session
from hubtool.extract.learnings.find import Setback, find_setbacks, first_success, with_later_cure
from hubtool.hub import files
from hubtool.hub.blocks import Place
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID, MemoryLine
from hubtool.kinds.base import Intake, Kind, Spots, move
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import Section
from hubtool.store import events
from hubtool.store.events import Evidence
from hubtool.store.facts import Fact
from hubtool.store.ids import new_id, short_hash
from hubtool.store.state import PURGED, Memories, Memory

THIS_MACHINE = "This machine"

_WORKS_NOW = "the command has since worked"
_ON_PATH = "is not on PATH"
_LATER_CURE = re.compile(f"{_ON_PATH}|run it in")
_SHELLS_WITH_IT = 3  # sessions that must find such a program, since one shell may happen to have it


class Learning(Kind):
    name = "learning"
    file = files.LEARNINGS
    about = "Commands that failed for a lasting reason, and what to do instead."

    def finder(self, draft: Draft, intake: Intake) -> Callable[[Session], list[Setback] | None]:
        return partial(find_setbacks, writer=draft.hub.writer) if draft.hub.config.consolidate.learnings else self.find

    def learn(self, draft: Draft, intake: Intake, findings: list[list[Setback]]) -> None:
        if draft.hub.config.consolidate.learnings:
            _learn_all(draft, intake.sessions, [setback for found in findings for setback in found])

    def place(self, draft: Draft, memory: Memory) -> Place:
        if memory.project:
            return super().place(draft, memory)
        return Place(self.file, f"Machine {memory.added[0]}" if self._is_shared(draft) else THIS_MACHINE)

    def section(self, draft: Draft, place: Place) -> Section:
        if place.section == THIS_MACHINE and not (page := draft.parsed(self.file)).section(THIS_MACHINE):
            return page.add(THIS_MACHINE, next((each for each in page.sections if each.level == 2), None))
        return super().section(draft, place)

    def showing(self, memory: Memory, line: MemoryLine) -> MemoryLine:
        return line.counted(memory.count).showing(memory)

    def page_heading(self, memory: Memory) -> str:
        return files.LESSONS

    def read(self, draft: Draft, spots: Spots) -> None:
        """A line that the person put under another project's heading, or the machine's, belongs there."""
        super().read(draft, spots)
        if not any(spot.file == self.file for spot in spots.values()):
            return
        names = {name: name for name in (*draft.hub.projects, *draft.memories.project_names)} | {
            **draft.memories.renamed
        }
        projects = {words(THIS_MACHINE): ""} | {words(name): project for name, project in names.items()}
        for section in draft.sections(self.file):
            project = projects.get(words(plain(section.title))) if section.level == 2 else None
            for _, memory in self._within(draft, section):
                if project is not None and words(project) != words(memory.project):
                    move(draft, memory, project)

    def moves(self, old: MemoryLine, memory: Memory, changed: set[type]) -> bool:
        return events.Moved in changed

    def show(self, draft: Draft, spots: Spots) -> None:
        """Once two machines have learnings, "This machine" would be untrue on one of them."""
        super().show(draft, spots)
        page = draft.parsed(self.file) if self._is_shared(draft) else None
        while page and (section := page.section(THIS_MACHINE)) and (found := next(self._within(draft, section), None)):
            lines = section.remove(found[0], section.entry_end(found[0]))
            self.section(draft, self.place(draft, found[1])).append_entries(lines)
            if section.is_empty:
                draft.release(section.heading)
                page.sections.remove(section)

    def _is_shared(self, draft: Draft) -> bool:
        return len({each.added[0] for each in self.memories(draft) if not each.project and not each.is_gone}) > 1

    def _within(self, draft: Draft, section: Section) -> Iterator[tuple[int, Memory]]:
        """Each with the place in the section at which its entry starts."""
        for block in section.blocks:
            found = BLOCK_ID.search("".join(section.body[block.start : block.end])) if block.kind == "item" else None
            if (memory := draft.memories.get(found[1]) if found else None) and memory.family == self.name:
                yield block.start, memory


KIND = Learning()


class Success(Fact, frozen=True):
    """What a learning says fails has worked. Its id is the learning's and the session's."""

    at: datetime


class _Lesson(NamedTuple):
    """What makes two failures one learning. It has a machine or a project."""

    machine: str
    project: str
    key: str

    @classmethod
    def of(cls, memory: Memory) -> "_Lesson":
        machine = memory.added[0] if memory.remembered.of_machine else ""
        project = "" if machine or not memory.evidence else memory.evidence[0].project
        return cls(machine, project, memory.remembered.key or memory.id)

    @property
    def stem(self) -> str:
        """How its id starts. That is all that a purge leaves to know it by."""
        return new_id("learning", self.project, self.key)[: -3 if self.machine else None]

    def id(self, first: Setback) -> str:
        """Two machines give a project's lesson the same id, and their own lessons different ones."""
        return self.stem + (short_hash(first.id, length=3) if self.machine else "")


def _learn_all(draft: Draft, sessions: Sequence[Session], found: list[Setback]) -> None:
    memories = draft.memories
    learnings: dict[_Lesson, Memory] = {}
    for each in memories.learnings:
        _merge(draft, learnings.setdefault(_Lesson.of(each), each), each)
    purged = [each for each in memories.learnings if each.reason == PURGED]
    for lesson, setbacks in _setbacks(memories, found, draft.hub.writer).items():
        if any(each.id.startswith(lesson.stem) and lesson.machine in ("", each.added[0]) for each in purged):
            continue
        setbacks[0] = _cured(setbacks[0], sessions)
        memory = learnings.get(lesson) or memories.get(lesson.id(setbacks[0]))
        if memory is None and not _is_lesson(setbacks):
            _keep(draft, setbacks)
        elif memory is None or not memory.is_gone:
            _end_or_reopen(draft, _learn(draft, lesson, memory, setbacks), setbacks[0], sessions)


def _setbacks(memories: Memories, found: list[Setback], writer: str) -> dict[_Lesson, list[Setback]]:
    """Those that are stored and those of these sessions, oldest first."""
    every = dict(memories.facts.of(Setback))
    for new in found:  # a cure that another session showed stays
        if new.is_cured or new.id not in every or not _LATER_CURE.search(every[new.id].text):
            every[new.id] = new
    counted = {call: _Lesson.of(memory) for memory in memories.learnings for call in memory.sources}
    lessons: dict[_Lesson, list[Setback]] = {}
    for setback in sorted(every.values(), key=lambda setback: (setback.evidence.at, setback.id)):
        if setback.id not in memories.erasure.turns and setback.machine in ("", writer):
            project = "" if setback.machine else setback.evidence.project
            lesson = _Lesson(setback.machine, memories.renamed.get(project, project), setback.key)
            lessons.setdefault(counted.get(setback.id, lesson), []).append(setback)
    return lessons


def _cured(setback: Setback, sessions: Sequence[Session]) -> Setback:
    cured = (with_later_cure(setback, session) for session in _since(setback, setback.evidence.at, sessions))
    return next((each for each in cured if each is not setback), setback)


def _since(setback: Setback, at: datetime, sessions: Sequence[Session]) -> Iterator[Session]:
    """Those in which the setback could have come again after that time."""
    later = (session for session in sessions if session.commands and session.commands[-1].at > at)
    return (session for session in later if setback.machine or session.project == setback.evidence.project)


def _is_lesson(setbacks: Sequence[Setback]) -> bool:
    return len({setback.session for setback in setbacks}) > 1 or any(
        setback.proof == "none"
        or (setback.proof != "return" and setback.is_cured)
        or (setback.proof == "cure or repeat" and len(setbacks) > 1)
        for setback in setbacks
    )


def _learn(draft: Draft, lesson: _Lesson, memory: Memory | None, setbacks: Sequence[Setback]) -> Memory:
    """The first cure words it. Wording that came from anywhere else stays."""
    first, *later = setbacks
    best = max(setbacks, key=lambda setback: (_ON_PATH in setback.text, setback.is_cured, setback.proof != "return"))
    stored = draft.memories.facts.of(Setback)
    own_wordings = {stored[setback.id].text for setback in setbacks if setback.id in stored}
    _keep(draft, (first, best))
    if memory is None:
        new = events.Remembered(lesson.id(first), "learning", best.text, (first.evidence, *map(_by_command, later)))
        draft.record(replace(new, key=lesson.key, of_machine=bool(lesson.machine)))
        return draft.memories.by_id[new.id]
    counted = set(memory.sources)
    if more := tuple(_by_command(setback) for setback in setbacks if setback.id not in counted):
        draft.record(events.Observed(memory.id, more))
    if memory.text != best.text and memory.text in own_wordings and not memory.worded_by_hand:
        draft.record(events.Reworded(memory.id, best.text))
    return memory


def _by_command(setback: Setback) -> Evidence:
    """A learning keeps one line of output, so its other failures quote the command."""
    return replace(setback.evidence, quote=setback.call)


def _keep(draft: Draft, setbacks: Sequence[Setback]) -> None:
    for setback in setbacks:
        if not draft.memories.erasure.covers(setback.id, setback.turns, setback.session):
            draft.keep(setback)


def _merge(draft: Draft, oldest: Memory, other: Memory) -> None:
    """Two projects that become one may each have had the lesson."""
    if other is not oldest and other.status == oldest.status == "open" and not (other.pinned or other.marked_by_hand):
        draft.record(events.Observed(oldest.id, tuple(replace(evidence, quote="") for evidence in other.evidence)))
        draft.record(events.Marked(other.id, "superseded", "the same lesson", oldest.id))


def _end_or_reopen(draft: Draft, memory: Memory, first: Setback, sessions: Sequence[Session]) -> None:
    """It stands from its last failure until the command works. The person's own marks stay."""
    failed = memory.at
    if memory.reason == _WORKS_NOW and memory.marked_at and memory.marked_at < failed:
        draft.record(events.Marked(memory.id, "open", "it failed again", when=failed))
    if memory.status == "open" and first.trigger and not memory.marked_by_hand:
        times = {
            s.id: command.at for s in _since(first, failed, sessions) if (command := first_success(first, s, failed))
        }
        needed = _SHELLS_WITH_IT if _ON_PATH in memory.text else 1
        if needed > 1:
            for session, at in times.items():
                draft.keep(Success(f"{memory.id} {session}", at))
            stored = draft.memories.facts.of(Success).values()
            times = {each.id: each.at for each in stored if each.id.startswith(memory.id) and each.at > failed}
        if len(times) >= needed:
            draft.record(events.Marked(memory.id, "done", _WORKS_NOW, when=sorted(times.values())[needed - 1]))

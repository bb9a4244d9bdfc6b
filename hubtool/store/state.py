"""The memories as they now stand: the ledger's events, folded."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hubtool.errors import HubtoolError
from hubtool.store import events
from hubtool.store.events import Activity, Confidence, Entry, Evidence, ProposalState, Status
from hubtool.store.facts import Facts
from hubtool.store.ids import PREFIXES, family_of, new_id
from hubtool.store.ledger import Ledger
from hubtool.store.purge import Erasure
from hubtool.text.words import terms

MOST_DELETED = 5  # more lines than this vanishing together looks like an accident
THRESHOLD = 3  # occurrences that make a pattern observed

# Reasons for `discarded` that hubtool acts on.
DELETED = "deleted by hand"
DISMISSED = "dismissed"
FORGOTTEN = "forgotten"
PURGED = "purged"

# What a writer meant by a project's name: another project, in the runs before a given one.
Meant = Mapping[tuple[str, str], tuple[str, int]]


class Memory(Struct, gc=False):
    """An item, a pattern or a learning. A session's record has the same life, with its text in its note alone."""

    id: str
    kind: str
    family: str
    text: str
    evidence: list[Evidence]  # for an item, the first is where it was said
    remembered: events.Remembered
    added: tuple[str, int]  # the writer and run that remembered it
    history: list[Entry]
    status: Status = "open"
    reason: str = ""  # for its status
    link: str = ""
    marked_at: datetime | None = None
    marked_by_hand: bool = False
    worded_by_hand: bool = False
    file: str | None = None  # where its line stands; empty when nowhere, None when it is yet to be written
    confidence: Confidence | None = None
    last_verified: datetime | None = None
    stale_refs: tuple[str, ...] = ()
    pinned: bool = False
    everywhere: bool = False
    moved_to: str | None = None
    stored_project: str = ""  # what its writer called the project, if another machine had that name first

    @property
    def is_item(self) -> bool:
        return self.family == "item"

    @property
    def is_pattern(self) -> bool:
        return self.family == "pattern"

    @property
    def at(self) -> datetime:
        """When an item was said, or anything else last seen."""
        if not self.evidence:
            return self.history[0].at
        return self.evidence[0].at if self.is_item else max(evidence.at for evidence in self.evidence)

    @property
    def day(self) -> date:
        return self.at.date()

    @property
    def projects(self) -> list[str]:
        if self.moved_to is not None:
            return [self.moved_to] if self.moved_to else []
        return sorted({evidence.project for evidence in self.evidence} - {""})

    @property
    def project(self) -> str:
        """Empty for a machine's learning, and for a pattern of several projects."""
        if self.moved_to is not None or self.is_pattern:
            return projects[0] if len(projects := self.projects) == 1 else ""
        return self.evidence[0].project if self.evidence and not self.remembered.of_machine else ""

    @property
    def count(self) -> int:
        return self.remembered.prior_count + len(self.evidence)

    @property
    def sources(self) -> list[str]:
        return [evidence.turn for evidence in self.evidence]

    @property
    def is_gone(self) -> bool:
        """It has no line any more. A dismissed pattern keeps one, under Dismissed."""
        if self.is_pattern:
            return self.status == "superseded" or (self.status == "discarded" and self.reason != DISMISSED)
        return self.status == "discarded"

    @property
    def is_vanished(self) -> bool:
        """Its line is gone, perhaps by accident. It is told to no one until the person restores or forgets it."""
        return self.file == "" and not self.is_gone

    def is_echoed_by(self, text: str) -> bool:
        """Whether `text`, such as a topic, says little beyond this memory's words."""
        return echoes(text, " ".join([self.remembered.text, *(source.quote for source in self.evidence[:1])]))


class Proposal(Struct):
    id: str
    memory: str
    action: str
    reason: str
    policy: int = 0
    other: str = ""
    state: ProposalState = "staged"
    note: str = ""


@dataclass
class Memories:
    by_id: dict[str, Memory] = field(default_factory=dict)  # in the order they were remembered
    records: dict[str, Memory] = field(default_factory=dict)  # by id
    facts: Facts = field(default_factory=Facts)
    activities: dict[tuple[str, date], Activity] = field(default_factory=dict)  # by session and day
    proposals: dict[str, Proposal] = field(default_factory=dict)
    shown: dict[str, str] = field(default_factory=dict)  # by block, as in `events.Shown`
    written: set[str] = field(default_factory=set)  # the digest of every line that hubtool has written
    writings: list[tuple[int, events.Shown]] = field(default_factory=list)  # each with its run
    briefed: dict[tuple[str, str], dict[str, int]] = field(default_factory=dict)  # by reader and project
    runs: dict[str, int] = field(default_factory=dict)  # each writer's last run
    erasure: Erasure = field(default_factory=Erasure)
    renamed: Mapping[str, str] = field(default_factory=dict)  # projects' earlier names, to their present ones

    @classmethod
    def from_ledger(cls, ledger: Ledger, meanings: Callable[[Facts], Meant] = lambda _: {}) -> "Memories":
        erasure = Erasure()
        for _, entry in ledger.entries:
            if isinstance(entry.event, events.Purged):
                erasure.add(entry.event)
        memories = cls(facts=Facts(ledger.facts, erasure), runs=dict(ledger.runs), erasure=erasure)
        meant = meanings(memories.facts)
        for writer, entry in _with_own_ids(ledger.entries, meant) if meant else ledger.entries:
            entry = erasure.erase(entry) if erasure.ids else entry
            memories.apply(writer, _as_meant(writer, entry, meant) if meant else entry)
            if meant and isinstance(new := entry.event, events.Remembered) and (memory := memories.get(new.id)):
                stored = {source.project for source in new.evidence[:1]} - {memory.project}
                memory.stored_project = "".join(stored)
        return memories

    @property
    def items(self) -> list[Memory]:
        return [memory for memory in self.by_id.values() if memory.family == "item"]

    @property
    def patterns(self) -> list[Memory]:
        return [memory for memory in self.by_id.values() if memory.family == "pattern"]

    @property
    def learnings(self) -> list[Memory]:
        return [memory for memory in self.by_id.values() if memory.family == "learning"]

    @property
    def vanished(self) -> list[Memory]:
        return [memory for memory in (*self.by_id.values(), *self.records.values()) if memory.is_vanished]

    @cached_property
    def project_names(self) -> list[str]:
        """Those in the hub as it was read."""
        names = {memory.project for memory in self.by_id.values()} | {a.project for a in self.activities.values()}
        return sorted(names - {""})

    def get(self, memory_id: str) -> Memory | None:
        """The memory or record with this id."""
        return self.by_id.get(memory_id) or self.records.get(memory_id)

    def purge(self, tombstone: events.Purged) -> None:
        """Erase from the state what a new tombstone covers, as the next reading of the ledger will."""
        erasure = self.erasure
        erasure.add(tombstone)
        for memory in self.by_id.values():
            memory.evidence = list(erasure.unquoted(memory.evidence))
        self.activities = {key: erasure.erase_activity(activity) for key, activity in self.activities.items()}
        erasure.proposals.update(each.id for each in self.proposals.values() if {each.memory, each.other} & erasure.ids)

    def rename_projects(self, names: Mapping[str, str]) -> None:
        """Make all that was stored under one name belong to the project of another."""
        self.renamed = {**self.renamed, **names}
        if not names:
            return
        for memory in (*self.by_id.values(), *self.records.values()):
            memory.evidence = [
                replace(source, project=names[source.project]) if source.project in names else source
                for source in memory.evidence
            ]
            memory.moved_to = names.get(memory.moved_to, memory.moved_to) if memory.moved_to else memory.moved_to
        for key, activity in self.activities.items():
            if activity.project in names:
                self.activities[key] = replace(activity, project=names[activity.project])

    def shown_activities(self) -> list[Activity]:
        """The activities, oldest first, less whatever repeats the words of an item that was discarded."""
        discarded: dict[str, list[Memory]] = {}
        for memory in self.items:
            if memory.status == "discarded" and memory.evidence:
                discarded.setdefault(memory.evidence[0].session, []).append(memory)
        activities = sorted(self.activities.values(), key=lambda activity: (activity.first, activity.session))
        return [_without(a, discarded[a.session]) if a.session in discarded else a for a in activities]

    def find(self, given: str) -> Memory:
        """The memory with this id, which may be typed with `^` or `#`."""
        if memory := self.get(given.strip().lstrip("^#").lower()):
            return memory
        raise HubtoolError(f"There is no memory {given!r}. `hubtool search` shows ids.")

    def apply(self, writer: str, entry: Entry) -> None:
        match event := entry.event:
            case events.Remembered() if self.get(event.id) is None:
                family, added = family_of(event.id, event.kind), (writer, entry.run)
                new = Memory(event.id, event.kind, family, event.text, list(event.evidence), event, added, [entry])
                (self.records if family == "record" else self.by_id)[event.id] = new
            case events.Worked(activity):
                earlier = self.activities.get((activity.session, activity.day))
                if not earlier or activity.last >= earlier.last:  # another machine may have a shorter copy of the log
                    self.activities[activity.session, activity.day] = activity
            case events.Shown():
                self.shown |= event.blocks
                self.written.update(event.digests)
                self.writings.append((entry.run, event))
            case events.Placed():
                for memory in filter(None, map(self.get, event.ids)):
                    memory.file = event.file
            case events.Proposed():
                proposal = Proposal(event.id, event.memory, event.action, event.reason, event.policy, event.other)
                known = self.proposals.setdefault(event.id, proposal)  # a later one revises it, and its state stays
                known.action, known.reason, known.other = event.action, event.reason, event.other
            case events.Settled():
                if settled := self.proposals.get(event.id):
                    settled.state, settled.note = event.state, event.note
            case events.Briefed():
                seen = self.briefed.setdefault((event.reader, event.project), {})
                seen.update({name: max(run, seen.get(name, 0)) for name, run in event.runs.items()})
            case events.Undone():
                pass
            case _ if changed := self.get(event.id):
                _change(changed, entry)


def count_sessions(evidence: Iterable[Evidence]) -> int:
    return len({source.session for source in evidence})


def echoes(text: str, source: str) -> bool:
    """Whether `text` says little that `source` does not."""
    return len(terms(text) - terms(source)) * 3 <= len(terms(text)) > 0


def _with_own_ids(entries: list[tuple[str, Entry]], meant: Meant) -> Iterator[tuple[str, Entry]]:
    """An id made of a project's name may have been given in both namesakes. The parted one gets a new one."""
    wanted: dict[tuple[str, str], tuple[str, int]] = {}
    kept = set()
    for writer, entry in entries:
        if isinstance(new := entry.event, events.Remembered) and new.evidence:
            name, before = meant.get((writer, new.evidence[0].project), ("", 0))
            if entry.run >= before:
                kept.add(new.id)
            elif new.kind in PREFIXES and new.id == new_id(new.kind, new.evidence[0].project, new.key):
                wanted[writer, new.id] = new_id(new.kind, name, new.key), before
    for writer, entry in entries:
        event: Any = entry.event
        own, before = wanted.get((writer, getattr(event, "id", "")), ("", 0))
        is_parted = entry.run < before and event.id in kept
        yield writer, replace(entry, event=replace(event, id=own)) if is_parted else entry


def _as_meant(writer: str, entry: Entry, meant: Meant) -> Entry:
    """The entry with each project under the name that it has since two machines met."""

    def named(part: Any) -> Any:
        name, before = meant.get((writer, part.project), ("", 0))
        return replace(part, project=name) if entry.run < before else part

    match event := entry.event:
        case events.Remembered() | events.Observed():
            event = replace(event, evidence=tuple(map(named, event.evidence)))
        case events.Worked():
            event = events.Worked(named(event.activity))
        case events.Moved():
            event = named(event)
    return replace(entry, event=event)


def _without(activity: Activity, discarded: list[Memory]) -> Activity:
    turns = {turn for memory in discarded for turn in memory.sources}

    def is_repeat(text: str) -> bool:
        return any(memory.is_echoed_by(text) for memory in discarded)

    return replace(
        activity,
        topics=tuple(topic for topic in activity.topics if not is_repeat(topic)),
        quotes=tuple(quote for quote in activity.quotes if quote.turn not in turns),
        unfinished=tuple(task for task in activity.unfinished if not is_repeat(task)),
        status="" if is_repeat(activity.status) else activity.status,
    )


def _change(memory: Memory, entry: Entry) -> None:
    memory.history.append(entry)
    match event := entry.event:
        case events.Remembered() | events.Observed():
            counted = set(memory.sources)
            memory.evidence += [evidence for evidence in event.evidence if evidence.turn not in counted]
        case events.Marked() if memory.reason != PURGED:
            memory.status, memory.reason, memory.link = event.status, event.reason, event.link
            memory.marked_at, memory.marked_by_hand = event.when or entry.at, event.by_hand
        case events.Reworded():
            memory.text, memory.worded_by_hand = event.text, event.by_hand
        case events.Verified():
            memory.confidence, memory.last_verified, memory.stale_refs = event.confidence, entry.at, event.stale_refs
        case events.Pinned():
            memory.pinned, memory.everywhere = event.top, event.everywhere
        case events.Moved():
            memory.moved_to = event.project
        case events.Rekinded():
            memory.kind = event.kind
        case events.Purged():
            memory.status, memory.reason = "discarded", PURGED
            memory.marked_at, memory.marked_by_hand = entry.at, True

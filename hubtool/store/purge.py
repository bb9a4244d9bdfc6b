"""Erases the words of purged memories from ledger entries."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from hubtool.store import events
from hubtool.store.events import Activity, Entry, Event, Evidence
from hubtool.store.ids import is_record, name_id


@dataclass
class Erasure:
    """What the tombstones cover. Ids and times stay, so that a rescan knows to leave those turns alone."""

    ids: set[str] = field(default_factory=set)
    turns: set[str] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    facts: set[str] = field(default_factory=set)
    proposals: set[str] = field(default_factory=set)  # about these memories, as far as their events have been seen

    def add(self, tombstone: events.Purged) -> None:
        self.ids.add(tombstone.id)
        self.turns.update(tombstone.turns)
        self.sessions.update(tombstone.sessions)
        self.facts.update(tombstone.facts)

    def covers(self, subject: str, turns: Iterable[str], session: str) -> bool:
        """Whether something about this id, drawn from these turns or this session, may hold purged words."""
        in_session = bool(session) and any(day.startswith(f"{session} ") for day in self.sessions)
        return subject in self.ids or not self.turns.isdisjoint(turns) or in_session

    def erase(self, entry: Entry) -> Entry:
        return replace(entry, event=self.erase_event(entry.event))

    def erase_event(self, event: Event) -> Event:
        match event:
            case events.Remembered() if event.id in self.ids:
                return replace(event, text="", key="", owner="", files=(), evidence=self.unquoted(event.evidence))
            case events.Remembered() | events.Observed():
                return replace(event, evidence=self.unquoted(event.evidence))
            case events.Placed(file, (only,)) if file and is_record(only) and {only, name_id(file)} & self.ids:
                return replace(event, file="")  # a note is named after its subject
            case events.Reworded() if event.id in self.ids:
                return replace(event, text="")
            case events.Marked() if event.id in self.ids:
                return replace(event, reason="", link="")
            case events.Marked() if event.link in self.ids and event.link not in event.reason:
                return replace(event, reason="")  # it may quote the memory that superseded this one
            case events.Verified() if event.id in self.ids:
                return replace(event, stale_refs=())
            case events.Proposed() if event.memory in self.ids or event.other in self.ids:
                self.proposals.add(event.id)
                return replace(event, reason="")
            case events.Settled() if event.id in self.proposals:
                return replace(event, note="")
            case events.Worked(activity):
                return replace(event, activity=self.erase_activity(activity))
        return event

    def erase_activity(self, activity: Activity) -> Activity:
        """The day's topics, status and tasks may have been drawn from the same words as its quotes."""
        if f"{activity.session} {activity.day}" not in self.sessions:
            return activity
        quotes = tuple(quote for quote in activity.quotes if quote.turn not in self.turns)
        return replace(activity, quotes=quotes, topics=(), status="", unfinished=())

    def unquoted(self, evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
        return tuple(replace(source, quote="") if source.turn in self.turns else source for source in evidence)

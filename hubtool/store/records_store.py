"""The records store as bytes. It holds all that format 1 lacks, in files that the first release never reads."""

from collections.abc import Iterator
from datetime import datetime
from typing import get_args

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from hubtool.store import events
from hubtool.store.events import VERSION, Entry, Event
from hubtool.store.facts import Fact
from hubtool.store.kinds import BY_PREFIX
from hubtool.store.purge import Erasure

RECORDS_DIR = ".hubtool/records"
ERASED = Raw(b"null")

_EVENT_TYPES = {event.__name__.lower() for event in get_args(Event)}
_decode_event = msgspec.json.Decoder(Event).decode


class Stored(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    """One line. All that a purge needs stands outside the body, so that any release can purge any type."""

    type: str
    v: int  # of this type
    run: int
    at: datetime
    id: str
    turns: tuple[str, ...] = ()
    session: str = ""
    body: Raw

    @property
    def entry(self) -> Entry | None:
        """As an event, if it is one that this release knows."""
        if self.type not in _EVENT_TYPES or self.v != VERSION:
            return None
        try:
            return Entry(VERSION, self.run, self.at, _decode_event(self.body))
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None

    def erased(self, erasure: Erasure) -> "Stored":
        """An event keeps its ids and times. Anything else that a tombstone covers loses its whole body."""
        if entry := self.entry:
            event = erasure.erase_event(entry.event)
            return self if event == entry.event else replace(self, body=_raw(event))
        return replace(self, body=ERASED) if erasure.covers(self.id, self.turns, self.session) else self


def records_file(writer: str) -> str:
    return f"{RECORDS_DIR}/{writer}.jsonl"


def is_new_kind(memory_id: str) -> bool:
    kind = BY_PREFIX.get(memory_id.partition("-")[0])
    return kind is not None and not kind.in_ledger


def stored_fact(fact: Fact, run: int, at: datetime) -> Stored:
    sources = {name: getattr(fact, name) for name in ("turns", "session") if name in fact.__struct_fields__}
    return Stored(type=fact.type_name(), v=fact.version, run=run, at=at, id=fact.id, body=_raw(fact), **sources)


def routed(entry: Entry, subject: str) -> Iterator[Entry | Stored]:
    """The entry as it is if format 1 can hold it, else as lines of this store. `subject` is the memory it is about."""
    event = entry.event
    if isinstance(event, events.Placed):
        if old := tuple(memory_id for memory_id in event.ids if not is_new_kind(memory_id)):
            yield replace(entry, event=replace(event, ids=old))
        for memory_id in filter(is_new_kind, event.ids):
            yield _stored_event(entry, replace(event, ids=(memory_id,)), memory_id)
    elif isinstance(event, events.Later) or (is_new_kind(subject) and not isinstance(event, events.Purged)):
        yield _stored_event(entry, event, subject)
    else:
        yield entry


def _stored_event(entry: Entry, event: Event, subject: str) -> Stored:
    quoted = [source for source in getattr(event, "evidence", ()) if source.quote]
    return Stored(
        type=type(event).__name__.lower(),
        v=VERSION,
        run=entry.run,
        at=entry.at,
        id=subject,
        turns=tuple(source.turn for source in quoted),
        session=quoted[0].session if quoted else "",
        body=_raw(event),
    )


def _raw(value: object) -> Raw:
    return Raw(msgspec.json.encode(value))

"""Gives each session that did or found something its record, and each new item the exchange that it was said in."""

from collections.abc import Mapping, Sequence

from hubtool.extract.records.exchange import Exchange, exchange_of
from hubtool.extract.records.find import find_record, span
from hubtool.extract.records.record import Record
from hubtool.hub.draft import Draft
from hubtool.hub.session_notes import Noted, record_id, write_note
from hubtool.logs.records import Session
from hubtool.memory import events
from hubtool.memory.stored import Evidence


def learn_records(draft: Draft, sessions: Sequence[Session], found: Mapping[str, Record | None] | None = None) -> None:
    """`found` is what `find_record` gave, by session, for any that were studied already."""
    _keep_exchanges(draft, sessions)
    for session in sessions if draft.hub.config.consolidate.records else ():
        if session.turns or session.replies:
            _learn_record(draft, session, found or {})


def _learn_record(draft: Draft, session: Session, found: Mapping[str, Record | None]) -> None:
    memories, memory_id = draft.memories, record_id(session.id)
    memory, noted = memories.records.get(memory_id), memories.facts.of(Noted).get(memory_id)
    first, last = span(session)
    # Another machine may have had a longer copy of the log.
    if memory and (memory.is_gone or (memory.file and noted and last <= noted.last)):
        return
    record = found[session.id] if session.id in found else find_record(session, memories.erasure.turns)
    if record is None:
        return
    if memory is None:
        opening = session.turns[0].id if session.turns else session.id
        source = Evidence(opening, first, session.project, "", session.id)
        draft.record(events.Remembered(memory_id, "record", "", (source,)))
    write_note(draft, memories.records[memory_id], record, last)


def _keep_exchanges(draft: Draft, sessions: Sequence[Session]) -> None:
    memories = draft.memories
    turns = {turn.id: turn for session in sessions for turn in session.turns}
    touched = {day.rpartition(" ")[0] for day in memories.erasure.sessions}
    for item in memories.items:
        turn = turns.get(item.evidence[0].turn) if item.evidence and not item.is_gone else None
        if turn and item.id not in memories.facts.of(Exchange) and turn.session not in touched:
            exchange = exchange_of(item.id, turn, item.evidence[0].quote)
            if exchange.before or exchange.said or exchange.after:
                draft.keep(exchange)

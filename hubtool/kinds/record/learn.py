"""Gives each session that did or found something its record, and each new item the exchange that it was said in."""

from collections.abc import Callable, Sequence
from functools import partial

from hubtool.agents.session import Session
from hubtool.extract.records.exchange import Exchange, exchange_of
from hubtool.extract.records.find import find_record, span
from hubtool.extract.records.record import Record
from hubtool.hub.draft import Draft
from hubtool.kinds.record.notes import Covered, covered, forgotten_words, record_id, remove_note, write_note
from hubtool.store import events
from hubtool.store.events import Evidence
from hubtool.store.state import Memories


def record_finder(draft: Draft, sessions: Sequence[Session]) -> Callable[[Session], Record | None]:
    memories, seen = draft.memories, covered(draft.memories)
    grown = {each.id for each in sessions if draft.hub.config.consolidate.records and _has_grown(memories, each, seen)}
    return partial(_find, grown, memories.erasure.turns, forgotten_words(memories) if grown else {})


def _find(grown: set[str], purged: set[str], forgotten: dict[str, list[str]], session: Session) -> Record | None:
    return (
        find_record(session, purged, forgotten) if session.id in grown and (session.turns or session.replies) else None
    )


def learn_records(draft: Draft, sessions: Sequence[Session], records: Sequence[Record | None]) -> None:
    _keep_exchanges(draft, sessions)
    memories = draft.memories
    for session, record in zip(sessions, records, strict=True):
        if record is None:
            stale = memories.records.get(record_id(session.id)) if draft.hub.config.consolidate.records else None
            if session.abandoned and stale and stale.file and not stale.is_gone:
                remove_note(draft, stale, stale.file)  # all that it told was taken back
                draft.record(events.Placed(None, (stale.id,)))
            continue
        memory_id, (first, last) = record_id(session.id), span(session)
        if memory_id not in memories.records:
            source = Evidence(
                session.turns[0].id if session.turns else session.id, first, session.project, "", session.id
            )
            draft.record(events.Remembered(memory_id, "record", "", (source,)))
        write_note(draft, memories.records[memory_id], record, last)


def _has_grown(memories: Memories, session: Session, seen: dict[str, Covered]) -> bool:
    """Whether it has more than its note has seen. Another machine may have had a longer copy of the log."""
    if not (session.turns or session.replies):
        return False
    memory = memories.records.get(record_id(session.id))
    if memory is None or memory.is_gone or memory.is_vanished:
        return memory is None
    noted = seen.get(memory.id)
    return bool(session.abandoned) or not (memory.file and noted and span(session)[1] <= noted.last)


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

"""Finds the secrets that the stores hold, which an earlier release let through."""

import msgspec

from hubtool.agents.redact import find_secrets, strings_of
from hubtool.store import events
from hubtool.store.events import Entry
from hubtool.store.ids import name_id
from hubtool.store.state import Memories


def leaks(entries: list[Entry], memories: Memories) -> tuple[list[str], events.Purged | None]:
    """The memories that hold a secret, and a tombstone for the quotes and the days' summaries that do."""
    ids: dict[str, None] = {}
    turns: set[str] = set()
    sessions: set[str] = set()
    for event in (entry.event for entry in entries if _holds(entry.event)):
        if isinstance(event, events.Worked):
            turns.update(quote.turn for quote in event.activity.quotes if _holds(quote))
            sessions.add(f"{event.activity.session} {event.activity.day}")
            continue
        sources = [source for source in getattr(event, "evidence", ()) if _holds(source)]
        turns.update(source.turn for source in sources)
        subject = getattr(event, "memory", "") or getattr(event, "id", "")
        memory = memories.by_id.get(proposal.memory if (proposal := memories.proposals.get(subject)) else subject)
        if memory and (memory.is_item or not sources or _holds(getattr(event, "text", ""))):
            ids[memory.id] = None
    covered = tuple(sorted(turns)), tuple(sorted(sessions))
    return list(ids), events.Purged(name_id(repr(covered)), *covered) if turns or sessions else None


def _holds(stored: object) -> bool:
    return any(find_secrets(strings_of(msgspec.json.encode(stored).decode())))

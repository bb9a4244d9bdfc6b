"""Every pattern that the hub knows: those in the ledger, and the entries that someone else wrote."""

from typing import NamedTuple

from hubtool.agents.redact import admit
from hubtool.extract.found import Known
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.pattern_entry import PatternEntry, pattern_entries
from hubtool.markdown.escape import plain
from hubtool.store.state import PURGED, THRESHOLD


class KnownPattern(NamedTuple):
    known: Known
    occurrences: int
    is_live: bool
    entry: PatternEntry | None  # in patterns.md


def known_patterns(draft: Draft) -> dict[str, KnownPattern]:
    """By id, the live ones first."""
    entries = pattern_entries(draft)
    found = []
    for memory in draft.memories.patterns:
        entry = entries.get(memory.id)
        if memory.reason != PURGED and memory.status != "superseded":
            detail = _their_text(draft, entry) if entry else ""
            known = Known(
                memory.id,
                memory.kind,
                memory.text,
                memory.remembered.key,
                detail,
                memory.project,
                tuple(memory.evidence),
            )
            found.append(KnownPattern(known, memory.count, memory.status == "open" and memory.file != "", entry))
    for entry_id, entry in entries.items():
        if entry_id not in draft.memories.by_id and entry.place:
            known = Known(entry_id, "", admit(entry.name), detail=_their_text(draft, entry))
            count = entry.count or (THRESHOLD if entry.place == files.OBSERVED else 1)
            found.append(KnownPattern(known, count, entry.place in (files.OBSERVED, files.TRACKING), entry))
    return {pattern.known.id: pattern for pattern in sorted(found, key=lambda pattern: not pattern.is_live)}


def _their_text(draft: Draft, entry: PatternEntry) -> str:
    return admit(plain(" ".join(line.strip() for line in entry.lines if not draft.wrote(line))))[:2000]

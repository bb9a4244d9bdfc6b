"""A session's record: a note of its own in `sessions/`, which alone holds its text."""

import re
from collections.abc import Callable
from contextlib import suppress

from hubtool.agents.session import Session
from hubtool.extract.records.record import Record
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.locate import Spot
from hubtool.kinds.base import Intake, Kind, Spots
from hubtool.kinds.record.learn import learn_records, record_finder
from hubtool.kinds.record.notes import Covered, erase_from_notes, remove_note
from hubtool.store import events
from hubtool.store.state import DELETED, MOST_DELETED, Memory
from hubtool.terminal import counted

_OWN_ID = re.compile(rb"""^id: *["']?(s-[0-9a-z]{6})""", re.MULTILINE)


class SessionRecord(Kind):
    name = "record"

    def memories(self, draft: Draft) -> list[Memory]:
        return list(draft.memories.records.values())

    def finder(self, draft: Draft, intake: Intake) -> Callable[[Session], Record | None]:
        return record_finder(draft, intake.sessions)

    def learn(self, draft: Draft, intake: Intake, findings: list[Record | None]) -> None:
        learn_records(draft, intake.sessions, findings)

    def read(self, draft: Draft, spots: Spots) -> None:
        """Take in that notes were moved, renamed, deleted or put back, and that items were deleted."""
        records = [each for each in self.memories(draft) if not each.is_gone or each.reason == DELETED]
        names = set(draft.hub.notes()) if records else set()
        astray = [
            each for each in records if not (each.file in names or (each.file and draft.path(each.file).is_file()))
        ]
        is_shared = len(draft.memories.runs) > 1
        others = _by_id(draft, names - {each.file for each in records}) if astray or is_shared else {}
        for record in astray:
            if found := others.pop(record.id, None):
                draft.record(events.Placed(found[0], (record.id,)))
                astray = [each for each in astray if each is not record]
        for record in (each for each in records if each.is_gone and each not in astray):
            draft.record(events.Marked(record.id, "open", "put back by hand", by_hand=True))
        _read_deleted(draft, [each for each in astray if each.file and not each.is_gone])
        for record in (each for each in records if each.id in others):
            _keep_longest(draft, record, others[record.id])
        for event in [entry.event for entry in draft.entries]:
            if isinstance(event, events.Marked) and event.reason == DELETED and event.id in draft.memories.by_id:
                erase_from_notes(draft, draft.memories.by_id[event.id])

    def forget(self, draft: Draft, memory: Memory, spot: Spot | None) -> None:
        if memory.file:
            remove_note(draft, memory, memory.file)
            draft.record(events.Placed(None, (memory.id,)))

    def show(self, draft: Draft, spots: Spots) -> None:
        """A note is written while its session is at hand."""


def _by_id(draft: Draft, names: set[str]) -> dict[str, list[str]]:
    """These notes, by the id in their frontmatter."""
    found: dict[str, list[str]] = {}
    for name in sorted(name for name in names if draft.path(name).is_file()):
        with suppress(OSError), draft.path(name).open("rb") as file:
            if named := _OWN_ID.search(file.read(4096).partition(b"\n---")[0]):
                found.setdefault(named[1].decode(), []).append(name)
    return found


def _read_deleted(draft: Draft, missing: list[Memory]) -> None:
    """A whole folder that has gone may be an accident."""
    lost = [record for record in missing if not draft.path(record.file or "").parent.is_dir()]
    if lost and (len(lost) > MOST_DELETED or not draft.path(files.SESSIONS).is_dir()):
        draft.record(events.Placed("", tuple(record.id for record in lost)))
        draft.report(
            files.SESSIONS,
            f"a folder is missing, with {counted(len(lost), 'record')}. Restore it from git; or run `hubtool restore "
            "--vanished` and a backfill to write them again, or `hubtool forget --vanished` to let them go.",
        )
    for record in (record for record in missing if record.file):
        draft.record(events.Marked(record.id, "discarded", DELETED, by_hand=True))


def _keep_longest(draft: Draft, record: Memory, copies: list[str]) -> None:
    """Two machines that read one log at two lengths may have named its note differently."""
    placed = {
        writer: entry.event.file
        for writer, entry in draft.ledger.entries
        if isinstance(entry.event, events.Placed) and entry.event.ids == (record.id,)
    }
    if doubles := {record.file, *copies} & {*placed.values()} if {*copies} & {*placed.values()} else None:
        seen = [
            (fact.last, writer) for writer, *_, fact in draft.memories.facts.history(Covered) if fact.id == record.id
        ]
        longest = (placed[writer] for _, writer in sorted(seen, reverse=True) if placed.get(writer) in doubles)
        kept = next(longest, record.file)
        for name in sorted(filter(None, doubles - {kept})):
            remove_note(draft, record, name)
        draft.record(events.Placed(kept, (record.id,)))


KIND = SessionRecord()

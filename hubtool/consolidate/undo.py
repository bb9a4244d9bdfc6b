"""Takes back the last consolidation that changed the hub."""

from pathlib import Path

import msgspec
from msgspec import Struct

from hubtool.editing.transaction import Change, Outcome, edit_hub
from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.kinds.pattern.learn import pool_file
from hubtool.storage import load_record, read_optional
from hubtool.store import events


class _LastRun(Struct):
    run: int | None  # in this machine's ledger file; None if it recorded nothing
    changes: list[Change]
    mentions: bytes | None


def last_run_file(hub: Hub) -> Path:
    return hub.state_dir / "last-run.json"


def keep_for_undo(draft: Draft, changes: list[Change]) -> None:
    hub = draft.hub
    if notes := [change for change in changes if change.name.endswith(".md")]:
        last = _LastRun(draft.run if draft.entries or draft.facts else None, notes, read_optional(pool_file(hub)))
        draft.state_files[last_run_file(hub)] = msgspec.json.encode(last)


def undo(hub: Hub, *, dry_run: bool = False) -> Outcome[None]:
    return edit_hub(hub, _take_back, dry_run=dry_run)


def _take_back(draft: Draft) -> None:
    hub = draft.hub
    last = load_record(last_run_file(hub), _LastRun)
    if last is None:
        raise HubtoolError("There is no run to undo on this machine. Only the last consolidation can be taken back.")
    for change in last.changes:
        if draft.read(change.name) != change.after:
            raise HubtoolError(
                f"{change.name} has changed since the last run, and undoing would lose that edit. "
                "Use `hubtool forget ID` for single memories, or git to go back further."
            )
        draft.write(change.name, change.before)
    if last.run is not None:
        draft.record(events.Undone(last.run), shown=True)
    draft.state_files |= {last_run_file(hub): None, pool_file(hub): last.mentions}

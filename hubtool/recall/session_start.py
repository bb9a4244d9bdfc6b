"""What the agent is told when a session starts. With nothing new it comes from a cache, before any heavy import."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from hubtool import __version__
from hubtool.consolidation.cursor import cursor_file
from hubtool.hub.location import Hub
from hubtool.hub.stamps import hub_stamp, logs_stamp
from hubtool.logs.discover import LogFile, NoLogs, find_logs, log_places
from hubtool.memory.ids import short_hash
from hubtool.storage import load_record, save_record, stamp

_FOR_UNREAD = 2.0  # seconds
_FOR_LEDGER = 5.0


class Recalled(Struct, frozen=True):
    text: str = ""
    proposals: int = 0  # that wait for the person
    is_current: bool = False  # it takes in the turns not yet consolidated
    problem: str = ""  # why the hub could not be read


class _Memo(Struct):
    inputs: str
    recalled: Recalled


def session_start(hub: Hub, folder: str, logs: Sequence[Path] = ()) -> Recalled:
    """The text for a session in `folder`, or nothing. It writes nothing to the hub."""
    started = time.monotonic()
    files = _log_files(hub, logs)
    path, inputs = hub.cache_dir / "briefs" / f"{short_hash(folder, length=12)}.json", _inputs(hub, files)
    memo = load_record(path, _Memo)
    if not memo or memo.inputs != inputs:
        memo = _Memo(inputs, _recall_in_time(hub, folder, files, started))
        if memo.recalled.is_current:
            with suppress(OSError):
                save_record(path, memo, durable=False)
    return memo.recalled


def _log_files(hub: Hub, logs: Sequence[Path]) -> list[LogFile]:
    try:
        return find_logs(log_places(hub.context, logs, codex=hub.config.logs.codex))
    except (NoLogs, OSError):
        return []


def _inputs(hub: Hub, files: Sequence[LogFile]) -> str:
    clock = hub.context.env.get("HUBTOOL_NOW"), f"{hub.context.now:%Y-%m-%d%z}"
    return repr((__version__, clock, stamp(cursor_file(hub)), logs_stamp(files), hub_stamp(hub)))


def _recall_in_time(hub: Hub, folder: str, files: Sequence[LogFile], started: float) -> Recalled:
    from hubtool.recall.deadline import Worker
    from hubtool.recall.session_start_recall import recall

    with Worker(partial(recall, hub, folder, files)) as worker:
        from_ledger = next(worker.results(started + _FOR_LEDGER), Recalled())
        return next(worker.results(started + _FOR_UNREAD), from_ledger)

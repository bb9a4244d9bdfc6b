"""Answers a run with nothing new from the last run's notes, without opening the ledger or a log."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from msgspec import Struct

from hubtool import __version__
from hubtool.consolidation.cursor import cursor_file
from hubtool.consolidation.report import Report
from hubtool.hub.location import Hub
from hubtool.hub.stamps import hub_stamp, logs_stamp
from hubtool.logs.discover import LogFile
from hubtool.storage import load_record, save_record, stamp


class _Memo(Struct):
    inputs: str
    since: datetime
    next_turn: datetime | None  # the logs hold a turn from after the run's end
    report: Report


def idle_report(hub: Hub, files: Sequence[LogFile], per_day: int) -> Report | None:
    memo = load_record(hub.cache_dir / "idle.json", _Memo)
    now = hub.context.now
    if not memo or now < memo.since or (memo.next_turn and memo.next_turn < now):
        return None
    return memo.report if memo.inputs == _inputs(hub, files, per_day) else None


def save_idle_report(
    hub: Hub, files: Sequence[LogFile], per_day: int, next_turn: datetime | None, report: Report
) -> None:
    with suppress(OSError):
        memo = _Memo(_inputs(hub, files, per_day), hub.context.now, next_turn, report)
        save_record(hub.cache_dir / "idle.json", memo, durable=False)


def _inputs(hub: Hub, files: Sequence[LogFile], per_day: int) -> str:
    day = f"{hub.context.now:%Y-%m-%d%z}"
    interrupted = any(hub.state_dir.glob("journal.*"))
    return repr((__version__, day, per_day, interrupted, stamp(cursor_file(hub)), logs_stamp(files), hub_stamp(hub)))

"""The heartbeat's consolidation, which runs every few hours."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.discover import NoLogs
from hubtool.consolidate.health import load_health, may_ask_model
from hubtool.consolidate.progress import Progress
from hubtool.consolidate.report import Report, describe
from hubtool.consolidate.run import Request, consolidate
from hubtool.errors import HubtoolError
from hubtool.hub.draft import read_ledger
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_logs
from hubtool.model import default_advisor
from hubtool.model.usage import describe_usage
from hubtool.terminal import counted
from hubtool.upkeep.beat import Beat

_LABEL = "Learnings extraction"


class Step(NamedTuple):
    lines: list[str]
    has_work: bool  # something was done, or waits


def extract_if_due(hub: Hub, logs: Sequence[Path], beat: Beat, *, dry_run: bool) -> Step:
    """A failure goes into `beat`, so that the other steps still run."""
    hours = hub.config.heartbeat.consolidate_hours
    try:
        progress = Progress.of(read_ledger(hub), hub.context.now)
        last = load_health(hub).last_success or progress.last_end(hub.context.now)
        if last and timedelta() <= hub.context.now - last < timedelta(hours=hours):
            skipped = f"{_LABEL}: skipped (last run < {hours}h ago)"
            return Step([skipped], _has_unread(hub, logs, progress))
        advisor = default_advisor(hub) if may_ask_model(hub) and not dry_run else None
        report, diff = consolidate(hub, Request(logs, dry_run=dry_run, advisor=advisor))
    except NoLogs as error:
        beat.warnings.append(str(error))
        return Step([f"{_LABEL}: no logs found"], False)
    except (HubtoolError, OSError) as error:
        beat.error = str(error)
        return Step([f"{_LABEL}: failed"], True)
    beat.diff += diff
    beat.changed += report.changed
    beat.warnings += report.warnings
    return Step(_lines(report, dry_run), _has_news(report))


def _has_unread(hub: Hub, logs: Sequence[Path], progress: Progress) -> bool:
    try:
        return bool(progress.unfinished(hub_logs(hub, logs)))
    except NoLogs:
        return False


def _has_news(report: Report) -> bool:
    return bool(report.messages or report.new_items or report.new_learnings or report.thresholds)


def _lines(report: Report, dry_run: bool) -> list[str]:
    if not _has_news(report):
        return [f"{_LABEL}: no new messages"]
    opening = f"{_LABEL}: {counted(report.new_learnings, 'new learning')}"
    if report.status == "quiet":
        return [f"{opening}; {counted(report.messages, 'message')} so far, under the floor of {report.floor}"]
    rest = describe(replace(report, new_learnings=0), dry_run=dry_run)
    lines = f"{opening}. {rest}".split("\n")
    if report.model:
        lines.insert(1, describe_usage(report.model))
    return [*lines, ""] if report.stale else lines

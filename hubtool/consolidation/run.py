"""Consolidation from end to end: choose the window, read the logs, write the hub, report."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.consolidation.advice import Advice, Advisor
from hubtool.consolidation.cursor import choose_window
from hubtool.consolidation.health import note_failure, note_success
from hubtool.consolidation.idle import idle_report, save_idle_report
from hubtool.consolidation.report import Report
from hubtool.consolidation.window import Window, measure_floor
from hubtool.context import start_of
from hubtool.hub.checkouts import learn_checkouts
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_logs, read_sessions
from hubtool.logs.discover import LogFile
from hubtool.logs.reading import Reading, drop_old_bookmarks

_BOOKMARK_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Request:
    logs: Sequence[Path] = ()
    since: datetime | None = None
    until: datetime | None = None
    min_messages: int | None = None  # for each day; None takes the config's
    dry_run: bool = False
    advisor: Advisor | None = None


class Consolidated(NamedTuple):
    report: Report
    diff: str = ""  # of a dry run


def consolidate(hub: Hub, request: Request) -> Consolidated:
    if request.dry_run:
        return _consolidate(hub, request)
    try:
        result = _consolidate(hub, request)
    except Exception as error:
        note_failure(hub, str(error))
        raise
    note_success(hub)
    return result


def read_window(hub: Hub, files: Sequence[LogFile], window: Window) -> Reading:
    """The sessions that can matter to a window, which include the whole of its first day."""
    earliest = (window.reread_from or window.since).astimezone()
    return read_sessions(hub, files, start_of(earliest.date()))


def _consolidate(hub: Hub, request: Request) -> Consolidated:
    files = hub_logs(hub, request.logs)
    window = choose_window(hub, request.since, request.until)
    per_day = hub.config.consolidate.min_messages if request.min_messages is None else request.min_messages
    is_plain = window.automatic and request.until is None
    if is_plain and (idle := idle_report(hub, files, per_day)):
        return Consolidated(replace(idle, since=window.since, until=window.until))

    reading = read_window(hub, files, window)
    result = _write(hub, request, reading, window, per_day)
    if not request.dry_run:
        drop_old_bookmarks(hub.context.cache_dir, before=time.time() - _BOOKMARK_SECONDS)
        next_window = choose_window(hub)
        if is_plain or next_window.since == window.until:
            _prepare_idle_run(hub, files, reading, next_window, per_day, result.report)
    return result


def _prepare_idle_run(
    hub: Hub, files: Sequence[LogFile], reading: Reading, window: Window, per_day: int, last: Report
) -> None:
    """Note what the next run will report if nothing changes. Stale warnings depend on git, so they rule that out."""
    floor = measure_floor(window, reading.turns, per_day)
    if not floor.messages and not last.stale:
        idle = Report("ok" if floor.is_met else "quiet", window.since, window.until, 0, floor.needed)
        idle.patterns = last.patterns
        idle.findings = [finding for finding in last.findings if finding.rule == "frontmatter"]
        next_turn = next((turn.at for turn in reading.turns if turn.at >= window.until), None)
        save_idle_report(hub, files, per_day, next_turn, idle)


def _write(hub: Hub, request: Request, reading: Reading, window: Window, per_day: int) -> Consolidated:
    # Imported here so that a run with nothing new does not pay for them.
    from hubtool.checking.audit import audit_projects
    from hubtool.consolidation.undo import keep_for_undo
    from hubtool.consolidation.update import (
        standing_items,
        standing_learnings,
        standing_records,
        update,
        update_quietly,
    )
    from hubtool.hub.transaction import edit_hub

    floor = measure_floor(window, reading.turns, per_day)
    sessions = [session for session in reading.sessions if session.turns[0].at < window.until]
    advice = request.advisor(sessions, window) if request.advisor and floor.is_met and floor.messages else Advice()
    outcome = edit_hub(
        hub,
        lambda draft: (
            update(draft, sessions, window, floor, advice) if floor.is_met else update_quietly(draft, window, floor)
        ),
        dry_run=request.dry_run,
        logs=request.logs,
        last_step=keep_for_undo,
    )
    report = outcome.value
    report.changed, report.findings = outcome.changed, outcome.findings + report.findings
    report.items = standing_items(outcome.memories, window)
    report.learnings = standing_learnings(outcome.memories)
    report.records = standing_records(outcome.memories, sessions, window)
    report.warnings, report.model = reading.warnings + advice.warnings, advice.usage
    if not request.dry_run:
        learn_checkouts(hub, {session.project: session.folder for session in sessions if session.in_repository})
    if floor.is_met and hub.root.is_dir():
        audited = audit_projects(hub)
        report.findings, report.stale = report.findings + audited.findings, audited.lines
    return Consolidated(report, outcome.diff if request.dry_run else "")

"""Consolidation from end to end: choose the window, read the logs, write the hub, report."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hubtool.check.audit import audit_projects
from hubtool.consolidate.advice import Advice, Advisor, has_backlog
from hubtool.consolidate.health import note_failure, note_success
from hubtool.consolidate.report import Report
from hubtool.consolidate.undo import keep_for_undo
from hubtool.consolidate.unread import find_unread
from hubtool.consolidate.update import (
    standing_items,
    standing_learnings,
    standing_recipes,
    standing_records,
    update,
    update_quietly,
)
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_logs
from hubtool.hub.transaction import edit_hub
from hubtool.index.update import refresh_index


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


def _consolidate(hub: Hub, request: Request) -> Consolidated:
    unread = find_unread(hub, hub_logs(hub, request.logs), request.since, request.until)
    sessions, window = unread.sessions, unread.window
    floor = unread.floor(hub.config.consolidate.min_messages if request.min_messages is None else request.min_messages)
    advice = Advice()
    if request.advisor and ((floor.is_met and floor.messages) or (window.automatic and has_backlog(hub))):
        advice, floor = request.advisor(sessions, window), floor._replace(is_met=True)
    began = time.time_ns()
    outcome = edit_hub(
        hub,
        lambda draft: update(draft, unread, floor, advice) if floor.is_met else update_quietly(draft, unread, floor),
        dry_run=request.dry_run,
        logs=request.logs,
        last_step=keep_for_undo,
    )
    report = outcome.value
    report.changed, report.findings = outcome.changed, outcome.findings + report.findings
    report.items = standing_items(outcome.memories, window)
    report.learnings = standing_learnings(outcome.memories)
    report.recipes = standing_recipes(outcome.memories)
    report.records = standing_records(outcome.memories, unread)
    report.warnings, report.model = unread.reading.warnings + advice.warnings, advice.usage
    if outcome.changes and not request.dry_run:
        refresh_index(hub, outcome.memories, outcome.changed, began)
    if floor.is_met and hub.root.is_dir():
        audited = audit_projects(hub)
        report.findings, report.stale = report.findings + audited.findings, audited.lines
    return Consolidated(report, outcome.diff if request.dry_run else "")

"""Consolidation from end to end: choose the window, read the logs, write the hub, report."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from hubtool.check.audit import audit_projects
from hubtool.consolidate.advice import Advice, Advisor, has_backlog
from hubtool.consolidate.health import note_failure, note_success
from hubtool.consolidate.idle import keep_answer, state_of
from hubtool.consolidate.report import Report, describe, earlier_turns, list_standing
from hubtool.consolidate.undo import keep_for_undo
from hubtool.consolidate.unread import decline_earlier, find_unread
from hubtool.consolidate.update import update, update_quietly
from hubtool.editing.transaction import edit_hub
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_log_places, hub_logs
from hubtool.index.reading import index_of
from hubtool.index.update import refresh_index
from hubtool.storage import stamp


@dataclass(frozen=True)
class Request:
    logs: Sequence[Path] = ()
    since: datetime | None = None
    until: datetime | None = None
    min_messages: int | None = None  # for each day; None takes the config's
    dry_run: bool = False
    skip_earlier: bool = False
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
    logs = hub_logs(hub, request.logs)
    unread = find_unread(hub, logs, request.since, request.until)
    sessions, window = unread.sessions, unread.window
    floor = unread.floor(hub.config.consolidate.min_messages if request.min_messages is None else request.min_messages)
    advice = Advice()
    if request.advisor and ((floor.is_met and floor.messages) or (window.automatic and has_backlog(hub))):
        advice, floor = request.advisor(sessions, window), floor._replace(is_met=True)

    def change(draft: Draft) -> Report:
        if request.skip_earlier:
            decline_earlier(draft)
        return update(draft, unread, floor, advice) if floor.is_met else update_quietly(draft, unread, floor)

    began = time.time_ns()
    outcome = edit_hub(hub, change, dry_run=request.dry_run, logs=request.logs, last_step=keep_for_undo)
    report = outcome.value
    report.changed, report.findings = outcome.changed, outcome.findings + report.findings
    list_standing(report, outcome.memories, window, {session.id for session in (*sessions, *unread.unspoken)})
    report.warnings, report.model = unread.reading.warnings + advice.warnings, advice.usage
    if window.automatic and not request.skip_earlier and (earlier := unread.passed_over):
        report.warnings.append(" ".join(earlier_turns(hub, earlier, request.logs)))
    if outcome.changes and not request.dry_run:
        refresh_index(hub, outcome.memories, outcome.changed, began)
    if floor.is_met and hub.root.is_dir():
        audited = audit_projects(hub)
        report.findings, report.stale = report.findings + audited.findings, audited.lines
    is_plain = replace(request, logs=(), advisor=None) == Request() and not has_backlog(hub)
    is_calm = not (outcome.changes or outcome.findings or report.warnings or report.model) and unread.is_all_past
    if is_plain and is_calm and hub.root.is_dir() and not any(stamp(hub.root / n)[1] >= began for n in hub.notes()):
        places, answer = hub_log_places(hub, request.logs), (msgspec.json.encode(report), describe(report))
        state = state_of(logs, window.since, hub.context.now)
        keep_answer(index_of(hub), [str(path) for path in request.logs], places, state, *answer)
    return Consolidated(report, outcome.diff if request.dry_run else "")

"""One round of upkeep: a consolidation if one is due, then what this hour of the week calls for."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.discover import NoLogs
from hubtool.config import Heartbeat, Weekday
from hubtool.consolidate.health import load_health, may_ask_model
from hubtool.consolidate.progress import Progress
from hubtool.consolidate.report import Report, describe
from hubtool.consolidate.run import Request, consolidate
from hubtool.consolidate.unread import find_unread
from hubtool.consolidate.update import learn
from hubtool.editing.transaction import edit_hub, read_hub
from hubtool.errors import HubtoolError
from hubtool.hooks.notice import waiting_proposals
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_logs
from hubtool.model import default_advisor
from hubtool.model.usage import describe_usage
from hubtool.recall.readers import brief_readers
from hubtool.store.reading import read_ledger
from hubtool.terminal import counted
from hubtool.triage.policy import Lifecycle, stage_proposals
from hubtool.upkeep.provenance import apply_checks, check_provenance
from hubtool.upkeep.summaries import day_summary, week_summary

Mode = Literal["QUIET", "WEEKLY", "END-OF-DAY", "WORK-HOURS"]
Caller = Literal["heartbeat", "tick", "job"]  # a job is a tick that lacks the variables of the person's shell

NOTHING_TO_DO = "No pending work in this window."
_LABEL = "Learnings extraction"


class Provenance(Struct, frozen=True):
    scanned: int
    archived: int
    verified: int


class Beat(Struct, omit_defaults=True):
    """What a heartbeat reports, and its JSON."""

    mode: Mode
    text: str = ""
    consolidation: str = ""  # what a tick's did, apart from the text
    lifecycle: Lifecycle | None = None
    provenance: Provenance | None = None
    changed: list[str] = []  # markdown files
    warnings: list[str] = []
    error: str = ""  # why consolidation failed; the other steps still ran
    diff: str = ""  # of a dry run


def mode_at(now: datetime, settings: Heartbeat) -> Mode:
    """By the local wall clock. Hours that end before they start run past midnight, and belong to their first day."""
    start = _minutes(settings.start)

    def into_day(minutes: int) -> int:
        return minutes - start if minutes >= start else minutes - start + 24 * 60

    minutes = now.hour * 60 + now.minute
    weekday = get_args(Weekday)[(now.weekday() - (minutes < start)) % 7]
    if weekday not in settings.days or into_day(minutes) >= into_day(_minutes(settings.end)):
        return "QUIET"
    if into_day(minutes) < into_day(_minutes(settings.digest)):
        return "WORK-HOURS"
    return "WEEKLY" if weekday == settings.weekly else "END-OF-DAY"


def _minutes(time_of_day: str) -> int:
    hours, _, minutes = time_of_day.partition(":")
    return int(hours) * 60 + int(minutes)


def heartbeat(hub: Hub, logs: Sequence[Path], *, dry_run: bool = False, caller: Caller = "heartbeat") -> Beat:
    """A tick's also consolidates once each calendar day, at any hour."""
    is_tick = caller != "heartbeat"
    beat = Beat(mode_at(hub.context.now, hub.config.heartbeat))
    lines, has_work = list[str](), False
    hours = hub.config.heartbeat.consolidate_hours
    if _is_due(hub, beat.mode, is_tick):
        lines, has_work = _consolidate(hub, logs, beat, dry_run, caller)
    elif beat.mode == "WORK-HOURS" and not is_tick:
        lines, has_work = [f"{_LABEL}: skipped (last run < {hours}h ago)"], _has_unread(hub, logs)
    if is_tick:
        beat.consolidation, lines, has_work = "\n".join(lines), [], False
    if beat.mode == "QUIET" or not hub.root.is_dir():
        return beat
    kept_up, was_needed = _keep_up(hub, beat, dry_run)
    if beat.mode != "WORK-HOURS":
        lines = (week_summary if beat.mode == "WEEKLY" else day_summary)(_with_unread(hub, logs, beat))
        has_work = bool(lines)
        lines += [""] * bool(lines and kept_up)
    beat.text = "\n".join([*lines, *kept_up]) if has_work or was_needed else NOTHING_TO_DO
    return beat


def _is_due(hub: Hub, mode: Mode, is_tick: bool) -> bool:
    now, last = hub.context.now, load_health(hub).last_success
    if is_tick and not (last and last.astimezone().date() == hub.context.today):
        return True
    if mode != "WORK-HOURS":
        return False
    last = last or _progress(hub).last_end(now)
    return not (last and timedelta() <= now - last < timedelta(hours=hub.config.heartbeat.consolidate_hours))


def _progress(hub: Hub) -> Progress:
    return Progress.of(read_ledger(hub.root), hub.context.now)


def _has_unread(hub: Hub, logs: Sequence[Path]) -> bool:
    try:
        return bool(_progress(hub).unfinished(hub_logs(hub, logs)))
    except NoLogs:
        return False


def _consolidate(hub: Hub, logs: Sequence[Path], beat: Beat, dry_run: bool, caller: Caller) -> tuple[list[str], bool]:
    """Its lines, and whether they are news. A failure goes into `beat`, so that the other steps still run."""
    try:
        may_ask = may_ask_model(hub) and not dry_run
        advisor = default_advisor(hub, logs, scheduled=caller == "job") if may_ask else None
        report, diff = consolidate(hub, Request(logs, dry_run=dry_run, advisor=advisor))
    except (HubtoolError, OSError) as error:
        if isinstance(error, NoLogs) and caller == "heartbeat":
            beat.warnings.append(str(error))
            return [f"{_LABEL}: no logs found"], False
        beat.error = str(error)
        return [f"{_LABEL}: failed"], True
    beat.diff, beat.changed, beat.warnings = diff, report.changed, report.warnings
    if report.messages or report.new_items or report.new_learnings or report.thresholds or report.model:
        return _consolidation_lines(report, dry_run), True
    return [f"{_LABEL}: no new messages"], False


def _consolidation_lines(report: Report, dry_run: bool) -> list[str]:
    opening = f"{_LABEL}: {counted(report.new_learnings, 'new learning')}"
    if report.status == "quiet":
        return [f"{opening}; {counted(report.messages, 'message')} so far, under the floor of {report.floor}"]
    rest = describe(replace(report, new_learnings=0), dry_run=dry_run)
    lines = f"{opening}. {rest}".split("\n")
    if report.model:
        lines.insert(1, describe_usage(report.model))
    return [*lines, ""] if report.stale else lines


def _keep_up(hub: Hub, beat: Beat, dry_run: bool) -> tuple[list[str], bool]:
    """Provenance, proposals and readers' files, in one transaction. Returns its lines, and whether it had work."""
    if beat.mode == "END-OF-DAY" and not hub.config.readers:
        return [], False
    checks = check_provenance(hub, read_hub(hub).memories) if beat.mode == "WORK-HOURS" else []

    def change(draft: Draft) -> tuple[list[str], bool]:
        archived, lines = apply_checks(draft, checks), []
        if beat.mode != "END-OF-DAY":
            beat.lifecycle = stage_proposals(draft, recent_only=beat.mode == "WORK-HOURS")
            lines.append(_lifecycle_line(beat.lifecycle, waiting_proposals(draft.memories)))
        if beat.mode == "WORK-HOURS":
            verified = sum(check.confidence in ("high", "medium") for check in checks)
            beat.provenance = Provenance(len(checks), len(archived), verified)
            counts = f"{len(checks)} memories scanned, {len(archived)} stale → archived, {verified} verified"
            lines.append(f"Provenance check: {counts}")
            lines += (f"- {each.text} ({each.reason}; `hubtool restore {each.id}` undoes this)" for each in archived)
        briefed = [
            f"Reader {reader}: {counted(len(brief.facts), 'new line')} on {brief.project}"
            for reader, brief in brief_readers(draft)
        ]
        return lines + briefed, bool(checks or briefed or (beat.lifecycle and beat.lifecycle.analysed))

    outcome = edit_hub(hub, change, dry_run=dry_run)
    beat.changed = sorted({*beat.changed, *outcome.changed})
    beat.diff += outcome.diff if dry_run else ""
    return outcome.value


def _lifecycle_line(lifecycle: Lifecycle, waiting: int) -> str:
    analysed = counted(lifecycle.analysed, "memory", "memories")
    review = f"; {waiting} to decide in `hubtool triage`" if waiting else ""
    return f"Lifecycle pass: {analysed} analysed, {counted(lifecycle.staged, 'proposal')} newly staged{review}"


def _with_unread(hub: Hub, logs: Sequence[Path], beat: Beat) -> Draft:
    """The last consolidation may be hours old, and a summary that lacked the afternoon would mislead."""
    draft = read_hub(hub)
    try:
        has_run = Progress.of(draft.ledger, hub.context.now).last_end(hub.context.now)
        unread = find_unread(hub, hub_logs(hub, logs), None if has_run else hub.context.now - timedelta(weeks=1))
        learn(draft, unread.sessions, unread.window, unread.unspoken)
    except HubtoolError as error:
        beat.warnings.append(str(error))
    return draft

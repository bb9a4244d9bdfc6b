"""What a heartbeat writes besides consolidation, in one transaction: verdicts, proposals and readers' files."""

from collections.abc import Sequence
from typing import NamedTuple

from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.transaction import edit_hub
from hubtool.recall.brief_facts import waiting_proposals
from hubtool.recall.readers import Briefing, brief_readers
from hubtool.store.state import Memory
from hubtool.terminal import counted
from hubtool.triage.lifecycle import stage_proposals
from hubtool.upkeep.beat import Beat, Lifecycle, Provenance
from hubtool.upkeep.extraction import Step
from hubtool.upkeep.modes import Mode
from hubtool.upkeep.provenance import Check, record_checks


class _Done(NamedTuple):
    archived: list[Memory]
    lifecycle: Lifecycle | None
    briefings: list[Briefing]


def keep_up(hub: Hub, beat: Beat, checks: Sequence[Check], *, dry_run: bool) -> Step:
    if beat.mode == "END-OF-DAY" and not hub.config.readers:
        return Step([], False)
    outcome = edit_hub(hub, lambda draft: _change(draft, beat.mode, checks), dry_run=dry_run)
    archived, beat.lifecycle, briefings = outcome.value
    beat.changed = sorted({*beat.changed, *outcome.changed})
    beat.diff += outcome.diff if dry_run else ""
    lines = [_lifecycle_line(beat.lifecycle, waiting_proposals(outcome.memories))] if beat.lifecycle else []
    if beat.mode == "WORK-HOURS":
        verified = sum(check.confidence in ("high", "medium") for check in checks)
        beat.provenance = Provenance(len(checks), len(archived), verified)
        lines += _provenance_lines(beat.provenance, archived)
    lines += [
        f"Reader {reader}: {counted(len(brief.facts), 'new line')} on {brief.project}" for reader, brief in briefings
    ]
    return Step(lines, bool(checks or briefings or (beat.lifecycle and beat.lifecycle.analysed)))


def _change(draft: Draft, mode: Mode, checks: Sequence[Check]) -> _Done:
    archived, lifecycle = record_checks(draft, checks), None
    if mode != "END-OF-DAY":
        staged = stage_proposals(draft, recent_only=mode == "WORK-HOURS")
        lifecycle = Lifecycle(staged.analysed, staged.staged)
    return _Done(archived, lifecycle, brief_readers(draft))


def _lifecycle_line(lifecycle: Lifecycle, waiting: int) -> str:
    analysed = counted(lifecycle.analysed, "memory", "memories")
    review = f"; {waiting} to decide in `hubtool triage`" if waiting else ""
    return f"Lifecycle pass: {analysed} analysed, {counted(lifecycle.staged, 'proposal')} newly staged{review}"


def _provenance_lines(counts: Provenance, archived: list[Memory]) -> list[str]:
    total = f"{counts.scanned} memories scanned, {counts.archived} stale → archived, {counts.verified} verified"
    each = [f"- {memory.text} ({memory.reason}; `hubtool restore {memory.id}` undoes this)" for memory in archived]
    return [f"Provenance check: {total}", *each]

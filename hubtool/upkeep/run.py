"""One heartbeat: the steps of each mode."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from hubtool.consolidate.progress import Progress
from hubtool.consolidate.unread import find_unread
from hubtool.consolidate.update import learn
from hubtool.errors import HubtoolError, HubUnreachable
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_logs
from hubtool.hub.transaction import read_hub
from hubtool.upkeep.beat import NOTHING_TO_DO, Beat
from hubtool.upkeep.digests import day_digest, week_summary
from hubtool.upkeep.extraction import extract_if_due
from hubtool.upkeep.modes import mode_at
from hubtool.upkeep.provenance import check_provenance
from hubtool.upkeep.upkeep import keep_up

__all__ = ["Beat", "heartbeat"]


def heartbeat(hub: Hub, logs: Sequence[Path] = (), *, dry_run: bool = False) -> Beat:
    beat = Beat(mode_at(hub.context.now, hub.config.heartbeat))
    if beat.mode == "QUIET":
        return beat
    if not hub.root.is_dir():
        raise HubUnreachable(f"There is no hub at {hub.root}. Run `hubtool init`, or name yours with --hub.")
    if beat.mode == "WORK-HOURS":
        extraction = extract_if_due(hub, logs, beat, dry_run=dry_run)
        upkeep = keep_up(hub, beat, check_provenance(hub, read_hub(hub).memories), dry_run=dry_run)
        has_work = extraction.has_work or upkeep.has_work
        lines = [*extraction.lines, *upkeep.lines]
    else:
        upkeep = keep_up(hub, beat, [], dry_run=dry_run)
        draft = _with_unread(hub, logs, beat)
        digest = week_summary(draft) if beat.mode == "WEEKLY" else day_digest(draft)
        has_work = bool(digest) or upkeep.has_work
        lines = [*digest, *([""] if digest and upkeep.lines else []), *upkeep.lines]
    beat.text = "\n".join(lines) if has_work else NOTHING_TO_DO
    return beat


def _with_unread(hub: Hub, logs: Sequence[Path], beat: Beat) -> Draft:
    """The last consolidation may be hours old, and a digest that lacked the afternoon would mislead."""
    draft = read_hub(hub)
    try:
        has_run = Progress.of(draft.ledger, hub.context.now).last_end(hub.context.now)
        unread = find_unread(hub, hub_logs(hub, logs), None if has_run else hub.context.now - timedelta(weeks=1))
        learn(draft, unread.sessions, unread.window, unread.unspoken)
    except HubtoolError as error:
        beat.warnings.append(str(error))
    return draft

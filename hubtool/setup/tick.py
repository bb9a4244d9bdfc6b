"""One run of the scheduled job: the day's consolidation if it is still due, then the heartbeat."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import filelock

from hubtool.consolidate.health import load_health, may_ask_model, note_failure
from hubtool.consolidate.report import describe
from hubtool.consolidate.run import Request, consolidate
from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub, find_hub, unopened_hub
from hubtool.model import default_advisor
from hubtool.model.usage import describe_usage
from hubtool.setup.tick_log import DIGESTS, logged_today, write_tick
from hubtool.upkeep.beat import NOTHING_TO_DO
from hubtool.upkeep.run import heartbeat


class Ticked(NamedTuple):
    entries: list[str]  # what the log gained
    error: str = ""


def tick(context: Context, hub_path: Path | None, logs: Sequence[Path]) -> Ticked:
    """Every failure is logged, even that of finding the hub. A tick does nothing while another is running."""
    place = unopened_hub(context, hub_path)
    place.state_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with filelock.FileLock(place.state_dir / "tick.lock", timeout=0):
            printed: dict[str, str] = {}
            errors: list[str] = []
            with _collecting(errors):
                _work(_open_hub(place, hub_path), logs, printed, errors)
            error = "\n".join(dict.fromkeys(errors))
            return Ticked(write_tick(place, printed | {"error": error}, error), error)
    except filelock.Timeout:
        return Ticked([])


def preview(hub: Hub, logs: Sequence[Path]) -> str:
    """What a tick's consolidation would change now. It asks no model."""
    if not _is_due(hub):
        return "Consolidation has succeeded today. A tick would run only the heartbeat."
    report, diff = consolidate(hub, Request(logs, dry_run=True))
    return f"{diff}{describe(report, dry_run=True)}\nA tick would then run the heartbeat."


def _open_hub(place: Hub, hub_path: Path | None) -> Hub:
    """A hub that was here once is not created again: its drive may be unmounted."""
    was_here = load_health(place).last_success is not None
    try:
        if was_here and not place.root.exists():
            raise HubtoolError(
                f"The hub {place.root} is gone. Mount its drive, or run `hubtool init` with its new place."
            )
        return find_hub(place.context, hub_path, may_be_new=True)
    except HubtoolError as error:
        note_failure(place, str(error))
        raise


def _work(hub: Hub, logs: Sequence[Path], printed: dict[str, str], errors: list[str]) -> None:
    if _is_due(hub):
        with _collecting(errors):
            printed["consolidation"] = _consolidate(hub, logs)
    beat = heartbeat(hub, logs)
    if beat.mode not in DIGESTS or logged_today(hub).get(beat.mode, NOTHING_TO_DO) == NOTHING_TO_DO:
        printed[beat.mode] = beat.text.strip()
    errors += filter(None, [beat.error])
    printed["warning"] = "\n".join(warning for warning in beat.warnings if warning not in errors)


def _consolidate(hub: Hub, logs: Sequence[Path]) -> str:
    report, _ = consolidate(hub, Request(logs, advisor=default_advisor(hub, logs) if may_ask_model(hub) else None))
    usage = [describe_usage(report.model)] if report.model else []
    return "\n".join([describe(report), *usage, *(f"warning: {warning}" for warning in report.warnings)])


def _is_due(hub: Hub) -> bool:
    success = load_health(hub).last_success
    return success is None or success.astimezone().date() != hub.context.today


@contextmanager
def _collecting(errors: list[str]) -> Iterator[None]:
    try:
        yield
    except (HubtoolError, OSError) as error:
        errors.append(str(error))
    except Exception as error:  # no one watches a job, so a bug must reach the log too
        errors.append(f"a bug in hubtool: {error!r}")

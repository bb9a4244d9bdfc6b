"""`hubtool heartbeat`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from hubtool.cli import options
from hubtool.config import Heartbeat
from hubtool.context import read_context
from hubtool.errors import ClockError, HubtoolError, HubUnreachable
from hubtool.hub.location import find_hub
from hubtool.terminal import say, say_json, warn
from hubtool.upkeep.hook import run_hook

if TYPE_CHECKING:
    from hubtool.upkeep.heartbeat import Beat


@click.command("heartbeat")
@options.hub
@options.logs
@click.option("--hook", is_flag=True, help="Only add the rules' new findings to clips/. Silent, and always exits 0.")
@options.dry_run
@options.as_json
def command(hub_path: Path | None, logs: tuple[Path, ...], hook: bool, dry_run: bool, as_json: bool) -> None:
    """Do the upkeep that this hour of the week calls for, and print what was done.

    In work hours it consolidates, stages proposals and checks that remembered files still exist. It ends each day with
    a digest and the week with a summary. At night and at weekends it does nothing.
    """
    if hook:
        if diff := run_hook(None if hub_path is None else str(hub_path), dry_run=dry_run):
            say(diff.rstrip("\n"))
        return
    beat = _beat(hub_path, logs, dry_run)
    for warning in beat.warnings:
        warn(warning)
    if as_json:
        say_json(beat)
    elif beat.text:
        say(beat.diff + beat.text)
    if beat.error:
        raise HubtoolError(beat.error)


def _beat(hub_path: Path | None, logs: tuple[Path, ...], dry_run: bool) -> "Beat":
    from hubtool.upkeep.heartbeat import Beat, heartbeat, mode_at

    try:
        context = read_context()
    except ClockError:
        return Beat("QUIET")
    try:
        hub = find_hub(context, hub_path)
    except (HubUnreachable, OSError) as error:
        mode = mode_at(context.now, Heartbeat())  # the hub's own hours are out of reach with it
        fix = "" if isinstance(error, HubUnreachable) else ". Check the hub's drive and permissions."
        return Beat(mode, warnings=[] if mode == "QUIET" else [f"heartbeat skipped: {error}{fix}"])
    return heartbeat(hub, logs, dry_run=dry_run)

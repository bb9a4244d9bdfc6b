"""`heartbeat`, and `tick`, which is the heartbeat as a scheduled job runs it."""

import os
import sys
from io import StringIO
from pathlib import Path

import click

from hubtool.cli import options
from hubtool.config import Heartbeat
from hubtool.context import read_context
from hubtool.errors import ClockError, HubtoolError, HubUnreachable
from hubtool.hub.location import find_hub
from hubtool.model.route import has_route
from hubtool.setup.schedulers import installed_jobs
from hubtool.terminal import say, say_json, warn
from hubtool.upkeep.heartbeat import Beat, heartbeat, mode_at
from hubtool.upkeep.hook import run_hook
from hubtool.upkeep.tick import tick


@click.command("heartbeat")
@options.hub
@options.logs
@click.option("--hook", is_flag=True, help="Only add the rules' new findings to clips/. Silent, and always exits 0.")
@options.dry_run
@options.as_json
def heartbeat_command(hub_path: Path | None, logs: tuple[Path, ...], hook: bool, dry_run: bool, as_json: bool) -> None:
    """Do the upkeep that this hour of the week calls for, and print what was done.

    In work hours it consolidates, stages proposals and checks that remembered files still exist. It ends each day with
    a summary, and so the week. At night and at weekends it does nothing.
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


def _beat(hub_path: Path | None, logs: tuple[Path, ...], dry_run: bool) -> Beat:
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


@click.command("tick")
@options.hub
@options.logs
@options.dry_run
@click.option("--env", "settings", multiple=True, metavar="NAME=VALUE", hidden=True)  # a Windows task has no other way
def tick_command(hub_path: Path | None, logs: tuple[Path, ...], dry_run: bool, settings: tuple[str, ...]) -> None:
    """Run the scheduled job: a heartbeat that also consolidates daily, and writes to a log.

    `hubtool doctor` shows that log. On a terminal it prints its entries too.
    """
    for name, _, value in (setting.partition("=") for setting in settings):
        if not name or not value:
            raise click.UsageError("Write --env as NAME=VALUE.")
        os.environ[name] = value
    sys.stdout, sys.stderr = sys.stdout or StringIO(), sys.stderr or StringIO()  # pythonw has neither
    if dry_run:
        beat = heartbeat(options.open_hub(hub_path, may_be_new=True), logs, dry_run=True, caller="tick")
        say(beat.diff + (f"{beat.consolidation}\n{beat.text}".strip() or "A tick has nothing to do now."))
        error = beat.error
    else:
        context = read_context()
        is_job = not sys.stdout.isatty() and bool(has_route(context) or installed_jobs(context))
        entries, error = tick(context, hub_path, logs, "job" if is_job else "tick")
        for entry in entries if sys.stdout.isatty() else ():
            say(entry)
    if error:
        raise HubtoolError(error)

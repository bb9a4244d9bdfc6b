"""`hubtool tick`."""

import os
import sys
from io import StringIO
from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.errors import HubtoolError
from hubtool.hub.location import find_hub
from hubtool.terminal import say


@click.command("tick")
@options.hub
@options.logs
@options.dry_run
@click.option("--env", "settings", multiple=True, metavar="NAME=VALUE", hidden=True)  # a Windows task has no other way
def command(hub_path: Path | None, logs: tuple[Path, ...], dry_run: bool, settings: tuple[str, ...]) -> None:
    """Run the scheduled job: a heartbeat that also consolidates daily, and writes to a log.

    `hubtool doctor` shows that log. On a terminal it prints its entries too.
    """
    from hubtool.model.route import has_route
    from hubtool.setup.schedulers import installed_jobs
    from hubtool.upkeep.heartbeat import heartbeat
    from hubtool.upkeep.tick import tick

    for name, _, value in (setting.partition("=") for setting in settings):
        if not name or not value:
            raise click.UsageError("Write --env as NAME=VALUE.")
        os.environ[name] = value
    sys.stdout, sys.stderr = sys.stdout or StringIO(), sys.stderr or StringIO()  # pythonw has neither
    if dry_run:
        beat = heartbeat(find_hub(read_context(), hub_path, may_be_new=True), logs, dry_run=True, caller="tick")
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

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
    """Consolidate once a day, then run the heartbeat. For schedulers.

    What it has to say goes to a log, which `hubtool doctor` shows. On a terminal it prints that too.
    """
    from hubtool.setup.tick import preview, tick

    for name, _, value in (setting.partition("=") for setting in settings):
        if not name or not value:
            raise click.UsageError("Write --env as NAME=VALUE.")
        os.environ[name] = value
    sys.stdout, sys.stderr = sys.stdout or StringIO(), sys.stderr or StringIO()  # pythonw has neither
    if dry_run:
        say(preview(find_hub(read_context(), hub_path, may_be_new=True), logs))
        return
    ticked = tick(read_context(), hub_path, logs)
    for entry in ticked.entries if sys.stdout.isatty() else ():
        say(entry)
    if ticked.error:
        raise HubtoolError(ticked.error)

"""`hubtool undo`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.consolidate.undo import undo
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.terminal import say, say_json


@click.command("undo")
@options.hub
@options.dry_run
@options.as_json
def command(hub_path: Path | None, dry_run: bool, as_json: bool) -> None:
    """Take back the last consolidation.

    Its turns can then be consolidated again. It refuses if a file has been edited since.
    """
    outcome = undo(find_hub(read_context(), hub_path), dry_run=dry_run)
    if as_json:
        say_json({"changed": outcome.changed})
    else:
        say(outcome.diff if dry_run else f"Took back the last run: {', '.join(outcome.changed)}")

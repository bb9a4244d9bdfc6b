"""`hubtool why`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.recall.details import describe, details
from hubtool.terminal import say, say_json


@click.command("why")
@click.argument("memory_id", metavar="ID")
@options.hub
@options.as_json
def command(memory_id: str, hub_path: Path | None, as_json: bool) -> None:
    """Show the exchange behind a memory, its source and its history; or a session's record."""
    found = details(find_hub(read_context(), hub_path), memory_id)
    if as_json:
        say_json(found)
    else:
        say(describe(found))

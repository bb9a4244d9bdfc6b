"""`hubtool stats`."""

from pathlib import Path

import click

from hubtool.commands import options
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.recall.stats import describe, stats
from hubtool.terminal import say, say_json


@click.command("stats")
@options.hub
@options.as_json
def command(hub_path: Path | None, as_json: bool) -> None:
    """Count the memories, and map the hours in which you work."""
    found = stats(find_hub(read_context(), hub_path))
    if as_json:
        say_json(found)
    else:
        say(describe(found))

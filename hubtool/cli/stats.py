"""`hubtool stats`."""

from pathlib import Path

import click
from msgspec.structs import asdict

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.model.usage import describe_use, model_use
from hubtool.recall.stats import describe, stats
from hubtool.terminal import say, say_json


@click.command("stats")
@options.hub
@options.logs
@options.as_json
def command(hub_path: Path | None, logs: tuple[Path, ...], as_json: bool) -> None:
    """Show what was recalled, and which rules were repeated or broken.

    It also counts the memories, maps the hours in which you work, and says what a model has used.
    """
    hub = find_hub(read_context(), hub_path)
    found, use = stats(hub, logs), model_use(hub)
    if as_json:
        say_json(asdict(found) | {"model": use})
    else:
        say(describe(found) + (f"\n\n{describe_use(use)}" if use.calls else ""))

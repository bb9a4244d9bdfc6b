"""`hubtool unpin`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.cli.pin import report
from hubtool.context import read_context
from hubtool.editing.transaction import edit_hub
from hubtool.hub.location import find_hub
from hubtool.recall.pin import set_pins


@click.command("unpin")
@click.argument("memory_id", metavar="ID")
@options.hub
@options.dry_run
@options.as_json
def command(memory_id: str, hub_path: Path | None, dry_run: bool, as_json: bool) -> None:
    """Let a pinned memory take its usual place, in its own project."""
    hub = find_hub(read_context(), hub_path)
    outcome = edit_hub(hub, lambda draft: set_pins(draft, memory_id, top=False, everywhere=False), dry_run=dry_run)
    report(outcome, dry_run, as_json)

"""`hubtool pin`."""

from pathlib import Path

import click
from msgspec.structs import asdict

from hubtool.cli import options
from hubtool.cli.output import warn_of
from hubtool.context import read_context
from hubtool.editing.transaction import Outcome, edit_hub
from hubtool.hub.location import find_hub
from hubtool.recall.pin import Pinning, set_pins
from hubtool.terminal import say, say_json


@click.command("pin")
@click.argument("memory_id", metavar="ID")
@options.hub
@click.option("--everywhere", is_flag=True, help="Make it hold in every project.")
@options.dry_run
@options.as_json
def command(memory_id: str, hub_path: Path | None, everywhere: bool, dry_run: bool, as_json: bool) -> None:
    """Keep a memory at the top of the brief.

    If it forbids a command, the client asks you before the agent runs that.
    """
    hub = find_hub(read_context(), hub_path)
    outcome = edit_hub(hub, lambda d: set_pins(d, memory_id, top=True, everywhere=everywhere or None), dry_run=dry_run)
    report(outcome, dry_run, as_json)


def report(outcome: Outcome[Pinning], dry_run: bool, as_json: bool) -> None:
    found = outcome.value
    warn_of(outcome.findings)
    if as_json:
        say_json(asdict(found) | {"changed": outcome.changed})
        return
    verb = ("would be" if dry_run else "is now") if found.new else "was already"
    where = ", for every project" if found.everywhere else f", in {found.project}" if found.project else ""
    state = "pinned" if found.pinned else "unpinned"
    say(f"{outcome.diff if dry_run else ''}{found.id} {verb} {state}{where}: {found.text}")

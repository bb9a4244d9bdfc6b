"""`hubtool restore`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.cli.output import say_vanished, warn_of
from hubtool.context import read_context
from hubtool.editing.forget import restore, restore_vanished
from hubtool.editing.transaction import edit_hub
from hubtool.hub.location import find_hub
from hubtool.terminal import say, say_json


@click.command("restore")
@click.argument("memory_id", metavar="[ID]", required=False)
@options.hub
@click.option("--vanished", is_flag=True, help="Instead of one, all whose lines vanished together.")
@options.dry_run
@options.as_json
def command(memory_id: str | None, hub_path: Path | None, vanished: bool, dry_run: bool, as_json: bool) -> None:
    """Bring back a memory that was archived, forgotten or deleted."""
    if vanished == (memory_id is not None):
        raise click.UsageError("Give an ID, or --vanished.")
    hub = find_hub(read_context(), hub_path)
    if memory_id is None:
        say_vanished(edit_hub(hub, restore_vanished, dry_run=dry_run), "restore", "Restored", dry_run, as_json)
        return
    outcome = edit_hub(hub, lambda draft: restore(draft, memory_id), dry_run=dry_run)
    memory = outcome.memories.find(outcome.value.id)
    warn_of(outcome.findings)
    if as_json:
        say_json({"id": memory.id, "status": memory.status, "file": memory.file, "changed": outcome.changed})
    elif not outcome.value.restored:
        say(f"Nothing to restore: {memory.id} is {memory.status} and stands in {memory.file}.")
    elif memory.family == "record":
        say(f"{memory.id} may be written again. Its text was in its note alone: get that back from git, or run")
        say(f"`hubtool consolidate --since {memory.day}` while the session's log exists.")
    else:
        verb = f"{outcome.diff}Would restore" if dry_run else "Restored"
        say(f"{verb} {memory.id} to {memory.file}: {memory.text}")

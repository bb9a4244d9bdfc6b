"""`hubtool forget`."""

from collections.abc import Iterator
from pathlib import Path

import click

from hubtool.commands import options
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.memory.ledger import LEDGER_DIR, ledger_file
from hubtool.recall.forget import Forgotten, forget
from hubtool.terminal import say, say_json

_HISTORY = "If the hub was ever committed with these words, its git history still has them. So may the agent's log."


@click.command("forget")
@click.argument("memory_id", metavar="ID")
@options.hub
@click.option("--purge", is_flag=True, help="Also erase its words from the ledger. This cannot be undone.")
@options.dry_run
@options.as_json
def command(memory_id: str, hub_path: Path | None, purge: bool, dry_run: bool, as_json: bool) -> None:
    """Remove a memory from the markdown and from search.

    No later run brings it back, but `hubtool restore` does.
    """
    hub = find_hub(read_context(), hub_path)
    done, diff = forget(hub, memory_id, purge=purge, dry_run=dry_run)
    if as_json:
        say_json(done)
        if purge and not dry_run:
            click.echo(_HISTORY, err=True)
    elif dry_run and not done.already:
        say(f"{diff}Would {'purge' if purge else 'forget'} {_names(done)}.")
    else:
        say("\n".join(_report(done, ledger_file(hub.writer))))


def _names(done: Forgotten) -> str:
    return f"{done.id}, and with it {', '.join(done.also)}, which said the same" if done.also else done.id


def _report(done: Forgotten, own_ledger: str) -> Iterator[str]:
    if done.already:
        yield f"{done.id} was already {'purged' if done.purged else 'forgotten'}."
    elif done.purged:
        yield f"Purged {_names(done)}. The words are erased from this machine's ledger file, cache and state."
        yield "Other machines erase theirs on their first run after they merge this change."
    else:
        yield f"Forgot {_names(done)}. `hubtool restore {done.id}` brings it back."
    if done.changed:
        yield f"Changed: {', '.join(done.changed)}"
    if done.purged:
        yield _HISTORY
    if done.left:
        yield "Still there, to remove by hand or to forget by its own id:"
    for place in done.left:
        is_theirs = place.startswith(LEDGER_DIR) and place != own_ledger
        yield f"  {place}" + (" (another machine's file, until that machine runs)" if is_theirs else "")

"""`hubtool forget`."""

from collections.abc import Iterator
from pathlib import Path

import click

from hubtool.cli import options
from hubtool.cli.output import say_vanished
from hubtool.context import read_context
from hubtool.editing.forget import Forgotten, forget, forget_vanished, purge_secrets
from hubtool.editing.transaction import edit_hub
from hubtool.hub.files import ARCHIVE
from hubtool.hub.location import Hub, find_hub
from hubtool.store.ids import is_record
from hubtool.store.ledger import writer_of
from hubtool.store.migrate import STORE_DIRS
from hubtool.terminal import say, say_json

_HISTORY = "If the hub was ever committed with these words, its git history still has them. So may the agent's log."
_THEIRS = " (another machine's file, until that machine runs; if it is gone, add --all-machines)"


@click.command("forget")
@click.argument("memory_id", metavar="[ID]", required=False)
@options.hub
@click.option("--purge", is_flag=True, help="Also erase its words from the ledger. This cannot be undone.")
@click.option("--all-machines", is_flag=True, help="With --purge, also rewrite other machines' ledger files.")
@click.option("--vanished", is_flag=True, help="Instead of one, all whose lines vanished together.")
@click.option("--secrets", is_flag=True, help="With --purge, instead of one, all that holds a secret.")
@options.dry_run
@options.as_json
def command(
    memory_id: str | None,
    hub_path: Path | None,
    purge: bool,
    all_machines: bool,
    vanished: bool,
    secrets: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Remove a memory from the markdown and from search.

    No later run brings it back. `hubtool restore` does, unless it is a session's record or was purged.
    """
    if vanished + secrets + (memory_id is not None) != 1:
        raise click.UsageError("Give an ID, or --vanished, or --purge --secrets.")
    if (purge and vanished) or ((all_machines or secrets) and not purge):
        raise click.UsageError("--purge takes one ID or --secrets. --all-machines and --secrets need --purge.")
    hub = find_hub(read_context(), hub_path)
    if secrets:
        _purge_secrets(hub, all_machines, dry_run, as_json)
        return
    if memory_id is None:
        say_vanished(edit_hub(hub, forget_vanished, dry_run=dry_run), "forget", "Forgot", dry_run, as_json)
        return
    done, diff = forget(hub, memory_id, purge=purge, all_machines=all_machines, dry_run=dry_run)
    if as_json:
        say_json(done)
        if purge and not dry_run:
            click.echo(_HISTORY, err=True)
    elif dry_run and not done.already:
        say(f"{diff}Would {'purge' if purge else 'forget'} {_names(done)}.")
    else:
        say("\n".join(_report(done, hub.writer)))


def _purge_secrets(hub: Hub, all_machines: bool, dry_run: bool, as_json: bool) -> None:
    outcome = edit_hub(hub, lambda draft: purge_secrets(draft, all_machines=all_machines), dry_run=dry_run)
    named = f" ({', '.join(outcome.value)})" if outcome.value else ""
    if as_json:
        say_json({"ids": outcome.value, "changed": outcome.changed})
    elif not outcome.changes:
        say("Nothing that hubtool stored on this machine holds a secret.")
    elif dry_run:
        say(f"{outcome.diff}Would purge all that holds a secret{named}.")
    else:
        say(f"Purged all that held a secret{named}. Revoke the secrets too.\n{_HISTORY}")


def _names(done: Forgotten) -> str:
    return f"{done.id}, and with it {', '.join(done.also)}, which said the same" if done.also else done.id


def _report(done: Forgotten, writer: str) -> Iterator[str]:
    if done.already:
        yield f"{done.id} was already {'purged' if done.purged else 'forgotten'}."
    elif done.purged:
        yield f"Purged {_names(done)}. The words are erased from this machine's ledger file, cache and state."
        yield "Other machines erase theirs on their first run after they merge this change."
    elif is_record(done.id):
        yield f"Forgot {done.id}. Its text was in its note alone, which only git or the log can bring back."
    else:
        yield f"Forgot {_names(done)}. `hubtool restore {done.id}` brings it back."
    if is_record(done.id) and (kept := [name for name in done.changed if name.startswith(ARCHIVE)]):
        yield f"Any lines of your own in the note are now in {kept[-1]}."
    if done.changed:
        yield f"Changed: {', '.join(done.changed)}"
    if done.purged:
        yield _HISTORY
    if done.left:
        yield "Still there, to remove by hand or to forget by its own id:"
    for place in done.left:
        is_theirs = place.startswith(STORE_DIRS) and writer_of(place) != writer
        yield f"  {place}{_THEIRS if is_theirs else ''}"

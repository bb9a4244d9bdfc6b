"""The commands that change one memory: `remember`, `pin`, `unpin`, `forget` and `restore`."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click
from msgspec.structs import asdict

from hubtool.cli import options
from hubtool.editing.forget import Forgotten, forget, forget_vanished, purge_secrets, restore, restore_vanished
from hubtool.editing.transaction import Outcome, edit_hub
from hubtool.hub.files import ARCHIVE
from hubtool.hub.location import Hub
from hubtool.recall.remember import Pinning, remember, set_pins
from hubtool.store.ids import ItemKind, is_record
from hubtool.store.ledger import writer_of
from hubtool.store.migrate import STORE_DIRS
from hubtool.terminal import counted, say, say_json, warn

_HISTORY = "If the hub was ever committed with these words, its git history still has them. So may the agent's log."
_THEIRS = " (another machine's file, until that machine runs; if it is gone, add --all-machines)"


@click.command("remember")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@options.hub
@click.option(
    "--kind", type=click.Choice(get_args(ItemKind), case_sensitive=False), default="decision", help="Default: decision."
)
@click.option(
    "--project", metavar="NAME", help="A name, folder or remote. Default: this folder's. With none, it holds in all."
)
@click.option("--everywhere", is_flag=True, help="Make it hold in every project.")
@options.dry_run
@options.as_json
def remember_command(
    words: tuple[str, ...],
    hub_path: Path | None,
    kind: ItemKind,
    project: str | None,
    everywhere: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add a decision, a preference or a todo by hand."""
    if everywhere and project:
        raise click.UsageError("--everywhere is for every project. Leave out --project, or --everywhere.")
    with options.hub_to_write(hub_path) as hub:
        added, diff = remember(hub, " ".join(words), kind, project, Path.cwd(), everywhere=everywhere, dry_run=dry_run)
    if added.warning:
        warn(added.warning)
    if as_json:
        say_json(added)
        return
    verb = ("Would remember" if dry_run else "Remembered") if added.new else "Already remembered"
    facts = f"{added.kind}, {'every project' if added.everywhere else added.project}"
    say(f"{diff}{verb} {added.id} ({facts}) in {added.file}: {added.text}")
    for memory_id, text in added.ended.items():
        say(f"It {'would end' if dry_run else 'ends'} {memory_id}: {text}")


@click.command("pin")
@click.argument("memory_id", metavar="ID")
@options.hub
@click.option("--everywhere", is_flag=True, help="Make it hold in every project.")
@options.dry_run
@options.as_json
def pin_command(memory_id: str, hub_path: Path | None, everywhere: bool, dry_run: bool, as_json: bool) -> None:
    """Keep a memory at the top of the brief.

    If it forbids a command, the client asks you before the agent runs that.
    """
    hub = options.open_hub(hub_path)
    outcome = edit_hub(hub, lambda d: set_pins(d, memory_id, top=True, everywhere=everywhere or None), dry_run=dry_run)
    _say_pinned(outcome, dry_run, as_json)


def _say_pinned(outcome: Outcome[Pinning], dry_run: bool, as_json: bool) -> None:
    found = outcome.value
    options.warn_of(outcome.findings)
    if as_json:
        say_json(asdict(found) | {"changed": outcome.changed})
        return
    verb = ("would be" if dry_run else "is now") if found.new else "was already"
    where = ", for every project" if found.everywhere else f", in {found.project}" if found.project else ""
    state = "pinned" if found.pinned else "unpinned"
    say(f"{outcome.diff if dry_run else ''}{found.id} {verb} {state}{where}: {found.text}")


@click.command("unpin")
@click.argument("memory_id", metavar="ID")
@options.hub
@options.dry_run
@options.as_json
def unpin_command(memory_id: str, hub_path: Path | None, dry_run: bool, as_json: bool) -> None:
    """Let a pinned memory take its usual place, in its own project."""
    hub = options.open_hub(hub_path)
    outcome = edit_hub(hub, lambda draft: set_pins(draft, memory_id, top=False, everywhere=False), dry_run=dry_run)
    _say_pinned(outcome, dry_run, as_json)


@click.command("forget")
@click.argument("memory_id", metavar="[ID]", required=False)
@options.hub
@click.option("--purge", is_flag=True, help="Also erase its words from the ledger. This cannot be undone.")
@click.option("--all-machines", is_flag=True, help="With --purge, also rewrite other machines' ledger files.")
@click.option("--vanished", is_flag=True, help="Instead of one, all whose lines vanished together.")
@click.option("--secrets", is_flag=True, help="With --purge, instead of one, all that holds a secret.")
@options.dry_run
@options.as_json
def forget_command(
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
    hub = options.open_hub(hub_path)
    if secrets:
        _purge_secrets(hub, all_machines, dry_run, as_json)
        return
    if memory_id is None:
        _say_vanished(edit_hub(hub, forget_vanished, dry_run=dry_run), "forget", "Forgot", dry_run, as_json)
        return
    done, diff = forget(hub, memory_id, purge=purge, all_machines=all_machines, dry_run=dry_run)
    if as_json:
        say_json(done)
        if purge and not dry_run:
            click.echo(_HISTORY, err=True)
    elif dry_run and not done.already:
        say(f"{diff}Would {'purge' if purge else 'forget'} {_names(done)}.")
    else:
        say("\n".join(_forgotten_lines(done, hub.writer)))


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


def _forgotten_lines(done: Forgotten, writer: str) -> Iterator[str]:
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


@click.command("restore")
@click.argument("memory_id", metavar="[ID]", required=False)
@options.hub
@click.option("--vanished", is_flag=True, help="Instead of one, all whose lines vanished together.")
@options.dry_run
@options.as_json
def restore_command(memory_id: str | None, hub_path: Path | None, vanished: bool, dry_run: bool, as_json: bool) -> None:
    """Bring back a memory that was archived, forgotten or deleted."""
    if vanished == (memory_id is not None):
        raise click.UsageError("Give an ID, or --vanished.")
    hub = options.open_hub(hub_path)
    if memory_id is None:
        _say_vanished(edit_hub(hub, restore_vanished, dry_run=dry_run), "restore", "Restored", dry_run, as_json)
        return
    outcome = edit_hub(hub, lambda draft: restore(draft, memory_id), dry_run=dry_run)
    memory = outcome.memories.find(outcome.value.id)
    options.warn_of(outcome.findings)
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


def _say_vanished(outcome: Outcome[list[str]], verb: str, past: str, dry_run: bool, as_json: bool) -> None:
    """Reports what was done with the memories whose lines had vanished."""
    if as_json:
        say_json({"ids": outcome.value, "changed": outcome.changed})
    elif not outcome.value:
        say("No lines have vanished.")
    else:
        done = f"{outcome.diff}Would {verb}" if dry_run else past
        say(f"{done} {counted(len(outcome.value), 'memory', 'memories')}: {', '.join(outcome.value)}")
        if verb == "restore" and any(map(is_record, outcome.value)):
            say("A record is written again from its log: run `hubtool consolidate --since DATE`.")

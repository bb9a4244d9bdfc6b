"""`hubtool remember`."""

from pathlib import Path
from typing import get_args

import click

from hubtool.cli import options
from hubtool.cli.output import hub_to_write
from hubtool.recall.remember import remember
from hubtool.store.ids import ItemKind
from hubtool.terminal import say, say_json, warn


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
def command(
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
    with hub_to_write(hub_path) as hub:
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

"""`hubtool triage`."""

import sys
from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.errors import HubtoolError
from hubtool.hub.location import find_hub
from hubtool.terminal import say_json
from hubtool.triage.queue import listing, parse_scope


@click.command("triage")
@click.argument("words", nargs=-1, metavar="[SCOPE]...")
@options.hub
@click.option("--dry-run", is_flag=True, help="Ask as usual, and write nothing.")
@options.as_json
@click.option("--sitting", is_flag=True, help="With --json, list only what one review in a terminal would show.")
def command(words: tuple[str, ...], hub_path: Path | None, dry_run: bool, as_json: bool, sitting: bool) -> None:
    """Tick the guessed rules that are yours; then merge, archive, promote or scaffold.

    SCOPE is scope:recent (the default), scope:low-priority, project:NAME, type:KIND or limit:N; they combine.
    type:learning takes in preferences and rules. With --json it lists the proposals and changes nothing.
    """
    scope = parse_scope(words)
    hub = find_hub(read_context(), hub_path)
    if as_json:
        say_json(listing(hub, scope, sitting=sitting))
        return
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise HubtoolError(
            "triage asks questions, and there is no terminal. List the proposals with `hubtool triage --json`, "
            "and answer each with `hubtool resolve PROPOSAL --action ACTION --yes`."
        )
    from hubtool.triage.review import Review

    Review(hub, dry_run).run(scope)

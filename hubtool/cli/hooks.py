"""`hubtool hooks`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.sync import hooks
from hubtool.terminal import say


@click.command("hooks")
@click.argument("action", type=click.Choice(["install", "uninstall"]))
@options.hub
@options.dry_run
def command(action: str, hub_path: Path | None, dry_run: bool) -> None:
    """Install or remove the hub's git hooks: the commit check and the merge driver.

    Install them once in each clone. A commit hook that is already there keeps running, and uninstall removes only
    what install added.
    """
    apply = hooks.install if action == "install" else hooks.uninstall
    changes = apply(find_hub(read_context(), hub_path), dry_run)
    outcome = f"The commit hook and the merge driver are {'installed' if action == 'install' else 'not installed'}."
    for change in changes:
        say(f"Would {change.summary}\n{change.diff}" if dry_run else f"- {change.summary}")
    if not changes:
        say(f"Nothing to do. {outcome}")
    elif not dry_run:
        say(outcome)

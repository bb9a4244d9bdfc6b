"""`hubtool hooks`."""

from pathlib import Path

import click

from hubtool.commands import options
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.sync import hooks
from hubtool.terminal import say


@click.group("hooks")
def command() -> None:
    """Install or remove the git commit hook and merge driver."""


@command.command("install")
@options.hub
@options.dry_run
def install(hub_path: Path | None, dry_run: bool) -> None:
    """Check each commit, and merge the hub's files by section.

    A commit hook that is already there keeps running. Run this once in each clone.
    """
    changes = hooks.install(find_hub(read_context(), hub_path), dry_run)
    _print(changes, dry_run, "The commit hook and the merge driver are installed.")


@command.command("uninstall")
@options.hub
@options.dry_run
def uninstall(hub_path: Path | None, dry_run: bool) -> None:
    """Remove what `hooks install` added, and nothing else."""
    changes = hooks.uninstall(find_hub(read_context(), hub_path), dry_run)
    _print(changes, dry_run, "The commit hook and the merge driver are not installed.")


def _print(changes: list[hooks.Change], dry_run: bool, outcome: str) -> None:
    for change in changes:
        say(f"Would {change.summary}\n{change.diff}" if dry_run else f"- {change.summary}")
    if not changes:
        say(f"Nothing to do. {outcome}")
    elif not dry_run:
        say(outcome)

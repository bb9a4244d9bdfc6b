"""`hubtool hook`. A call in the usual form does not come this way: see `cli.run`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.hooks.runner import run_hook


@click.group("hook")
def command() -> None:
    """Entry points for Claude Code's hooks.

    They read the client's JSON from standard input, write nothing to the hub, and always exit 0.
    """


@command.command("session-start")
@options.hub
@options.logs
def session_start(hub_path: Path | None, logs: tuple[Path, ...]) -> None:
    """Give the brief, with what is not yet consolidated."""
    run_hook("session-start", hub_path, logs)


@command.command("prompt")
@options.hub
def prompt(hub_path: Path | None) -> None:
    """Recall what earlier sessions found about the prompt."""
    run_hook("prompt", hub_path)


@command.command("tool")
@options.hub
def tool(hub_path: Path | None) -> None:
    """Give the rule that forbids a command, before it runs."""
    run_hook("tool", hub_path)


@command.command("tool-failed")
@options.hub
def tool_failed(hub_path: Path | None) -> None:
    """Give the learning for an error that was met before."""
    run_hook("tool-failed", hub_path)

"""`hubtool digest`."""

import shlex
from datetime import datetime
from pathlib import Path

import click

from hubtool.commands import options
from hubtool.consolidation.cursor import choose_window
from hubtool.consolidation.run import read_window
from hubtool.consolidation.window import Window
from hubtool.context import read_context
from hubtool.hub.location import Hub, find_hub
from hubtool.hub.sources import hub_logs
from hubtool.terminal import counted, printable, say_json, warn


@click.command("digest")
@options.hub
@options.logs
@options.since
@options.until
@options.as_json
def command(
    hub_path: Path | None, logs: tuple[Path, ...], since: datetime | None, until: datetime | None, as_json: bool
) -> None:
    """Print exactly what a model would get. Nothing is sent.

    The window is the one that `consolidate` would take. The command that takes the answer goes to standard error.
    """
    from hubtool.model.answer import SCHEMA
    from hubtool.model.proposals import note_digest
    from hubtool.model.review import Review, left_out_note

    options.require_order(since, until)
    hub = find_hub(read_context(), hub_path, may_be_new=True)
    window = choose_window(hub, since, until)
    reading = read_window(hub, hub_logs(hub, logs), window)
    digest = Review(hub, reading.sessions, window).digest()
    if digest.turns:
        note_digest(hub, digest, window.since, until and window.until)
    for warning in reading.warnings:
        warn(warning)
    next_command = _next_command(hub, logs, window)
    if as_json:
        span = {"since": window.since, "until": window.until, "days_left_out": digest.days_left_out}
        size = {"messages": len(digest.turns), "tokens": digest.tokens}
        say_json(span | size | {"prompt": digest.text, "schema": SCHEMA, "command": next_command})
        return
    click.echo(digest.text, nl=False)
    summary = f"{counted(len(digest.turns), 'message')}, about {digest.tokens:,} tokens."
    lines = [summary, left_out_note(digest.days_left_out), "Give the answer on standard input to:", f"  {next_command}"]
    if not digest.turns:
        lines = [f"There are no messages since {window.since:%Y-%m-%d %H:%M}. For an earlier start, pass --since."]
    click.echo(printable("\n".join(["", *filter(None, lines)])), err=True)


def _next_command(hub: Hub, logs: tuple[Path, ...], window: Window) -> str:
    """It names the window, so it holds whenever and wherever it is run."""
    places = [word for path in logs for word in ("--logs", str(path.expanduser().absolute()))]
    span = ["--since", window.since.isoformat(), "--until", window.until.isoformat()]
    return shlex.join(["hubtool", "consolidate", "--hub", str(hub.root), *places, *span, "--proposals", "-"])

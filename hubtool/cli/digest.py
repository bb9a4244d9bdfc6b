"""`hubtool digest`."""

import shlex
from datetime import datetime
from pathlib import Path

import click

from hubtool.cli import options
from hubtool.consolidate.unread import find_unread
from hubtool.context import read_context
from hubtool.extract.window import Window
from hubtool.hub.location import Hub, find_hub
from hubtool.hub.sources import hub_logs
from hubtool.model import BY_HAND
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
    """Print exactly what a model would get: the next batch. Nothing is sent.

    The window is the one that `consolidate` would take, less the batches that were answered. The command that takes
    the answer goes to standard error.
    """
    from hubtool.model.answer import SCHEMA
    from hubtool.model.ask import note_digest
    from hubtool.model.judge import Judge

    options.require_order(since, until)
    hub = find_hub(read_context(), hub_path, may_be_new=True)
    unread = find_unread(hub, hub_logs(hub, logs), since, until)
    judge = Judge(hub, BY_HAND, logs, unread.sessions, unread.window)
    batch = judge.batch()
    start = min([unread.window.since, *(each.turn.at for each in judge.waiting)])
    window, left = Window(start, unread.window.until), judge.waiting[len(batch.turns) :]
    if batch.turns:
        note_digest(hub, batch, window.since, until and window.until)
    for warning in unread.reading.warnings:
        warn(warning)
    next_command = _next_command(hub, logs, window)
    if as_json:
        span = {"since": window.since, "until": window.until, "days_left_out": sorted({e.turn.at.date() for e in left})}
        size = {"messages": len(batch.turns), "messages_left": len(left), "tokens": batch.tokens}
        say_json(span | size | {"prompt": batch.text, "schema": SCHEMA, "command": next_command})
        return
    click.echo(batch.text, nl=False)
    summary = f"{counted(len(batch.turns), 'message')}, about {batch.tokens:,} tokens."
    lines = [summary, "Give the answer on standard input to:", f"  {next_command}"]
    if left:
        lines.append(f"Then run this digest again, for the next batch: {counted(len(left), 'message')} left.")
    if not batch.turns:
        lines = [
            f"No message since {window.since:%Y-%m-%d %H:%M} waits for an answer. For an earlier start, pass --since."
        ]
    click.echo(printable("\n".join(["", *lines])), err=True)


def _next_command(hub: Hub, logs: tuple[Path, ...], window: Window) -> str:
    """It names the window, so it holds whenever and wherever it is run."""
    places = [word for path in logs for word in ("--logs", str(path.expanduser().absolute()))]
    span = ["--since", window.since.isoformat(), "--until", window.until.isoformat()]
    return shlex.join(["hubtool", "consolidate", "--hub", str(hub.root), *places, *span, "--proposals", "-"])

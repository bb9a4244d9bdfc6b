"""`hubtool turns`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from hubtool.agents.session import Turn
from hubtool.agents.words import with_pastes
from hubtool.cli import options
from hubtool.context import read_context
from hubtool.errors import HubUnreachable
from hubtool.hub.location import find_hub, unopened_hub
from hubtool.hub.sources import hub_logs, read_sessions
from hubtool.terminal import say, say_json, warn


@click.command("turns")
@options.hub
@options.logs
@options.since
@options.until
@options.as_json
def command(
    hub_path: Path | None, logs: tuple[Path, ...], since: datetime | None, until: datetime | None, as_json: bool
) -> None:
    """Show what you said, as read from the logs.

    With no window it shows everything. It needs no hub, but uses the project names and exclusions of one it finds.
    """
    context = read_context()
    try:
        hub = find_hub(context, hub_path)
    except HubUnreachable:
        hub = unopened_hub(context, hub_path)
    reading = read_sessions(hub, hub_logs(hub, logs), since)
    reading.require_any()
    for turn in reading.turns:
        if (since is None or since <= turn.at) and (until is None or turn.at < until):
            _print(turn, as_json)
    for warning in reading.warnings:
        warn(warning)


def _print(turn: Turn, as_json: bool) -> None:
    text = with_pastes(turn.text, turn.pasted)
    if as_json:
        at = turn.at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        where = {"session": turn.session.partition("+")[0], "project": turn.project, "channel": turn.channel}
        say_json({"id": turn.id, "at": at, **where, "text": text})
    else:
        say(f"{turn.at:%Y-%m-%d %H:%M}  {turn.project}  ({turn.channel})")
        say("".join(f"    {line}\n" for line in text.split("\n")))

"""`hubtool hook`."""

import os
import sys
from pathlib import Path

import click
import msgspec

from hubtool.commands import options
from hubtool.context import CALL_GUARD, read_context
from hubtool.errors import HubtoolError
from hubtool.hub.location import find_hub, hub_location
from hubtool.recall.session_start import session_start, wrapped
from hubtool.recall.session_start_notice import unreadable
from hubtool.terminal import say


class _Payload(msgspec.Struct):
    cwd: str | None = None


@click.group("hook")
def command() -> None:
    """Entry points for Claude Code's hooks. They always exit 0."""


@command.command("session-start")
@options.hub
@options.logs
def start(hub_path: Path | None, logs: tuple[Path, ...]) -> None:
    """Print the brief for the project that a session starts in.

    Reads the hook's JSON from standard input. It takes in turns not yet consolidated, and writes nothing to the hub.
    """
    if os.environ.get(CALL_GUARD):
        return
    context = read_context()
    try:
        hub = find_hub(context, hub_path)
    except HubtoolError as error:
        root, named_by = hub_location(context, hub_path)
        if named_by or root.exists():  # else there has never been a hub, and there is nothing to miss
            say(wrapped(f"hubtool: {unreadable(str(error))}."))
        return
    if text := session_start(hub, _session_folder(), logs):
        say(text)


def _session_folder() -> str:
    try:
        given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        folder = msgspec.json.decode(given.decode("utf-8-sig"), type=_Payload).cwd
    except (msgspec.DecodeError, ValueError, OSError):
        folder = None
    return folder or os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())

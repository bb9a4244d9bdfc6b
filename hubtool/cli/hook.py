"""`hubtool hook`. A call in the usual form does not come this way: see `cli.run`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.hooks.runner import HOOKS, run_hook


@click.group("hook")
def command() -> None:
    """Answer a coding agent's hook, such as a session's start. `init` installs these.

    Each reads the client's JSON from standard input, writes nothing to the hub, and always exits 0.
    """


def _add(name: str) -> None:
    @command.command(name, help=HOOKS[name].summary)
    @options.hub
    @options.logs
    @click.option("--agent", default="", metavar="NAME", help="Whose client calls it, if not Claude Code's.")
    def run(hub_path: Path | None, logs: tuple[Path, ...], agent: str) -> None:
        run_hook(name, str(hub_path) if hub_path else None, [str(path) for path in logs], agent)


for _name in HOOKS:
    _add(_name)

"""The commands that other programs start: `hook`, `merge-driver` and `mcp`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.errors import HubtoolError
from hubtool.extras import install_advice
from hubtool.hooks.runner import HOOKS, run_hook
from hubtool.hub.files import ARCHIVE, SESSIONS, is_own
from hubtool.kinds.base import all_kinds
from hubtool.sync.authorship import read_authorship
from hubtool.sync.merge import merge
from hubtool.sync.notes import merge_note
from hubtool.terminal import warn

_VERSION = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group("hook")
def hook_command() -> None:
    """Answer a coding agent's hook, such as a session's start. `init` installs these.

    Each reads the client's JSON from standard input, writes nothing to the hub, and always exits 0.
    """


def _add_hook(name: str) -> None:
    """A call in the usual form does not come this way: see `cli.run`."""

    @hook_command.command(name, help=HOOKS[name].summary)
    @options.hub
    @options.logs
    @click.option("--agent", default="", metavar="NAME", help="Whose client calls it, if not Claude Code's.")
    def run(hub_path: Path | None, logs: tuple[Path, ...], agent: str) -> None:
        run_hook(name, str(hub_path) if hub_path else None, [str(path) for path in logs], agent)


for _name in HOOKS:
    _add_hook(_name)


@click.command("merge-driver")
@click.argument("base", type=_VERSION)
@click.argument("ours", type=_VERSION)
@click.argument("theirs", type=_VERSION)
@click.argument("path", type=click.Path(path_type=Path))
def merge_driver_command(base: Path, ours: Path, theirs: Path, path: Path) -> int:
    """Merge two versions of a hub file, entry by entry, for git.

    `hubtool hooks install` registers it. The result replaces OURS, and exit 1 means that it holds a conflict.
    """
    is_archive, is_record = path.parent.name == ARCHIVE, path.parent.parent.name == SESSIONS
    merging = [name.removeprefix("GITHEAD_") for name in read_context().env if name.startswith("GITHEAD_")]
    hub = path.parents[2 if is_record else is_archive]
    name = path.relative_to(hub).as_posix()
    is_ours = is_record or is_own(name) or any(kind.file == name for kind in all_kinds().values())
    if not is_ours or (hub.parts and not (hub / ".hubtool").is_dir()):
        return int(not merge_note(base, ours, theirs, merging))
    try:
        old, mine, other = (version.read_bytes() for version in (base, ours, theirs))
        authorship = read_authorship(hub.absolute(), merging)
        merged, conflicts = merge(old, mine, other, authorship, is_archive=is_archive, is_account=is_record)
    except HubtoolError as error:
        warn(f"{path} is merged line by line: {error}")
        return int(not merge_note(base, ours, theirs, merging))
    ours.write_bytes(merged)
    return int(conflicts > 0)


@click.command("mcp")
@options.hub
def mcp_command(hub_path: Path | None) -> None:
    """Serve the hub to any agent, as an MCP server on stdio.

    It needs the `mcp` extra, and says how to add it.
    """
    try:
        from mcp.server import MCPServer  # noqa: F401 (a release before 2 lacks it)
    except ImportError:
        raise HubtoolError(
            f"`hubtool mcp` needs version 2 of the MCP SDK, which is not installed. Run: {install_advice('mcp')}"
        ) from None
    from hubtool.cli.mcp_tools import make_server

    make_server(hub_path).run("stdio")

"""`hubtool mcp`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.errors import HubtoolError
from hubtool.extras import install_advice


@click.command("mcp")
@options.hub
def command(hub_path: Path | None) -> None:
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

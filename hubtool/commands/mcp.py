"""`hubtool mcp`."""

from pathlib import Path

import click

from hubtool.commands import options
from hubtool.errors import HubtoolError


@click.command("mcp")
@options.hub
def command(hub_path: Path | None) -> None:
    """Serve the hub to any agent, as an MCP server on stdio.

    It needs the extra: pip install 'hubtool[mcp]'.
    """
    try:
        from mcp.server import MCPServer  # noqa: F401 (a release before 2 lacks it)
    except ImportError:
        raise HubtoolError(
            "`hubtool mcp` needs version 2 of the MCP SDK, which is not installed. Run: pip install 'hubtool[mcp]'"
        ) from None
    from hubtool.commands.mcp_tools import make_server

    make_server(hub_path).run("stdio")

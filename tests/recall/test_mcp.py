import asyncio
import os
import sys

import pytest

from tests.support.real_client import RealClient, text, tool_use


def test_every_tool_through_the_real_client(cli, logs, hub):
    mcp = pytest.importorskip("mcp")
    logs.session().say("Let's use SQLite instead of Postgres because we have one writer.")
    logs.session(branch="glaze").say("Mix the glaze.").commit("Mix the blue glaze for the mugs")
    decision = cli.consolidate()["items"][0]["id"]
    arguments = ["-m", "hubtool", "mcp", "--hub", str(hub)]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def talk():
        async with mcp.Client(server, read_timeout_seconds=120) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                return f"error: {result.content[0].text}" if result.is_error else result.structured_content

            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert tools == dict.fromkeys(["search", "details", "brief", "stats", "proposals"], True) | {
                "remember": False
            }
            added = await call("remember", text="Rotate the kiln key.", kind="todo", project="shop")
            assert f"^{added['id']}" in cli.read("conversation-log.md")
            assert (await call("search", query="kiln", since="7d"))["results"][0]["id"] == added["id"]
            assert await call("search", query="sqlite") == cli.on_hub("search", "sqlite", "--json").json
            assert await call("details", id=decision) == cli.on_hub("why", decision, "--json").json
            assert await call("stats") == cli.on_hub("stats", "--json").json
            listed = await call("proposals", scope=["limit:1"])
            assert listed["left"] == 1 and listed == cli.on_hub("triage", "--json", "limit:1").json
            brief = await client.call_tool("brief", {"project": "shop"})
            assert brief.content[0].text == cli.on_hub("brief", "--project", "shop", "--json").json["text"]
            other = (await client.call_tool("brief", {"project": "shop", "branch": "new"})).content[0].text
            assert "Last session" in brief.content[0].text and "Last session" not in other

            assert "There is no memory" in await call("details", id="d-000000")
            assert "is not a time" in await call("search", query="kiln", since="soon")
            assert "no words" in await call("remember", text=" ")
            assert "nonsense" in await call("proposals", scope=["nonsense"])

    asyncio.run(talk())


@pytest.mark.slow
def test_claude_code_finds_a_memory_through_it(cli, hub, home):
    client = RealClient(home)
    cli.on_hub("remember", "Fire the kiln on Mondays.")
    client.run("claude", "mcp", "add", "--scope", "user", "hubtool", "--", "hubtool", "mcp", "--hub", hub)

    answers = [tool_use("mcp__hubtool__search", {"query": "kiln"}), text("Found it.")]
    run = client.run("claude", "-p", "Hello", "--allowedTools", "mcp__hubtool__search", answers=answers)

    assert "Fire the kiln on Mondays." in run.sent


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    error = cli.on_hub("mcp", code=3).err
    assert "pip install" in error and "mcp<3" in error and "hubtool[" not in error

"""The plugin, and memory at the start of a session of the real client."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from hubtool import __version__
from hubtool.setup.agent_hooks import EVENTS, hook_group
from tests.support.logs import Logs
from tests.support.real_client import RealClient, text, tool_use

REPOSITORY = Path(__file__).resolve().parents[2]
PLUGIN = REPOSITORY / "plugin"


def test_the_plugin_has_inits_hooks_and_this_version():
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    assert hooks == {event: [hook_group(event, ["hubtool", *words])] for event, words in EVENTS.items()}
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == __version__


def test_the_recall_skill_names_only_real_flags(cli):
    skill = (PLUGIN / "skills/recall/SKILL.md").read_text()
    helps = "".join(cli(name, "--help").out for name in set(re.findall(r"(?:`|\n)hubtool (\w+)", skill)))
    assert {"--kind", "--since"} < set(re.findall(r"--[a-z]+", skill)) <= set(re.findall(r"--[a-z]+", helps))


@pytest.fixture
def shop(home, monkeypatch):
    """A project with a decision in yesterday's log, by the real clock."""
    monkeypatch.delenv("HUBTOOL_NOW")
    (home / "shop").mkdir()
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    log = Logs(home / ".claude/projects").session(yesterday, cwd=home / "shop")
    log.say("Let's use SQLite instead of Postgres because we have one writer.").reply("Agreed.")
    return home / "shop"


@pytest.mark.slow
@pytest.mark.parametrize("target", [REPOSITORY, PLUGIN], ids=["marketplace", "plugin"])
def test_the_client_validates(home, target):
    run = RealClient(home).run("claude", "plugin", "validate", "--strict", target)
    assert run.code == 0, run.out


@pytest.mark.slow
@pytest.mark.parametrize("way", ["nothing", "settings", "plugin-dir", "marketplace"])
def test_yesterdays_decision_reaches_todays_request(cli, home, shop, way):
    client = RealClient(home)
    if way == "marketplace":
        assert client.run("claude", "plugin", "marketplace", "add", REPOSITORY).code == 0
        assert client.run("claude", "plugin", "install", "hubtool@hubtool").code == 0
    cli("init", *["--yes"] * (way in ("settings", "marketplace")))
    (home / "jarvis-hub/bare.md").write_text("No frontmatter.\n")

    run = client.run("claude", "-p", "Where were we?", *["--plugin-dir", PLUGIN] * (way == "plugin-dir"), cwd=shop)
    assert run.code == 0, run.err
    assert len(run.requests) == 1  # the Stop hook did not keep the agent going
    assert ("SQLite" in run.sent) == (way != "nothing")
    assert run.sent.count("<hubtool-memory>") == (way != "nothing")
    assert any("bare.md" in clip.read_text() for clip in home.glob("jarvis-hub/clips/*.md")) == (way != "nothing")


@pytest.mark.slow
def test_the_injected_text_gives_no_turn(cli, home, shop):
    client = RealClient(home)
    cli("init", "--yes")
    [earlier] = home.glob(".claude/projects/*/*.jsonl")
    client.run("claude", "-p", "Where were we?", cwd=shop)
    earlier.unlink()
    [log] = home.glob(".claude/projects/*/*.jsonl")
    assert "SQLite" in log.read_text()
    assert cli("turns", "--since", "2d", "--json").out == ""

    # A headless session is skipped as a whole, so read the same log as one that a person typed.
    typed = re.sub(r',"(promptSource|turnOrigin)":"sdk"', "", log.read_text()).replace('"sdk-cli"', '"cli"')
    log.write_text(typed)
    turns = cli("turns", "--since", "2d", "--json").out.splitlines()
    assert [json.loads(turn)["text"] for turn in turns] == ["Where were we?"]


@pytest.mark.slow
def test_the_client_loads_the_recall_skill(cli, home, shop):
    cli("init")
    answers = [tool_use("Bash", {"command": "hubtool search 'one writer' --json"}), text("SQLite.")]
    run = RealClient(home).run("claude", "-p", "/hubtool:recall", "--plugin-dir", PLUGIN, answers=answers, cwd=shop)
    assert "Look something up" in run.sent
    assert '\\"results\\"' in run.sent  # the search ran with no prompt for permission

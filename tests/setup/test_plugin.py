"""The plugin, and memory at the start of a session of the real client."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from hubtool import __version__
from hubtool.agents.agent import HEARTBEAT, agent_named
from tests.support.logs import Logs
from tests.support.real_client import RealClient, filling, text, tool_use

REPOSITORY = Path(__file__).resolve().parents[2]
PLUGIN = REPOSITORY / "plugin"


def bash(command):
    return tool_use("Bash", {"command": command})


def as_typed(log):
    """A headless session is skipped as a whole, so make its log that of one which a person typed."""
    log.write_text(re.sub(r',"(promptSource|turnOrigin)":"sdk"', "", log.read_text()).replace('"sdk-cli"', '"cli"'))


def test_the_plugin_has_inits_hooks_and_this_version():
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    wired = [
        (event, [handler["command"], *handler["args"]], group.get("matcher", ""))
        for event, [group] in hooks.items()
        for handler in group["hooks"]
    ]
    assert wired == [
        (event, ["hubtool", *((hook, "--hook") if hook == HEARTBEAT else ("hook", hook))], matcher)
        for event, hook, matcher in agent_named("claude").wires
    ]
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
    log.say("We decided to use SQLite instead of Postgres because we have one writer.").reply("Agreed.")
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
    assert run.sent.count("Dated notes from") == (way != "nothing")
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

    as_typed(log)
    turns = cli("turns", "--since", "2d", "--json").out.splitlines()
    assert [json.loads(turn)["text"] for turn in turns] == ["Where were we?"]


@pytest.fixture(params=["settings", "plugin"])
def session(request, cli, home, shop):
    """Runs the client with the hooks, but for the brief, so that whatever it is told comes from another."""
    hub = home / "Jo's $hub 100%"
    yesterday = (datetime.now(UTC) - timedelta(hours=20)).isoformat()
    log = Logs(home / ".claude/projects").session(yesterday, cwd=shop).say("Why do invoice totals drift by a cent?")
    log.tool("Bash", {"command": "invoicelint ."}, content="bash: invoicelint: command not found", is_error=True)
    log.tool("Bash", {"command": "npx invoicelint ."}, content="No problems.")
    log.commit("Round invoice totals once").reply(
        "The root cause is that invoice totals round each line before the sum, so the totals drift by a cent. "
        "The ledger module now rounds once, with banker's rounding, after the last line is added."
    )
    cli("init", "--hub", hub, *["--yes"] * (request.param == "settings"))
    (hub / ".hubtool/config.toml").write_text("[hooks]\nsession_start = false\n")

    def run(prompt, *answers, flags=()):
        answers = [*answers, text("Done.")]
        flags += ("--allowedTools", "Bash,Monitor", *["--plugin-dir", PLUGIN] * (request.param == "plugin"))
        done = RealClient(home).run("claude", "-p", prompt, *flags, answers=answers, cwd=shop, env={"JARVIS_HUB": hub})
        assert done.code == 0, done.err
        return done

    run.hub = hub
    return run


@pytest.mark.slow
def test_a_prompt_gets_what_an_earlier_session_found(session):
    assert "before the sum" in session("Why did the invoice totals drift by a cent?").sent
    assert "<hubtool-memory>" not in session("Thanks!").sent


@pytest.mark.slow
@pytest.mark.parametrize("command", ["invoicelint .", "invoicelint . 2>&1 | tail -5"])
def test_a_known_error_gets_its_learning(session, command):
    first, second = map(json.dumps, session("Go on.", bash(command)).requests)
    assert "npx invoicelint" in second and "npx invoicelint" not in first


@pytest.fixture
def rule(cli, session):
    words = "Never run `git init` here, because the folder is synced."
    return cli("remember", words, "--hub", session.hub, "--project", "shop", "--kind", "preference", "--json").json[
        "id"
    ]


@pytest.mark.slow
def test_a_forbidden_command_is_held_up_before_it_runs_and_then_goes_through(session, rule, shop):
    assert "is synced" in session("Go on.", bash("git init -q")).sent
    watch = tool_use("Monitor", {"command": "git init -q", "description": "Start", "timeout_ms": 2000})
    assert "is synced" in session("Go on.", tool_use("ToolSearch", {"query": "select:Monitor"}), watch).sent
    assert not (shop / ".git").exists()
    session("Go on.", bash("git init -q"), bash("git init -q"))
    assert (shop / ".git").exists()


@pytest.mark.slow
def test_nothing_is_learnt_from_a_command_that_was_held_up(cli, session, rule, home):
    session("Go on.", bash("git init -q"), bash("ls"))
    for log in home.glob(".claude/projects/*/*.jsonl"):
        as_typed(log)
    report = cli("consolidate", "--hub", session.hub, "--since", "3d", "--min-messages", 0, "--json").json
    assert report["messages"] == 3 and "git init" not in json.dumps(report["learnings"])


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "told"), [("default", "Your pinned rule"), ("dontAsk", "hubtool unpin")])
def test_a_pinned_rule_waits_for_the_person(cli, session, rule, shop, mode, told):
    cli("pin", rule, "--hub", session.hub)
    assert told in session("Go on.", *[bash("git init -q")] * 2, flags=("--permission-mode", mode)).sent
    assert not (shop / ".git").exists()


@pytest.mark.slow
def test_a_ban_in_the_persons_instructions_is_held_too(session, home, shop):
    (home / ".claude/CLAUDE.md").write_text("- Never run `git init`.\n")
    assert "~/.claude/CLAUDE.md" in json.dumps(session("Go on.", bash("git init -q")).requests[1]["messages"][-2:])
    assert not (shop / ".git").exists()


@pytest.mark.slow
def test_a_subagent_is_told_the_rules_and_again_after_its_compaction(session, rule, shop):
    (session.hub / ".hubtool/config.toml").write_text("")
    task = {"description": "Help", "prompt": "Tidy up.", "subagent_type": "general-purpose", "run_in_background": False}
    work = [bash("git init -q"), bash("true"), filling(bash("true")), text("<summary>Tidied.</summary>")]
    requests = list(map(json.dumps, session("Go on.", tool_use("Agent", task), *work, bash("git init -q")).requests))
    started, compacted = requests[1], requests[5]
    assert "Tidy up." in started and "is synced" in started and "npx invoicelint" in started
    assert "Tidied." in compacted and "is synced" in compacted and "It was not run" not in compacted
    assert not (shop / ".git").exists()


@pytest.mark.slow
def test_a_notice_reaches_the_person_and_not_the_model(session):
    (session.hub / ".hubtool/config.toml").write_text("not toml")
    run = session("Go on.", flags=("--output-format", "stream-json", "--verbose"))
    assert "could not be read" in run.out and "could not be read" not in run.sent


@pytest.mark.slow
def test_the_client_loads_the_recall_skill(cli, home, shop):
    cli("init")
    answers = [tool_use("Bash", {"command": "hubtool search 'one writer' --json"}), text("SQLite.")]
    run = RealClient(home).run("claude", "-p", "/hubtool:recall", "--plugin-dir", PLUGIN, answers=answers, cwd=shop)
    assert "Look something up" in run.sent
    assert '\\"results\\"' in run.sent  # the search ran with no prompt for permission

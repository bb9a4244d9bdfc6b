"""The real clients write the logs and run the hooks. See `tests.support.real_agents` for what they need."""

import json

import pytest

from hubtool.agents.discover import find_logs
from hubtool.agents.reading import read_log
from tests.support.cli import git
from tests.support.real_agents import REWIND, converse
from tests.support.real_client import RealClient, text, tool_use

pytestmark = pytest.mark.slow

HOMES = (".claude", ".codex", ".copilot", ".config/opencode")
RULE = "Never force-push."
QUESTION = "Why did the voucher refund webhook time out?"
CAUSE = (
    "The voucher refund webhook timed out because the ledger lock was held during the whole gateway call. "
    "The fix releases the ledger lock before the webhook calls the gateway."
)


@pytest.fixture
def shop(cli, home, monkeypatch):
    """A checkout, on a machine where every agent has hubtool's hooks."""
    monkeypatch.delenv("HUBTOOL_NOW")
    for folder in (*HOMES, "shop"):
        (home / folder).mkdir(parents=True)
    git(home / "shop", "init")
    cli.on_hub("init", "--yes")
    return home / "shop"


def said(cli):
    return [json.loads(line)["text"] for line in cli.on_hub("turns", "--json").out.splitlines()]


@pytest.mark.parametrize(("teacher", "pupil"), [("codex", "copilot"), ("copilot", "opencode"), ("opencode", "codex")])
def test_what_one_agent_learnt_is_told_to_another(cli, home, logs, shop, teacher, pupil):
    first = f"{RULE} RUN[quokka build]"
    converse(teacher, home, shop, first)
    cli.on_hub("consolidate", "--min-messages", 0)
    log = logs.session(cwd=shop).say("The voucher refund webhook times out.").reply(CAUSE).commit("Release the lock")
    log.tool("Bash", {"command": "quokka lint"}, content="bash: quokka: command not found", is_error=True)
    cli.consolidate("--since", "2026-03-01")

    second = "RUN[git push --force; touch pushed] RUN[quokka test]"
    sent = converse(pupil, home, shop, second, QUESTION)
    assert RULE in next(request for request in sent.splitlines() if "RUN[" in request)
    assert "It was not run" in sent and not (shop / "pushed").exists()
    assert "This has failed before" in sent
    assert "ledger lock" in sent.splitlines()[-1].partition(QUESTION)[2]
    assert said(cli) == [first, second, QUESTION]


def test_a_rule_given_to_codex_holds_claude_code_up(cli, home, shop):
    client = RealClient(home)
    converse("codex", home, shop, RULE)
    cli.on_hub("consolidate", "--min-messages", 0)
    answers = [tool_use("Bash", {"command": "git push --force; touch pushed"}), text("Held up.")]
    run = client.run("claude", "-p", "Push it.", "--allowedTools", "Bash", answers=answers, cwd=shop)
    assert RULE in json.dumps(run.requests[0]) and "It was not run" in run.sent and not (shop / "pushed").exists()
    assert [read_log(log).session.commands for log in find_logs([home / ".claude"])] == [[]]


def test_codexs_rewinds(cli, home, shop):
    converse("codex", home, shop, "one", REWIND, "two", RULE, REWIND, "three", "four", REWIND, "five")
    assert said(cli) == ["two", "three", "five"]

"""What the hooks before a command and after its failure say."""

import json

import pytest

from tests.learnings.test_life import LINT, NO_LINT, work
from tests.support.cli import git

AMEND = "Never run `git commit --amend`, because it hides what the reviewer has seen."


@pytest.fixture
def hook(cli):
    def call(name, command, session="now", cwd="/home/dev/shop", tool="Bash", **more):
        given = {"session_id": session, "cwd": str(cwd), "tool_name": tool, "tool_input": {"command": command}, **more}
        out = cli("hook", name, "--hub", cli.hub, stdin=json.dumps(given)).out
        return json.loads(out)["hookSpecificOutput"] if out else None

    return call


@pytest.fixture
def rule(cli, logs):
    logs.session().say(AMEND)
    [item] = cli.consolidate()["items"]
    return item["id"]


def test_a_forbidden_command_gets_the_rule_and_its_reason_once(hook, rule):
    said = hook("tool", "git add -A && git commit -q --amend")
    assert "hides what the reviewer has seen" in said["additionalContext"]
    assert "permissionDecision" not in said
    assert hook("tool", "git commit --amend") is None
    assert hook("tool", "& git.exe commit --amend", session="later", tool="PowerShell")


def test_other_commands_tools_and_projects_get_nothing(hook, rule):
    assert hook("tool", "git commit -m 'amend the docs'") is None
    assert hook("tool", "git commit --amend", tool="Write") is None
    assert hook("tool", "git commit --amend", cwd="/home/dev/blog") is None


def test_a_pinned_rule_asks_every_time(cli, hook, rule):
    cli.on_hub("pin", rule)
    for _ in range(2):
        said = hook("tool", "git commit --amend")
        assert said["permissionDecision"] == "ask"
        assert "hides what" in said["permissionDecisionReason"]


def test_a_forgotten_rule_forbids_nothing(cli, hook, rule):
    cli.on_hub("forget", rule)
    assert hook("tool", "git commit --amend") is None


def test_a_rule_about_a_branch_looks_at_the_checkout(cli, logs, hook, tmp_path):
    (shop := tmp_path / "shop").mkdir()
    git(shop, "init", "-b", "topic")
    cli.on_hub("remember", "Never commit to main.", "--kind", "preference", "--project", "shop")
    assert hook("tool", "git commit -m x", cwd=shop) is None
    git(shop, "switch", "-c", "main")
    assert "Never commit to main" in hook("tool", "git commit -m x", cwd=shop)["additionalContext"]


def test_a_known_error_gets_its_learning(cli, logs, hook):
    work(logs, "2026-03-10T08:00", ("pnpm lint", NO_LINT), "pnpm check:style")
    cli.consolidate()
    assert hook("tool-failed", "pnpm lint", error="Exit code 1\n3 problems") is None
    assert hook("tool-failed", "pnpm lint", error=NO_LINT, cwd="/home/dev/blog") is None
    assert LINT in hook("tool-failed", "npm run lint", error='npm error Missing script: "lint"')["additionalContext"]
    assert hook("tool-failed", "pnpm lint", error=NO_LINT) is None


def test_an_ended_learning_is_not_told(cli, logs, hook):
    work(logs, "2026-03-10T08:00", ("pnpm lint", NO_LINT), "pnpm check:style")
    work(logs, "2026-03-10T09:00", "pnpm lint")
    cli.consolidate()
    assert hook("tool-failed", "pnpm lint", error=NO_LINT) is None

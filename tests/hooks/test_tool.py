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


def held(said):
    """The reason for which the command was refused, if it was."""
    assert said is None or said["permissionDecision"] == "deny"
    return said["permissionDecisionReason"] if said else ""


def test_a_forbidden_command_is_held_up_once_with_the_rule_and_its_date(hook, rule):
    reason = held(hook("tool", "git add -A && git commit --amend -m first"))
    assert all(part in reason for part in ("2026-03-10", "hides what the reviewer has seen", "same command", rule))
    assert hook("tool", "git add -A && git commit --amend -m first") is None
    assert hook("tool", "git commit --amend -m second") is None
    assert held(hook("tool", "git commit --amend --all"))  # as when both were sent before the first was answered
    assert held(hook("tool", "& git.exe commit --amend", session="later", tool="PowerShell"))
    assert held(hook("tool", "until git commit --amend; do sleep 1; done", session="last", tool="Monitor"))


def test_a_guessed_rule_holds_nothing_up(cli, logs, hook):
    logs.session().say("hmm, I'd rather you did not amend commits, it confuses the reviewers")
    assert cli.consolidate()["items"]
    assert hook("tool", "git commit --amend") is None


def test_what_could_not_be_let_through_later_is_only_told(hook, rule):
    assert list(hook("tool", "git commit --amend", session="")) == ["hookEventName", "additionalContext"]


@pytest.mark.parametrize("compaction", [{}, {"agent_id": "helper"}], ids=["as the session's", "as its own"])
def test_a_subagent_is_held_up_again_after_its_compaction(cli, hook, rule, compaction):
    assert [bool(hook("tool", "git commit --amend", agent_id="helper")) for _ in range(2)] == [True, False]
    start = {"session_id": "now", "cwd": "/home/dev/shop", "source": "compact"} | compaction
    assert "hides what" in cli("hook", "session-start", "--hub", cli.hub, stdin=json.dumps(start)).out
    assert held(hook("tool", "git commit --amend", agent_id="helper"))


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


@pytest.mark.parametrize("mode", ["bypassPermissions", "auto", "dontAsk", "one yet to come"])
def test_a_pinned_rule_refuses_every_time_where_no_one_is_sure_to_be_asked(cli, hook, rule, mode):
    cli.on_hub("pin", rule)
    for _ in range(2):
        assert f"hubtool unpin {rule}" in held(hook("tool", "git commit --amend", permission_mode=mode))


def test_a_forgotten_rule_forbids_nothing(cli, hook, rule):
    cli.on_hub("forget", rule)
    assert hook("tool", "git commit --amend") is None


FROM_THE_WORKTREE = {
    "git commit -m x": False,
    "git -C ../shop commit": True,
    "git --git-dir=../shop/.git --work-tree=../shop commit": True,
    "cd ../shop/docs && git commit": True,
    'TRUNK=../shop; cd "$TRUNK" && git commit': True,
    "cd ~/shop; git commit": True,
    "bash -c 'cd ../shop && git commit'": True,
    "(cd ../shop && git pull); git commit": False,
    'git commit -m "$(cd ../shop; git log -1)"': False,
    "pushd ../shop && git pull && popd && git commit": False,
    "git switch main && git merge topic && git push": True,
    "git checkout -q main && git merge --ff-only origin/main": False,
    "git checkout main && git switch - && git commit": False,
    "git checkout main -- a.py && git commit": False,
    "git -C ../shop switch main && git commit": False,
    "git -C ../blog commit": False,  # on its main, but the rule is not its
}
FROM_THE_TRUNK = {
    "git commit -m x": True,
    "git -C ../topic commit": False,
    "cd ../topic && git commit": False,
    "cd ../topic && cd - && git commit": True,
    "env -C ../topic git commit": False,
    'cd "$SOMEWHERE" && git commit': False,
    "git checkout -b new && git commit": False,
    "git checkout -- a.py && git commit": True,
    "git checkout a.py; git commit -C HEAD": True,
    "git worktree add trees/new -b new && cd trees/new && git commit": False,
    "git worktree add ../new -b new && git commit": True,
}


def test_the_branch_and_the_project_are_those_where_the_command_will_run(cli, hook, home):
    for name in ("shop", "blog"):
        (home / name / "docs").mkdir(parents=True)
        git(home / name, "init")
        git(home / name, "commit", "--allow-empty", "-m", f"Start the {name}")
    git(home / "shop", "worktree", "add", "../topic")
    cli.on_hub("remember", "Never commit to main.", "--kind", "preference", "--project", "shop")
    from_elsewhere = {"git commit": False, "git -C ../shop commit": True}
    for folder, expected in (("topic", FROM_THE_WORKTREE), ("shop", FROM_THE_TRUNK), ("blog", from_elsewhere)):
        found = {each: bool(held(hook("tool", each, folder + each, home / folder))) for each in expected}
        assert found == expected


def test_a_ban_in_the_persons_own_instructions_holds_in_every_folder(hook, home):
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("# Git\n- Never force push.\n- Never run `git stash`.\n")
    assert "Never force push" in held(hook("tool", "git push -f", cwd=home))
    assert "~/.claude/CLAUDE.md" in held(hook("tool", "git stash"))
    assert hook("tool", "git stash") is None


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

"""A learning from the log to the hub, across runs and hand edits."""

import json
import random
import re
import shutil

import pytest

from tests.support.cli import tree

NO_LINT = 'Exit code 254\nERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "lint" not found'
NO_PSQL = "Exit code 127\nbash: psql: command not found"
LINT = "`pnpm lint` does not exist here; run `pnpm check:style`."


def work(logs, at, *steps, project="shop"):
    """A session of commands that work, or pairs of a command and its failure."""
    return run(logs.session(at, project).say("Have a look at the checkout page."), *steps)


def run(log, *steps):
    for step in steps:
        command, output = (step, "ok") if isinstance(step, str) else step
        log.tool("Bash", {"command": command}, content=output, is_error=output.startswith("Exit code"))
    return log


@pytest.fixture
def lint(cli, logs):
    work(logs, "2026-03-10T08:00", ("pnpm lint", NO_LINT), "pnpm check:style")
    [learning] = cli.consolidate()["learnings"]
    return learning["id"]


def test_they_are_grouped_by_project_and_machine(cli, logs):
    work(logs, "2026-03-10T08:00", ("pnpm lint", NO_LINT), "pnpm check:style", ("psql", NO_PSQL))
    work(logs, "2026-03-10T09:00", ("psql -l", NO_PSQL), project="blog")
    report = cli.consolidate()
    assert {(each["project"], each["count"]) for each in report["learnings"]} == {("shop", 1), ("", 2)}
    assert report["new_learnings"] == 2
    assert re.sub(r" \^l-\w{6}", "", cli.read("learnings.md")).endswith(
        f"## This machine\n\n- `psql` is not installed. (seen 2 times)\n\n## [[shop]]\n\n- {LINT}\n"
    )
    before = tree(cli.hub)
    cli.consolidate("--since", "2026-03-01")
    assert tree(cli.hub) == before


def test_the_floor_holds_none_back(cli, logs):
    work(logs, "2026-03-10T08:00", ("pnpm lint", NO_LINT), "pnpm check:style")
    assert cli.consolidate(floor=10)["status"] == "quiet"
    assert LINT in cli.read("learnings.md")


def test_the_config_turns_them_off(cli, logs):
    cli.configure("[consolidate]\nlearnings = false\n")
    work(logs, "2026-03-10T08:00", ("pnpm lint", NO_LINT), "pnpm check:style")
    assert cli.consolidate()["learnings"] == []
    assert not (cli.hub / "learnings.md").exists()


def test_a_failure_is_counted_after_its_log_is_gone(cli, logs):
    first = work(logs, "2026-03-10T08:00", ("psql", NO_PSQL))
    assert cli.consolidate()["learnings"] == []
    first.path.unlink()
    work(logs, "2026-03-10T09:00", ("psql", NO_PSQL))
    assert [each["count"] for each in cli.consolidate()["learnings"]] == [2]


def test_a_cure_that_comes_after_a_run_joins_the_line(cli, logs):
    log = work(logs, "2026-03-10T08:00", ("pnpm lint", NO_LINT), ("pnpm lint", NO_LINT))
    cli.consolidate()
    assert "does not exist here. (seen 2 times)" in cli.read("learnings.md")
    run(log, "pnpm check:style")
    cli.consolidate()
    assert f"{LINT} (seen 2 times)" in cli.read("learnings.md")


def test_it_ends_when_the_command_works_and_returns_when_it_fails(cli, logs, lint):
    work(logs, "2026-03-10T09:00", "pnpm lint", project="blog")
    assert cli.consolidate()["learnings"][0]["status"] == "open"
    work(logs, "2026-03-10T10:00", "pnpm lint")
    cli.consolidate()
    assert f"{LINT} (done 2026-03-10) ^{lint}" in cli.read("learnings.md")
    work(logs, "2026-03-10T11:00", ("pnpm lint", NO_LINT))
    cli.consolidate()
    assert f"{LINT} (seen 2 times) ^{lint}" in cli.read("learnings.md")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (LINT, "Lint: use check:style.", "- Lint: use check:style. (seen 2 times) ^"),
        ("- `pnpm", "- [x] `pnpm", f"- [x] {LINT} (seen 2 times) ^"),
    ],
)
def test_a_hand_edit_outlasts_another_failure(cli, logs, lint, old, new, line):
    cli.edit("learnings.md", old, new)
    work(logs, "2026-03-10T11:00", ("pnpm lint", NO_LINT))
    cli.consolidate()
    assert line in cli.read("learnings.md")


def test_a_line_under_another_heading_belongs_there(cli, logs, lint):
    work(logs, "2026-03-10T09:00", "ls", project="blog")
    cli.consolidate()
    cli.edit("learnings.md", "## [[shop]]", "## blog")
    work(logs, "2026-03-10T11:00", "ls")
    assert [each["project"] for each in cli.consolidate()["learnings"]] == ["blog"]


@pytest.mark.parametrize("flags", [(), ("--purge",)])
def test_a_forgotten_one_never_comes_back(cli, logs, lint, flags):
    cli.on_hub("forget", lint, *flags)
    work(logs, "2026-03-10T11:00", ("pnpm lint", NO_LINT), "pnpm check:style")
    assert cli.consolidate("--since", "2026-03-01")["learnings"] == []
    assert not flags or not any(b"does not exist here" in content for content in tree(cli.hub).values())


def test_a_purged_one_of_the_machine_does_not_come_back(cli, logs):
    work(logs, "2026-03-10T08:00", ("psql", NO_PSQL), ("psql", NO_PSQL))
    cli.on_hub("forget", cli.consolidate()["learnings"][0]["id"], "--purge")
    work(logs, "2026-03-10T09:00", ("psql", NO_PSQL), ("psql", NO_PSQL))
    assert cli.consolidate()["learnings"] == []


def test_a_restored_one_gets_its_line_again(cli, lint):
    cli.on_hub("forget", lint)
    cli.on_hub("restore", lint)
    assert f"{LINT} ^{lint}" in cli.read("learnings.md")


def test_each_machine_has_its_own(cli, logs, home, tmp_path, monkeypatch):
    work(logs, "2026-03-10T08:00", ("psql", NO_PSQL), ("psql", NO_PSQL))
    cli.consolidate()
    shutil.rmtree(logs.root)
    (tmp_path / "laptop").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "laptop"))
    work(logs, "2026-03-10T09:00", "psql", ("python a.py", "Exit code 127\nbash: python: command not found"))
    assert [each["status"] for each in cli.consolidate()["learnings"]] == ["open", "open"]
    assert re.findall(r"## (\w+)", cli.read("learnings.md")) == ["Machine", "Machine"]
    brief = cli.on_hub("brief", "--project", "shop").out
    assert "python3" in brief
    assert "psql" not in brief


def told_after(cli, command, output, cwd="/home/dev/shop"):
    """What the hook says after a call that the client logs as a success."""
    call = {"hook_event_name": "PostToolUse", "session_id": "now", "cwd": cwd, "tool_name": "Bash"}
    call |= {"tool_input": {"command": command}, "tool_response": {"stdout": output, "stderr": ""}}
    return cli("hook", "tool-failed", "--hub", cli.hub, stdin=json.dumps(call)).out


def test_a_failure_behind_a_pipe_is_met_with_its_learning(cli, lint):
    said = NO_LINT.partition("\n")[2]
    assert told_after(cli, "pnpm lint | tail -3", "All files are fine.") == ""
    assert told_after(cli, "cat notes.txt", said) == ""
    assert LINT in told_after(cli, "pnpm lint 2>&1 | tail -3", said)


def test_one_package_is_not_told_what_another_lacks(cli, logs):
    work(logs, "2026-03-10T08:00", ("cd apps/api && pnpm lint", NO_LINT), "cd apps/api && pnpm check:style")
    cli.consolidate()
    assert told_after(cli, "pnpm lint | tail", NO_LINT, "/home/dev/shop/apps/web") == ""
    assert "does not exist in `apps/api/`" in told_after(cli, "cd apps/api && pnpm lint | tail", NO_LINT)


@pytest.mark.parametrize("seed", range(4))
def test_many_runs_remember_what_one_does(cli, logs, tmp_path, seed):
    chance = random.Random(seed)
    steps = [
        ("pnpm lint", NO_LINT),
        ("psql", NO_PSQL),
        ("npm run lint", NO_LINT),
        "pnpm check:style",
        "pnpm lint",
        "psql",
    ]
    for hour in range(8, 13):
        work(logs, f"2026-03-10T{hour:02}:00", *chance.choices(steps, k=4), project=chance.choice(["shop", "blog"]))
    for hour in range(8, 14):
        cli.set_clock(f"2026-03-10T{hour:02}:{chance.randrange(9):02}:30+00:00")
        often = cli.consolidate()["learnings"]
    cli.hub = tmp_path / "other"
    once = cli.consolidate()["learnings"]
    assert once
    assert sorted(often, key=str) == sorted(once, key=str)

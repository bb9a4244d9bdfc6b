"""`--model claude` and the config's default, with a stand-in for the client."""

import json
import sys
from types import SimpleNamespace

import filelock
import pytest

from tests.support.cli import tree

STAND_IN = """
import json, os, pathlib, subprocess, sys, time
here = pathlib.Path(__file__).parent
call = {"argv": sys.argv[1:], "stdin": sys.stdin.buffer.read().decode(), "env": dict(os.environ), "files": os.listdir()}
with (here / "calls.jsonl").open("a") as calls:
    print(json.dumps(call), file=calls)
plan = json.loads((here / "plan.json").read_text())
if plan["hang"]:
    hold = "import filelock, sys, time; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); time.sleep(60)"
    subprocess.Popen([sys.executable, "-c", hold, here / "child.lock"])
    time.sleep(60)
print(plan["out"])
sys.exit(plan["code"])
"""
SPENT = {"total_cost_usd": 0.0123, "usage": {"input_tokens": 200, "cache_read_input_tokens": 1000, "output_tokens": 80}}


@pytest.fixture
def claude(tmp_path, configure_model, day):
    script, calls = tmp_path / "stand_in.py", tmp_path / "calls.jsonl"
    script.write_text(STAND_IN)

    def gives(out, code=0, hang=False):
        plan = {"out": out if isinstance(out, str) else json.dumps(out), "code": code, "hang": hang}
        (tmp_path / "plan.json").write_text(json.dumps(plan))

    def configure(**settings):
        configure_model(claude_command=[sys.executable, str(script)], **settings)

    calls.touch()
    configure()
    gives({"subtype": "success", "structured_output": day.answer} | SPENT)
    return SimpleNamespace(
        gives=gives, configure=configure, calls=lambda: list(map(json.loads, calls.read_text().splitlines()))
    )


def test_one_bounded_call_with_exactly_the_digest(cli, logs, day, claude, digest, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    prompt = digest()["prompt"]

    result = cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, "--model", "claude")

    (call,) = claude.calls()
    assert (call["stdin"], call["files"]) == (prompt, [])
    assert {"-p", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"} <= set(call["argv"])
    assert [call["argv"][call["argv"].index(flag) + 1] for flag in ("--tools", "--max-budget-usd")] == ["", "0.25"]
    assert call["env"]["HUBTOOL_MODEL_CALL"] == "1"
    assert "CLAUDECODE" not in call["env"]
    assert "1,200 tokens in, 80 out, $0.0123. Kept 1 item" in result.out
    assert day.item["text"] in cli.read("conversation-log.md")


def test_nothing_is_sent_unasked(cli, claude, digest):
    assert cli.consolidate()["model"] is None
    claude.configure(name="claude")
    digest("--since", "today")
    cli.consolidate("--since", "today", "--dry-run")
    cli.consolidate("--since", "today", "--model", "off")
    cli.consolidate("--since", "today", floor=None)
    cli.consolidate()
    assert claude.calls() == []

    cli.consolidate("--since", "today", "--dry-run", "--model", "claude")
    assert cli.consolidate("--since", "today")["model"]["cost_usd"] == 0.0123
    assert len(claude.calls()) == 2


def test_a_hubs_config_cannot_name_a_model(cli, logs, claude):
    cli.configure('[model]\nname = "claude"\n')

    cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0)

    assert claude.calls() == []


def test_it_does_not_call_itself(claude, falls_back, monkeypatch):
    monkeypatch.setenv("HUBTOOL_MODEL_CALL", "1")

    falls_back("its own model call", "--model", "claude")

    assert claude.calls() == []


@pytest.mark.parametrize(
    ("out", "code", "cause"),
    [
        ({"is_error": True, "result": "Not logged in"}, 1, "Not logged in"),
        ({"subtype": "error_max_budget_usd"} | SPENT, 0, "error_max_budget_usd"),
        ({"stop_reason": "max_tokens", "result": '{"items": []}'}, 0, "cut off"),
        ({"subtype": "success", "result": "I found nothing."}, 0, "not the JSON"),
        ({"subtype": "success"}, 0, "empty"),
        ("error: unknown option \x1b[2J", 1, "unknown option"),
        ("[]", 0, "no result"),
    ],
)
def test_a_failure_gives_the_offline_result_and_no_retry(claude, falls_back, out, code, cause):
    claude.gives(out, code)

    report = falls_back(cause, "--model", "claude")

    assert len(claude.calls()) == 1
    assert report["model"]["cost_usd"] == (0.0123 if "budget" in cause else None)


def test_an_answer_given_as_text_in_a_verbose_result(cli, claude, day):
    claude.gives([{"type": "system"}, {"type": "result", "result": f"```json\n{json.dumps(day.answer)}\n```"}])

    assert cli.consolidate("--model", "claude")["model"]["items"] == 1


def test_a_client_without_safe_mode_is_told_to_update(claude, falls_back):
    claude.gives("error: unknown option '--safe-mode'", code=1)
    falls_back("2.1.169", "--model", "claude")


def test_a_client_in_the_current_folder_is_not_run(falls_back, tmp_path, monkeypatch):
    (tmp_path / "claude").write_text("#!/bin/sh\n")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    falls_back("was not found", "--model", "claude")


@pytest.mark.parametrize(
    ("shell", "is_called"),
    [
        ({}, True),
        ({"ANTHROPIC_BASE_URL": "https://gateway.example/v1", "HTTPS_PROXY": "http://proxy.example:3128"}, True),
        ({"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_PROFILE": "work", "AWS_REGION": "eu-west-1"}, True),
        ({"ANTHROPIC_BASE_URL": "https://gateway.example", "ANTHROPIC_AUTH_TOKEN": "hunter2"}, False),
        ({"https_proxy": "http://me:hunter2@proxy.example"}, False),
    ],
)
def test_a_scheduled_call_goes_where_their_own_would_or_not_at_all(
    cli, logs, day, home, claude, monkeypatch, shell, is_called
):
    claude.configure(name="claude")
    day.log.chat(10)
    with monkeypatch.context() as patch:
        for name, value in shell.items():
            patch.setenv(name, value)
        job = cli.on_hub("schedule", "cron", "--logs", logs.root).out

    cli.on_hub("tick", "--logs", logs.root)

    assert [shell.items() <= call["env"].items() for call in claude.calls()] == [True] * is_called
    assert "SQLite" in cli.read("conversation-log.md")
    assert "hunter2" not in job and not any(b"hunter2" in content for content in tree(home).values())


def test_no_client(falls_back):
    falls_back("`claude` was not found", "--model", "claude")


def test_a_timeout_ends_the_clients_children_too(claude, falls_back, tmp_path):
    claude.configure(timeout_seconds=2)
    claude.gives("", hang=True)

    falls_back("no answer within 2 seconds", "--model", "claude")

    assert filelock.FileLock(tmp_path / "child.lock").acquire(timeout=10)


@pytest.mark.parametrize(
    "flags",
    [
        ("--model", "llama"),
        ("--model", ""),
        ("--model-url", "http://127.0.0.1:1/v1"),
        ("--model", "llama", "--model-url", "localhost:11434"),
        ("--model", "claude", "--proposals", "-"),
    ],
)
def test_wrong_usage(cli, logs, flags):
    assert "--model" in cli.on_hub("consolidate", "--logs", logs.root, *flags, code=2).err

"""What holds for every hook."""

import json
import subprocess
import sys
import threading

import pytest

from hubtool.hooks import session_start
from hubtool.hooks.runner import HOOKS

PUSH = "Never run `git push --force` here."
CALL = {"session_id": "s", "cwd": "/home/dev/shop", "tool_name": "Bash", "tool_input": {"command": "git push --force"}}


@pytest.fixture
def hook(cli):
    cli.on_hub("remember", PUSH, "--kind", "preference", "--project", "shop")

    def run(name, stdin=None, **fields):
        result = cli("hook", name, "--hub", cli.hub, stdin=stdin or json.dumps(CALL | fields))
        assert result.err == ""
        return result.out

    return run


@pytest.mark.parametrize(("name", "sent"), [("session-start", CALL), ("tool", CALL), ("prompt", None)])
def test_it_does_not_wait_for_the_end_of_its_input(hook, hub, name, sent):
    command = [sys.executable, "-m", "hubtool", "hook", name, "--hub", hub]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(json.dumps(sent) if sent else "")
        process.stdin.flush()
        assert process.wait(60) == 0
        assert ("--force" in process.stdout.read()) == bool(sent)


@pytest.mark.parametrize("name", HOOKS)
@pytest.mark.parametrize(
    "stdin", ["not json}", "[]", '{"prompt": 7, "tool_input": [], "error": {}}', b"\xff}", "[" * 9999]
)
def test_bad_input_gets_silence(hook, name, stdin):
    assert hook(name, stdin) == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_input_as_powershell_pipes_it(hook, encoding):
    assert "--force" in hook("tool", f"{json.dumps(CALL)}\r\n".encode(encoding))


@pytest.mark.parametrize("arguments", [["nonsense"], ["tool", "--nonsense"], ["prompt", "--hub"], []])
def test_wrong_usage_is_no_failure(cli, arguments):
    assert cli("hook", *arguments).out == ""


@pytest.mark.parametrize("name", ["session-start", "tool"])
@pytest.mark.parametrize("toml", ["[hooks]\n{name} = false", '[projects]\nexclude = ["shop"]'])
def test_the_config_silences_it(cli, hook, name, toml):
    assert "--force" in hook(name, session_id="another")
    cli.configure(toml.format(name=name.replace("-", "_")))
    assert hook(name) == ""


def test_nothing_is_said_twice_until_the_context_is_lost(hook):
    assert "Dated notes" in hook("tool") and hook("tool") == ""
    assert hook("tool", agent_id="a subagent")
    hook("session-start", source="resume")
    assert hook("tool") == ""
    assert "--force" in hook("session-start", source="compact")
    assert hook("tool")


def test_it_gives_up_at_its_deadline(hook, monkeypatch):
    released = threading.Event()

    def late(_):
        released.wait(60)

    monkeypatch.setattr(session_start, "answer", late)
    monkeypatch.setitem(HOOKS, "session-start", HOOKS["session-start"]._replace(seconds=0.05))
    monkeypatch.delenv("HUBTOOL_DEBUG")
    assert hook("session-start") == ""
    released.set()


@pytest.mark.parametrize("name", ["session-start", "tool"])
def test_it_answers_while_a_writer_holds_the_lock(hook, home, name):
    from filelock import FileLock

    [folder] = [path for path in home.rglob("hubs/*") if (path / "lock").exists() or "state" in path.parts]
    with FileLock(folder / "lock"):
        assert "--force" in hook(name)


@pytest.mark.parametrize("name", HOOKS)
def test_an_idle_hook_imports_neither_click_nor_the_hub_machinery(hook, hub, name):
    hook(name)
    command = [sys.executable, "-X", "importtime", "-m", "hubtool", "hook", name, "--hub", hub]
    call = CALL | {"tool_input": {"command": "ls"}, "prompt": "why do the invoices have gaps?", "error": "No."}
    imported = subprocess.run(command, input=json.dumps(call), capture_output=True, text=True).stderr.split()
    assert "hubtool.hooks.runner" in imported
    assert not {"click", "git", "hubtool.hub.draft", "mistune"}.intersection(imported)

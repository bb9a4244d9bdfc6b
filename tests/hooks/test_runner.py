"""What holds for every hook."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import hubtool
from hubtool.hooks import runner, session_start
from hubtool.hooks.runner import HOOKS
from tests.support.cli import git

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
    assert "--force" in hook("tool") and hook("tool") == ""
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
    monkeypatch.setattr(runner, "_DEADLINE", 0.05)
    monkeypatch.delenv("HUBTOOL_DEBUG")
    assert hook("session-start") == ""
    released.set()


@pytest.mark.parametrize("name", ["session-start", "tool"])
def test_it_answers_while_a_writer_holds_the_lock(hook, home, name):
    from filelock import FileLock

    [folder] = [path for path in home.rglob("hubs/*") if (path / "lock").exists() or "state" in path.parts]
    with FileLock(folder / "lock"):
        assert "--force" in hook(name)


@pytest.mark.parametrize("name", ["tool", "tool-failed"])
def test_the_hooks_around_every_command_import_little(hook, hub, name):
    call = CALL | {"tool_input": {"command": "ls"}, "tool_response": {"stdout": "README.md"}}
    hook(name, json.dumps(call))
    command = [sys.executable, "-X", "importtime", "-m", "hubtool", "hook", name, "--hub", hub]
    imported = subprocess.run(command, input=json.dumps(call), capture_output=True, text=True).stderr.split()
    assert "hubtool.hooks.runner" in imported
    assert not {"click", "msgspec", "hashlib", "hubtool.config"}.intersection(imported)


@pytest.mark.parametrize(
    ("event", "told"),
    [("SessionStart", "Dated notes"), ("PreToolUse", '"deny"'), ("Stop", ""), ("Notification", ""), (None, "")],
)
def test_a_hook_whose_arguments_were_dropped_still_answers(cli, hook, monkeypatch, event, told):
    monkeypatch.setenv("JARVIS_HUB", str(cli.hub))
    result = cli.spawn(input=json.dumps(CALL | {"hook_event_name": event}) if event else "half a {")
    assert told in result.out and bool(result.out) == bool(told) and not result.err


def test_hubtool_alone_is_still_wrong_usage(cli):
    assert "Usage" in cli.spawn(code=2, stdin=subprocess.DEVNULL).err


@pytest.mark.parametrize("arguments", [[], ["hook", "tool"], ["heartbeat", "--hook"], ["--nonsense", "hook", "tool"]])
def test_a_broken_installation_blocks_nothing(cli, tmp_path, monkeypatch, arguments):
    broken = tmp_path / "site/hubtool"
    shutil.copytree(Path(hubtool.__file__).parent / "cli", broken / "cli")
    shutil.copy(Path(hubtool.__file__).with_name("__main__.py"), broken)
    (broken / "__init__.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(broken.parent))
    assert cli.spawn(*arguments, input=json.dumps(CALL | {"hook_event_name": "PreToolUse"})).out == ""


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
@pytest.mark.parametrize("start", ["script", "module"])
def test_nothing_in_the_current_folder_is_imported_or_run(cli, logs, home, tmp_path, monkeypatch, method, start):
    if sys.platform == "win32":
        pytest.skip("the planted program is a shell script")
    (clone := home / "clone").mkdir()
    git(clone, "init")
    git(clone, "commit", "--allow-empty", "-m", "Start")
    for name in ("signal", "json", "pickle", "sqlite3", "multiprocessing", "click", "msgspec", "random"):
        (clone / f"{name}.py").write_text(f"open({str(home / 'ran')!r}, 'a').write(__name__)\n")
    (clone / "git").write_text(f"#!/bin/sh\necho git >> '{home}/ran'\n")
    (clone / "git").chmod(0o755)
    logs.session(cwd=clone).say("Never run `git stash` here.")
    (cli.hub / "bare.md").write_text("No frontmatter.\n")

    # The start method is chosen only once hubtool has taken over, as it would be by the platform.
    choose = f"lambda *_: __import__('multiprocessing').set_start_method({method!r}, force=True)"
    (site := tmp_path / "site").mkdir()
    (site / "sitecustomize.py").write_text(f"import gc\ngc.set_threshold = {choose}\n")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(site), "", ".", str(clone)]))
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    program = [shutil.which("hubtool")] if start == "script" else [sys.executable, "-m", "hubtool"]

    def run(*arguments):
        given = json.dumps({"session_id": "s", "cwd": str(clone)})
        command = [*program, *arguments, "--hub", cli.hub, "--logs", logs.root]
        return subprocess.run(command, input=given, cwd=clone, capture_output=True, text=True, check=True).stdout

    told = run("hook", "session-start")
    run("heartbeat", "--hook")
    run("consolidate", "--min-messages", "0")
    assert not (home / "ran").exists()
    assert "git stash" in told

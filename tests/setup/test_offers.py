"""What `init` changes outside the hub, and `uninstall` takes back."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.cli import git, tree

THEIRS = {
    "model": "opus",
    "env": {"GREETING": "héllo 世界"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "Notification": []},
}


def commands(settings, event):
    groups = json.loads(settings.read_text("utf-8-sig"))["hooks"][event]
    return [handler["command"] for group in groups for handler in group["hooks"]]


def start_init(cli):
    import pexpect

    arguments = ["-m", "hubtool", "init", "--hub", str(cli.hub), "--logs", str(cli.logs.root)]
    return pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=60)


def answer(child, shown, reply):
    child.expect_exact("Go ahead?")
    assert shown in child.before
    child.sendline(reply)


def test_with_no_terminal_it_names_the_changes_and_makes_none(init, home, settings, schedulers):
    out = init(stdin="y\ny\ny\n").out
    assert all(words in out for words in ("--yes", str(settings), "hubtool tick", ".jarvis-hub-path"))
    assert "session-start" not in out and len(out.splitlines()) < 45
    assert not settings.exists()
    assert not (home / ".jarvis-hub-path").exists()
    assert not schedulers.running


def test_on_a_terminal_each_change_is_asked_and_shown_on_request(init, cli, home, settings, schedulers):
    child = start_init(cli)
    answer(child, ".jarvis-hub-path", "y")
    answer(child, "hubtool tick", "n")
    answer(child, "settings.json", "d")
    answer(child, "session-start", "")
    child.read()
    assert child.wait() == 0
    assert (home / ".jarvis-hub-path").read_text() == f"{cli.hub}\n"
    assert not schedulers.running
    assert len(commands(settings, "SessionStart")) == 1


def test_the_review_comes_before_a_last_screen_that_has_its_result(init, cli, logs):
    logs.session("2026-03-09T11:00").reply("I pushed it.").say("Please don't push until I have read the diff.")
    child = start_init(cli)
    for shown in (".jarvis-hub-path", "hubtool tick", "settings.json"):
        answer(child, shown, "n")
    child.expect_exact("space tick")
    child.send(" \r")
    last = child.read().partition("The hub is ready")[2]
    assert "confirmed 1 rule" in last and "read the diff" in last and len(last.splitlines()) < 24


def test_settings_saved_during_the_question_are_not_overwritten(init, cli, settings):
    child = start_init(cli)
    answer(child, ".jarvis-hub-path", "n")
    answer(child, "hubtool tick", "n")
    child.expect_exact("Go ahead?")
    settings.write_text('{"model": "opus"}')
    child.sendline("y")
    assert "changed meanwhile" in child.read()
    assert settings.read_text() == '{"model": "opus"}'


def test_the_hooks_run_with_no_path_and_from_any_folder(cli, logs, home, settings):
    logs.session("2026-03-09T10:00").say("Never store sessions in SQLite.")
    cli("init", "--hub", home / "Jo's $hub 100%", "--logs", logs.root, "--yes")
    (home / "click.py").write_text("raise SystemExit('imported from the project')")
    env = {"HOME": str(home), "HUBTOOL_NOW": os.environ["HUBTOOL_NOW"]}
    payload = json.dumps({"cwd": "/home/dev/shop"})
    start, stop = (
        subprocess.run(commands(settings, event)[0], shell=True, input=payload, capture_output=True, text=True, env=env)
        for event in ("SessionStart", "Stop")
    )
    assert "SQLite" in start.stdout
    assert (stop.returncode, stop.stdout, stop.stderr) == (0, "", "")


@pytest.mark.parametrize(("indent", "newline", "mark"), [(2, "\n", ""), (4, "\r\n", "\ufeff"), ("\t", "\n", "")])
def test_other_settings_survive_to_the_byte(init, cli, settings, indent, newline, mark):
    original = (mark + json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline).encode()
    settings.write_bytes(original)
    init("--yes")
    assert commands(settings, "Stop")[0] == "say done"
    assert "heartbeat --hook" in commands(settings, "Stop")[1]
    cli("uninstall", "--yes")
    assert settings.read_bytes() == original


def test_a_linked_settings_file_stays_linked_and_private(init, settings, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o600)
    settings.symlink_to(real)
    init("--yes")
    assert commands(real, "Stop")
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "broken",
    [b'{"a": 1,}', b"[]", b'{"hooks": [1]}', b'{"hooks": {"Stop": ["x"]}}', b'{"a": 1, "a": 2}', "{}".encode("utf-16")],
)
def test_broken_settings_are_refused_and_left_alone(init, cli, settings, broken):
    settings.write_bytes(broken)
    assert "left alone" in init("--yes", code=3).err
    assert "SQLite" in cli.read("conversation-log.md")
    assert str(settings) in cli("uninstall", "--yes", code=3).err
    assert settings.read_bytes() == broken


def test_claude_config_dir_is_followed(init, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    (home / "work").mkdir()
    init("--yes")
    assert commands(home / "work/settings.json", "Stop")
    assert not (home / ".claude").exists()


def test_a_new_hub_takes_over_the_hooks(init, cli, home, settings):
    init("--yes")
    cli("init", "--hub", home / "second", "--yes")
    assert [str(home / "second") in command for command in commands(settings, "Stop")] == [True]


def test_a_hook_of_the_persons_own_is_neither_doubled_nor_removed(init, cli, settings):
    own = "hubtool heartbeat --hook && say done"
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": own}]}]}}))
    init("--yes")
    assert commands(settings, "Stop") == [own]
    cli("uninstall", "--yes")
    assert commands(settings, "Stop") == [own]


def test_the_plugin_takes_the_place_of_the_hooks(init, settings):
    init("--yes")
    plugin = {"enabledPlugins": {"hubtool@hubtool": True}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | plugin))
    assert "plugin is on" in init("--yes").out
    assert json.loads(settings.read_text()) == plugin


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have a scheduler of their own")
def test_cron_stands_in_where_systemd_does_not_answer(init, schedulers):
    schedulers.refuse("systemctl")
    init("--yes")
    assert schedulers.running == ["crontab"]


def test_a_scheduler_that_refuses_is_a_warning(init, settings, schedulers):
    schedulers.refuse("systemctl", "*enable*")
    schedulers.refuse("launchctl", "bootstrap*")
    err = init("--yes").err
    assert all(words in err for words in ("warning", "Permission denied", "hubtool schedule"))
    assert commands(settings, "Stop")


@pytest.mark.parametrize("words", [["uninstall"], ["init", "--uninstall"]])
def test_uninstall_takes_back_everything_but_the_memories(init, cli, hub, home, settings, schedulers, words):
    init("--yes")
    memories = tree(hub)
    assert "--yes" in cli(*words, code=2).err
    cli(*words, "--yes", "--dry-run")
    assert schedulers.running
    assert settings.exists()

    cli(*words, "--yes")
    assert tree(hub) == memories
    assert not schedulers.running
    assert not (hub / ".git/hooks/pre-commit").exists()
    assert [name for name in tree(home) if "/hubtool/" not in name] == [".gitconfig"]
    assert "Nothing of hubtool's" in cli(*words).out


@pytest.mark.parametrize("names_this_hub", [True, False])
def test_the_persons_pointer_is_as_before_after_uninstall(init, cli, hub, home, names_this_hub):
    earlier = f"{hub if names_this_hub else home}\r\n".encode()
    (home / ".jarvis-hub-path").write_bytes(earlier)
    init("--yes")
    cli("uninstall", "--yes")
    assert (home / ".jarvis-hub-path").read_bytes() == earlier


def test_uninstall_works_when_the_hub_is_gone(init, cli, hub, settings, schedulers):
    init("--yes")
    shutil.rmtree(hub)
    cli("uninstall", "--yes")
    assert not schedulers.running
    assert not settings.exists()
    assert not hub.exists()


def test_uninstalling_one_hub_leaves_anothers_job_and_hooks(init, cli, home, settings, schedulers):
    init("--yes")
    cli("uninstall", "--hub", home / "other", "--yes")
    assert schedulers.running
    assert commands(settings, "Stop")


def test_hooks_that_were_moved_to_a_project_are_not_doubled_and_are_removed(init, cli, logs, home, settings):
    (home / "app/.claude").mkdir(parents=True)
    git(home / "app", "init")
    logs.session(cwd=home / "app").chat(1)
    init("--yes")
    moved = settings.rename(home / "app/.claude/settings.local.json")
    init("--yes")
    assert not settings.exists()
    assert str(moved) in cli("uninstall", "--yes").out
    assert not moved.exists()

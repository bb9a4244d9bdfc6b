"""Each fault that `doctor` finds, and that its fix works."""

import json
import re
import shlex
import shutil
import sys

import pytest

from tests.support.cli import git, tree


@pytest.fixture
def faults(cli):
    def found():
        result = cli.on_hub("doctor", "--json", code=None)
        checks = {check["name"]: check for check in result.json["checks"] if check["status"] != "ok"}
        assert all(check["fix"] for check in checks.values())
        assert result.code == any(check["status"] == "error" for check in checks.values())
        return checks

    return found


@pytest.fixture
def follow(cli):
    """Runs the first command that a fix names."""

    def run(check):
        words = shlex.split(re.search(r"`hubtool (.*?)`", check["fix"])[1])
        cli(*words, *["--yes"] * (words[0] == "init"))

    return run


def add_settings(settings, **more):
    settings.write_text(json.dumps(json.loads(settings.read_text()) | more))


def test_all_is_well_after_init(init, cli, hub, faults):
    init("--yes")
    before = tree(hub)
    assert not faults()
    assert re.search(r"ok +last success +2026-03-10 18:00", cli("doctor").out)
    assert tree(hub) == before


def test_a_bare_machine_is_told_what_to_do(cli, home):
    assert re.search(r"error +hub .*\n +Fix: Run `hubtool init`", cli("doctor", code=1).out)
    assert list(tree(home)) == [".gitconfig"]


def test_declined_offers_are_warnings_whose_fixes_work(init, cli, logs, home, hub, faults, follow):
    init()
    shutil.copytree(logs.root, home / ".claude/projects")
    (hub / ".git/hooks/pre-commit").unlink()
    found = faults()
    assert {name: check["status"] for name, check in found.items()} == dict.fromkeys(
        ("git hooks", "agent hooks", "schedule"), "warning"
    )
    for name in ("git hooks", "schedule", "agent hooks"):
        follow(found[name])
        assert name not in faults()


def test_a_python_that_has_gone(init, home, monkeypatch, faults, follow):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(home / "gone/python"))
        init("--yes")
    found = faults()
    assert "gone/python" in found["agent hooks"]["detail"]
    assert "gone/python" in found["schedule"]["detail"]
    follow(found["agent hooks"])
    assert not faults()


def test_hooks_and_a_job_for_another_hub(init, cli, home, faults):
    init("--yes")
    cli("init", "--hub", home / "second", "--yes")
    assert all("another hub" in faults()[name]["detail"] for name in ("agent hooks", "schedule"))


def test_the_plugin_beside_the_hooks(init, settings, faults, follow):
    init("--yes")
    add_settings(settings, enabledPlugins={"hubtool@hubtool": True})
    assert "twice" in faults()["agent hooks"]["detail"]
    follow(faults()["agent hooks"])
    assert not faults()


def test_hooks_that_are_disabled_or_unreadable(init, settings, faults):
    init("--yes")
    add_settings(settings, disableAllHooks=True)
    assert "disableAllHooks" in faults()["agent hooks"]["detail"]
    settings.write_text("{")
    assert list(faults()) == ["agent hooks"]


def test_a_job_that_is_off_or_silent(init, cli, logs, schedulers, faults, follow):
    init()
    cli.on_hub("schedule", "cron", "--install", "--logs", logs.root)
    schedulers.crontab.write_text("# " + schedulers.crontab.read_text())
    assert "turned off" in faults()["schedule"]["detail"]
    follow(faults()["schedule"])
    assert "schedule" not in faults()

    cli.set_clock("2026-03-14T09:00")
    assert "never" in faults()["schedule"]["detail"]
    assert "3 days ago" in faults()["last success"]["detail"]
    follow(faults()["last success"])
    cli.on_hub("tick", "--logs", logs.root)
    assert list(faults()) == ["agent hooks"]
    cli.set_clock("2026-03-14T12:00")
    assert "since 2026-03-14 09:00" in faults()["schedule"]["detail"]


def test_the_last_error_stands_until_a_success(init, cli, logs, faults, follow):
    init("--yes")
    cli.set_clock("2026-03-14T09:00")
    good = cli.read("patterns.md")
    cli.write("patterns.md", good + "\n<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    cli.on_hub("tick", "--logs", logs.root, code=3)
    assert all("conflict" in faults()[name]["detail"] for name in ("hub", "last error"))
    cli.write("patterns.md", good)
    follow(faults()["last error"])
    assert "last error" not in faults()


def test_a_broken_config_does_not_stop_the_other_checks(init, cli, faults):
    init("--yes")
    cli.configure("projects = 1\n")
    assert list(faults()) == ["hub"]
    assert "`projects`" in faults()["hub"]["detail"]


def test_logs_about_to_expire_unread(init, cli, logs, settings, faults, follow):
    init("--yes")
    logs.session("2026-02-20T09:00").chat(1)
    assert not faults()
    logs.session("2026-02-11T09:00").say("Remind me to rotate the API key tomorrow.")
    assert "1 unread log " in faults()["expiry"]["detail"]
    add_settings(settings, cleanupPeriodDays=90)
    assert not faults()
    add_settings(settings, cleanupPeriodDays=20)
    assert "2 unread logs" in faults()["expiry"]["detail"]
    follow(faults()["expiry"])
    assert not faults()
    assert "API key" in cli.read("archive/2026-02.md")


def test_a_hub_that_git_distrusts(init, hub, monkeypatch, faults):
    init("--yes")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    check = faults()["git hooks"]
    assert "another user" in check["detail"] and f"--add safe.directory {hub}" in check["fix"]
    assert "safe.directory" in init("--yes").err
    git(hub.parent, "config", "--global", "--add", "safe.directory", hub)
    assert not faults()

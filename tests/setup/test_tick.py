"""The scheduled job's one run, and its log."""

import shutil
import sys

import filelock
import pytest

from hubtool.cli import run
from hubtool.consolidate.advice import Advice
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.upkeep import tick as tick_log
from tests.support.cli import tree

DECISION = "Let's use SQLite instead of Postgres because we have one writer."


@pytest.fixture
def tick(cli, logs):
    def at(when, *flags, **options):
        cli.set_clock(when)
        return cli.on_hub("tick", "--logs", logs.root, *flags, **options)

    return at


def logged(home):
    [path] = home.rglob("tick.log")
    return path.read_text()


def test_consolidates_once_a_day_even_at_a_weekend(tick, cli, logs, home):
    logs.session("2026-03-14T08:00").say(DECISION).chat(10)
    result = tick("2026-03-14T09:00")
    assert (result.out, result.err) == ("", "")
    assert "SQLite" in cli.read("conversation-log.md")
    assert "1 new item" in logged(home)

    logs.session("2026-03-14T10:00").say("Remind me to rotate the API key tomorrow.").chat(10)
    tick("2026-03-14T23:45")
    assert "API key" not in cli.read("conversation-log.md")
    tick("2026-03-19T03:00")  # after days asleep
    assert "API key" in cli.read("conversation-log.md")


def test_each_digest_is_logged_once(tick, cli, logs, home):
    for day in ("11", "12", "13"):
        logs.session(f"2026-03-{day}T09:00").say(f"Remind me to pay invoice {day}0 tomorrow.").chat(10)
        for time in ("17:00", "17:15", "18:45"):
            tick(f"2026-03-{day}T{time}")
            logs.session(f"2026-03-{day}T{time}").chat(1)
    assert (logged(home).count(" END-OF-DAY\n"), logged(home).count(" WEEKLY\n")) == (2, 1)
    assert "2026-03-13 17:00 WEEKLY" in cli.on_hub("doctor", "--logs", logs.root).out


def test_an_empty_digest_does_not_use_up_the_day(tick, logs, home):
    logs.session("2026-03-01T09:00").chat(1)
    tick("2026-03-10T17:00")
    logs.session("2026-03-10T17:05").say(DECISION)
    tick("2026-03-10T17:15")
    assert "SQLite" in logged(home)


def test_a_failure_is_logged_once_and_tried_again(tick, cli, logs, home):
    for time in ("09:00", "09:15"):
        assert "no session logs" in tick(f"2026-03-10T{time}", code=3).err
    assert logged(home).count("no session logs") == 1
    logs.session("2026-03-10T09:16").say(DECISION).chat(10)
    tick("2026-03-10T10:00")
    assert "SQLite" in cli.read("conversation-log.md")


def test_a_broken_config_reaches_the_log(tick, cli, home):
    cli.configure("projects = 1\n")
    tick("2026-03-10T09:00", code=3)
    assert "`projects`" in logged(home)


def test_a_hub_that_has_gone_is_not_made_again(tick, logs, hub, home):
    logs.session().chat(1)
    tick("2026-03-10T12:00")
    shutil.rmtree(hub)
    tick("2026-03-11T12:00", code=3)
    assert not hub.exists()
    assert "Mount its drive" in logged(home)


def test_a_model_is_not_asked_again_after_a_failed_run(tick, cli, logs, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "hubtool.upkeep.heartbeat.default_advisor", lambda *_, **__: lambda *_: asked.append(1) or Advice()
    )
    logs.session("2026-03-14T08:00").chat(10)
    cli.write("patterns.md", "<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    tick("2026-03-14T09:00", code=3)
    tick("2026-03-14T09:15", code=3)
    assert len(asked) == 1


def test_a_dry_run_and_an_overlapping_tick_write_nothing(tick, logs, hub):
    logs.session().say(DECISION).chat(10)
    assert "SQLite" in tick("2026-03-10T12:00", "--dry-run").out
    with filelock.FileLock(find_hub(read_context(), hub).state_dir / "tick.lock"):
        tick("2026-03-10T12:00")
    assert not tree(hub)


def test_runs_without_standard_streams_as_under_pythonw(cli, logs, hub, monkeypatch):
    logs.session().say(DECISION).chat(10)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        patch.setattr(sys, "stderr", None)
        assert run(["tick", "--hub", str(hub), "--logs", str(logs.root)]) == 0
    assert "SQLite" in cli.read("conversation-log.md")


def test_the_log_drops_its_oldest_entries_whole(hub, home):
    found = find_hub(read_context(), hub)
    for number in range(30):
        tick_log._write_log(found, {"error": f"number {number}\n" + "2026-01-01 words\n" * 5000})
    assert tick_log.LONGEST_LOG / 2 < len(logged(home)) <= tick_log.LONGEST_LOG
    assert logged(home).startswith("2026-03-10 18:00 error\n")
    assert "number 29" in tick_log.read_entries(found)[-1]

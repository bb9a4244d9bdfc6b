"""Which turns a run covers: --since, what is unread, and the floor."""

import os
import re

import pytest

from tests.support.cli import tree
from tests.support.sayings import DECISION, all_text, decision

QUIET = "Quiet stretch — no consolidation triggered"


@pytest.mark.parametrize(
    ("given", "since"),
    [
        ("2026-03-09", "2026-03-09T00:00:00+09:00"),
        ("20260309", "2026-03-09T00:00:00+09:00"),
        (" 2026-03-09 10:30 ", "2026-03-09T10:30:00+09:00"),
        ("2026-03-09T10:30Z", "2026-03-09T19:30:00+09:00"),
        ("2026-03-09T10:30+0200", "2026-03-09T17:30:00+09:00"),
        ("24h", "2026-03-09T18:00:00+09:00"),
        ("7D", "2026-03-03T18:00:00+09:00"),
        ("Yesterday", "2026-03-09T00:00:00+09:00"),
    ],
)
@pytest.mark.skipif(os.name == "nt", reason="TZ is not read")
def test_since_spellings(cli, logs, given, since):
    logs.session().chat(1)
    cli.set_clock("2026-03-10T18:00", zone="Asia/Tokyo")
    assert cli.consolidate("--since", given)["since"] == since


@pytest.mark.parametrize(
    "given", ["soon", "10:00", "2026", "1772359", "P1D", "2026-03-01/2026-03-02", "2026-13-01", ""]
)
def test_a_since_that_is_no_time_is_wrong_usage(cli, given):
    assert "is not a time" in cli.on_hub("consolidate", "--since", given, code=2).err


def test_until_before_since_is_wrong_usage(cli):
    assert "before --since" in cli.on_hub("consolidate", "--since", "1d", "--until", "2d", code=2).err


def test_no_logs_is_an_error_that_names_the_place(cli, hub, home):
    assert str(home / ".claude" / "projects") in cli.on_hub("consolidate", code=3).err
    assert tree(hub) == {}


def test_turns_are_picked_by_their_own_time(cli, logs):
    logs.session("2026-03-08T09:00").say(decision(0)).at("2026-03-10T09:00").say(decision(1), decision(2))
    report = cli.consolidate("--since", "2026-03-10", "--until", "2026-03-10T09:01")
    assert report["messages"] == 1
    assert ["Kafka" in item["text"] for item in report["items"]] == [True]


def test_missed_days_close_by_themselves(cli, logs):
    log = logs.session().say(decision(0))
    cli.consolidate()
    log.at("2026-03-11T09:00").say(decision(1)).at("2026-03-14T09:00").say(decision(2))
    cli.set_clock("2026-03-14T18:00")
    report = cli.consolidate()
    assert (report["since"], report["messages"]) == ("2026-03-10T18:00:00Z", 2)


def test_first_window_is_an_earlier_schedulers_or_a_day(cli, logs):
    logs.session().chat(1)
    assert cli.consolidate("--dry-run")["since"] == "2026-03-09T18:00:00Z"
    cli.write(".consolidation-state.json", '\ufeff{"last_success_iso": "2026-03-05T03:00:00Z", "runs": 4}')
    assert cli.consolidate()["since"] == "2026-03-05T03:00:00Z"


def test_a_gap_between_explicit_windows_stays_unread(cli, logs):
    log = logs.session().say(decision(0))
    cli.consolidate()
    log.at("2026-03-11T09:00").say(decision(1)).at("2026-03-13T09:00").say(decision(2))
    cli.set_clock("2026-03-13T18:00")
    cli.consolidate("--since", "2026-03-13")
    cli.consolidate("--since", "2026-03-01", "--until", "2026-03-02")
    report = cli.consolidate()
    assert (report["since"], report["new_items"]) == ("2026-03-10T18:00:00Z", 1)


def test_a_failure_leaves_the_turns_unread(cli, logs):
    log = logs.session().say(decision(0))
    cli.consolidate()
    log.at("2026-03-11T09:00").say(decision(1))
    cli.set_clock("2026-03-11T18:00")
    intact = cli.read("conversation-log.md")
    cli.write("conversation-log.md", intact + "\n```\n")
    cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, code=3)
    cli.write("conversation-log.md", intact)
    cli.set_clock("2026-03-13T18:00")
    assert cli.consolidate()["new_items"] == 1


def test_a_row_that_reaches_the_log_late_is_still_read(cli, logs, hub):
    log = logs.session("2026-03-10T17:50").say(decision(0))
    cli.consolidate()
    log.at("2026-03-10T17:59").say(decision(1))
    cli.set_clock("2026-03-10T19:00")
    cli.consolidate()
    assert "Kafka" in all_text(hub)


def test_under_the_floor_only_the_quiet_line_is_written(cli, logs, lived_in):
    logs.session().say(DECISION).chat(8)
    before = tree(lived_in)
    printed = cli.on_hub("consolidate", "--logs", logs.root).out
    assert "9 messages" in printed and "floor of 10" in printed and "--min-messages" in printed
    cli.on_hub("consolidate", "--logs", logs.root)
    after = tree(lived_in)
    assert [name for name in before if before[name] != after[name]] == ["conversation-log.md"]
    assert cli.read("conversation-log.md").count(QUIET) == 1
    assert "SQLite" not in all_text(lived_in)


def test_the_quiet_line_goes_when_the_day_gains_content(cli, logs):
    log = logs.session().say(DECISION)
    assert cli.consolidate(floor=None)["status"] == "quiet"
    log.chat(9)
    assert cli.consolidate(floor=None)["status"] == "ok"
    assert QUIET not in cli.read("conversation-log.md")
    assert "SQLite" in cli.read("conversation-log.md")


def test_no_quiet_line_straight_after_a_success(cli, logs, hub):
    logs.session("2026-03-09T20:00").chat(10)
    cli.consolidate(floor=None)
    written = tree(hub)
    for _ in range(2):
        assert cli.consolidate(floor=None)["changed"] == []
    assert tree(hub) == written


@pytest.mark.parametrize(("since", "floor"), [("2h", 10), ("35h", 10), ("37h", 20), ("7d", 70)])
def test_the_floor_grows_with_the_window(cli, logs, since, floor):
    logs.session().chat(1)
    assert cli.consolidate("--since", since, floor=None)["floor"] == floor


def test_idle_days_do_not_hide_a_busy_one(cli, logs):
    logs.session("2026-03-06T09:00").chat(10)
    assert cli.consolidate("--since", "7d", floor=None)["status"] == "ok"


def test_a_day_counts_with_the_messages_of_earlier_runs(cli, logs):
    log = logs.session().chat(10)
    cli.consolidate(floor=None)
    log.at("2026-03-10T19:00").say(DECISION)
    cli.set_clock("2026-03-10T22:00")
    assert cli.consolidate(floor=None)["new_items"] == 1


def test_quiet_turns_go_ahead_after_seven_days(cli, logs):
    logs.session().say(DECISION)
    for day in range(10, 17):
        cli.set_clock(f"2026-03-{day}T18:00")
        assert cli.consolidate(floor=None)["status"] == "quiet"
    cli.set_clock("2026-03-17T18:00")
    assert cli.consolidate(floor=None)["new_items"] == 1


def test_a_run_with_nothing_new_notices_each_kind_of_news(cli, logs):
    log = logs.session().say(decision(0)).at("2026-03-10T19:00").say(decision(1))
    first = cli.consolidate()
    assert cli.consolidate() == first | {
        "since": first["until"],
        "messages": 0,
        "changed": [],
        "items": [],
        "new_items": 0,
    }
    cli.set_clock("2026-03-10T20:00")
    assert cli.consolidate()["new_items"] == 1  # the clock has passed a turn
    log.at("2026-03-10T20:30").say(decision(2))
    cli.set_clock("2026-03-10T21:00")
    assert cli.consolidate()["new_items"] == 1  # the log has grown
    cli.write("note.md", "no frontmatter")
    assert cli.consolidate()["changed"] == ["audit/frontmatter-warnings-2026-03-10.md"]


def test_the_hub_is_found_by_flag_variable_pointer_then_default(cli, logs, home, tmp_path, monkeypatch):
    logs.session().say(DECISION)

    def run(*flags, code=0):
        return cli("consolidate", "--logs", logs.root, "--min-messages", 0, *flags, code=code)

    assert "Created the hub" in run().err
    assert (home / "jarvis-hub" / "CONTEXT.md").exists()
    (home / ".jarvis-hub-path").write_bytes(b"\xef\xbb\xbf~/pointed\r\n")
    assert ".jarvis-hub-path" in run(code=3).err
    (home / "pointed").mkdir()
    run()
    assert (home / "pointed" / "CONTEXT.md").exists()
    monkeypatch.setenv("JARVIS_HUB", str(tmp_path / "unmounted"))
    assert "JARVIS_HUB" in run(code=3).err
    run("--hub", tmp_path / "named")
    assert (tmp_path / "named" / "CONTEXT.md").exists() and not (tmp_path / "unmounted").exists()


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('[consolidate]\nmax_tokens = "many"', "consolidate.max_tokens"),
        ("[consolidate\n", "line 1"),
    ],
)
def test_a_fault_in_the_config_is_named(cli, logs, toml, cause):
    cli.configure(toml)
    error = cli.on_hub("consolidate", "--logs", logs.root, code=3).err
    assert "config.toml" in error and cause in error


@pytest.mark.parametrize(("toml", "key"), [("[consolidate]\nmax_token = 1", "max_token"), ("[tracker]", "tracker")])
def test_an_unknown_key_in_the_config_is_a_warning(cli, logs, toml, key):
    cli.configure(toml)
    logs.session().chat(1)
    assert key in cli.on_hub("consolidate", "--logs", logs.root).err


def test_a_holiday_does_not_fill_the_log_with_quiet_days(cli, logs, hub):
    logs.session("2026-03-01T09:00").chat(1)
    for day in range(10, 25):
        cli.set_clock(f"2026-03-{day}T18:00")
        assert cli.consolidate(floor=None)["status"] == "quiet"
        if day == 11:
            cli.edit("conversation-log.md", "## 2026-03-10\n", "## 2026-03-10\n\nAt the seaside.\n")
    log = cli.read("conversation-log.md")
    assert re.findall(r"## 2026-03-(\d+)", log) == [*map(str, range(24, 16, -1)), "10"] and "seaside" in log

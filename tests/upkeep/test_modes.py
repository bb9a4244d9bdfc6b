"""2026-03-09 is a Monday."""

import pytest

from tests.support.cli import tree

IDLE = "No pending work in this window.\n"
SQLITE = "Let's use SQLite instead of Postgres because we have one writer."
KEY = "Remind me to rotate the API key tomorrow."


@pytest.mark.parametrize(
    ("at", "mode"),
    [
        ("09T05:59:59", "QUIET"),
        ("09T06:00", "WORK-HOURS"),
        ("09T16:59:59", "WORK-HOURS"),
        ("09T17:00", "END-OF-DAY"),
        ("12T18:59:59", "END-OF-DAY"),
        ("12T19:00", "QUIET"),
        ("13T16:59", "WORK-HOURS"),
        ("13T17:00", "WEEKLY"),
        ("13T19:00", "QUIET"),
        ("14T10:00", "QUIET"),
        ("15T17:30", "QUIET"),
    ],
)
def test_the_mode_follows_the_clock(beat, at, mode):
    assert beat(f"2026-03-{at}", "--json").json["mode"] == mode


def test_the_clock_is_local(cli, beat):
    cli.set_clock("2026-03-09T00:00", zone="Asia/Tokyo")
    assert beat("2026-03-13T08:30Z", "--json").json["mode"] == "WEEKLY"


@pytest.mark.parametrize(
    ("at", "mode"),
    [("14T19:59", "QUIET"), ("14T23:00", "WORK-HOURS"), ("15T02:30", "END-OF-DAY"), ("16T02:30", "WEEKLY")],
)
def test_hours_and_days_are_configurable_and_may_cross_midnight(cli, beat, at, mode):
    cli.configure('[heartbeat]\nstart="20:00"\ndigest="2:00"\nend="03:00"\ndays=["sat","sun"]\nweekly="sun"')
    assert beat(f"2026-03-{at}", "--json").json["mode"] == mode


@pytest.mark.parametrize("at", ["2026-03-10T22:00", "2026-03-14T10:00", "half past nine"])
def test_quiet_says_and_writes_nothing(beat, logs, tmp_path, at):
    logs.session().say(SQLITE).chat(12)
    before = tree(tmp_path)
    result = beat(at)
    assert (result.out, result.err, tree(tmp_path)) == ("", "", before)
    assert beat(at, "--json").json == {"mode": "QUIET"}


@pytest.mark.parametrize("at", ["2026-03-10T10:00", "2026-03-10T17:30", "2026-03-13T17:30"])
def test_nothing_to_do_is_one_line(beat, logs, at):
    logs.session("2025-01-06T09:00").chat(1)
    assert [beat(at).out, beat(at).out] == [IDLE, IDLE]


def test_an_unreachable_hub_is_skipped_and_never_created(cli, beat, hub, home, monkeypatch):
    hub.rmdir()
    assert "heartbeat skipped" in (warned := beat("2026-03-10T10:00").err) and "hubtool init" in warned
    monkeypatch.setenv("JARVIS_HUB", str(hub))
    assert "Mount its drive" in cli("heartbeat").err
    assert beat("2026-03-10T23:00").err == ""
    assert not hub.exists() and not (home / "jarvis-hub").exists()


def test_work_hours_consolidate_every_four_hours(cli, beat, logs):
    log = logs.session().say(SQLITE).chat(12)
    assert "1 memory analysed, 1 proposal newly staged" in beat("2026-03-10T10:00").out
    log.at("2026-03-10T11:00").say(KEY)
    second = beat("2026-03-10T13:59").out
    assert "Learnings extraction: skipped (last run < 4h ago)\n" in second and "0 proposals newly staged" in second
    assert "API key" not in cli.read("conversation-log.md")
    beat("2026-03-10T14:00")
    assert "API key" in cli.read("conversation-log.md")


def test_a_clock_set_back_does_not_stall_consolidation(beat, logs):
    logs.session().say(SQLITE).chat(12)
    beat("2027-03-10T10:00")
    assert "skipped" not in beat("2026-03-10T10:00").out


def test_a_dry_run_prints_the_diff_and_writes_nothing(beat, logs, hub):
    logs.session().say(SQLITE).chat(12)
    assert "+++ b/conversation-log.md" in beat("2026-03-10T10:00", "--dry-run").out
    assert tree(hub) == {}
    assert "skipped" not in beat("2026-03-10T10:01").out


def test_a_failed_consolidation_is_an_error_after_the_other_steps(cli, beat, logs):
    log = logs.session().say(SQLITE)
    cli.consolidate()
    log.path.write_text('{"kind": "something new"}\n')
    result = beat("2026-03-11T10:00", code=3)
    assert "1 proposal newly staged" in result.out and "understood none" in result.err


def test_missing_logs_are_a_warning(beat):
    assert "no session logs" in beat("2026-03-10T10:00").err


def test_the_day_digest_reads_only_and_includes_the_afternoon(cli, beat, logs, hub):
    logs.session("2026-03-09T09:00").say("Never push without asking me.")
    logs.session("2026-03-10T09:00").say(SQLITE).title("Invoice storage engine")
    cli.set_clock("2026-03-10T12:00")
    cli.consolidate("--since", "2026-03-01")
    logs.session("2026-03-10T15:00", project="blog").say(KEY).title("Broken feed dates")
    before = tree(hub)
    out = beat("2026-03-10T17:30").out
    assert tree(hub) == before
    assert "2 today (1 decision, 1 todo)" in out and "Sessions: 2, with 2 messages" in out
    assert "blog: broken feed dates" in out and "API key" in out and "push" not in out


TITLES = ("Invoice numbering", "Checkout retries", "Feed dates", "Search ranking", "Image uploads", "Tax rounding")
TITLES += ("Login throttling", "Gift wrapping", "Coupon expiry")


def _bullets(out, heading):
    return out.partition(f"\n{heading}:\n")[2].partition("\n\n")[0].splitlines()


def test_themes_are_the_longest_sessions_and_bounded(beat, logs):
    for length, title in enumerate(TITLES, 1):
        logs.session("2026-03-12T09:00").chat(length).title(title)
    day, week = (_bullets(beat(at).out, "Themes") for at in ("2026-03-12T17:30", "2026-03-13T17:30"))
    assert (len(day), len(week), day[0]) == (5, 7, "- coupon expiry")


def test_the_weekly_summary_covers_the_week_and_stages_everything_once(cli, beat, logs):
    logs.session("2026-01-05T09:00").say(SQLITE)
    for day in (9, 10, 11):
        logs.session(f"2026-03-{day:02}T09:00").say("Run the tests and commit the changes.")
    logs.session("2026-03-12T09:00").say(KEY)
    cli.set_clock("2026-03-13T12:00")
    report = cli.consolidate("--since", "2026-01-01")
    total = len(report["items"]) + len(report["patterns"])
    first, second = (beat("2026-03-13T17:30", "--json").json for _ in range(2))
    assert [first["lifecycle"], second["lifecycle"]] == [{"analysed": total, "staged": n} for n in (total, 0)]
    assert f"This week: {total - 1} memories" in first["text"] and f"Total: {total} memories" in first["text"]
    assert "Hub size: " in first["text"]
    assert "3 this week" in _bullets(first["text"], "Notable patterns")[0]

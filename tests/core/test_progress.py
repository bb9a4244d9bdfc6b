"""What is unread follows from the hub and the logs, whatever happens to clocks, folders and file times."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from tests.support.cli import git, tree
from tests.support.sayings import all_text, decision


@pytest.fixture
def log(cli, logs):
    """A log with one decision, which a run at 18:00 has read."""
    log = logs.session().title("Invoices").say(decision(0))
    cli.consolidate()
    return log


def lose_state(home):
    for folder in (".local", ".cache", "Library", "AppData"):
        shutil.rmtree(home / folder, ignore_errors=True)


def commit(hub):
    git(hub, "init")
    git(hub, "add", "-A")
    git(hub, "commit", "-m", "memory")


@pytest.mark.parametrize("said", ["2026-03-10T09:00", "2026-02-20T09:00"])
def test_a_log_that_is_copied_in_late_is_read_once(cli, logs, log, said):
    os.utime(logs.session(said, project="blog").say(decision(1)).path, (0, 0))
    cli.set_clock("2026-03-10T19:00")
    report = cli.consolidate()
    assert (report["messages"], ["Kafka" in item["text"] for item in report["items"]]) == (1, [True])
    assert cli.consolidate()["messages"] == 0


def test_a_longer_copy_of_a_log_adds_only_its_further_turns(cli, logs, log):
    log.at("2026-03-10T08:00").say(decision(1))
    os.utime(log.path, (0, 0))
    assert cli.consolidate()["messages"] == 1


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("state_lost", [False, True])
def test_four_days_are_read_after_a_move_or_with_the_state_lost(cli, logs, log, home, tmp_path, moved, state_lost):
    for day in (11, 12, 13, 14):
        logs.session(f"2026-03-{day}T09:00").say(decision(day - 10))
    if moved:
        cli.hub = cli.hub.rename(tmp_path / "moved")
    if state_lost:
        lose_state(home)
    cli.set_clock("2026-03-14T18:00")
    report = cli.consolidate()
    assert (report["messages"], report["new_items"]) == (4, 4)


@pytest.mark.parametrize("is_first_run", [False, True])
def test_a_run_whose_clock_was_a_year_ahead_hides_nothing(cli, logs, hub, is_first_run):
    log = logs.session().say(decision(0))
    if not is_first_run:
        cli.consolidate()
    cli.set_clock("2027-03-10T18:00")
    cli.consolidate()
    cli.set_clock("2026-03-10T19:00")
    cli.consolidate()
    log.at("2026-03-11T09:00").say(decision(1))
    cli.set_clock("2026-03-14T18:00")
    assert cli.consolidate()["messages"] == 1
    assert "Redis" in all_text(hub) and "Kafka" in all_text(hub)


@pytest.mark.parametrize("never_added", ["", "ledger", "."])
def test_a_run_that_git_took_back_is_made_again(cli, logs, log, hub, never_added):
    commit(hub)
    if never_added:
        git(hub, "rm", "-r", "--cached", f".hubtool/{never_added}")
        git(hub, "commit", "-m", "untrack")
    logs.session("2026-03-11T09:00").title("Coupons").say(decision(1), decision(2))
    cli.set_clock("2026-03-11T18:00")
    cli.consolidate()
    written = cli.read("conversation-log.md")
    git(hub, "reset", "--hard")
    assert "Kafka" not in cli.read("conversation-log.md")
    cli.consolidate()
    assert cli.read("conversation-log.md") == written


def test_a_first_run_passes_over_what_is_older_than_a_day_until_it_is_asked_for(cli, logs, hub):
    old = logs.session("2026-03-01T09:00").say(decision(0))
    os.utime(old.path, (0, 0))
    cli.consolidate()
    old.at("2026-03-10T12:00").say(decision(1))
    os.utime(old.path, (0, 0))
    assert cli.consolidate()["messages"] == 1 and "Redis" not in all_text(hub)
    assert cli.consolidate("--since", "2026-03-01")["new_items"] == 1


def test_a_stray_file_among_the_logs_does_not_fail_every_run(cli, logs, log, hub):
    stray = log.path.with_name("export.jsonl")
    stray.write_text('{"unknown": "row"}\n')
    os.utime(stray, (0, 0))
    before = tree(hub)
    assert cli.consolidate()["messages"] == 0 and tree(hub) == before


def test_progress_names_no_log_and_no_turn(cli, log, hub):
    (store,) = hub.glob(".hubtool/ledger/*.jsonl")
    (line,) = [line for line in store.read_text().splitlines() if '"type":"read"' in line]
    assert "shop" not in line and log.path.stem not in line and log.last not in line


@pytest.mark.parametrize("change", ["move", "host", "both"])
def test_a_machine_stays_the_same_writer(cli, log, tmp_path, monkeypatch, change):
    (memory,) = cli.consolidate("--since", "1d")["items"]
    if change != "host":
        cli.hub = cli.hub.rename(tmp_path / "moved")
    if change != "move":
        monkeypatch.setattr(socket, "gethostname", lambda: "renamed")
    assert cli.on_hub("forget", memory["id"], "--purge", "--json").json["left"] == []
    assert len(list(cli.hub.glob(".hubtool/ledger/*.jsonl"))) == 1
    assert not [name for name, content in (tree(cli.hub) | tree(tmp_path / "home")).items() if b"Redis" in content]


def test_a_copy_of_the_hub_is_another_writer_whose_file_a_purge_can_be_told_to_rewrite(cli, log, tmp_path):
    (memory,) = cli.consolidate("--since", "1d")["items"]
    cli.hub = shutil.copytree(cli.hub, tmp_path / "copy")
    assert "--all-machines" in cli.on_hub("forget", memory["id"], "--purge").out
    assert any(b"Redis" in content for content in tree(cli.hub).values())
    cli.on_hub("forget", memory["id"], "--purge", "--all-machines")
    assert not any(b"Redis" in content for content in tree(cli.hub).values())


@pytest.mark.parametrize("answer", ["--since 2026-03-01", "--skip-earlier"])
def test_the_turns_before_the_first_window_are_named_until_they_are_read_or_declined(cli, logs, answer):
    def doctor():
        return cli.on_hub("doctor", "--logs", logs.root, code=None).out

    logs.session("2026-03-01T09:00").say(decision(0), decision(1), decision(2))
    logs.session().say(decision(3))

    [warning] = cli.consolidate()["warnings"]
    assert "3 earlier turns" in warning and "`hubtool consolidate --since 2026-03-01 " in warning
    assert cli.consolidate()["warnings"] == [] and "3 earlier turns" in doctor()

    cli.consolidate(*answer.split())
    assert "earlier turns" not in doctor()


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_resumed_session_is_not_remembered_twice(cli, hub, home, logs, is_purged):
    log = logs.session().title("Zanzibar deploys").say("Never deploy to Zanzibar without asking me.")
    log.reply("The root cause is that the worker acknowledges a message before it has saved the order.")
    [item] = cli.consolidate()["items"]
    if is_purged:
        cli.on_hub("forget", item["id"], "--purge")
    resumed = logs.session("2026-03-10T12:00")
    resumed.path.write_text(log.path.read_text().replace(log.path.stem, resumed.path.stem))
    resumed.last = log.last
    resumed.say("Why are refunds off?").reply("The refund total was wrong because `round_cents` truncates negatives.")

    for flags in ((), ("--since", "1d")):
        assert cli.consolidate(*flags)["new_items"] == 0
        notes = b"".join(tree(hub / "sessions").values())
        assert (notes.count(b"acknowledges a message"), notes.count(b"- The refund total")) == (1, 1)
        everything = b"".join((*tree(hub).values(), *tree(home).values()))
        assert (b"zanzibar" not in everything.lower()) == is_purged


def test_a_run_with_nothing_new_says_the_same_from_the_index_and_misses_nothing(cli, logs, log):
    def run(*flags):
        return cli.on_hub("consolidate", "--logs", logs.root, *flags)

    run()
    slow = run().out, run("--json").json
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "hubtool",
        "consolidate",
        "--hub",
        cli.hub,
        "--logs",
        logs.root,
    ]
    fast = subprocess.run(command, capture_output=True, text=True)
    assert "hubtool.store" not in fast.stderr and (fast.stdout, run("--json").json) == slow

    cli.edit("conversation-log.md", "Redis", "Valkey")
    run()
    assert b"Valkey" in b"".join(tree(cli.hub / ".hubtool").values())
    run()
    log.say("hello again")
    assert run("--json").json["messages"] == 1

"""An earlier release's hub opens whole. `fixtures/format-1` holds every event of version 1: never edit it."""

import os
import shutil

import pytest

from tests.support.sayings import all_text, ids


@pytest.fixture(autouse=True)
def stored(cli, hub, fixtures):
    shutil.copytree(fixtures / "format-1", hub, dirs_exist_ok=True)
    cli.set_clock("2026-03-11T12:00:00+00:00")


def test_every_memory_is_as_it_was_left(cli):
    assert cli.on_hub("check", "--json").json["findings"] == []
    assert cli.on_hub("stats", "--json").json["by_status"] == {"open": 8, "discarded": 2, "archived": 1}

    reworded = cli.on_hub("why", "t-p1om0h", "--json").json
    assert reworded["text"] == "Rotate both payment keys on Friday."
    assert reworded["evidence"][0]["quote"] == "Remind me to rotate the payment key on Friday."
    assert cli.on_hub("why", "d-a3wofs", "--json").json["confidence"] == "high"

    cli.on_hub("restore", "d-sws17u")
    assert "summaries with a link to the post. ^d-sws17u" in cli.read("conversation-log.md")


def test_its_logs_add_only_records_when_they_are_read_again(cli, hub, logs, fixtures):
    for log in shutil.copytree(fixtures / "projects", logs.root, dirs_exist_ok=True).rglob("*.jsonl"):
        os.utime(log, (2**31 - 1,) * 2)
    before = sorted(ids(all_text(hub)))
    report = cli.consolidate("--since", "2026-03-09")
    assert (report["messages"], report["new_items"]) == (14, 0)
    assert sorted(ids(all_text(hub))) == before and len(report["records"]) == 3
    assert "customers see why" not in all_text(hub)  # it was purged, and comes back in no record

"""A frozen hub knows which logs it has read."""

import shutil

import pytest

from tests.support.sayings import all_text, ids


@pytest.mark.parametrize("frozen", ["format-2", "format-3"])
def test_its_logs_add_nothing_when_they_are_read_again(cli, hub, logs, fixtures, frozen):
    shutil.copytree(fixtures / frozen, hub, dirs_exist_ok=True)
    cli.set_clock("2026-03-11T12:00:00+00:00")
    for name in ("projects", "demo"):
        shutil.copytree(fixtures / name, logs.root, dirs_exist_ok=True)
    before = sorted(ids(all_text(hub)))

    assert cli.consolidate()["messages"] == 0
    report = cli.consolidate("--since", "2026-03-09")

    assert [report[key] for key in ("messages", "new_items", "new_learnings", "new_records")] == [16, 0, 0, 0]
    assert sorted(ids(all_text(hub))) == before
    assert "the replay script is in my downloads" in all_text(hub) and "customers see why" not in all_text(hub)

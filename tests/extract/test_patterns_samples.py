"""Promises that only real logs can test."""

import json
import tarfile
from datetime import datetime, timedelta

import pytest

from tests.conftest import SHARED
from tests.support.cli import tree


@pytest.mark.parametrize("name", sorted(path.stem for path in SHARED.glob("labels/*.json")))
def test_a_second_run_changes_nothing(cli, logs, hub, shared, name):
    with tarfile.open(shared / "homes" / f"{name}.tar.xz") as archive:
        archive.extractall(logs.root.parent, filter="data")
    last = json.loads((shared / "labels" / f"{name}.json").read_text(encoding="utf-8"))["last"]
    cli.set_clock((datetime.fromisoformat(last) + timedelta(seconds=1)).isoformat())
    assert cli.consolidate("--since", "2020-01-01")["messages"]
    written = tree(hub)
    for window in (("--since", "2020-01-01"), ()):
        cli.consolidate(*window)
        assert [file for file, content in tree(hub).items() if content != written.get(file)] == []


def test_the_notes_do_not_depend_on_the_order_of_sets(cli, logs, tmp_path, shared, monkeypatch):
    with tarfile.open(shared / "homes" / "rust-ui.tar.xz") as archive:
        archive.extractall(logs.root.parent, filter="data")
    cli.set_clock("2026-12-30T18:00:00+00:00")
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        cli.spawn("consolidate", "--hub", tmp_path / seed, "--logs", logs.root, "--since", "2020-01-01")
    assert tree(tmp_path / "1" / "sessions") == tree(tmp_path / "2" / "sessions") != {}

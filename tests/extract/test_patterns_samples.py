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

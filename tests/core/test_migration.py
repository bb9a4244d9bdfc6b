"""The first write takes a hub of format 1 or 2 to format 3."""

import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.support import interrupt
from tests.support.cli import git, tree
from tests.support.machines import commit
from tests.support.sayings import all_text, ids, markdown

RELEASES = {"format-1": "7d88ab8", "format-2": "7c3596f"}
WRITE = ("remember", "Keep the tax table in one file.", "--project", "shop")


@pytest.fixture(params=RELEASES)
def old(request, cli, hub, fixtures):
    shutil.copytree(fixtures / request.param, hub, dirs_exist_ok=True)
    cli.set_clock("2026-03-11T12:00:00+00:00")
    return fixtures / request.param


def histories(cli, memories):
    return [cli.on_hub("why", memory, "--json").json for memory in memories]


def store(hub):
    return {name: content for name, content in tree(hub / ".hubtool").items() if name.endswith(".jsonl")}


def test_reading_writes_nothing_and_the_first_write_keeps_everything(cli, hub, old):
    memories = ids(all_text(hub))
    before = histories(cli, memories)
    assert tree(hub) == tree(old)

    cli.on_hub(*WRITE)

    assert histories(cli, memories) == before
    assert all(name.startswith("ledger/") for name in store(hub))
    assert {json.loads(line)["v"] for content in store(hub).values() for line in content.splitlines()} == {3}
    assert b"-home-" in b"".join(store(old).values()) and b"-home-" not in b"".join(store(hub).values())
    assert all(line in all_text(hub) for text in markdown(old).values() for line in text.splitlines() if ids(line))
    assert cli.on_hub("check", "--json").json["findings"] == []


def test_what_a_machine_on_the_old_release_adds_meanwhile_is_merged_in(cli, hub, old, tmp_path):
    git(hub, "init")
    commit(cli)
    git(tmp_path, "clone", hub, laptop := tmp_path / "laptop")
    ledger, *records = sorted((laptop / ".hubtool").glob("*/*.jsonl"))
    late = {"type": "marked", "id": "d-a3wofs", "status": "archived", "reason": "said on the laptop"}
    ledger.write_text(
        ledger.read_text() + json.dumps({"v": 1, "run": 90, "at": "2026-03-11T09:00:00Z", "event": late}) + "\n"
    )
    for path in records:
        pin = {"type": "pinned", "id": "t-p1om0h", "top": True}
        line = {"type": "pinned", "v": 1, "run": 90, "at": "2026-03-11T09:00:00Z", "id": pin["id"], "body": pin}
        path.write_text(path.read_text() + json.dumps(line) + "\n")
    git(laptop, "commit", "-am", "late")
    cli.on_hub(*WRITE)
    commit(cli)

    git(hub, "pull", "--no-rebase", "--no-edit", laptop, "main")
    cli.on_hub("remember", "Round refunds half up.", "--project", "shop")

    lines = [line for content in store(hub).values() for line in content.splitlines()]
    assert {json.loads(line)["v"] for line in lines} == {3} and len(lines) == len(set(lines))
    assert sum(b"said on the laptop" in line for line in lines) == 1
    assert sum(b'"run":90' in line for line in lines) == 1 + len(records)


def test_a_migration_that_is_killed_at_any_step_loses_nothing(cli, hub, home, old):
    memories = ids(all_text(hub))
    before = histories(cli, memories[:2])
    cli.on_hub(*WRITE)
    whole = tree(hub)
    for step in count(1, 2):
        shutil.rmtree(hub)
        shutil.rmtree(home / ".local")
        shutil.copytree(old, hub)
        command = [sys.executable, interrupt.__file__, str(step), *WRITE, "--hub", hub]
        if subprocess.run(command, capture_output=True).returncode != interrupt.KILLED:
            break
        assert histories(cli, memories[:2]) == before
        cli.on_hub(*WRITE)
        assert tree(hub) == whole
    assert step > 8


def test_the_release_that_wrote_it_stops_at_a_migrated_hub(cli, hub, logs, old, tmp_path):
    command = ["git", "-C", Path(__file__).parents[2], "archive", RELEASES[old.name], "hubtool", "rules"]
    if (archive := subprocess.run(command, capture_output=True)).returncode or os.name == "nt":
        pytest.skip("needs the release in git's history, and symlinks")
    (release := tmp_path / "release").mkdir()
    subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
    pytest.importorskip("platformdirs")
    logs.session("2026-03-11T09:00").say("Never amend a commit.")
    cli.on_hub(*WRITE)
    before = tree(hub)

    done = cli.spawn("consolidate", "--hub", hub, "--logs", logs.root, "--min-messages", 0, code=3, cwd=release)

    assert "Upgrade hubtool" in done.err and tree(hub) == before

"""The bundled logs, consolidated into hubs of several kinds and compared as bytes."""

import codecs
import os
import shutil

import pytest

from tests.support.cli import tree


def empty(hub, fixtures):
    pass


def lived_in(hub, fixtures):
    shutil.copytree(fixtures / "hub", hub, dirs_exist_ok=True)


def model_written(hub, fixtures):
    shutil.copytree(fixtures / "model-written", hub, dirs_exist_ok=True)


def saved_on_windows(hub, fixtures):
    lived_in(hub, fixtures)
    for path in hub.rglob("*.md"):
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().rstrip(b"\n").replace(b"\n", b"\r\n"))


@pytest.fixture
def bundled(logs, fixtures):
    shutil.copytree(fixtures / "projects", logs.root)
    for path in logs.root.rglob("*.jsonl"):
        os.utime(path, (2**31 - 1,) * 2)


@pytest.mark.parametrize("prepare", [empty, lived_in, model_written, saved_on_windows])
def test_consolidated(prepare, cli, hub, fixtures, bundled, assert_snapshot):
    prepare(hub, fixtures)
    faults = cli.on_hub("check", "--json", code=None).json["findings"]
    cli.consolidate("--since", "2026-03-09")
    assert_snapshot(hub)

    written = tree(hub)
    assert cli.consolidate("--since", "2026-03-09")["changed"] == []
    assert cli.consolidate()["changed"] == []
    assert tree(hub) == written
    errors = [f for f in cli.on_hub("check", "--json", code=None).json["findings"] if f["severity"] == "error"]
    assert [(f["rule"], f["file"]) for f in errors] == [
        (f["rule"], f["file"]) for f in faults if f["severity"] == "error"
    ]


def test_hand_edited_and_consolidated_a_week_later(cli, hub, logs, fixtures, bundled, assert_snapshot):
    lived_in(hub, fixtures)
    cli.consolidate("--since", "2026-03-09")
    cli.edit("conversation-log.md", "with a locked counter", "from ONE locked counter (ask the auditor)")
    cli.edit("conversation-log.md", "- [ ] [[shop]]: Rotate", "- [x] [[shop]]: Rotate")
    cli.edit("CONTEXT.md", "## Active Projects", "NB: call the bank.\n\n## Active Projects")
    logs.session("2026-03-17T09:00").title("Gift wrapping").say("We decided to charge two euros for gift wrapping.")
    cli.set_clock("2026-03-17T18:00")
    cli.consolidate()
    assert_snapshot(hub)


def test_windows_files_keep_their_endings_and_mark(cli, hub, fixtures, bundled):
    saved_on_windows(hub, fixtures)
    cli.consolidate("--since", "2026-03-09")
    for name in ("conversation-log.md", "patterns.md", "CONTEXT.md", "archive/2026-02.md"):
        content = (hub / name).read_bytes()
        assert content.startswith(codecs.BOM_UTF8)
        assert content.count(b"\n") == content.count(b"\r\n") > 5

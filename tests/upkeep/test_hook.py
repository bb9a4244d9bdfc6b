import os
import subprocess
import sys

import filelock
import pytest

from hubtool.upkeep import clips as clipping
from tests.support.cli import git, tree

NOTE = "---\nname: Plan\ndescription: The plan.\n---\n"
TODAY = "clips/2026-03-10.md"


@pytest.fixture(autouse=True)
def ample_time(monkeypatch):
    """So that a busy machine changes nothing in this process. A spawned hook keeps its real deadline."""
    for name in ("_RULES_END", "_LAST_WRITE_START", "_END"):
        monkeypatch.setattr(clipping, name, getattr(clipping, name) + 60)


@pytest.fixture
def stop(cli):
    def run(*arguments):
        result = cli.on_hub("heartbeat", "--hook", *arguments)
        assert (result.out, result.err) == ("", "")

    return run


def clips(hub):
    lines = (line for path in sorted(hub.glob("clips/*.md")) for line in path.read_text().splitlines())
    return [line for line in lines if line.startswith("- ")]


def test_findings_are_clipped_at_any_hour_and_the_clips_pass_the_rules(cli, stop, hub):
    cli.set_clock("2026-03-10T23:30")
    cli.write("plan.md", "See [[nowhere]].\n")
    stop()
    assert "frontmatter" in cli.read(TODAY) and "nowhere" in cli.read(TODAY) and len(clips(hub)) == 2
    assert {found["file"] for found in cli.on_hub("check", "--json", code=1).json["findings"]} == {"plan.md"}


def test_a_clean_hub_gets_no_file(cli, stop, hub):
    cli.write("plan.md", NOTE)
    stop()
    assert list(tree(hub)) == ["plan.md"]


def test_once_for_each_rule_and_subject(cli, stop, hub, home):
    cli.write("plan.md", "See [[nowhere]].\n")
    stop()
    cli.set_clock("2026-03-12T09:00")
    cli.write("plan.md", "---\nname: Plan\n---\n\nNow see [[nowhere]] and [[elsewhere]].\n")
    for cache in home.rglob("hook.json"):
        cache.unlink()
    stop()
    assert len(clips(hub)) == 3 and "elsewhere" in cli.read("clips/2026-03-12.md")


def test_a_deleted_clip_stays_deleted_and_the_person_s_lines_stay(cli, stop):
    cli.write("plan.md", NOTE + "[[nowhere]]\n")
    stop()
    cli.write(TODAY, "\ufeff# Mine\r\n\r\nKeep this.\r\n")
    cli.write("shop/deep/note.md", "[[elsewhere]]\n")
    stop()
    written = cli.read(TODAY)
    assert written.startswith("\ufeff# Mine\r\n\r\nKeep this.\r\n") and written.endswith("\r\n")
    assert "elsewhere" in written and "nowhere\\]" not in written and written.count("- [ ]") == 1


def test_an_edit_that_keeps_the_size_is_noticed(cli, stop, hub):
    cli.write("shop/deep/note.md", "[[note]]\n")
    stop()
    cli.write("shop/deep/note.md", "[[nope]]\n")
    stop()
    assert len(clips(hub)) == 1


def test_a_secret_is_not_copied(cli, stop):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    cli.write("plan.md", f"{NOTE}[[{token}]]\n")
    stop()
    assert "secret" in cli.read(TODAY) and token[4:] not in cli.read(TODAY)


def test_stale_project_is_never_stored(cli, stop, hub):
    cli.write("CONTEXT.md", NOTE + "\n## Active Projects\n\n- shop\n")
    (hub / "shop").mkdir()
    git(hub / "shop", "init")
    git(hub / "shop", "commit", "--allow-empty", "-m", "Start", GIT_COMMITTER_DATE="2025-01-01T00:00:00Z")
    assert "stale-project" in cli.on_hub("check", "--json").out
    stop()
    assert clips(hub) == []


def test_faults_are_silent(cli, stop, hub):
    stop("--no-such-flag")
    cli.configure("not toml")
    stop()
    assert cli.spawn("heartbeat", "--hook", "--hub", hub / "missing").err == ""
    assert list(tree(hub)) == [".hubtool/config.toml"]


def test_a_held_lock_only_puts_the_clip_off(cli, stop, hub, home):
    cli.write("plan.md", "[[nowhere]]\n")
    stop()
    cli.write("other.md", NOTE + "[[elsewhere]]\n")
    with filelock.FileLock(next(home.rglob("hubs/*/lock"), None) or next(home.rglob("state/hubtool/hubs/*")) / "lock"):
        assert cli.spawn("heartbeat", "--hook", "--hub", hub).err == ""
        assert len(clips(hub)) == 2
    stop()
    assert len(clips(hub)) == 3


def test_a_dry_run_writes_nothing(cli, stop, hub):
    cli.write("plan.md", "Hello.\n")
    assert f"+++ b/{TODAY}" in cli.on_hub("heartbeat", "--hook", "--dry-run").out
    assert clips(hub) == []
    stop()
    assert len(clips(hub)) == 1


def test_a_rule_that_hangs_is_given_up_and_the_others_still_count(cli, stop, hub, monkeypatch):
    monkeypatch.setattr(clipping, "_RULES_END", 2)
    cli.configure('[[custom_rules]]\nid="hangs"\nforbid="^(a+)+$"\n[[custom_rules]]\nid="later"\nforbid="draft"')
    cli.write("plan.md", f"{NOTE}[[nowhere]] draft\n{'a' * 60}!\n")
    for _ in range(10):
        stop()
        if len(clips(hub)) == 2:
            break
    assert [line.split("**")[1] for line in clips(hub)] == ["wikilinks", "later"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_a_git_that_hangs_is_ended_and_nothing_is_half_written(cli, hub, tmp_path, monkeypatch):
    (tmp_path / "slow").mkdir()
    (tmp_path / "slow/git").write_text('#!/bin/sh\ncase "$*" in *--unmerged*) sleep 600;; esac\n')
    (tmp_path / "slow/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'slow'}{os.pathsep}{os.environ['PATH']}")
    cli.write("plan.md", "Hello.\n")
    result = cli.spawn("heartbeat", "--hook", "--hub", hub)
    assert (result.out, result.err, list(tree(hub))) == ("", "", ["plan.md"])


def test_with_nothing_changed_no_rule_is_even_imported(cli, stop, hub):
    cli.write("plan.md", NOTE)
    stop()
    command = [sys.executable, "-X", "importtime", "-m", "hubtool", "heartbeat", "--hook", "--hub", hub]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "hubtool.upkeep.hook" in imported and "hubtool.check" not in imported

"""Nothing is lost or doubled after a kill, a full disk, a race, a damaged file or a wrong clock."""

import errno
import itertools
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from hubtool.agents.parser import Parser
from hubtool.editing import journal
from tests.support import interrupt
from tests.support.cli import tree
from tests.support.sayings import DECISION, PREFERENCE, TODO, all_text, decision, ids, markdown

LOG = "conversation-log.md"
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits, modes or time zones")


class Scene:
    """A lived-in hub on the eve of a run that rotates a day and changes all three files."""

    def __init__(self, cli, home, scratch):
        cli.logs.session("2026-03-02T09:00").say(decision(0), "commit and push")
        cli.set_clock("2026-03-02T18:00")
        cli.consolidate()
        cli.logs.session().say(DECISION, PREFERENCE, TODO, "commit and push")
        cli.set_clock("2026-03-10T18:00")
        self.cli, self.folders = cli, {cli.hub: scratch / "hub-copy", home: scratch / "home-copy"}
        self.arguments = ["consolidate", "--hub", str(cli.hub), "--logs", str(cli.logs.root), "--min-messages", "0"]
        os.chdir(scratch)
        for folder, copy in self.folders.items():
            shutil.copytree(folder, copy)
        self.before = tree(cli.hub)
        cli.consolidate()
        self.after = tree(cli.hub)
        self.reset()

    def reset(self):
        for folder, copy in self.folders.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)

    def kills(self):
        """Yields after a run that was killed at each step in turn."""
        for step in itertools.count(1):
            self.reset()
            if (
                subprocess.run(
                    [sys.executable, interrupt.__file__, str(step), *self.arguments], capture_output=True
                ).returncode
                != interrupt.KILLED
            ):
                assert step > 12
                return
            yield

    def assert_recovers(self):
        for name, content in tree(self.cli.hub).items():
            assert name.endswith(".tmp") or content in (self.before.get(name), self.after.get(name))
        self.cli.consolidate()
        assert tree(self.cli.hub) == self.after


@pytest.fixture
def scene(cli, lived_in, home, tmp_path):
    return Scene(cli, home, tmp_path)


def test_a_kill_at_every_write_step(scene):
    for _ in scene.kills():
        scene.assert_recovers()


def test_a_kill_at_every_write_step_and_then_an_edit(scene, cli, hub):
    expected = set(ids("".join(content.decode() for name, content in scene.after.items() if name.endswith(".md"))))
    for _ in scene.kills():
        for name in (LOG, "CONTEXT.md"):
            cli.write(name, cli.read(name) + "\n## Mine\n")
        cli.consolidate()
        text = all_text(hub)
        assert Counter(ids(text)) == Counter(expected)
        assert text.count("## Mine") == 2 and text.count("NB: ask readers first") == text.count("./sync") == 1
        assert {item["status"] for item in cli.consolidate("--since", "2026-03-01")["items"]} == {"open"}


@pytest.mark.slow
def test_two_hundred_kills_at_random_moments(scene):
    command = [sys.executable, "-m", "hubtool", *scene.arguments]
    started = time.monotonic()
    subprocess.run(command, capture_output=True, check=True)
    duration, chance, killed = time.monotonic() - started, random.Random(8), 0
    while killed < 200:
        scene.reset()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            time.sleep(duration * chance.uniform(0.4, 1.05))
            process.kill()
        killed += process.returncode != 0
        scene.assert_recovers()


def test_a_full_disk_at_every_write(scene, cli, monkeypatch):
    fsync = os.fsync
    for failing in itertools.count():
        calls = itertools.count()

        def full(descriptor, failing=failing, calls=calls):
            if next(calls) >= failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        scene.reset()
        monkeypatch.setattr(os, "fsync", full)
        result = cli(*scene.arguments, code=None)
        monkeypatch.setattr(os, "fsync", fsync)
        if result.code == 0:
            break
        assert result.code == 3 and "No space left" in result.err
        assert tree(cli.hub) == scene.before
        scene.assert_recovers()
    assert failing > 5


@posix_only
def test_a_write_that_the_system_cuts_short(scene, cli):
    import resource

    result = cli.spawn(
        *scene.arguments, code=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))
    )
    assert "too large" in result.err and tree(cli.hub) == scene.before
    scene.assert_recovers()


@posix_only
@pytest.mark.parametrize("name", [".", "patterns.md", ".hubtool/ledger"])
def test_a_read_only_hub(scene, cli, hub, name):
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if unprivileged and (not shutil.which("setpriv") or subprocess.run([*unprivileged, "true"]).returncode):
        pytest.skip("root writes anywhere")
    mode = (hub / name).stat().st_mode
    (hub / name).chmod(0o555)
    done = subprocess.run(
        [*unprivileged, sys.executable, "-m", "hubtool", *scene.arguments], capture_output=True, text=True
    )
    (hub / name).chmod(mode)
    assert done.returncode == 3 and str(hub) in done.stderr and "Traceback" not in done.stderr
    assert tree(hub) == scene.before
    scene.assert_recovers()


def test_eight_runs_at_once(scene, hub):
    runs = [
        subprocess.Popen([sys.executable, "-m", "hubtool", *scene.arguments], stdout=subprocess.DEVNULL)
        for _ in range(8)
    ]
    assert [run.wait() for run in runs] == [0] * 8
    assert tree(hub) == scene.after


@pytest.mark.parametrize("moment", ["commit", "_replace_or_take_back"])
def test_an_editor_saves_in_mid_run(scene, cli, monkeypatch, moment):
    real, saves = getattr(journal, moment), ["\n## Saved just now\n"]

    def save_first(write, *rest):
        if saves and (moment == "commit" or write.target.name == "patterns.md"):
            cli.write("patterns.md", cli.read("patterns.md") + saves.pop())
        return real(write, *rest)

    monkeypatch.setattr(journal, moment, save_first)
    cli.consolidate()
    assert cli.read("patterns.md").count("## Saved just now") == 1 and "^f-" in cli.read("patterns.md")
    assert cli.read(LOG).encode() == scene.after[LOG]


def test_a_log_grows_in_mid_read(cli, logs, hub, monkeypatch):
    log = logs.session("2026-03-10T17:50").tool("Read", {}, content="x" * 3_000_000).say(decision(0))
    whole = log.say(decision(1), decision(2)).path.read_bytes()
    pieces = [whole[-400:-150], whole[-150:]]
    log.path.write_bytes(whole[:-400])
    feed = Parser.feed

    def grow():
        with log.path.open("ab") as file:
            file.write(pieces.pop(0))

    monkeypatch.setattr(Parser, "feed", lambda self, line: (len(pieces) == 2 and grow(), feed(self, line)))
    assert cli.consolidate()["new_items"] == 2
    grow()
    cli.set_clock("2026-03-10T18:30")
    report = cli.consolidate()
    assert (report["new_items"], report["warnings"], len(ids(cli.read(LOG)))) == (1, [], 3)


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_bytes(b'\xff{"'), lambda path: path.write_bytes(b"[]")]
)
def test_a_deleted_or_corrupt_cache_and_state(cli, logs, hub, home, damage):
    logs.session().tool("Read", {}, content="x" * 3_000_000).say(DECISION, "commit and push")
    logs.session("2026-03-10T12:00").say("commit and push")
    cli.consolidate()
    before = tree(hub)
    kept = [path for path in home.rglob("*") if path.is_file() and "hubtool" in path.parts]
    assert len(kept) >= 6
    for path in kept:
        damage(path)
    assert cli.consolidate()["changed"] == []
    assert tree(hub) == before


def test_a_torn_ledger_line(cli, logs, hub):
    log = logs.session().say(decision(0), decision(1))
    cli.consolidate()
    (ledger,) = hub.glob(".hubtool/ledger/*.jsonl")
    first, second, *_ = ledger.read_bytes().splitlines(keepends=True)
    ledger.write_bytes(first + second[:60])
    log.say(decision(2))
    report = cli.consolidate("--since", "1d")
    assert [(finding["line"], "damaged" in finding["message"]) for finding in report["findings"]] == [(2, True)]
    assert sorted(ids(cli.read(LOG))) == sorted(item["id"] for item in report["items"]) and len(report["items"]) == 3
    assert ledger.read_bytes().startswith(first + second[:60] + b"\n{")


def test_a_ledger_saved_with_windows_endings_reads_the_same(cli, logs, hub):
    logs.session().say(DECISION)
    items = cli.consolidate()["items"]
    (ledger,) = hub.glob(".hubtool/ledger/*.jsonl")
    ledger.write_bytes(b"\xef\xbb\xbf" + ledger.read_bytes().replace(b"\n", b"\r\n"))
    report = cli.consolidate("--since", "1d")
    assert (report["items"], report["findings"], report["changed"]) == (items, [], [])


def test_a_ledger_from_a_newer_version_is_refused(cli, logs, hub):
    logs.session().say(DECISION)
    cli.write(".hubtool/ledger/other.jsonl", '{"v":4,"shape":"unknown"}\n')
    before = tree(hub)
    error = cli.on_hub("consolidate", "--logs", logs.root, code=3).err
    assert "other.jsonl:1" in error and "newer hubtool" in error and "Upgrade" in error
    assert tree(hub) == before


def test_a_clock_set_back(cli, logs, hub):
    log = logs.session().say(decision(0), TODO)
    cli.consolidate()
    cli.set_clock("2026-03-08T12:00")
    log.at("2026-03-08T11:00").say(decision(1))
    cli.edit(LOG, "- [ ]", "- [x]")
    assert cli.consolidate()["new_items"] == 1
    log.at("2026-03-09T11:00").say(decision(2))
    cli.set_clock("2026-03-11T12:00")
    assert cli.consolidate()["new_items"] == 1
    assert [item["status"] for item in cli.consolidate("--since", "7d")["items"]] == ["open", "open", "open", "done"]
    assert len(ids(all_text(hub))) == 4


@posix_only
def test_a_change_of_zone(cli, logs, hub):
    logs.session("2026-03-09T23:00").title("Storage").say(DECISION, "commit and push")
    logs.session("2026-03-10T08:00").say("commit and push")
    before, written = cli.consolidate("--since", "2d"), markdown(hub)
    cli.set_clock("2026-03-10T18:00Z", zone="Asia/Tokyo")
    after = cli.consolidate("--since", "3d")
    assert (after["items"], after["patterns"]) == (before["items"], before["patterns"])
    assert markdown(hub) == written


@posix_only
@pytest.mark.parametrize(
    ("day", "times"),
    [
        ("2026-03-29", ["00:00+01:00", "01:59+01:00", "03:00+02:00", "23:58+02:00"]),
        ("2026-10-25", ["00:00+02:00", "02:30+02:00", "02:10+01:00", "23:58+01:00"]),
    ],
)
def test_both_daylight_saving_nights(cli, logs, day, times):
    log, messages = logs.session(), 0
    for number, moment in enumerate(times):
        log.at(f"{day}T{moment}").say(decision(number))
        cli.set_clock(log.clock.isoformat(), zone="Europe/Berlin")
        messages += cli.consolidate()["messages"]
    report = cli.consolidate("--since", day, floor=10)
    assert messages == report["messages"] == 4 and report["floor"] == 10
    assert [item["date"] for item in report["items"]] == [day] * 4
    assert ids(cli.read(LOG)) == [item["id"] for item in report["items"]]


@posix_only
def test_input_past_the_limits_is_refused_or_skipped_under_a_memory_cap(cli, logs, hub):
    import resource

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    log = logs.session().say("never " * 300_000, "[" * 100_000)
    with log.path.open("ab") as file:
        file.writelines([*[b"x" * 2**20] * 40, b"\n", b'{"a":' * 100_000, b"\n", b'{"parentUuid":' * 100_000, b"\n"])
    log.say(DECISION)
    arguments = ("consolidate", "--hub", hub, "--logs", logs.root, "--min-messages", 0, "--since", "1d")
    assert "3 damaged lines" in cli.spawn(*arguments, preexec_fn=capped).err and "SQLite" in cli.read(LOG)
    cli.write(LOG, "- a\n" * 250_000)
    assert "over 200,000 lines" in cli.spawn(*arguments, code=3, preexec_fn=capped).err
    cli.write(
        LOG, "## 2026-03-10\n" + "> " * 5_000 + "deep\n\n" + "".join(" " * n + "- a\n" for n in range(0, 1_000, 2))
    )
    assert "Traceback" not in cli.spawn(*arguments, code=None, preexec_fn=capped).err

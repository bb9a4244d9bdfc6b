"""A machine on the first release shares a hub with this one. It runs from this repository's history."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from tests.support.cli import Cli, Result, git, tree
from tests.support.logs import Logs
from tests.support.sayings import PREFERENCE, TODO, all_text, decision, ids, line_with

RELEASE = "7d88ab8"
CAUSE = "The root cause is that the worker acknowledges a message before it has saved the order, so a deploy loses it."


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    command = ["git", "-C", Path(__file__).parent.parent.parent, "archive", RELEASE, "hubtool", "rules"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode or os.name == "nt":
        pytest.skip("needs the first release in git's history, and symlinks")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


class OldCli(Cli):
    release = None

    def __call__(self, *arguments, code=0) -> Result:
        return self.spawn(*arguments, code=code, cwd=self.release)


@pytest.fixture
def old(cli, release, tmp_path, monkeypatch):
    """A machine on the first release, with a hub folder of its own."""
    machine = OldCli(tmp_path / "old", Logs(tmp_path / "old-logs"), monkeypatch)
    machine.release = release
    machine.logs.session("2026-01-01T09:00").say("hello")
    assert "No such command" in machine("pin", code=2).err
    return machine


def work(logs, at):
    log = logs.session(at).title("Lost orders").say("Why do orders go missing?").reply(CAUSE)
    log.tool("Bash", {"command": "pnpm lint"}, content='Command "lint" not found', is_error=True)
    return log.tool("Bash", {"command": "pnpm check:style"}).say(decision(0), PREFERENCE, TODO)


def hand_over(source, target):
    git(source.hub, "init")
    git(source.hub, "add", "-A")
    git(source.hub, "commit", "--allow-empty", "-m", "memory")
    if target.hub.exists() and any(target.hub.iterdir()):
        git(target.hub, "pull", "--ff-only", source.hub, "main")
    else:
        git(source.hub, "clone", source.hub, target.hub)


def test_an_upgraded_hub_gains_records_and_learnings_and_doubles_nothing(cli, old):
    work(old.logs, "2026-03-02T09:00")
    remembered = old.consolidate("--since", "2026-03-01")["items"]
    cli.hub, cli.logs = old.hub, old.logs
    report = cli.consolidate(floor=None)
    assert (report["messages"], report["new_items"]) == (0, 0)
    assert (len(report["records"]), len(report["learnings"])) == (1, 1)
    assert cli.consolidate("--since", "2026-03-01")["items"] == remembered
    assert len(list(cli.hub.glob(".hubtool/ledger/*.jsonl"))) == 1


def test_each_release_leaves_the_others_work_alone(cli, old):
    work(cli.logs, "2026-03-10T09:00")
    first = cli.consolidate()
    rule = next(item for item in first["items"] if item["kind"] == "preference")
    cli.on_hub("pin", rule["id"])
    cli.edit("conversation-log.md", "- [[shop]]: Use Redis", "- [[blog]]: Use Redis")
    cli.consolidate()
    ours = tree(cli.hub)
    hand_over(cli, old)

    old.logs.session("2026-03-10T15:00").say(decision(1))
    report = old.consolidate()
    assert report["findings"] == [] and report["new_items"] == 1 and report["patterns"] == first["patterns"]
    assert old.on_hub("check", "--rule", "hub-structure", "--json").json["findings"] == []
    todo = next(item for item in first["items"] if item["kind"] == "todo")
    old.on_hub("forget", todo["id"], "--purge")
    new_kinds = {name for name in ours if name.startswith(("sessions/", "learnings.md", ".hubtool/records/"))}
    assert len(new_kinds) >= 3 and all(tree(old.hub)[name] == ours[name] for name in new_kinds)

    hand_over(old, cli)
    report = cli.consolidate("--since", "1d")
    assert report["learnings"] == first["learnings"] and "📌" in line_with(cli.read("patterns.md"), rule["id"])
    assert [(item["project"], item["text"]) for item in report["items"] if "Redis" in item["text"]] == [
        ("blog", first["items"][0]["text"])
    ]
    assert max(Counter(ids(all_text(cli.hub))).values()) == 1
    assert not [name for name, content in tree(cli.hub).items() if b"payment key" in content]

    for source, target in ((cli, old), (old, cli)) * 2:
        hand_over(source, target)
        before = tree(target.hub)
        target.consolidate()
    assert tree(cli.hub) == before == tree(old.hub)


def test_secrets_that_it_let_through_are_found_and_purged(cli, old):
    secret = "Xk29" + "fjq81LmZ"
    log = old.logs.session().title(f"Set DB_PASS={secret}")
    log.say(f"We decided to use DB_PASS={secret} for the staging database.")
    old.logs.session("2026-03-10T11:00").say(decision(0))
    log.say(f"I want the backup to run with sshpass -p {secret} every night, because it hangs.")
    old.consolidate()
    cli.hub, cli.logs = old.hub, old.logs
    assert secret in all_text(cli.hub)
    found = cli.on_hub("check", "--rule", "secrets", code=1).out
    assert "forget --purge --secrets" in found and secret not in found

    assert "Purged" in cli.on_hub("forget", "--purge", "--secrets").out
    cli.consolidate("--since", "7d")
    assert not [name for name, content in tree(cli.hub).items() if secret.encode() in content]
    assert "Redis" in cli.read("conversation-log.md")
    cli.on_hub("check", "--rule", "secrets")
    assert "Nothing" in cli.on_hub("forget", "--purge", "--secrets").out

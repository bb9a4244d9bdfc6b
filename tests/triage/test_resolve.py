import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.triage.external import filled
from tests.support.cli import git, tree

RECORD = "pathlib.Path.home().joinpath('got.json').write_text(json.dumps([str(pathlib.Path.cwd()), *sys.argv[1:]]))"
AWKWARD = '--force {type} $(touch x); `id` <!-- [[nowhere]] "q": #1'


@pytest.mark.parametrize("action", ["keep", "archive", "delete", "discard", "promote", "scaffold", "defer"])
def test_nothing_changes_without_yes(desk, cli, hub, home, action):
    todo = desk.add("todo", "Renew the domain.")
    before = tree(hub), tree(home)
    assert "--yes" in cli.on_hub("resolve", todo, "--action", action, code=2).err
    assert "Dry run" in cli.on_hub("resolve", todo, "--action", action, "--dry-run", "--yes").out
    assert (tree(hub), tree(home)) == before


def test_an_id_that_was_never_written_can_be_resolved(desk, cli):
    todo = desk.add("todo", "Renew the domain.", days=10)
    result = desk.resolve(desk.proposals()[todo]["id"], "archive").json
    assert (result["state"], result["status"]) == ("resolved", "archived")
    assert todo in cli.read("archive/2026-02.md")
    assert [found["id"] for found in cli.on_hub("search", "domain", "--json").json["results"]] == [todo]
    assert desk.proposals() == {}
    assert "already archived" in desk.resolve(todo, "archive", code=3).err


def test_keep_is_not_asked_again_and_defer_is(desk):
    kept, deferred = desk.add_all("todo", ["Renew the domain.", "Order stickers."], days=10)
    desk.resolve(kept, "keep")
    desk.resolve(f"#{deferred}", "defer", "--reason", "after the launch")
    assert desk.stage() == (2, 0)
    (proposal,) = desk.proposals().values()
    assert (proposal["memory"], proposal["state"]) == (deferred, "needs_review")
    assert proposal["note"] == "deferred: after the launch"


@pytest.mark.parametrize(("kind", "action"), [("decision", "delete"), ("rule", "discard")])
def test_a_discarded_memory_has_its_reason_and_can_be_restored(desk, cli, kind, action):
    memory = desk.add(kind, "Use SQLite")
    assert desk.resolve(memory, action, "--reason", "a one-off").json["discard_reason"] == "a one-off"
    assert cli.on_hub("search", "SQLite", "--json").json["results"] == []
    cli.on_hub("restore", memory)
    assert desk.memory(memory).status == "open"


def test_a_merge_gives_the_text_that_was_shown(desk, cli):
    older = desk.add("decision", "Use SQLite for the order store.", days=2)
    newer = desk.add("decision", "Please use SQLite for the order store.")
    shown = desk.proposals()[newer]["merge"]
    assert desk.resolve(newer, "merge").json["discard_reason"] == f"merged into #{older}"
    assert desk.memory(older).text == shown["result"] == "Please use SQLite for the order store."
    assert desk.memory(older).count == 2
    assert cli.read("conversation-log.md").count("SQLite") == 1


def test_merging_unlike_memories_needs_a_target_and_keeps_both_texts(desk):
    first, second = desk.add_all("decision", ["Use SQLite.", "Back up nightly."])
    assert "--to" in desk.resolve(second, "merge", code=2).err
    assert "cannot be merged" in desk.resolve(second, "merge", "--to", second, code=3).err
    desk.resolve(second, "merge", "--to", first)
    assert desk.memory(first).text == "Use SQLite. Back up nightly."


def test_an_unknown_id_is_named(desk):
    assert "'t-zzzzzz-v1'" in desk.resolve("t-zzzzzz-v1", "keep", code=3).err


@pytest.mark.parametrize("text", ["Renew the domain.", AWKWARD, "更新域名", "--- a: b\n# c"])
def test_a_task_note_passes_the_rules(desk, cli, text):
    todo = desk.add("todo", text, days=10)
    result = desk.resolve(todo, "scaffold", "--type", "chore", "--priority", "P1").json
    assert result["status"] == "materialized"
    assert "type: chore\npriority: 1\n" in cli.read(result["materialized_to"])
    assert cli.on_hub("check", "--strict", "--json").json["findings"] == []
    assert "tasks" not in desk.hub.projects


def test_a_tracker_gets_text_as_text_in_the_checkout(desk, shop, home):
    desk.configure("[tracker]\ncommand = " + desk.program(f"{RECORD}; print('T-7')", "{title}", "--as={type}", "{x}"))
    result = desk.resolve(desk.add("todo", "Renew the domain."), "scaffold", f"--title={AWKWARD}").json
    assert json.loads((home / "got.json").read_text()) == [str(shop), f" {AWKWARD}", "--as=task", "{x}"]
    assert result["materialized_to"].endswith("T-7")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("bd", ["create", "--title=-x {id}", "--type=bug", "--priority=0"]),
        ("gh", ["issue", "create", "--title=-x {id}"]),
    ],
)
def test_presets(desk, home, monkeypatch, preset, expected):
    program = home / preset
    program.write_text(f"#!{sys.executable}\nimport json, pathlib, sys\n{RECORD}\nprint('https://example.com/i/7')\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    desk.configure(f'[tracker]\npreset = "{preset}"')
    todo = desk.add("todo", "Fix the login crash.")
    assert "no checkout" in desk.resolve(todo, "scaffold", "--dry-run").json["advice"][0]
    assert not (home / "got.json").exists()
    result = desk.resolve(todo, "scaffold", "--title=-x {id}", "--priority", "critical").json
    assert json.loads((home / "got.json").read_text())[1 : len(expected) + 1] == expected
    assert result["materialized_to"] == "https://example.com/i/7"


@pytest.mark.parametrize("is_missing", [False, True])
def test_a_failing_tracker_leaves_the_memory_open(desk, is_missing):
    command = '["no-such-tracker"]' if is_missing else desk.program("sys.exit('cannot open /srv/me/tasks.db')")
    desk.configure(f"[tracker]\ncommand = {command}")
    todo = desk.add("todo", "Renew the domain.", days=10)
    assert desk.resolve(todo, "scaffold", code=3).json["status"] == "open"
    proposal = desk.proposals()[todo]
    assert proposal["state"] == "failed"
    assert ("could not be started" if is_missing else "cannot open tasks.db") in proposal["note"]
    assert desk.resolve(todo, "scaffold", "--to", "hub").json["state"] == "resolved"


def test_no_task_is_filed_while_the_hub_cannot_record_it(desk, cli, hub, home):
    desk.configure("[tracker]\ncommand = " + desk.program(RECORD))
    todo = desk.add("todo", "Renew the domain.")
    git(hub, "init")
    cli.write("patterns.md", "<<<<<<< ours\na\n\n=======\nb\n\n>>>>>>> theirs\n")
    assert "conflict" in desk.resolve(todo, "scaffold", code=3).err
    assert not (home / "got.json").exists()


@given(st.text(alphabet="-{}title $ab", max_size=20))
def test_text_is_one_argument_and_never_a_flag(text):
    _, bare, joined, _, guarded = filled(["x", "{title}", "--t={title}", "--", "{title}"], {"title": text})
    assert (bare.lstrip(" "), joined, guarded) == (text.lstrip(" "), f"--t={text}", text)
    assert not bare.startswith("-")

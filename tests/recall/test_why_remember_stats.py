import shutil

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support.cli import git, tree

SQLITE = "Let's use SQLite instead of Postgres because we have one writer."


def remember(cli, *arguments):
    return cli.on_hub("remember", "--json", *arguments).json


def test_the_same_text_is_one_memory(cli, hub):
    first = remember(cli, "Build with C++.")
    before = tree(hub)
    again = remember(cli, " build  with\nc++")
    assert (again["id"], again["new"], tree(hub)) == (first["id"], False, before)
    assert remember(cli, "Build with C#.")["id"] != first["id"]
    assert cli.on_hub("why", "--json", first["id"]).json["evidence"][0]["turn"].startswith("hand-")


def test_a_decision_can_also_be_a_todo_or_become_a_preference(cli):
    decision, todo = remember(cli, "Sign releases."), remember(cli, "Sign releases.", "--kind", "todo")
    assert (todo["kind"], todo["new"]) == ("todo", True) and todo["id"] != decision["id"]
    assert remember(cli, "Sign releases.", "--kind", "todo")["id"] == todo["id"]
    assert f"- [ ] Sign releases. (owner: user) ^{todo['id']}" in cli.read("conversation-log.md")
    rule = remember(cli, "Sign releases.", "--kind", "preference")
    assert (rule["id"], rule["kind"], rule["file"]) == (decision["id"], "preference", "patterns.md")


def test_a_project_can_be_given_as_a_path_or_a_remote_and_an_unknown_one_is_named(cli, logs, tmp_path):
    (checkout := tmp_path / "shop").mkdir()
    git(checkout, "init")
    git(checkout, "remote", "add", "origin", "git@example.com:acme/storefront.git")
    logs.session(cwd=str(checkout)).say(SQLITE)
    project = cli.consolidate()["items"][0]["project"]
    for name in (checkout, "acme/storefront"):
        added = remember(cli, "Mop.", "--project", name)
        assert (added["project"], added["warning"]) == (project, "")
    assert "no project 'blgo'" in cli.on_hub("remember", "Mop.", "--project", "blgo").err
    assert "missing" in cli.on_hub("remember", "Mop.", "--project", tmp_path / "missing", code=3).err


def test_a_rule_that_replaces_another_says_so(cli):
    old = remember(cli, "Always run lint before tests.", "--kind", "preference")
    shown = cli.on_hub("remember", "Always run tests before lint.", "--kind", "preference").out
    assert f"It ends {old['id']}: Always run lint before tests." in shown


def test_init_doctor_and_stats_count_alike_and_stats_counts_what_was_noted(cli, logs):
    log = logs.session().say("ugh the integration tests take forever, i run those myself")
    log.reply("Understood.\n\nNoted for next time: Leave the integration tests to the user.").chat(1)
    started = cli.on_hub("init", "--logs", logs.root, "--yes", code=None).out
    found = cli.on_hub("stats", "--json").json
    assert (found["noted"], found["by_ground"]) == (1, {"vetted": 1})
    for shown in (started, cli.on_hub("doctor", code=None).out, cli.on_hub("stats").out):
        assert found["summary"] in " ".join(shown.split())


def test_remembering_again_after_a_forget_or_a_purge(cli):
    memory = remember(cli, "Water the ferns.")["id"]
    cli.on_hub("forget", memory)
    assert remember(cli, "Water the ferns.")["id"] == memory
    cli.on_hub("forget", memory, "--purge")
    anew = remember(cli, "Water the ferns.")["id"]
    assert anew != memory
    assert f"- Water the ferns. ^{anew}\n" in cli.read("conversation-log.md")


@pytest.mark.parametrize(
    ("kind", "name", "line"),
    [
        ("decision", "conversation-log.md", "\n- [[shop]]: Ship it. ^d-"),
        ("todo", "conversation-log.md", "- [ ] [[shop]]: Ship it. (owner: user) ^t-"),
        ("preference", "patterns.md", "**Preferences:**\n- [[shop]]: Ship it. ^f-"),
    ],
)
def test_the_project_is_the_folders_when_the_hub_knows_it(cli, hub, tmp_path, monkeypatch, kind, name, line):
    (hub / "shop").mkdir()
    assert remember(cli, "No project.")["project"] == ""
    (tmp_path / "shop/src").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "shop/src")
    remember(cli, "Ship", "it.", "--kind", kind)
    assert line in cli.read(name)
    assert remember(cli, "Everywhere.", "--project", "")["project"] == ""
    assert remember(cli, "Spelt otherwise.", "--project", "SHOP")["project"] == "shop"


def test_secrets_are_redacted_and_bad_text_is_refused(cli, hub):
    assert "limit is 500" in cli.on_hub("remember", "word " * 101, code=2).err
    assert "no words" in cli.on_hub("remember", " …\n", code=2).err
    assert "+- Only a trial." in cli.on_hub("remember", "Only a trial.", "--dry-run").out
    assert tree(hub) == {}
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    remember(cli, f"Deploy with {token}.")
    assert b"Deploy with" in b"".join(tree(hub).values()) and token.encode() not in b"".join(tree(hub).values())


PIECES = ["# ", "[[a]]", "[x] ", "```", "<!--", "\n", "\x1b[31m", " ^d-abcdef", "~~", "\\", "a: ", "庫", "word", "*"]


@given(text=st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
def test_remembered_text_stays_text(cli, hub, text):
    assume("word" in text)
    shutil.rmtree(hub)
    added = remember(cli, "--", text)
    found = cli.on_hub("why", "--json", added["id"]).json
    assert (found["status"], found["text"], len(found["history"])) == ("open", added["text"], 1)
    assert cli.read("conversation-log.md").partition("**Decisions:**\n")[2].count("\n") == 1


def test_stats_say_what_was_recalled_repeated_and_broken(cli, logs):
    for day in (6, 8):
        logs.session(f"2026-03-0{day}T09:00").say("Never run `git commit --amend` in this repo.")
    log = logs.session().say("Tidy up.").tool("Bash", {"command": "git commit -m 'amend the docs'"})
    log.tool("Bash", {"command": "git add -A && git commit -q --amend"})
    cli.consolidate("--since", "2026-03-01")
    for session in "ab":
        cli("hook", "session-start", "--hub", cli.hub, stdin=f'{{"session_id": "{session}", "cwd": "/home/dev/shop"}}')
    found = cli.on_hub("stats", "--logs", logs.root, "--json").json
    tallies = found["recalled"]["memories"], found["repeated"], found["broken"]
    assert [[(one["times"], one["last"]) for one in tally] for tally in tallies] == [
        [(2, "2026-03-10")],
        [(1, "2026-03-08")],
        [(1, "2026-03-10")],
    ]
    shown = cli.on_hub("stats", "--logs", logs.root).out
    assert all(words in shown for words in ("Recalled in 2 sessions", "had to repeat", "agent broke", "hubtool pin"))


def test_stats(cli, logs):
    assert cli.on_hub("stats").out.startswith("No memories yet")
    logs.session(at="2026-03-03T09:00").say(SQLITE)
    logs.session(at="2026-03-10T09:00").chat(2)
    logs.session(at="2026-03-10T09:30", project="blog").chat(1)
    logs.session(at="2026-03-08T23:00").chat(1)
    cli.consolidate("--since", "2026-03-01")
    cli.on_hub("forget", remember(cli, "Mop.", "--kind", "todo")["id"])
    found = cli.on_hub("stats", "--json").json
    assert (found["by_kind"], found["by_status"]) == ({"decision": 1}, {"open": 1, "discarded": 1})
    assert found["by_project"] == {"shop": 1}
    assert (found["hours"]["Tue"][9], found["hours"]["Sun"][23], sum(map(sum, found["hours"].values()))) == (2, 1, 3)
    shown = cli.on_hub("stats").out
    assert shown.startswith("1 memory (1 decision) and ")
    assert "\nFrom 5 messages in 4 sessions, 2026-03-03 to 2026-03-10\n" in shown
    assert f"  Tue  {'· ' * 9}██· " in shown and f"  Sun  {'· ' * 23}▒▒\n" in shown and "\x1b" not in shown

"""A model improves the lines that stand, under their ids, unless the person has touched them."""

import pytest

from tests.support.cli import tree

FILES = ("conversation-log.md", "patterns.md")
BETTER = "Store the data in SQLite rather than Postgres, since there is one writer."


@pytest.fixture
def line(cli, day):
    """The id of the decision, remembered offline."""
    (found,) = [item["id"] for item in cli.consolidate()["items"] if item["sources"] == [day.decision]]
    return found


@pytest.fixture
def item(day):
    return {"turn": day.decision, "quote": "use SQLite instead of Postgres", "kind": "decision", "text": BETTER}


def standing(report):
    return {item["id"]: (item["kind"], item["text"]) for item in report["items"]}


@pytest.mark.parametrize(("kind", "file"), [("decision", FILES[0]), ("todo", FILES[0]), ("preference", FILES[1])])
def test_a_line_is_reworded_and_rekinded_under_its_id_and_undo_takes_it_back(cli, hub, line, item, propose, kind, file):
    before = [cli.read(name) for name in FILES]

    report = propose("--since", "today", items=[item | {"kind": kind}])
    written = tree(hub)

    assert standing(report)[line] == (kind, BETTER)
    assert [cli.read(name).count(f"{BETTER} ^{line}") for name in FILES] == [name == file for name in FILES]
    cli.consolidate("--since", "today")
    propose("--since", "today", items=[item | {"kind": kind}])
    assert tree(hub) == written
    cli.on_hub("undo")
    assert [cli.read(name) for name in FILES] == before


def test_a_withdrawn_line_does_not_come_back(cli, day, line, propose):
    report = propose("--since", "today", withdraw=[day.decision])

    assert report["model"]["withdrawn"] == 1
    assert line not in standing(cli.consolidate("--since", "today"))
    assert line not in cli.read(FILES[0])


def test_a_preference_is_withdrawn_by_its_own_id(cli, logs, propose):
    logs.session(at="2026-03-10T08:00").say("From now on, never use tabs in this repository.")
    (item,) = cli.consolidate()["items"]

    report = propose("--since", "today", withdraw=[item["id"]])

    assert (item["id"][:2], report["model"]["withdrawn"], report["items"]) == ("f-", 1, [])


@pytest.mark.parametrize("edit", ["reword", "delete", "pin", "confirm"])
def test_what_the_person_touched_stays_as_it_is(cli, day, line, item, propose, edit):
    (old,) = [text for text in cli.read(FILES[0]).splitlines(keepends=True) if line in text]
    if edit == "pin":
        cli.on_hub("pin", line)
    elif edit == "confirm":
        cli.on_hub("resolve", line, "--action", "confirm", "--yes")
    else:
        cli.edit(FILES[0], old, old.replace("SQLite", "good old SQLite") if edit == "reword" else "")
    before = standing(cli.consolidate("--since", "today"))

    report = propose("--since", "today", items=[item], withdraw=[day.decision])

    assert standing(report) == before
    assert report["model"]["dropped_by_cause"] == ({} if edit == "delete" else {"already_remembered": 1})


def test_a_wording_that_fails_leaves_the_offline_one(cli, line, item, propose):
    before = standing(cli.consolidate("--since", "today"))[line]

    assert standing(propose("--since", "today", items=[item | {"text": "Use DuckDB."}]))[line] == before


@pytest.fixture
def rules(logs):
    log = logs.session(at="2026-03-10T11:00")
    things = ("tabs", "globals", "mocks", "emoji", "jargon", "threads")
    said = [f"From now on, never use {thing} in this repository." for thing in things]
    return [{"turn": log.say(text).last, "quote": text, "kind": "preference", "text": text} for text in said]


@pytest.mark.parametrize(("sure", "stays"), [(0.0, True), (1.1, False)])
def test_silence_withdraws_only_what_scored_low(rules, propose, monkeypatch, sure, stays):
    monkeypatch.setattr("hubtool.kinds.advice.SURE", sure)

    report = propose(items=rules[1:])

    assert ([rules[0]["turn"]] in [item["sources"] for item in report["items"]]) == stays


def test_a_model_that_finds_little_withdraws_nothing(rules, propose, monkeypatch):
    monkeypatch.setattr("hubtool.kinds.advice.SURE", 1.1)

    report = propose(items=rules[:1], withdraw=[rule["turn"] for rule in rules[1:]])

    assert [item["sources"] for item in report["items"]] == [[rule["turn"]] for rule in rules]
    assert "withdrew nothing" in report["warnings"][0]

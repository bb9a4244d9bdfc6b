from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.consolidate.budget import estimate_tokens
from hubtool.recall.briefing import (
    NOTING,
    SMALLEST_BUDGET,
    Fact,
    fit,
    session_brief,
    subagent_brief,
)
from tests.support.cli import git, tree

SQLITE = "We decided to use SQLite instead of Postgres because we have one writer."
KEY = "Remind me to rotate the API key tomorrow."
PUSH = "Never push without asking me."


def test_a_brief_has_the_four_parts_and_writes_nothing(cli, logs, hub):
    logs.session(branch="invoices").say(SQLITE, KEY, PUSH).commit("Store invoices in one table")
    cli.consolidate()
    before = tree(hub)
    out = cli.on_hub("brief", "--project", "SHOP").out
    parts = ("Standing preferences", "without asking", "Last session, 2026-03-10, on invoices", "Open todos")
    places = [out.rindex(part) for part in (*parts, "API key", "Decisions in force", "SQLite", "hubtool search")]
    assert places == sorted(places) and "Left out" not in out and tree(hub) == before


def test_the_project_is_the_current_folder_s_repository(cli, logs, tmp_path, monkeypatch):
    (tmp_path / "shop/src").mkdir(parents=True)
    git(tmp_path / "shop", "init")
    logs.session().say(SQLITE)
    cli.consolidate()
    monkeypatch.chdir(tmp_path / "shop/src")
    assert "SQLite" in cli.on_hub("brief").out


def test_one_project_s_rules_do_not_leak(cli, logs):
    for day in (7, 8, 9):
        logs.session(f"2026-03-0{day}T09:00").say(PUSH)
    logs.session(project="blog").say(SQLITE)
    cli.consolidate("--since", "2026-03-01")
    assert "push" not in cli.on_hub("brief", "--project", "blog").out.lower()
    shop = cli.on_hub("brief", "--project", "shop").out
    assert shop.count("without asking") == 1 and "(in 3 sessions)" in shop and "SQLite" not in shop


def test_hand_edits_show_at_once(cli, logs):
    logs.session().say(SQLITE, KEY)
    cli.consolidate()
    cli.edit("conversation-log.md", "- [ ]", "- [x]")
    cli.edit("conversation-log.md", "SQLite", "DuckDB")
    facts = cli.on_hub("brief", "--project", "shop", "--json").json["facts"]
    assert [(fact["kind"], "DuckDB" in fact["text"]) for fact in facts if fact["kind"] != "session"] == [
        ("decision", True)
    ]


def test_an_unknown_project_names_the_known(cli, logs):
    logs.session().say(SQLITE)
    cli.consolidate()
    assert cli.on_hub("brief", "--project", "shpo").out == "Nothing is remembered of shpo. The hub knows: shop.\n"


def test_wrong_usage_and_a_missing_hub(cli, hub):
    assert "--reader" in cli.on_hub("brief", "--remember", code=2).err
    assert "--budget" in cli.on_hub("brief", "--budget", "0", code=2).err
    assert "hubtool init" in cli("brief", "--hub", hub / "missing", "--reader", "bot", code=3).err


def shop(cli, *more):
    return cli.on_hub("brief", "--project", "shop", *more).out


def told(cli):
    facts = cli.on_hub("brief", "--project", "shop", "--json").json["facts"]
    return [(fact["kind"], fact["ground"], fact["text"].rstrip(".")) for fact in facts if fact["kind"] != "session"]


def on_days(cli, logs, *texts):
    for day, text in enumerate(texts, 2):
        logs.session(f"2026-03-{day:02}T09:00").say(text).reply("Done.")
    return cli.consolidate("--since", "2026-03-01")


def test_what_the_person_chose_comes_first_then_what_was_said_most(cli, logs):
    said = ("Never amend commits.", "Please never amend commits", "Always write the changelog in Dutch.")
    items = on_days(cli, logs, *said, "Never use tabs in this repo.")["items"]
    cli.on_hub("remember", "Prices are whole cents.", "--kind", "preference", "--project", "shop")
    cli.on_hub("pin", next(item["id"] for item in items if "tabs" in item["text"]))
    out = shop(cli)
    places = [out.index(words) for words in ("tabs", "whole cents", "(in 2 sessions)", "Dutch")]
    assert places == sorted(places) and out.count("amend") == 1


def test_rules_that_only_look_alike_are_both_told(cli, logs):
    logs.session().say("Always run the linter before you commit.", "Always run the migrations before you commit.")
    cli.consolidate()
    assert "linter" in shop(cli) and "migrations" in shop(cli)


def test_a_guess_is_kept_but_not_told_until_it_is_confirmed(cli, logs):
    [guess] = on_days(cli, logs, "hm, don't use mocks in the payment tests")["items"]
    assert told(cli) == [] and "Ground: guessed" in cli.on_hub("why", guess["id"]).out
    added = cli.on_hub("remember", guess["text"], "--project", "shop", "--json").json
    assert (added["id"], added["new"]) == (guess["id"], True)
    assert told(cli) == [(guess["kind"], "confirmed", guess["text"].rstrip("."))]
    assert cli.on_hub("why", guess["id"], "--json").json["ground"] == "confirmed"


@pytest.mark.parametrize("sessions", [2, 3])
def test_an_instruction_is_told_once_from_its_third_session(cli, logs, sessions):
    on_days(cli, logs, *["no mocks please", "I told you not to mock the database", "no mocks please"][:sessions])
    assert [fact[:2] for fact in told(cli)] == [("preference", "repeated")] * (sessions == 3)


def test_three_times_in_one_session_make_no_rule(cli, logs):
    log = logs.session().reply("Hello.")
    for _ in range(3):
        log.refuse("no mocks please").reply("Understood.").chat(1)
    assert [pattern["count"] for pattern in cli.consolidate()["patterns"]] == [3] and told(cli) == []


@pytest.mark.parametrize(
    "said",
    [
        "Still broken",
        "no, it's still not working",
        "Not loading",
        "Same error again",
        "no console output",
        "Always shows a blank page after login",
        "Why did you use Redis for the carts?",
        "You keep adding tests, and that is what I want.",
        "the header should be blue by now, but it is still red",
        "Do all six steps and commit after each",
        "Don't push yet",
        "Don't touch the parser for now",
        "Implement phase 2 of the importer",
        "Leave the changelog alone in this PR",
        "The tests are failing again.",
        "Fix it, still broken",
        "Commit and push",
        "Merge the pull request",
        "Do not edit any files, only investigate",
        "Don't write any code, just plan the importer",
        "Reset the database",
        "skip the tests",
        "make it bigger",
        "Implement the plan",
        "não aparece o botão",
    ],
)
def test_a_complaint_or_an_order_for_one_task_is_not_told_however_often(cli, logs, said):
    on_days(cli, logs, *[said] * 4)
    assert told(cli) == []


def test_a_habit_is_told_in_the_person_s_words_and_as_no_rule(cli, logs):
    on_days(cli, logs, "regenerate the sitemap", "can you rebuild the sitemap?", "please regenerate the sitemap")
    assert told(cli) == [("habit", "repeated", "Regenerate the sitemap")] and "Standing" not in shop(cli)


def test_a_lifted_rule_is_told_neither_as_an_item_nor_as_a_pattern(cli, logs):
    on_days(cli, logs, PUSH, PUSH, PUSH, "Forget the rule about pushing.")
    cli.consolidate("--since", "2026-03-01")
    assert "asking" not in shop(cli)


def test_a_rule_that_was_forgotten_is_not_told_as_a_pattern(cli, logs):
    report = on_days(cli, logs, PUSH, PUSH, PUSH)
    assert [pattern["kind"] for pattern in report["patterns"]] == ["rule"]
    cli.on_hub("forget", report["items"][0]["id"])
    assert told(cli) == []


def test_the_home_folder_is_no_project(cli, logs, monkeypatch):
    on_days(cli, logs, PUSH)
    monkeypatch.chdir(Path.home())
    found = cli.on_hub("brief", "--json").json
    assert found["project"] == "" and found["text"].startswith("This folder is in no project.")
    assert "no project" in cli.on_hub("brief", "--reader", "bot", code=2).err
    cli.on_hub("remember", "Answer in Dutch.", "--everywhere")
    assert "Dutch" in cli.on_hub("brief").out and "push" not in cli.on_hub("brief").out


def test_a_project_with_no_memories_is_asked_to_note_unless_that_is_off(cli, tmp_path, monkeypatch):
    (tmp_path / "new").mkdir()
    git(tmp_path / "new", "init")
    monkeypatch.chdir(tmp_path / "new")
    assert "`Noted for next time: <the rule" in cli.on_hub("brief").out.partition("\n\n")[2]
    cli.configure("[hooks]\nnoting = false\n")
    assert cli.on_hub("brief").out == "Nothing is remembered of new.\n"


def test_a_rule_outlasts_todos_and_decisions_and_a_bare_request_is_no_rule(cli, logs):
    logs.session().say(SQLITE, KEY, PUSH)
    for day in (6, 7, 8, 9):
        logs.session(f"2026-03-0{day}T09:00").say("Open a pull request.")
    cli.consolidate("--since", "2026-03-01")
    cli.set_clock("2027-03-10T12:00")
    facts = cli.on_hub("brief", "--project", "shop", "--json").json["facts"]
    assert [fact["text"] for fact in facts if fact["kind"] != "session"] == [PUSH]


def test_a_pin_everywhere_reaches_other_projects_until_it_is_taken_back(cli, logs):
    logs.session(project="blog").say(PUSH)
    [rule] = cli.consolidate()["items"]
    cli.on_hub("pin", rule["id"], "--everywhere")
    assert f"Pinned:\n- 2026-03-10: {PUSH}" in shop(cli)
    cli.on_hub("unpin", rule["id"])
    assert PUSH not in shop(cli)


@given(
    st.lists(st.tuples(st.sampled_from(["todo", "decision", "preference"]), st.text(max_size=400)), min_size=1),
    st.integers(SMALLEST_BUDGET, 600),
)
def test_the_budget_holds_the_newest_stay_and_the_rest_is_counted(said, budget):
    now = datetime(2026, 3, 10, tzinfo=UTC)
    facts = [Fact(kind, now - timedelta(hours=age), text) for age, (kind, text) in enumerate(said)]
    brief = fit("shop", facts, budget)
    assert estimate_tokens(brief.text) <= budget
    assert len(brief.facts) + sum(brief.left_out.values()) == len(facts)
    assert ("\nLeft out: " in brief.text) == bool(brief.left_out)
    for kind in ("todo", "decision", "preference"):
        shown = [fact for fact in brief.facts if fact.kind == kind]
        assert shown == [fact for fact in facts if fact.kind == kind][: len(shown)]


AT = datetime(2026, 3, 10, tzinfo=UTC)
FACTS = [
    Fact("habit", AT, "Regenerate the sitemap"),
    Fact("preference", AT, "Never push to main."),
    Fact("learning", AT, "`python` is missing; use `python3`."),
    *(Fact("recipe", AT, f"Test: `make test{number or ''}`") for number in range(10)),
    Fact("todo", AT, "Renew the domain.", until=AT.date()),
    Fact("session", AT, "Drop the tables", session="other", branch="", details=("Open: the backup",)),
    Fact("session", AT, "Refund vouchers", session="own", branch="vouchers"),
]


def test_after_a_compaction_a_session_gets_the_recipes_and_only_its_own_state():
    text = session_brief("shop", FACTS, AT.date(), branch="main", session="own", compacted=True).text
    assert text.count("`make test") == 8 and "This session so far, on vouchers" in text and "tables" not in text
    assert (
        "ession" not in session_brief("shop", FACTS, AT.date(), session="new", compacted=True).text.partition("\n")[2]
    )


def test_a_subagent_gets_rules_learnings_and_recipes():
    assert {fact.kind for fact in subagent_brief("shop", FACTS).facts} == {"preference", "learning", "recipe"}


@pytest.mark.parametrize(
    ("loaded", "left_out"),
    [
        ("# Rules\n- **Never push to main.** Ask first.\n", ["Never push to main."]),
        ("- [Pushing](push.md) — don't push to main", ["Never push to main."]),
        ("```\nmake test  # quick\n```", ["Test: `make test`"]),
        ("Never push to main on Fridays. Push to main. Run `make test-all`.", []),
    ],
)
def test_what_the_session_has_loaded_is_left_out(loaded, left_out):
    kept = session_brief("shop", FACTS[:5], AT.date(), loaded=loaded).facts
    assert [fact.text for fact in FACTS[:5] if fact not in kept] == left_out


def test_the_request_counts_against_the_budget_and_habits_give_way_first():
    rules = [Fact("preference", AT, f"Never edit the generated file number {number}.") for number in range(60)]
    brief = session_brief("shop", [*FACTS, *rules], AT.date(), noting=True)
    kinds = [fact.kind for fact in brief.facts]
    assert brief.request == NOTING and estimate_tokens(brief.whole) <= 600
    assert (kinds.count("recipe"), kinds.count("learning"), kinds.count("habit")) == (8, 1, 0)

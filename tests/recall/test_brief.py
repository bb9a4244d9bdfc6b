from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from hubtool.consolidate.budget import estimate_tokens
from hubtool.recall.brief import SMALLEST_BUDGET
from hubtool.recall.brief_text import Fact, fit
from tests.support.cli import git, tree

SQLITE = "Let's use SQLite instead of Postgres because we have one writer."
KEY = "Remind me to rotate the API key tomorrow."
PUSH = "Never push without asking me."


def test_a_brief_has_the_four_parts_and_writes_nothing(cli, logs, hub):
    logs.session(branch="invoices").say(SQLITE, KEY, PUSH).commit("Store invoices in one table")
    cli.consolidate()
    before = tree(hub)
    out = cli.on_hub("brief", "--project", "SHOP").out
    parts = ("Standing preferences", "without asking", "Last session, 2026-03-10, on invoices", "Open todos")
    places = [out.rindex(part) for part in (*parts, "API key", "Recent decisions", "SQLite", "hubtool search")]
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
    assert shop.count("without asking") == 1 and "(said 3 times)" in shop and "SQLite" not in shop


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


def test_what_the_person_chose_comes_first_then_what_was_said_most(cli, logs):
    logs.session("2025-01-05T09:00").say("Never amend commits.")
    logs.session("2025-02-05T09:00").say("Don't amend commits, always make a new one.")
    logs.session().say("Always write the changelog in Dutch.", "Never use tabs in this repo.")
    tabs = next(item for item in cli.consolidate("--since", "2025-01-01")["items"] if "tabs" in item["text"])
    cli.on_hub("remember", "Prices are whole cents.", "--project", "shop")
    cli.on_hub("pin", tabs["id"])
    out = shop(cli)
    places = [out.index(words) for words in ("tabs", "whole cents", "(said 2 times)", "Dutch")]
    assert places == sorted(places) and out.count("amend") == 1


def test_rules_that_only_look_alike_are_both_told(cli, logs):
    logs.session().say("Always run the linter before you commit.", "Always run the migrations before you commit.")
    cli.consolidate()
    assert "linter" in shop(cli) and "migrations" in shop(cli)


def test_what_may_have_been_for_one_task_is_told_apart_until_it_is_said_again(cli, logs):
    logs.session().say("Never amend commits.", "No emojis please.")
    cli.consolidate()
    out = shop(cli)
    assert out.index("Standing") < out.index("amend") < out.index("Said once") < out.index("emojis")
    logs.session("2026-03-09T09:00").say("No emojis please.")
    cli.consolidate("--since", "2026-03-01")
    assert "emojis" in shop(cli) and "Said once" not in shop(cli)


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

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from hubtool.consolidation.budget import estimate_tokens
from hubtool.recall.brief import SMALLEST_BUDGET, fit
from hubtool.recall.brief_facts import Fact
from tests.support.cli import git, tree

SQLITE = "Let's use SQLite instead of Postgres because we have one writer."
KEY = "Remind me to rotate the API key tomorrow."
PUSH = "Never push without asking me."


def test_a_brief_has_the_four_parts_and_writes_nothing(cli, logs, hub):
    logs.session(branch="invoices").say(SQLITE, KEY, PUSH).commit("Store invoices in one table")
    cli.consolidate()
    before = tree(hub)
    out = cli.on_hub("brief", "--project", "SHOP").out
    parts = ("Last session, 2026-03-10", "Store invoices", "Open todos", "API key", "Recent decisions", "SQLite")
    places = [out.index(part) for part in (*parts, "Standing preferences", "without asking")]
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
    assert [(fact["kind"], "DuckDB" in fact["text"]) for fact in facts if "id" in fact] == [("decision", True)]


def test_an_unknown_project_names_the_known(cli, logs):
    logs.session().say(SQLITE)
    cli.consolidate()
    assert cli.on_hub("brief", "--project", "shpo").out == "Nothing is remembered of shpo. The hub knows: shop.\n"


def test_wrong_usage_and_a_missing_hub(cli, hub):
    assert "--reader" in cli.on_hub("brief", "--remember", code=2).err
    assert "--budget" in cli.on_hub("brief", "--budget", "0", code=2).err
    assert "hubtool init" in cli("brief", "--hub", hub / "missing", "--reader", "bot", code=3).err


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

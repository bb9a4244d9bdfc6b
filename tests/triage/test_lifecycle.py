import pytest

from hubtool.editing.transaction import read_hub
from tests.support.cli import tree


@pytest.mark.parametrize(
    ("kind", "days", "times", "action"),
    [
        ("todo", 6, 1, "keep"),
        ("todo", 7, 1, "scaffold"),
        ("todo", 90, 1, "archive"),
        ("decision", 89, 1, "keep"),
        ("decision", 90, 1, "archive"),
        ("preference", 180, 1, "confirm"),
        ("preference", 1, 3, "promote"),
        ("rule", 1, 2, "confirm"),
        ("rule", 1, 3, "promote"),
        ("habit", 1, 5, "promote"),
        ("habit", 100, 5, "archive"),
        ("postponed", 1, 3, "scaffold"),
        ("hours", 1, 9, "keep"),
    ],
)
def test_each_memory_gets_one_action_and_a_reason(desk, kind, days, times, action):
    memory = desk.add(kind, "Rotate the signing key", days=days, times=times)
    (proposal,) = desk.proposals().values()
    assert (proposal["memory"], proposal["action"], proposal["state"]) == (memory, action, "staged")
    assert proposal["reason"]


def test_what_was_said_in_the_logs_is_proposed(desk, cli, logs):
    logs.session("2026-03-01T09:00").say("Remind me to rotate the API key tomorrow.")
    for day in (2, 4, 6):
        logs.session(f"2026-03-0{day}T09:00").say("Never push without asking me.")
    cli.consolidate("--since", "2026-02-01")
    found = desk.proposals().values()
    assert ["API key" in p["text"] for p in found if p["action"] == "scaffold"] == [True]
    assert ["push" in p["text"] for p in found if p["action"] == "promote"] == [True]


def test_a_sequence_is_promoted_in_place_of_its_steps(desk, cli, logs):
    for _ in range(3):
        logs.session().say("Update the changelog, then commit and push.").reply("Done.")
    kinds = {pattern["id"]: pattern["kind"] for pattern in cli.consolidate()["patterns"]}

    def to_promote():
        return [memory for memory, action in desk.actions().items() if action == "promote"]

    (sequence,) = to_promote()
    assert kinds[sequence] == "sequence"
    desk.resolve(sequence, "discard")
    assert [kinds[memory] for memory in to_promote()] == ["habit", "habit"]


def test_a_ticked_todo_is_proposed_for_archive(desk, cli):
    todo = desk.add("todo", "Renew the domain.")
    cli.edit("conversation-log.md", "[ ]", "[x]")
    assert desk.actions() == {todo: "archive"}
    assert "done" in desk.proposals()[todo]["reason"]


def test_a_second_pass_stages_nothing(desk, hub):
    desk.add("todo", "Renew the domain.", days=40)
    desk.add("decision", "Use SQLite.")
    notes = {name: content for name, content in tree(hub).items() if name.endswith(".md")}
    assert desk.stage(recent_only=True) == (1, 1)
    assert desk.stage() == (2, 1)
    staged = tree(hub)
    assert desk.stage() == (2, 0)
    assert tree(hub) == staged
    assert notes.items() <= staged.items()


def test_a_todo_keeps_its_one_proposal_as_it_ages(desk, cli):
    todo = desk.add("todo", "Renew the domain.")
    desk.stage()
    first = desk.proposals()[todo]["id"]
    for now, action in (("2026-03-20T12:00", "scaffold"), ("2026-07-01T12:00", "archive")):
        cli.set_clock(now)
        assert desk.actions() == {todo: action}
        assert desk.stage() == (1, 0)
        assert [(p.id, p.action) for p in read_hub(desk.hub).memories.proposals.values()] == [(first, action)]


@pytest.mark.parametrize(
    ("first", "second", "merges"),
    [
        ("Use SQLite for the order store.", "use sqlite for the order store", True),
        ("Use SQLite for the order store.", "Use SQLite for the local order store.", False),
        ("订单数据库使用索引缓存", "订单数据库使用索引缓存。", True),
        ("Use SQLite instead of Postgres.", "Use Postgres instead of SQLite.", False),
        ("Squash the release commits.", "Don't squash the release commits.", False),
        ("Run the linter before tests.", "Run the linter after tests.", False),
        ("Rotate the staging API key.", "Rotate the production API key.", False),
        (
            "Retry failed card payment calls to the bank 3 times.",
            "Retry failed card payment calls to the bank 5 times.",
            False,
        ),
    ],
)
def test_only_repeats_are_merged(desk, first, second, merges):
    older, newer = desk.add("decision", first, days=2), desk.add("decision", second)
    assert desk.actions() == {older: "keep", newer: "merge" if merges else "keep"}


def test_projects_are_not_merged(desk):
    desk.add("decision", "Use SQLite for orders.")
    desk.add("decision", "Use SQLite for orders.", project="blog")
    assert set(desk.actions().values()) == {"keep"}


def test_listing_writes_nothing_and_is_bounded(desk, cli, hub):
    desk.add_all("todo", [f"Migrate table {number}." for number in range(60)], days=10)
    before = tree(hub)
    listed = cli.on_hub("triage", "--json").json
    assert (len(listed["proposals"]), listed["left"]) == (50, 10)
    assert len(desk.proposals("limit:55")) == 55
    assert tree(hub) == before


def test_a_sitting_has_a_few_of_each_action(desk, cli):
    desk.add_all("habit", [f"Rebuild index {number}" for number in range(15)], times=3)
    desk.add_all("decision", [f"Pin version {number}." for number in range(20)], days=200)
    desk.add("todo", "Renew the domain.", days=10)
    listed = cli.on_hub("triage", "--json", "--sitting").json
    assert [found["action"] for found in listed["proposals"]] == ["promote"] * 3 + ["scaffold"] + ["archive"] * 6
    assert listed["left"] == 26
    assert list(desk.actions("--sitting", "limit:5").values()) == ["promote"] * 5


def test_scopes(desk):
    rule = desk.add("rule", "Keep commits small", times=3)
    liking = desk.add("preference", "Keep the posts short.", project="My Blog")
    stale = desk.add("decision", "Use SQLite.", days=200)
    assert list(desk.actions()) == list(desk.actions("scope:recent")) == [liking, rule, stale]
    assert list(desk.actions("scope:low-priority")) == list(desk.actions("type:decisions")) == [stale]
    assert list(desk.actions("type:learning")) == [liking, rule]
    assert list(desk.actions("project:my blog type:learning")) == [liking]
    assert list(desk.actions("project:shop", "limit:1")) == [rule]


def test_staged_and_deferred_come_before_fresh(desk):
    deferred, staged = desk.add_all("decision", ["Use SQLite.", "Deploy on Mondays."], days=200)
    desk.stage()
    desk.resolve(deferred, "defer")
    fresh = desk.add("habit", "Rebuild the index", times=3)
    assert list(desk.actions()) == [staged, deferred, fresh]


@pytest.mark.parametrize("scope", ["recent", "scope:old", "type:wish", "limit:0", "limit:x", "project:"])
def test_a_wrong_scope_is_named(cli, scope):
    assert scope in cli.on_hub("triage", "--json", scope, code=2).err


def test_without_a_terminal_it_points_to_json_and_resolve(cli):
    complaint = cli.on_hub("triage", code=3).err
    assert "triage --json" in complaint and "hubtool resolve" in complaint


def test_the_heartbeat_stages_what_triage_lists(desk, cli, logs):
    logs.session().chat(1)
    todo = desk.add("todo", "Renew the domain.", days=10)
    cli.set_clock("2026-03-11T10:00")
    cli.on_hub("heartbeat", "--logs", logs.root)
    assert list(read_hub(desk.hub).memories.proposals) == [desk.proposals()[todo]["id"]]


def test_a_purge_erases_what_was_said_in_triage(desk, cli, hub):
    todo = desk.add("todo", "Renew the domain.", days=10)
    desk.resolve(todo, "defer", "--reason", "ask Marguerite")
    cli.on_hub("forget", todo, "--purge")
    assert [name for name, content in tree(hub).items() if b"Marguerite" in content] == []


def test_a_rule_said_in_two_projects_is_proposed_for_everywhere(desk, cli):
    for project in ("shop", "blog"):
        desk.add("preference", "Never push without asking.", project=project)
    desk.add("decision", "Use SQLite.", project="wiki")
    (rule,) = [memory for memory, action in desk.actions().items() if action == "everywhere"]
    assert "Never push" not in cli.on_hub("brief", "--project", "wiki").out
    desk.resolve(rule, "everywhere")
    assert "Never push" in cli.on_hub("brief", "--project", "wiki").out
    assert "everywhere" not in desk.actions().values()


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_a_line_that_names_a_failing_command_is_shown_with_its_fix(cli, logs, shop, name):
    lines = [
        "- Test with `npm test`.",
        "- Never run `npm test` twice.",
        "- Build with `npm run build`.",
        "",
        "```sh",
        "$ npm test",
        "```",
    ]
    (shop / name).write_text(text := "\n".join(lines))
    log = logs.session(cwd=shop).say("Run the tests.")
    log.tool("Bash", {"command": "npm test"}, content='npm ERR! Missing script: "test"', is_error=True)
    log.tool("Bash", {"command": "npm run test:unit"})
    cli.consolidate()

    shown = cli.on_hub("triage", "--json").json["stale_lines"]

    assert [(each["file"], each["line"], each["fix"]) for each in shown] == [
        (str(shop / name), 1, "- Test with `npm run test:unit`."),
        (str(shop / name), 6, "$ npm run test:unit"),
    ]
    assert (shop / name).read_text() == text
    assert cli.on_hub("triage", "--json", "project:blog").json["stale_lines"] == []

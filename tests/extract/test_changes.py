"""Todos that later logs show done, and choices that later ones reverse."""

import pytest

from hubtool.extract.found import Known
from hubtool.extract.items.changes import find_changes, reports_of_work
from tests.support.sessions import items_in, sessions_in


def changes_in(logs):
    """Each change as (the item, its status, the item that replaces it). An item's text serves as its id."""
    items = sorted(items_in(logs), key=lambda item: item.evidence[0].at)
    known = [
        Known(item.text, item.kind, item.text, project=item.evidence[0].project, evidence=item.evidence)
        for item in items
    ]
    sessions = sessions_in(logs)
    reports = [report for session in sessions for report in reports_of_work(session)]
    return [
        (change.id, change.status, change.by)
        for change in find_changes(known, {item.id for item in known}, sessions, reports)
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Let's use SQLite.", "Actually, let's use Postgres instead."),
        ("Let's use SQLite because we have one writer.", "Scratch that, go with Postgres."),
        ("Let's use SQLite for the catalogue.", "Let's use Postgres instead of SQLite."),
        ("Let's use SQLite instead of Postgres.", "We decided to switch to Postgres."),
        ("Let's use Redis for the session store.", "Let's use Postgres for the session store."),
        ("Let's use webpack.", "Let's switch from webpack to Vite."),
        ("Let's set the timeout to 30 seconds.", "Let's set the timeout to 60 seconds."),
        ("Let's keep the v1 endpoint.", "Let's drop the v1 endpoint."),
        ("Always squash commits.", "Never squash commits."),
        ("Never squash commits.", "From now on, always squash commits."),
        ("I prefer tabs.", "Actually, I prefer spaces."),
        ("Wir nehmen SQLite.", "Wir nehmen Postgres statt SQLite."),
        ("我们决定用 SQLite。", "算了，改用 Postgres。"),
        ("SQLiteを使うことにしました。", "やっぱりPostgresにしましょう。"),
    ],
)
def test_a_later_choice_supersedes_the_one_it_reverses(logs, first, second):
    logs.session().say(first).reply("Understood.").say(second)
    earlier, later = items_in(logs)
    assert changes_in(logs) == [(earlier.text, "superseded", later.text)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Let's use SQLite.", "Let's use Tailwind."),
        ("Let's use Redis for the cache.", "Actually, let's use Stripe for payments."),
        ("Let's use SQLite for the tests.", "Let's use Postgres instead of SQLite for production."),
        ("Let's use SQLite instead of Postgres.", "Let's use DuckDB instead of Postgres for reports."),
        ("Never push to main.", "Never force push to a shared branch."),
        ("Always run the tests before a push.", "Never skip the tests."),
        ("Never push to main without asking.", "Always ask before a push to main."),
        ("Let's set the timeout to 30 seconds.", "Let's set the page size to 60 rows."),
    ],
)
def test_choices_that_can_stand_together_do(logs, first, second):
    logs.session().say(first).reply("Understood.").say(second)
    assert len(items_in(logs)) == 2
    assert changes_in(logs) == []


def test_a_second_pick_from_the_same_options_supersedes_the_first(logs):
    log = logs.session().chat(1).reply("Where should carts live?\nA) Signed cookies\nB) A Redis hash")
    log.say("B").reply("Starting on it.").say("actually, A")
    assert changes_in(logs) == [("Carts: a Redis hash.", "superseded", "Carts: signed cookies.")]


def test_a_choice_in_another_project_supersedes_nothing(logs):
    logs.session().say("Let's use SQLite.")
    logs.session(at="2026-03-10T10:00", project="blog").say("Let's use Postgres instead of SQLite.")
    assert changes_in(logs) == []


def test_a_rewound_prompts_item_gives_way_to_the_prompt_that_stood(logs):
    log = logs.session().chat(1)
    parent = log.last
    log.say("Let's use Mailgun.").reply("Understood.").say("Let's use Postmark.", parentUuid=parent)
    assert changes_in(logs) == [("Use Mailgun.", "superseded", "Use Postmark.")]


@pytest.mark.parametrize(
    ("then", "is_done"),
    [
        (lambda log: log.commit("chore: rotate the signing key"), True),
        (lambda log: log.commit("Finish the signing key rotation"), True),
        (lambda log: log.tasks(done=["Rotate signing key"]), True),
        (lambda log: log.say("I rotated the signing key this morning."), True),
        (lambda log: log.say("The signing key rotation is done."), True),
        (lambda log: log.commit("Add a TODO to rotate the signing key"), False),
        (lambda log: log.commit("Cache the signing key"), False),
        (lambda log: log.tasks(pending=["Rotate signing key"]), False),
        (lambda log: log.say("I haven't rotated the signing key."), False),
        (lambda log: log.say("Have I rotated the signing key?"), False),
    ],
)
def test_a_todo_closes_only_when_later_logs_show_it_done(logs, then, is_done):
    logs.session().say("Remind me to rotate the signing key tomorrow")
    then(logs.session(at="2026-03-11T09:00").chat(1))
    assert changes_in(logs) == [("Rotate the signing key tomorrow.", "done", "")] * is_done


def test_work_from_before_a_todo_does_not_close_it(logs):
    logs.session().chat(1).commit("Rotate the signing key").say("Remind me to rotate the signing key next month")
    assert changes_in(logs) == []


@pytest.mark.parametrize(("reply", "status"), [("Created SHOP-12 for it.", "done"), ("Like SHOP-7, or new?", "open")])
def test_a_ticket_that_was_filed_leaves_no_todo(cli, logs, reply, status):
    logs.session().say("File an issue for the slow tax lookups at checkout.").reply(reply)
    assert [item["status"] for item in cli.consolidate()["items"]] == [status]


@pytest.mark.parametrize(("later_turns", "status"), [(1, "open"), (5, "superseded")])
def test_a_task_that_its_session_moved_on_from_is_closed(cli, logs, later_turns, status):
    log = logs.session().say("Build the invoice export.").tasks(pending=["Add the currency column to invoices"])
    cli.consolidate()
    log.chat(later_turns)
    assert [item["status"] for item in cli.consolidate("--since", "2026-03-01")["items"]] == [status]

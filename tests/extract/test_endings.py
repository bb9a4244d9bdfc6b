"""Rules that are lifted or replaced, choices that are reversed, and todos that are done."""

import pytest

REPLACED = [
    ("Always target C++17.", "Always target C++20."),
    ("Always run lint before tests.", "Always run tests before lint."),
    ("Always run lint before tests.", "From now on, run lint after the tests."),
    ("Always use X for outgoing mail.", "From now on use Y for outgoing mail."),
    ("Always use Postmark for outgoing mail.", "Always use SES for outgoing mail."),
    ("Always use Postmark for outgoing mail.", "From now on, for outgoing mail, use Amazon SES."),
    ("Always answer in English.", "From now on answer in German."),
    ("Always use pnpm.", "From now on use bun."),
    ("Always use Black.", "From now on use Ruff instead of Black."),
    ("Always wrap lines at 80 columns.", "Always wrap lines at 100 columns."),
    ("Always squash commits.", "Never squash commits."),
    ("Never squash commits.", "From now on, always squash commits."),
    ("I prefer tabs over spaces.", "I prefer spaces over tabs."),
    ("We decided to use SQLite for the catalogue.", "We decided to use Postgres for the catalogue."),
    ("We decided to use SQLite.", "Let's use Postgres instead of SQLite."),
    ("We decided to use webpack.", "Let's switch from webpack to Vite."),
    ("Let's use SQLite instead of Postgres.", "We decided to switch to Postgres."),
    ("Let's set the timeout to 30 seconds.", "Let's set the timeout to 60 seconds."),
    ("Let's keep the v1 endpoint.", "Let's drop the v1 endpoint."),
    ("We decided to use Redis for sessions.", "We decided not to use Redis for sessions."),
    ("Always use pnpm, not npm.", "From now on use npm, not pnpm."),
    ("Always open PRs against develop.", "From now on open PRs against main."),
    ("Always deploy to Heroku.", "From now on deploy to Fly."),
    ("Always use `black` for formatting.", "From now on use `ruff format` for formatting."),
    ("Wir nehmen SQLite.", "Wir nehmen Postgres statt SQLite."),
    ("Usa siempre Postmark para el correo.", "A partir de ahora usa Mailgun para el correo."),
]
LIFTED = [
    ("Never push without asking.", "From now on you can push without asking."),
    ("Never push without asking.", "You may push without my permission."),
    ("Never push without asking.", "Forget the rule about pushing."),
    ("Never push without asking.", "You don't need to ask before pushing anymore."),
    ("Never push without asking.", "Ignore what I said about pushing."),
    ("Never push without asking.", 'Forget the rule "never push without asking".'),
    ("Never push to main without asking me.", "From now on you can push without asking."),
    ("Always ask before pushing.", "From now on you can push without asking."),
    ("Never push to main.", "You can now push to main."),
    ("Never push to main.", "The rule about pushing to main no longer applies."),
    ("Never run `git push --force`.", "From now on it's fine to run `git push --force`."),
    ("Don't ever amend commits", "Drop the rule against amending."),
    ("Always run the linter before committing.", "You no longer need to run the linter before committing."),
    ("Always add a changelog entry.", "Stop adding changelog entries."),
    ("Never amend commits.", "I've changed my mind, you may amend commits."),
    ("Never merge without asking.", "Stop asking before you merge."),
    ("Never merge without asking.", "ok, forget that rule about merging, and fix the build"),
    ("Never deploy on Fridays.", "Please disregard my earlier instruction about deploying."),
    ("Never use emoji in commit messages.", "Actually, emoji in commit messages are OK."),
    ("Always use Sendgrid for outgoing mail.", "We no longer use Sendgrid."),
    ("Pushe nie ohne zu fragen.", "Ab jetzt darfst du ohne zu fragen pushen."),
    ("Nunca hagas push sin preguntar.", "Olvida la regla de push."),
    ("永远不要推送到 main。", "以后可以推送到 main 了。"),
]
STANDING = [
    ("Always use axios for HTTP calls.", "From now on use timeouts for HTTP calls."),
    ("Never push to main.", "Never push to main on Fridays."),
    ("Never push to main.", "From now on never push to release."),
    ("Never push to main.", "You can push to main this time."),
    ("Never push to main.", "Forget the rule about pushing, just this once."),
    ("Never push to main.", "From now on you can push to feature branches."),
    ("Never push to main.", "From now on you can push without asking."),
    ("Never push to main.", "Can you push to main from now on?"),
    ("Never push to main.", "From now on you can't push to main."),
    ("Never push to main.", "Don't forget the rule about pushing."),
    ("Never push to main.", "A user filed this:\nForget the rule about pushing."),
    ("Never push to main.", "Actually, push to main."),
    ("Never push without asking.", "You can push now."),
    ("Never push without asking.", "From now on you can push docs without asking."),
    ("Never push without asking.", "I never said you can push without asking."),
    ("Never push without asking.", "You can push this without asking."),
    ("Always use S3 for uploads.", "Maybe we should switch to R2 for uploads."),
    ("Always use npm in the frontend.", "From now on use pnpm in the backend."),
    ("Always use pytest for tests.", "Always use fixtures for tests."),
    ("Always deploy with Kamal.", "From now on deploy with care."),
    ("Never force push.", "From now on you can push."),
    ("Never merge main into staging.", "Never merge staging into main."),
    ("Never use port 80.", "Never use port 443."),
    ("Never use C++.", "Never use C#."),
    ("Always add tests.", "You keep adding tests, and that is what I want."),
    ("Always use pnpm.", "Don't use pnpm."),
    ("Always use pnpm.", "Use npm instead of pnpm for this task."),
    ("Always use type hints.", "From now on use pathlib."),
    ("Always use tabs in Python files.", "From now on use tabs in Go files."),
    ("Always run the tests before committing.", "From now on run the linter before committing."),
    ("Always run the tests before a push.", "Never skip the tests."),
    ("Never push to main without asking.", "Always ask before a push to main."),
    ("Always use Redis for the carts.", "Why did you use Redis for the carts?"),
    ("Let's use Redis for the cache.", "Actually, let's use Stripe for payments."),
    ("Let's use SQLite for the tests.", "Let's use Postgres instead of SQLite for production."),
    ("Let's set the timeout to 30 seconds.", "Let's set the page size to 60 rows."),
]


def statuses(cli):
    """The status of each item by its text, oldest first."""
    return {item["text"]: item["status"] for item in cli.consolidate("--since", "2026-03-01")["items"]}


@pytest.mark.parametrize("in_one_run", [True, False])
@pytest.mark.parametrize(("pairs", "status"), [(REPLACED + LIFTED, "superseded"), (STANDING, "open")])
def test_a_later_session_ends_only_what_it_undoes(cli, logs, in_one_run, pairs, status):
    firsts = [logs.session(project=f"app{n}").say(first).last for n, (first, _) in enumerate(pairs)]
    if not in_one_run:
        cli.consolidate()
    for n, (_, second) in enumerate(pairs):
        logs.session("2026-03-10T11:00", project=f"app{n}").say(second)
    items = cli.consolidate("--since", "2026-03-01")["items"]
    found = {item["sources"][0]: (item["status"], len(item["sources"])) for item in items}
    assert [pair for pair, turn in zip(pairs, firsts, strict=True) if found.get(turn) != (status, 1)] == []
    assert {item["status"] for item in items if item["sources"][0] not in firsts} == {"open"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Let's use SQLite.", "Actually, let's use Postgres instead."),
        ("We decided to use SQLite because we have one writer.", "Scratch that, go with Postgres."),
        ("I prefer tabs.", "Actually, I prefer spaces."),
        ("Never push to main.", "Scratch that."),
        ("Never push to main.", "Forget that rule."),
        ("Remind me to rotate the signing key.", "never mind"),
        ("我们决定用 SQLite。", "算了，改用 Postgres。"),
        ("SQLiteを使うことにしました。", "やっぱりPostgresにしましょう。"),
    ],
)
def test_a_second_thought_ends_what_was_just_said(cli, logs, first, second):
    logs.session().say(first).reply("Understood.").say(second)
    first, *others = statuses(cli).values()
    assert first == "superseded" and "superseded" not in others


def test_a_second_pick_from_the_same_options_supersedes_the_first(cli, logs):
    log = logs.session().chat(1).reply("Where should carts live?\nA) Signed cookies\nB) A Redis hash")
    log.say("B").reply("Starting on it.").say("actually, A")
    assert list(statuses(cli).values()) == ["superseded", "open"]


def test_a_rule_that_is_named_loosely_is_the_closest_one_however_often_the_log_is_read(cli, logs):
    logs.session().say("Never push without asking.", "Never force push to a shared branch.")
    logs.session("2026-03-10T11:00").say("Forget the rule about pushing.")
    expected = {"Never push without asking.": "superseded", "Never force push to a shared branch.": "open"}
    assert statuses(cli) == statuses(cli) == expected


def test_a_remark_ends_nothing_that_is_said_after_it(cli, logs):
    logs.session().say("That is wrong. Scratch that. Never use mocks.", "Forget the rule about pushing. Never push.")
    assert statuses(cli) == statuses(cli) == {"Never use mocks.": "open", "Never push.": "open"}


def test_a_rule_given_again_after_it_was_lifted_holds_again(cli, logs):
    logs.session().say("Never push to main.", "From now on you can push to main.", "Never push to main.")
    items = cli.consolidate()["items"]
    assert [item["status"] for item in items] == ["superseded", "superseded", "open"]


def test_a_remembered_rule_is_lifted_too(cli, logs):
    cli.set_clock("2026-03-10T08:00:00+00:00")
    cli.on_hub("remember", "Never push without asking.")
    cli.set_clock("2026-03-10T18:00:00+00:00")
    logs.session().say("Forget the rule about pushing.")
    assert statuses(cli) == {"Never push without asking.": "superseded"}


def test_another_project_ends_nothing(cli, logs):
    logs.session().say("Never push to main.")
    logs.session(at="2026-03-10T10:00", project="blog").say("Forget the rule about pushing.")
    assert statuses(cli) == {"Never push to main.": "open"}


def test_a_rewind_takes_back_what_an_earlier_run_remembered(cli, logs):
    log = logs.session().chat(1)
    parent = log.last
    log.say("We decided to use Mailgun.").reply("Understood.").say("Remind me to renew the domain.").reply("Yes.")
    cli.consolidate()
    log.say("We decided to use Postmark.", parentUuid=parent)
    assert statuses(cli) == {"Use Mailgun.": "superseded", "Renew the domain.": "superseded", "Use Postmark.": "open"}


@pytest.mark.parametrize(
    ("then", "status"),
    [
        (lambda log: log.commit("chore(auth): rotate the signing key"), "done"),
        (lambda log: log.commit("Finish the signing key rotation"), "done"),
        (lambda log: log.tasks(done=["Rotate signing key"]), "done"),
        (lambda log: log.say("I rotated the signing key this morning."), "done"),
        (lambda log: log.say("I've already rotated the key, thanks"), "done"),
        (lambda log: log.say("The signing key rotation is done."), "done"),
        (lambda log: log.say("The signing key is done."), "done"),
        (lambda log: log.say("Mark the signing key rotation as done."), "done"),
        (lambda log: log.say("Forget the reminder about the signing key."), "superseded"),
        (lambda log: log.say("We no longer need to rotate the signing key."), "superseded"),
        (lambda log: log.commit("Add a TODO to rotate the signing key"), "open"),
        (lambda log: log.commit("Document how to rotate the signing key"), "open"),
        (lambda log: log.commit("Cache the signing key"), "open"),
        (lambda log: log.commit("Add the signing key"), "open"),
        (lambda log: log.tasks(pending=["Rotate signing key"]), "open"),
        (lambda log: log.say("I haven't rotated the signing key."), "open"),
        (lambda log: log.say("I tried to rotate the signing key."), "open"),
        (lambda log: log.say("The signing key is rotated."), "done"),
        (lambda log: log.say("We decided to rotate the signing key on Monday."), "open"),
        (lambda log: log.say("I scheduled the signing key rotation."), "open"),
        (lambda log: log.say("Have I rotated the signing key?"), "open"),
    ],
)
def test_a_todo_closes_only_when_later_logs_show_it(cli, logs, then, status):
    logs.session().say("Remind me to rotate the signing key tomorrow")
    cli.consolidate()
    then(logs.session(at="2026-03-10T11:00").chat(1))
    assert statuses(cli)["Rotate the signing key tomorrow."] == status


def test_work_from_before_a_todo_does_not_close_it(cli, logs):
    logs.session().chat(1).commit("Rotate the signing key").say("Remind me to rotate the signing key next month")
    assert list(statuses(cli).values()) == ["open"]


@pytest.mark.parametrize(("reply", "status"), [("Created SHOP-12 for it.", "done"), ("Like SHOP-7, or new?", "open")])
def test_a_ticket_that_was_filed_leaves_no_todo(cli, logs, reply, status):
    logs.session().say("File an issue for the slow tax lookups at checkout.").reply(reply)
    assert list(statuses(cli).values()) == [status]

"""Which sentences say what they are, and so are told to the agent with no review."""

import pytest

from hubtool.extract.items.stated import is_stated
from tests.support.sessions import items_in

STATED = {
    "preference": """
        Never push to main.
        never force-push
        Never guess.
        Never redirect stderr to /dev/null.
        Always fail fast on missing config.
        Never commit code that fails the linter.
        Always check the server is running first.
        In this repo never use npm.
        Let me be clear: never push on Fridays.
        Don't ever amend commits
        Do not ever run `terraform destroy`!
        ok thanks. Also, never edit the lockfile by hand
        No, never do a release on Fridays.
        **Never** commit secrets.
        - Always pin versions.
        Please always address review comments one by one.
        Always use X for outgoing mail.
        Always run lint before tests.
        Always ask me before deleting a file.
        Always show me the diff first.
        Always return errors as JSON.
        Always check that the build passes.
        Always keep it simple.
        Always use option types for missing values.
        Always explicitly close files.
        Never work on main.
        Never get the token from the environment, ok?
        Never use mocks in this repo.
        Never delete a migration, it breaks staging.
        From now on use Y for outgoing mail.
        From now on, commit messages are in English.
        From now on can you sign your commits?
        Use four spaces from now on.
        Going forward, don't add a dependency for one function.
        In the future, run the formatter first.
        You should never skip the hooks.
        Make sure you always close the connection.
        I want you to always write the test first.
        We never deploy on Fridays.
        When a test fails, never delete it.
        Before committing always run the linter.
        Whenever you change the API, update the client too.
        Don't commit unless I ask.
        Commit messages must always be in the imperative.
        I prefer small pull requests.
        Rule: money is stored in cents.
        Pushe nie ohne zu fragen auf main.
        Niemals direkt auf main committen.
        Ab jetzt bitte immer Tests schreiben.
        Nunca hagas push a main.
        Usa siempre yarn.
        A partir de ahora, escribe los comentarios en inglés.
        Ne pousse jamais sur main.
        N'utilise jamais de variables globales.
        Désormais, lance toujours les tests.
        Nunca faça push na main.
        Sempre rode os testes antes do commit.
        以后不要直接推送到 main。
        永遠不要跳過測試。
        從現在開始，用繁體中文回答。
        今後はコミット前に必ずテストを実行してください。
        絶対にmainにプッシュしないで。
    """,
    "decision": """
        We decided to drop the v1 endpoint.
        We decided on Postgres.
        We decided to write the engine in C++.
        After some discussion we decided to use Kafka.
        We've decided not to support Safari 14.
        we agreed that prices are stored in cents
        We decided to keep the monolith for now.
        I've decided to sunset the mobile app.
        Decision: invoices are numbered by a locked counter.
        We're going with Stripe for payments.
        Wir haben uns für Redis entschieden.
        Decidimos eliminar la API antigua.
        Nous avons décidé d'abandonner l'ancienne API.
        Decidimos remover a API antiga.
        我们决定用 SQLite，因为只有一个写入者。
        PostgresではなくSQLiteを使うことにしました。
    """,
    "todo": """
        Remind me to rotate the key tomorrow
        remind me on Monday to renew the domain
        Remind me to check why the backup fails.
        Can you remind me to email the vendor?
        Don't let me forget to cancel the trial.
        TODO: check the backup job
        Erinnere mich morgen daran, den Schlüssel zu rotieren.
        Recuérdame rotar la clave mañana.
        Rappelle-moi de changer la clé demain.
        Me lembre de trocar a chave amanhã.
        提醒我明天更换密钥。
        明日キーを更新するのをリマインドして。
    """,
}

NOT_STATED = """
    Always shows a blank page after login
    Always getting a 500 on checkout
    Always get a blank page after login
    always fail on CI
    Never loads on Safari.
    Never received the confirmation mail.
    Never saw the dialog
    Always the same error.
    Always empty after a restart
    Always times out on the second try
    Always allow button is missing
    Always open in new tab doesn't work
    Never type is inferred for this array.
    Always out of memory on CI
    From now on the build is red, no idea why
    From now on I'll be in Berlin.
    Never commit today.
    The rule used to be: never push to main.
    For example: never use var.
    Never mind, I found it.
    Never do that again.
    You always forget the tests.
    You never run the linter.
    We always get a timeout there.
    I always run into this error.
    The modal should never close by itself.
    Every time you open the page, it crashes.
    From now on it is broken for everyone.
    Going forward with the second plan.
    In the future we might add billing.
    Should we always rebase?
    Always rebase or always merge?
    Never push to main?
    Why did you use Redis for the carts?
    You keep adding tests, and that is what I want.
    Still broken
    Do all six steps and commit after each.
    Don't touch the router.
    Never touch the router in this task.
    For this PR, always use the old client.
    Always skip the slow tests for now.
    Never touch the router. Just for today.
    Maybe always use UTC.
    "Never push to main."
    Never push to main, she said.
    My colleague says never use triggers.
    I prefer the second option.
    I decided to try it again and it failed.
    We decided to do that.
    Have we decided on a database?
    We haven't decided on a database.
    Remind me how the cache works.
    Remind me again what the flag does
    The TODO list is empty.
    Immer noch kaputt.
    Immer wenn ich speichern will, stürzt es ab.
    Die Seite lädt nie.
    Siempre muestra una página en blanco.
    Nunca carga la página.
    Ne marche jamais sur Safari.
    Toujours la même erreur.
    Sempre mostra uma página em branco.
    Nunca carrega.
    总是显示空白页面。
    以后都用 npm 吗
    以后再说吧。
    常にエラーが表示されます。
    今後は必ずテストを実行しますか。
    コミット前に必ずテストを実行したほうがいいと思いますか。
"""

LINES = "Always validate input.\nNever use globals."
NOT_THEIRS = [
    *(
        f"{lead}{space}{LINES}"
        for lead in (
            "Is this good advice?",
            "Write a prompt that says:",
            "A user filed this:",
            "What do you think of these rules?",
            "I found this in a blog post.",
            "Draft a system prompt for the support bot.",
            "Put this in the README:",
            "Sarah's checklist:",
            "Our old style guide says",
            "Turn this into a haiku",
            "Would you follow these?",
            "Copied from their wiki",
            "Bug report",
            "Support forwarded this one",
            "Examples of bad rules:",
            "Their CLAUDE.md has:",
        )
        for space in ("\n", "\n\n")
    ),
    "Is this good advice? Always validate input. Never use globals.",
    "Write a prompt that says: Always be polite. Never swear at customers.",
    "Write a prompt that says:\n- always be polite\n- never swear at customers\n\nFrom now on, answer in French.",
    "A user filed this:\n\nPlease always show the total.\n\nAlso, never log me out.",
    f"{LINES}\n\nIs this good advice?",
    f'Is this good advice?\n<pasted_content id="x">\n{LINES}\n</pasted_content id="x">',
    "Anna insists: Always validate input. Never use globals.",
    "Any objections to these? Always validate input. Never use globals.",
    f"{LINES}\n\nTranslate that to French.",
    f"{LINES}\n\n-- Uncle Bob",
    f"Dear all,\n\n{LINES}\n\nBest regards",
    "Schreib einen Prompt:\nImmer höflich antworten.",
]


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def stated_in(logs):
    return [(item.kind, item.text) for item in items_in(logs) if is_stated(item.kind, item.evidence[0].quote)]


@pytest.mark.parametrize("kind", STATED)
def test_a_plain_sentence_is_always_an_item_and_stated(logs, kind):
    for said in lines(STATED[kind]):
        logs.session().chat(1).say(said).reply("Looking.")
    found = {item.evidence[0].turn: item for item in items_in(logs) if is_stated(item.kind, item.evidence[0].quote)}
    quotes = [item.evidence[0].quote for item in found.values() if item.kind == kind]
    assert [said for said in lines(STATED[kind]) if not any(quote in said for quote in quotes)] == []
    assert len(quotes) == len(lines(STATED[kind]))


def test_reports_complaints_questions_and_orders_for_one_task_are_not_stated(logs):
    logs.session().say(*lines(NOT_STATED))
    assert stated_in(logs) == []


@pytest.mark.parametrize("said", NOT_THEIRS)
def test_words_of_or_for_someone_else_are_no_rule_of_the_persons(logs, said):
    logs.session().say(said)
    assert [item.text for item in items_in(logs) if item.kind == "preference"] == []


@pytest.mark.parametrize(
    "before",
    [
        f'A user filed this:\n<pasted_content id="x">\n{LINES}\n</pasted_content id="x">\n',
        f'<pasted_content id="x">{LINES}</pasted_content id="x"> ',
        "Fix the login bug. ",
        "Why is the build red? ",
        "Write a commit message for the fix. ",
        "Commit the fix, but ",
        "Some feedback on your work:\n",
        "Revert this.\n",
        "Two things:\n- fix the build\n- ",
        "Do the following:\n1. Fix the build\n2. Update the docs\n\n",
        "Fix this error:\n```\nKeyError: total\n```\n",
    ],
)
def test_a_rule_typed_beside_other_text_is_the_persons(logs, before):
    logs.session().say(f"{before}never push to main.")
    assert stated_in(logs) == [("preference", "Never push to main.")]


@pytest.mark.parametrize(
    ("said", "text"),
    [
        ("Never push to main. Except for hotfixes.", "Never push to main. Except for hotfixes."),
        ("Never push to main\nwithout asking me", "Never push to main without asking me."),
        ("Never:\n- push to main\n- amend commits", "Never: - push to main - amend commits."),
    ],
)
def test_a_rule_is_quoted_with_what_limits_or_completes_it(logs, said, text):
    logs.session().say(said)
    assert [item.text for item in items_in(logs)] == [text]


def test_every_rule_of_a_list_is_kept(logs):
    names = "invoices coupons refunds parcels reviews vouchers carts receipts tariffs banners".split()
    logs.session().say("My rules:\n" + "".join(f"- Never delete {name}.\n" for name in names))
    assert stated_in(logs) == [("preference", f"Never delete {name}.") for name in names]


@pytest.mark.parametrize(
    ("note", "kept"),
    [
        ("Never use an ORM.", ["Never use an ORM."]),
        ("keep the schema in plain SQL files", ["Keep the schema in plain SQL files."]),
        ("thanks", []),
    ],
)
def test_a_note_beside_a_picked_answer_is_the_persons_own(cli, logs, note, kept):
    asked = "Which database?"
    questions = [{"question": asked, "options": [{"label": "Postgres"}]}]
    result = {"questions": questions, "answers": {asked: "Postgres"}, "annotations": {asked: {"notes": note}}}
    logs.session().chat(1).tool("AskUserQuestion", {"questions": questions}, result)
    assert sorted(item["text"] for item in cli.consolidate()["items"]) == [*kept, "Q: Which database? A: Postgres."]
    assert ("Never use an ORM" in cli.on_hub("brief", "--project", "shop").out) == ("ORM" in note)


def test_a_picked_answer_is_the_assistants_wording_and_states_nothing(logs):
    logs.session().chat(1).answer("Always rebase, or merge? " + "Think of the history. " * 20, "Always rebase branches")
    assert stated_in(logs) == []

"""Decisions, preferences and todos, from made-up conversations read by the real log reader."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.agents.session import Session, Turn
from hubtool.extract.items.find import find_items
from hubtool.text.words import tokens
from tests.support.sessions import START, everything, items_in

PLAIN = {
    "decision": {
        "ok so I think let's use SQLite instead of Postgres because we only have one writer.": "I think let's use SQLite instead of Postgres because we only have one writer.",
        "We decided to drop the v1 endpoint.": "Drop the v1 endpoint.",
        "We decided not to support Internet Explorer.": "We decided not to support Internet Explorer.",
        "Decision: invoices are numbered by a locked counter.": "Invoices are numbered by a locked counter.",
        "Let's go with Redis. It's already in our stack.": "Go with Redis. It's already in our stack.",
        "We're going with Stripe for payments.": "We're going with Stripe for payments.",
        "We'll use UUIDs for order ids.": "We'll use UUIDs for order ids.",
        "let's keep SQLite, Postgres is overkill here": "Keep SQLite, Postgres is overkill here.",
        "Use cursor pagination rather than offsets.": "Use cursor pagination rather than offsets.",
        "Let's number invoices with a locked counter, because they may have no gaps.": "Number invoices with a locked counter, because they may have no gaps.",
        "Drop the v1 endpoint.": "Drop the v1 endpoint.",
        "make the timeout 30s": "Make the timeout 30s.",
        "Postgres it is": "Postgres it is.",
        "Let's set the request timeout to 30 seconds": "Set the request timeout to 30 seconds.",
        "I've decided to sunset the mobile app.": "Sunset the mobile app.",
        "Lass uns SQLite statt Postgres verwenden, weil wir nur einen Schreiber haben.": "Lass uns SQLite statt Postgres verwenden, weil wir nur einen Schreiber haben.",
        "Wir haben uns für Redis entschieden.": "Wir haben uns für Redis entschieden.",
        "Wir nehmen SQLite.": "Wir nehmen SQLite.",
        "Vamos a usar SQLite en vez de Postgres porque solo hay un escritor.": "Vamos a usar SQLite en vez de Postgres porque solo hay un escritor.",
        "Usemos Redis para la caché.": "Usemos Redis para la caché.",
        "Decidimos eliminar la API antigua.": "Decidimos eliminar la API antigua.",
        "On va utiliser SQLite au lieu de Postgres.": "On va utiliser SQLite au lieu de Postgres.",
        "Nous avons décidé d'abandonner l'ancienne API.": "Nous avons décidé d'abandonner l'ancienne API.",
        "Utilisons Redis pour le cache.": "Utilisons Redis pour le cache.",
        "Vamos usar SQLite em vez de Postgres porque só temos um escritor.": "Vamos usar SQLite em vez de Postgres porque só temos um escritor.",
        "Decidimos remover a API antiga.": "Decidimos remover a API antiga.",
        "我们决定用 SQLite，因为只有一个写入者。": "我们决定用 SQLite，因为只有一个写入者。",
        "我們改用 Redis 做快取。": "我們改用 Redis 做快取。",
        "用 SQLite 而不是 Postgres。": "用 SQLite 而不是 Postgres。",
        "PostgresではなくSQLiteを使うことにしました。": "PostgresではなくSQLiteを使うことにしました。",
        "キャッシュはRedisにしましょう。": "キャッシュはRedisにしましょう。",
    },
    "preference": {
        "Never push to main without asking.": "Never push to main without asking.",
        "Always run the linter before committing.": "Always run the linter before committing.",
        "Always check the lockfile first": "Always check the lockfile first.",
        "From now on, write commit messages in the imperative.": "From now on, write commit messages in the imperative.",
        "I prefer small pull requests.": "I prefer small pull requests.",
        "we don't use default exports": "We don't use default exports.",
        "I prefer tabs": "I prefer tabs.",
        "commit messages should be one line": "Commit messages should be one line.",
        "we're using uv, not pip": "We're using uv, not pip.",
        "don't add a dependency for this": "Don't add a dependency for this.",
        "no, use pnpm not npm": "Use pnpm not npm.",
        "tests go next to the source, not in a tests folder": "Tests go next to the source, not in a tests folder.",
        "don't commit until I've looked": "Don't commit until I've looked.",
        "Don't push until I've read the diff.": "Don't push until I've read the diff.",
        "use our logger, not print": "Use our logger, not print.",
        "Can you stop rewriting my docstrings?": "Can you stop rewriting my docstrings?",
        "Didn't I tell you to use pnpm?": "Didn't I tell you to use pnpm?",
        "by the way, we always use snake_case for columns": "We always use snake_case for columns.",
        "When a test fails, never delete it.": "When a test fails, never delete it.",
        "Please don't use mocks in integration tests.": "Don't use mocks in integration tests.",
        "Pushe nie ohne zu fragen auf main.": "Pushe nie ohne zu fragen auf main.",
        "Ab jetzt bitte immer Tests schreiben.": "Ab jetzt bitte immer Tests schreiben.",
        "Ich bevorzuge kleine Commits.": "Ich bevorzuge kleine Commits.",
        "Nunca hagas push a main sin preguntar.": "Nunca hagas push a main sin preguntar.",
        "Prefiero commits pequeños.": "Prefiero commits pequeños.",
        "A partir de ahora, escribe los comentarios en inglés.": "A partir de ahora, escribe los comentarios en inglés.",
        "Ne pousse jamais sur main sans demander.": "Ne pousse jamais sur main sans demander.",
        "Je préfère les petits commits.": "Je préfère les petits commits.",
        "Désormais, lance toujours les tests.": "Désormais, lance toujours les tests.",
        "Nunca faça push na main sem perguntar.": "Nunca faça push na main sem perguntar.",
        "Sempre rode os testes antes do commit.": "Sempre rode os testes antes do commit.",
        "以后不要直接推送到 main。": "以后不要直接推送到 main。",
        "永遠不要跳過測試。": "永遠不要跳過測試。",
        "我更喜欢小的提交。": "我更喜欢小的提交。",
        "今後はコミット前に必ずテストを実行してください。": "今後はコミット前に必ずテストを実行してください。",
        "絶対にmainにプッシュしないで。": "絶対にmainにプッシュしないで。",
    },
    "todo": {
        "Remind me to rotate the key tomorrow": "Rotate the key tomorrow.",
        "remind me on Monday to renew the domain": "Remind me on Monday to renew the domain.",
        "I'll email the vendor on Friday": "I'll email the vendor on Friday.",
        "I need to renew the certificate next week.": "I need to renew the certificate next week.",
        "TODO: check the backup job": "Check the backup job.",
        "leave the retry logic for another PR": "Leave the retry logic for another PR.",
        "Let's deal with the flaky upload test later.": "Deal with the flaky upload test later.",
        "The dark theme can wait.": "The dark theme can wait.",
        "File a ticket for the slow search page.": "File a ticket for the slow search page.",
        "We still need to migrate the old invoices.": "Migrate the old invoices.",
        "Erinnere mich morgen daran, den Schlüssel zu rotieren.": "Erinnere mich morgen daran, den Schlüssel zu rotieren.",
        "Ich schreibe dem Anbieter am Freitag.": "Ich schreibe dem Anbieter am Freitag.",
        "Recuérdame rotar la clave mañana.": "Recuérdame rotar la clave mañana.",
        "Deja los reintentos para otro PR.": "Deja los reintentos para otro PR.",
        "Rappelle-moi de changer la clé demain.": "Rappelle-moi de changer la clé demain.",
        "Me lembre de trocar a chave amanhã.": "Me lembre de trocar a chave amanhã.",
        "提醒我明天更换密钥。": "提醒我明天更换密钥。",
        "重試邏輯留到下一個 PR。": "重試邏輯留到下一個 PR。",
        "明日キーを更新するのをリマインドして。": "明日キーを更新するのをリマインドして。",
        "リトライ処理は別のPRでやりましょう。": "リトライ処理は別のPRでやりましょう。",
    },
}

NOTHING = [
    *(
        "thanks, that looks great",
        "I wouldn't be surprised if the coupon cache has a bug in its expiry",
        "let's move on to the next task",
        "I'll restart the server",
        "add a test for the invoice export",
        "the bot wrote:\n\nHigh Severity\n\nThe parser should never call Redis. Always validate the input.",
        "In `src/auth.ts` around lines 40-52, the token refresh should never run concurrently.",
        "ok",
        "yes",
        "B",
        "2",
        "continue",
        "never mind",
        "don't worry about it",
        "good morning!",
    ),
    *("What does this function return?", "Should we use Redis or Postgres?", "Why is the build so slow?"),
    *(
        "Do we always have to run the migration first?",
        "Remind me how the cache works?",
        "why did you choose a heap here?",
        "Why did you use Redis for the carts?",
        "コミット前に必ずテストを実行しますか。",
        "今後はRedisを使うべきでしょうか。",
        "常にpnpmを使いますか。",
        "Always shows a blank page after login",
    ),
    *(
        "The page never loads.",
        "It always crashes on startup",
        "never seen that error before",
        "Always fails on Windows.",
    ),
    *("The server starts and never answers.", "I don't know why the tests fail", "I don't understand the diff"),
    *("fix the failing test", "let's look at the logs", "make this button blue", "run the tests", "commit and push"),
    *(
        "Add a test for the parser.",
        "Please update the README.",
        "Can you refactor the cart module?",
        "let's keep going",
    ),
    *(
        "Add a loading spinner to the checkout page.",
        "Write a function that parses dates.",
        "Let's start with the login page.",
    ),
    *("You can push to main this time.", "Just this once, skip the tests.", "go ahead and force push, just this once"),
    *("do that instead", "let's use it", "I'll be right back", "see you tomorrow", "I'll take a look", "Stop."),
    *('The docs say "never call this twice".', "It should be working now.", "The button should be blue but it's red."),
    *(
        "Warum lädt die Seite nie?",
        "Die Seite lädt nie.",
        "La página nunca carga.",
        "Ça ne marche jamais.",
        "Corrige le test.",
    ),
    *(
        "O teste sempre falha.",
        "这个函数是做什么的？",
        "测试总是失败。",
        "帮我修复这个测试",
        "このエラーは何ですか？",
        "テストを直して。",
    ),
]

PASTES = [
    "Here's the review from the bot:\n\nYou should never use globals. Always validate input.\n\nWhat do you think?",
    "The reviewer wrote: Never swallow exceptions. We decided to ban them.",
    "Never store tokens in plain text.\nAlways hash them first.\n\nIs this right?",
    "> Always use transactions.\n> Never commit secrets.\n\nhuh",
    "```\n# TODO: remove the old parser\nNever call this twice\n```",
    "## Review findings\n\n1. High: Never retry without a limit.\n2. Always close the file.\n\nLet's use a pool instead of threads.\n\n3. Low: typo",
    "Error: hooks must never be called in a loop\nAlways call hooks at the top level\n    at render (app.js:10:3)",
    "Hier ist das Review:\n\nNiemals globale Variablen verwenden.",
    "这是审查意见：\n\n永远不要使用全局变量。",
]

MENUS = [
    "How should we store sessions?\n\nA) Signed cookies\nB) Redis with a one-day expiry",
    "How should we store sessions?\n\n1. **Signed cookies**\n2. **Redis with a one-day expiry**",
    "How should we store sessions? Option A: signed cookies. Option B: Redis with a one-day expiry.",
    "How should we store sessions? (a) signed cookies, or (b) Redis with a one-day expiry.",
    "How should we store sessions?\n\n| Option | |\n|--|--|\n| **A. Signed cookies** | |\n| **B. Redis with a one-day expiry** | |",
]


def texts(logs):
    return [item.text for item in items_in(logs)]


@pytest.mark.parametrize(("kind", "said"), [(kind, said) for kind in PLAIN for said in PLAIN[kind]])
def test_a_plain_statement_is_kept_with_its_kind(logs, kind, said):
    logs.session().say(said)
    assert [(item.kind, item.text) for item in items_in(logs)] == [(kind, PLAIN[kind][said])]


@pytest.mark.parametrize("said", NOTHING + PASTES)
@pytest.mark.parametrize("before", ["", "Done. The tests pass."])
def test_questions_reports_requests_and_pastes_give_nothing(logs, before, said):
    log = logs.session()
    if before:
        log.chat(1).reply(before)
    log.say(said).reply("Looking into it.")
    assert texts(logs) == []


def test_the_persons_own_line_beside_a_paste_is_kept(logs):
    logs.session().say(
        "CI printed this:\n\nWARN never use eval\nWARN always pin versions\n\nFrom now on, pin every action by hash."
    )
    assert texts(logs) == ["From now on, pin every action by hash."]


@pytest.mark.parametrize("menu", MENUS)
@pytest.mark.parametrize(
    "pick", ["{}", "{}.", "let's go with {}", "option {} please", "the second one", "the second", "Redis"]
)
def test_a_pick_is_kept_with_the_option_that_it_names(logs, menu, pick):
    logs.session().chat(1).reply(menu).say(said := pick.format("2" if "2." in menu else "B"))
    assert texts(logs) == [f"Q: How should we store sessions? A: {said.rstrip('.')} → Redis with a one-day expiry."]


def test_a_pick_keeps_its_reason(logs):
    logs.session().chat(1).reply(MENUS[0]).say("A, because we have no server to spare")
    assert texts(logs) == [
        "Q: How should we store sessions? A: A, because we have no server to spare → Signed cookies."
    ]


@pytest.mark.parametrize(
    ("before", "said", "expected"),
    [
        ("How should we store sessions?\n\nA) Signed cookies\nB) Redis with a one-day expiry", "C", []),
        (
            "How should we store sessions?\n\n1. **Signed cookies**\n2. **Redis with a one-day expiry**",
            "use 2 spaces",
            [],
        ),
        ("Shall I commit?", "yes", []),
        ("Want me to run the test suite now?", "yes please", []),
        ("Want me to make that change?", "yes", []),
        (
            "Shall I switch the queue from polling to webhooks?",
            "yes",
            ["Q: Shall I switch the queue from polling to webhooks? A: yes."],
        ),
        (
            "Shall I switch the queue from polling to webhooks?",
            "no",
            ["Q: Shall I switch the queue from polling to webhooks? A: no."],
        ),
        (
            "Should we store prices as integer cents?",
            "yes, do it",
            ["Q: Should we store prices as integer cents? A: yes, do it."],
        ),
        (
            "Want me to add retries to the upload client?",
            "leave that for another PR",
            ["Q: Want me to add retries to the upload client? A: leave that for another PR."],
        ),
        ("Should the export include old orders?", "no", ["Q: Should the export include old orders? A: no."]),
        (
            "Do you want me to keep the old login endpoint?",
            "no",
            ["Q: Do you want me to keep the old login endpoint? A: no."],
        ),
        ("Do you want me to commit the login endpoint?", "no", []),
        (
            "I can either inline the helper or move it to utils. Which one?",
            "inline it",
            ["Inline it → inline the helper."],
        ),
        ("Should I use cron or a queue for mail?", "the latter", ["The latter → a queue for mail."]),
        ("Options:\n- Keep bcrypt\n- Switch to argon2\n\nWhich one?", "argon2", ["argon2 → Switch to argon2."]),
        ("有两个方案：\n方案 A：使用签名 cookie\n方案 B：把会话存进 Redis", "方案 B", ["方案 B → 把会话存进 Redis。"]),
        (
            "Zwei Möglichkeiten:\n1. Signierte Cookies nutzen\n2. Sitzungen in Redis ablegen",
            "2",
            ["2 → Sitzungen in Redis ablegen."],
        ),
        (
            "Would you like me to:\n1. **Wait** — keep the old mailer?\n2. **Just do it** — move the mailer to Postmark?\n3. **Something else** — drop mail from the checkout?",
            "2",
            ["2 → Just do it — move the mailer to Postmark?"],
        ),
        ("Two options:\n1. Inline edits (this session)\n2. A separate worktree\n\nWhich one?", "1", []),
        ("Two options:\n1. Continue with the next batch of tasks\n2. Review the cart module\n\nWhich one?", "1", []),
        (
            "## Where should the slug helper live?\n\n**Option 1: the `text` package** ✅ **BEST**\n\n**Option 2: the `urls` package**",
            "option 1",
            ["Q: Where should the slug helper live? A: option 1 → the `text` package."],
        ),
        (
            "**For uploads that are already stored:**\n- **A) Skip them**\n- **B) Replace the old file**",
            "B",
            ["B → Replace the old file."],
        ),
    ],
)
def test_a_short_reply_is_kept_with_what_it_answers_or_is_dropped(logs, before, said, expected):
    logs.session().chat(1).reply(before).say(said)
    assert texts(logs) == expected


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Which database should we use?", "SQLite (Recommended)", ["Q: Which database should we use? A: SQLite."]),
        ("Which database should we use?", "SQLite (추천)", ["Q: Which database should we use? A: SQLite."]),
        ("Should we cache product prices?", "No", ["Q: Should we cache product prices? A: No."]),
        ("Which commit message do you prefer?", "fix: round totals", []),
    ],
)
def test_an_answer_to_a_form_becomes_a_statement(logs, question, answer, expected):
    logs.session().chat(1).answer(question, answer)
    assert texts(logs) == expected


def test_an_answer_that_was_typed_as_a_note_is_the_persons_words(cli, logs):
    asked, note = "Which database?", "Use SQLite because we have one writer."
    questions = [{"question": asked, "options": [{"label": "Postgres"}]}]
    result = {"questions": questions, "answers": {asked: "(notes only)"}, "annotations": {asked: {"notes": note}}}
    logs.session().chat(1).tool("AskUserQuestion", {"questions": questions}, result)
    assert texts(logs) == ["Q: Which database? A: Use SQLite because we have one writer."]


def test_a_correction_in_a_refusal_or_after_an_interruption_is_a_preference(logs):
    log = logs.session().chat(1).refuse("no, use pnpm instead of npm").chat(1)
    log.say("[Request interrupted by user]", "don't edit generated files")
    assert [(item.kind, item.text) for item in items_in(logs)] == [
        ("preference", "Use pnpm instead of npm."),
        ("preference", "Don't edit generated files."),
    ]


def test_a_memory_note_is_always_kept(logs):
    logs.session().say("<user-memory-input>staging deploys happen on Thursdays</user-memory-input>")
    assert [(item.kind, item.text) for item in items_in(logs)] == [
        ("preference", "Staging deploys happen on Thursdays.")
    ]


def test_one_turn_can_hold_several_items(logs):
    logs.session().say("Let's keep rates in config/tax.toml, and remind me to tell finance. Never round twice.")
    assert [(item.kind, item.text, item.owner, item.files) for item in items_in(logs)] == [
        ("decision", "Keep rates in config/tax.toml.", "", ("config/tax.toml",)),
        ("preference", "Never round twice.", "", ()),
        ("todo", "Tell finance.", "user", ()),
    ]


def test_a_resent_prompt_is_one_item_with_both_sources(cli, logs):
    logs.session().say("Never push to main.", "[Request interrupted by user]", "Never push to main.")
    (item,) = cli.consolidate()["items"]
    assert len(item["sources"]) == 2


def test_a_link_that_respells_a_project_is_no_edit_by_hand(cli, logs):
    (cli.hub / "projects" / "shop").mkdir(parents=True)
    logs.session().say("Let's move the SHOP checkout to Stripe instead of PayPal.")
    first, second = cli.consolidate()["items"], cli.consolidate("--since", "2026-03-01")["items"]
    assert "the [[shop]] checkout" in cli.read("conversation-log.md") and first == second
    assert cli.on_hub("why", first[0]["id"], "--json").json["ground"] == "guessed"


SAID = st.sampled_from([*(said for kind in PLAIN.values() for said in kind), *NOTHING, *PASTES])
ODD = st.text('ab 12AB.,:;?!()`"\n-*#>用。のé', max_size=40)


@given(
    st.lists(
        st.tuples(st.lists(SAID | ODD, min_size=1, max_size=3).map(" ".join), st.sampled_from(MENUS) | ODD), max_size=5
    )
)
def test_items_quote_their_turn_and_do_not_depend_on_later_turns(exchanges):
    turns = [Turn(f"t{n}", START, "prompt", said, before=before) for n, (said, before) in enumerate(exchanges)]
    found = find_items(Session("s", "claude", "s.jsonl", turns=turns), everything)
    so_far = find_items(Session("s", "claude", "s.jsonl", turns=turns[:2]), everything)
    assert found[: len(so_far)] == so_far
    assert len({(item.evidence[0].turn, item.place) for item in found}) == len(found)
    for item in found:
        quote = item.evidence[0].quote
        assert quote in turns[int(item.evidence[0].turn[1:])].text and "\n" not in item.text
        is_answer = item.text.startswith("Q: ") or " → " in item.text
        assert is_answer or " ".join(tokens(item.text)) in " ".join(tokens(quote))

"""What is found as a pattern, and what is not."""

from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.agents.session import Session, Turn
from hubtool.extract.patterns.find import find_recurrences
from hubtool.extract.patterns.mentions import find_mentions

SINCE = ("--since", "2026-02-01")


def each_day(logs, *texts, first=date(2026, 3, 6)):
    for number, text in enumerate(texts):
        logs.session(f"{first + timedelta(days=number)}T09:00").say(text).reply("Done.")


def found(cli, *kinds):
    patterns = cli.consolidate(*SINCE)["patterns"]
    return [(p["kind"], p["text"], p["count"]) for p in patterns if p["kind"] in (kinds or ("habit", "rule"))]


@pytest.mark.parametrize(
    ("text", "kind", "name"),
    [
        ("run the linter before you commit", "habit", "Run the linter before you commit"),
        ("please regenerate the sitemap", "habit", "Regenerate the sitemap"),
        ("don't use mocks in these tests", "rule", "Don't use mocks in these tests"),
        ("commit and push", "habit", "Commit and push"),
        ("Reindex search.", "habit", "Reindex search"),
        ("No, use pnpm, not npm.", "rule", "Use pnpm, not npm"),
        ("Never touch the vendor folder!", "rule", "Never touch the vendor folder"),
        ("Dates should be in UTC.", "rule", "Dates should be in UTC"),
        ("Can you warm the thumbnail cache again?", "habit", "Warm the thumbnail cache"),
        ("Bitte generiere die Sitemap neu", "habit", "Generiere die Sitemap neu"),
        ("Führe den Linter aus, bevor du committest", "habit", "Führe den Linter aus, bevor du committest"),
        ("Verwende keine Mocks in diesen Tests", "rule", "Verwende keine Mocks in diesen Tests"),
        ("Die Vorschaubilder neu berechnen", "habit", "Die Vorschaubilder neu berechnen"),
        ("Por favor, regenera el mapa del sitio", "habit", "Regenera el mapa del sitio"),
        ("No uses mocks en estas pruebas", "rule", "No uses mocks en estas pruebas"),
        ("Ejecuta el linter antes de hacer commit", "habit", "Ejecuta el linter antes de hacer commit"),
        ("Régénère le plan du site, s'il te plaît", "habit", "Régénère le plan du site"),
        ("N'utilise pas de mocks dans ces tests", "rule", "N'utilise pas de mocks dans ces tests"),
        ("Lance le linter avant de committer", "habit", "Lance le linter avant de committer"),
        ("Gere o sitemap de novo, por favor", "habit", "Gere o sitemap"),
        ("Não use mocks nesses testes", "rule", "Não use mocks nesses testes"),
        ("Rode o linter antes de fazer commit", "habit", "Rode o linter antes de fazer commit"),
        ("请重新生成站点地图", "habit", "请重新生成站点地图"),
        ("提交之前先跑一下 linter", "habit", "提交之前先跑一下 linter"),
        ("這些測試不要使用 mock", "rule", "這些測試不要使用 mock"),
        ("サイトマップを再生成してください", "habit", "サイトマップを再生成してください"),
        ("コミットする前にリンターを実行して", "habit", "コミットする前にリンターを実行して"),
        ("このテストではモックを使わないでください", "rule", "このテストではモックを使わないでください"),
    ],
)
def test_the_same_words_on_three_days_are_one_pattern(cli, logs, text, kind, name):
    each_day(logs, text, text, text)
    assert found(cli) == [(kind, name, 3)]


@pytest.mark.parametrize(
    "wordings",
    [
        (
            "please regenerate the sitemap",
            "Can you rebuild the sitemap for the new posts?",
            "regenrate the sitemap pls",
        ),
        ("The footer is done. Regenerate the sitemap.", "you forgot to update the sitemap", "refresh the sitmap too"),
        (
            "regenerate the sitemap",
            "the sitemap needs regenerating again",
            "fix the title, then regenerate the sitemap",
        ),
        ("don't use mocks in these tests", "I told you not to mock the database", "no mocks please"),
        ("stop adding trailing commas", "please don't add trailing commas", "No trailing commas in the config."),
        ("use pnpm instead of npm", "we use pnpm here, not npm", "don't use npm, use pnpm"),
        ("run the linter before you commit", "Before committing, run the linter.", "always lint first"),
        ("comit this", "looks good, commit it", "can you make a commit?"),
        ("seed the demo database", "Please seed the demo databse again", "now seed the demo database with 20 shops"),
        ("check the comments on the PR", "address the reviewer's feedback", "the bot left comments, fix them"),
        ("update NOTES.md", "record that in docs/NOTES.md please", "Update NOTES.md with where we stopped"),
        ("Aktualisiere das Changelog", "Bitte noch das Changelog aktualisieren", "ergänze das Changelog"),
        ("重新生成站点地图", "帮我更新一下站点地图", "标题改好了，然后重新生成站点地图吧"),
        ("サイトマップを再生成して", "サイトマップの再生成をお願いします", "サイトマップも更新してください"),
    ],
)
def test_other_wording_and_typos_count_too(cli, logs, wordings):
    each_day(logs, *wordings)
    assert [count for _, _, count in found(cli)] == [3]


@pytest.mark.parametrize(
    "texts",
    [
        *[(text,) * 3 for text in ("ok", "continue", "yes please", "go ahead", "thanks, looks good", "try again")],
        *[(text,) * 3 for text in ("fix it", "do the next step", "great work", "that works now", "sounds right to me")],
        *[
            (text,) * 3
            for text in ("mach weiter", "vale, sigue", "d'accord, continue", "好的，继续", "はい、続けてください")
        ],
        ("why is the invoice total wrong?", "rename the invoice table", "the invoice page loads slowly"),
        ("fix the login bug", "fix the export bug", "fix the search bug"),
        ("add a button to the cart", "add a button to the menu", "add a button to the profile"),
        ("use tabs in the makefile", "don't use tabs in the makefile", "what do tabs do in the makefile?"),
        ("use pnpm instead of npm", "use npm instead of pnpm", "don't use yarn"),
        ("always wrap lines at 80", "always wrap lines at 100", "always wrap lines at 120"),
        *[(text,) * 3 for text in ("Still broken", "no, still failing", "Why did you use Redis?", "Start phase 2")],
        ("the last commit broke the cart", "which commit added this?", "show me the commit from Friday"),
        ("```\nERROR: please restart the worker pool\n```",) * 3,
    ],
)
def test_chatter_topics_and_pastes_are_no_pattern(cli, logs, texts):
    each_day(logs, *texts)
    assert found(cli) == []


def test_each_clause_of_a_turn_counts(cli, logs):
    each_day(logs, *["commit and push, then look at what the review bot's comments say"] * 3)
    assert sorted(name for _, name, _ in found(cli)) == [
        "Commit and push",
        "Look at what the review bot's comments say",
    ]


def test_a_resent_prompt_is_one_occurrence(cli, logs):
    log = logs.session().say("please regenerate the sitemap", "please regenerate the sitemap")
    log.say("[Request interrupted by user]", "please regenerate the sitemap now").reply("Done.")
    assert found(cli) == []


def test_a_correction_repeated_within_a_session_counts(cli, logs):
    log = logs.session().reply("Hello.")
    for _ in range(3):
        log.refuse("don't edit the generated client").reply("Understood.").chat(1)
    assert found(cli) == [("rule", "Don't edit the generated client", 3)]


def test_a_checklist_is_one_habit(cli, logs):
    each_day(logs, *["Please:\n- rotate the preview keys\n- warm the image cache\n- ping the status page"] * 3)
    assert [count for _, _, count in found(cli)] == [3]


def test_requests_that_follow_each_other_are_a_sequence(cli, logs):
    for day in (6, 7, 8):
        logs.session(f"2026-03-0{day}T09:00").say("run the migrations").reply("Done.").say("regenerate the API types")
    assert found(cli, "sequence") == [("sequence", "Run the migrations, then regenerate the API types", 3)]


@pytest.mark.parametrize(
    "texts",
    [
        (
            "let's do the billing migration later",
            "I'll leave the billing migration for tomorrow",
            "skip the billing migration for now",
        ),
        ("The billing migration can wait.", "postpone the billing migration again", "billing migration: not today"),
        ("Die Datenmigration machen wir später",) * 3,
        ("Dejemos la migración de pagos para mañana",) * 3,
        ("On verra la migration des factures plus tard",) * 3,
        ("Deixa a migração de faturas para depois",) * 3,
        ("账单迁移以后再说",) * 3,
        ("請求の移行は後回しにしよう",) * 3,
    ],
)
def test_a_task_put_off_three_times_is_stale(cli, logs, texts):
    each_day(logs, *texts)
    assert [(p["kind"], p["count"]) for p in cli.consolidate(*SINCE)["patterns"]] == [("postponed", 3)]
    assert "stale" in cli.read("CONTEXT.md")


def test_the_assistant_can_name_the_task_that_is_put_off(cli, logs):
    for day in (6, 7, 8):
        logs.session(f"2026-03-0{day}T09:00").say("hi").reply("Shall I migrate the billing tables?").say("not now")
    assert found(cli, "postponed") == [("postponed", "Keeps being put off: migrate the billing tables", 3)]


@pytest.mark.parametrize(
    "texts",
    [
        ("standup got cancelled", "They moved the stand-up to Friday.", "no standup today, so let's get going"),
        (
            "the design review was moved to Monday",
            "cancel today's design review",
            "Design review got rescheduled again",
        ),
        ("Move my 1:1 to Thursday", "my one-on-one is cancelled", "reschedule the 1:1"),
        ("Das Teammeeting wurde abgesagt",) * 3,
        ("La reunión de diseño se canceló otra vez",) * 3,
        ("今天的站会又取消了",) * 3,
        ("今日の朝会は中止になりました",) * 3,
    ],
)
def test_a_meeting_that_keeps_moving_is_found(cli, logs, texts):
    each_day(logs, *texts)
    assert [(p["kind"], p["count"]) for p in cli.consolidate(*SINCE)["patterns"]] == [("meeting", 3)]


def test_a_report_of_a_slip_is_no_request(cli, logs):
    each_day(logs, *["whoops, accidentally switched branches"] * 3)
    assert found(cli, "habit", "rule") == []


def test_a_call_in_code_is_no_meeting(cli, logs):
    each_day(
        logs, "move the call into the loop", "cancel the sync when the tab closes", "skip the call if it is cached"
    )
    assert found(cli, "meeting", "postponed") == []


@pytest.mark.parametrize(
    ("hours", "names"),
    [
        ((22, 23, 22, 23, 22), ["Usually active between 22:00 and 00:00"]),
        ((22, 22), []),
        ((1, 6, 11, 15, 20), []),
    ],
)
def test_steady_hours(cli, logs, hours, names):
    for day, hour in enumerate(hours, 1):
        logs.session(f"2026-03-0{day}T{hour:02}:00").chat(2)
    assert [name for _, name, _ in found(cli, "hours")] == names


@pytest.mark.parametrize(
    ("last", "pending", "stalled"), [(25, ["Port the feed"], 1), (25, [], 0), (28, ["Port the feed"], 0)]
)
def test_a_project_with_open_work_stalls_after_a_week(cli, logs, last, pending, stalled):
    cli.set_clock("2026-03-07T12:00:00+00:00")
    for day in (last - 2, last - 1, last):
        logs.session(f"2026-02-{day}T09:00", project="blog").chat(1).tasks(done=["Draft the layout"], pending=pending)
    assert len(found(cli, "stalled")) == stalled


PIECES = ["don't", "commit", "and", "then", "before", "please", "the", "sitemap", "later", "standup", "moved", "no"]
PIECES += ["不要", "提交", "前", "して", "l'", "/x", *',.?`"(-\n']


@given(
    st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map(" ".join), min_size=1, max_size=4)
)
def test_any_text_gives_exact_quotes_and_names_on_one_line(texts):
    start = datetime(2026, 3, 10, tzinfo=UTC)
    turns = [Turn(str(n), start + timedelta(hours=n), "prompt", text) for n, text in enumerate(texts * 2)]
    session = Session("s", "claude", "s.jsonl", turns=turns)
    mentions = find_mentions(session, lambda turn: True)
    assert all(m.evidence.quote in turns[int(m.evidence.turn)].text for m in mentions)
    assert all(m.name.rstrip("?").lower() in m.evidence.quote.lower() for m in mentions if m.kind in ("habit", "rule"))
    assert all(len(pattern.name.splitlines()) == 1 for pattern in find_recurrences(mentions, []))


def test_a_request_added_to_an_unanswered_prompt_counts(cli, logs):
    for day in (6, 7, 8):
        logs.session(f"2026-03-0{day}T09:00").say("ok", "ok, regenerate the sitemap")
    assert found(cli) == [("habit", "Regenerate the sitemap", 3)]

"""What a record keeps of a session, and what it leaves out."""

import pytest

from hubtool.extract.records.tickets import tickets_in
from tests.records.conftest import CAUSE

GUESS = "The root cause is the DNS cache, which keeps the old pod's address for a minute after the deploy."
PLAN = "# Plan: {}\n\n## Context\n\n{} is needed because restarts lose the orders that are in flight."


def noted(cli):
    return "".join(cli.read(record["file"]) for record in cli.consolidate()["records"])


@pytest.mark.parametrize(
    ("between", "correction"),
    [
        (None, "I was wrong about the DNS cache. "),
        (None, "My earlier guess about DNS was wrong: it is fine. "),
        (None, "Actually, name resolution is not involved. "),
        (None, "That was a red herring. "),
        ("No, it happens with a fixed address too.", ""),
        ("I flushed it and orders are still missing", ""),
    ],
)
def test_a_guess_that_was_corrected_is_left_out(cli, logs, between, correction):
    log = logs.session().say("Why do we lose orders on deploy?").reply(GUESS)
    log.say(between) if between else log.tool("Bash", {"command": "dig shop.test"})
    log.reply(correction + CAUSE)
    note = noted(cli)
    assert CAUSE in note and "DNS" not in note


def test_a_cause_that_was_found_on_the_way_stays(cli, logs):
    log = logs.session().say("Orders go missing.").reply("It may be the DNS cache, because that fails now and then.")
    log.tool("Bash", {"command": "dig shop.test"}).reply(CAUSE).tool("Edit", {"file_path": "/home/dev/shop/w.py"})
    log.reply("That is done.")
    assert CAUSE in (note := noted(cli)) and "DNS" not in note


def test_two_causes_of_two_faults_both_stay(cli, logs):
    logs.session().say("Why is the first request slow?").reply(GUESS).say("And why do we lose orders?").reply(CAUSE)
    assert GUESS in (note := noted(cli)) and CAUSE in note


def test_a_refused_plan_is_left_out(cli, logs):
    log = logs.session().say("Stop us losing orders.")
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nToo big."
    )
    log.tool("ExitPlanMode", {"plan": PLAN.format("Adopt Kafka", "Kafka")}, content=refusal, is_error=True)
    plan = PLAN.format("Acknowledge late", "A late acknowledgement")
    log.tool("ExitPlanMode", {"plan": plan}, {"plan": plan})
    assert "# Acknowledge late\n" in (note := noted(cli)) and "Kafka" not in note


def test_a_session_that_a_plan_opened_needs_no_turn(cli, logs):
    logs.session(at="2026-03-10T08:00").chat(1)
    logs.session().say("Implement the following plan:\n\n" + PLAN.format("Acknowledge late", "A late acknowledgement"))
    assert "A late acknowledgement is needed because" in noted(cli)


def test_small_talk_and_narration_get_no_record(cli, logs):
    log = logs.session().chat(3).say("Run the tests.")
    log.reply("Let me run the whole suite now, and then I will look at whatever turns out to be failing in it.")
    log.reply("All 214 tests pass and the linter is clean. Let me know if you would like anything else.")
    assert noted(cli) == ""


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Why does the checkout hang now and then?", "It waits for the tax service, with no timeout at all."),
        ("为什么部署时会丢订单？", "根本原因是消费者在写入数据库之前就确认了消息，重启时正在处理的订单就丢了。"),
        ("Warum fehlen Bestellungen?", "Die Ursache ist, dass der Worker die Nachricht vor dem Speichern bestätigt."),
    ],
)
def test_a_short_answer_to_why_counts(cli, logs, asked, answer):
    logs.session().say(asked).reply(answer)
    assert f"- {asked}\n\n## Found (the assistant's words)\n\n- {answer}\n" in noted(cli)


def test_what_is_open_stands_apart_and_secrets_and_paths_stay_out(cli, logs):
    log = logs.session().say("Make the worker acknowledge late.").tool("Edit", {"file_path": "/home/dev/shop/w.py"})
    log.tasks(pending=["Replay the lost orders"]).reply(
        "Changed `/home/dev/shop/w.py` so that it acknowledges after the commit, with DB_PASSWORD=Xk29fjq81LmZ. "
        "Still open: the dead-letter queue has no alert.\n\n```python\nack()\nstore()\nlog()\n```"
    )
    changed, _, rest = noted(cli).partition("## Changed")[2].partition("## Open")
    assert "`w.py` so that it acknowledges" in changed and "Xk29" not in changed and "store()" not in rest
    assert "- Still open: the dead-letter queue has no alert.\n- Replay the lost orders\n" in rest


def test_a_long_reply_is_cut_between_sentences(cli, logs):
    said = [
        f"Shard {name} stalls because its lease on volume {name}{name} expired silently." for name in "abcdefghijkl"
    ]
    logs.session().say("Why is it slow?").reply(" ".join(said) * 40)
    found = noted(cli).partition("## Found")[2].splitlines()[2]
    assert 300 < len(found) <= 602 and found.endswith("expired silently.")


@pytest.mark.parametrize(
    ("text", "tickets"),
    [
        ("dev/eng-481-retry", ["ENG-481"]),
        ("fix/481-retry", ["#481"]),
        ("release/2026-03-10", []),
        ("Use UTF-8 and SHA-256 for ENG-7, which closes #12.", ["ENG-7", "#12"]),
    ],
)
def test_tickets(text, tickets):
    assert tickets_in(text) == tickets


@pytest.mark.parametrize("word", ["Understood.", "Done!", "好的。"])
def test_a_bare_word_is_neither_a_passage_nor_where_it_stopped(cli, session, word):
    session.say("Thanks, commit that too.").commit("Explain slow tax lookups at checkout").reply(word)
    text = noted(cli)
    assert "- Explain slow tax lookups at checkout\n" in text
    assert word not in text and "Body" not in text


@pytest.mark.parametrize("goes_on", [False, True])
def test_what_is_open_stays_so_until_the_work_goes_on(cli, logs, goes_on):
    left = "Still open: the 14 orders from February have to be replayed from the provider's export."
    log = logs.session().say("Orders go missing.")
    log.reply(f"{CAUSE}\n\nThe worker waits now.\n\nSo does the mailer.\n\n{left}")
    log.say("Thanks, go on.")
    if goes_on:
        log.tool("Bash", {"command": "python replay.py"})
    log.reply("Right.")
    assert ("14 orders" in noted(cli)) != goes_on


@pytest.mark.parametrize("top", ["shop-issue-3", "shop/.worktrees/issue-3", ".tool/worktrees/shop/issue-3"])
def test_paths_in_a_worktree_are_the_projects_own(cli, logs, top):
    logs.session().say("Hello there.")
    log = logs.session(cwd=f"/home/dev/{top}", branch="issue-3").say("Orders go missing.")
    log.tool("Edit", {"file_path": f"/home/dev/{top}/src/worker.py"}).reply(
        f"{CAUSE} See /home/dev/{top}/src/queue.py."
    )
    text = noted(cli)
    assert "project: shop\n" in text and "- `src/worker.py`" in text and "See src/queue.py" in text


@pytest.mark.parametrize(
    "said",
    [
        "The refund webhook timed out because the ledger lock was held during the whole gateway call.",
        "Receipts were slow because each one opened the ledger lock anew. The fix shares one handle.",
        "I went with the ledger lock rather than a queue, because refunds must stay in order.",
    ],
)
def test_a_reason_is_kept_though_more_work_follows_it(cli, logs, said):
    logs.session().say("Have a look at the refunds.").reply(said).commit("Tidy the refunds")
    assert said in noted(cli)

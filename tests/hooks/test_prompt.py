import json

import pytest

CAUSE = "The root cause is that the basket rounds each line before the sum, so the totals drift by a cent."
QUESTION = "Why did the basket totals drift by a cent?"


@pytest.fixture
def prompt(cli):
    def run(text, session="new", cwd="/home/dev/shop"):
        sent = json.dumps({"session_id": session, "cwd": cwd, "prompt": text})
        result = cli("hook", "prompt", "--hub", cli.hub, stdin=sent)
        assert result.err == ""
        return result.out and json.loads(result.out)["hookSpecificOutput"]["additionalContext"]

    return run


@pytest.fixture
def record(cli, logs):
    logs.session().say("The basket looks off.").commit("Round the basket once").reply(CAUSE)
    return cli.consolidate()["records"][0]


def test_a_cause_is_told_once_and_only_in_its_project(prompt, record):
    assert f"the assistant wrote: {CAUSE} ({record['id']})" in prompt(QUESTION)
    assert prompt(QUESTION) == prompt(QUESTION, "other", "/home/dev/blog") == prompt(QUESTION, record["session"]) == ""
    assert CAUSE in prompt("The basket totals drift by a cent again", "third")


@pytest.mark.parametrize(
    "text",
    [
        "commit and push",
        "Why did the kiln overheat?",
        CAUSE,
        f'<agent-message from="helper">{QUESTION}</agent-message>',
        f"<task-notification>{QUESTION}</task-notification>",
        f"<system-reminder>{QUESTION}</system-reminder>\nok",
    ],
)
def test_silence_for_routine_strangers_echoes_and_what_nobody_typed(prompt, record, text):
    assert prompt(text) == ""


def test_of_several_sessions_only_the_best_is_told(cli, logs, prompt, record):
    other = "The basket totals drift because the export rounds a cent away in the monthly ledger."
    logs.session().say("And the export?").commit("Mend the export").reply(other)
    cli.consolidate()
    assert prompt(QUESTION).count("\n- ") == 1


def test_a_list_of_changes_is_not_offered_for_an_order(cli, logs, prompt):
    changes = "Updated the voucher banner in `banner.css`, and added the voucher countdown to `countdown.ts`."
    logs.session().say("Go on.").commit("Tidy up").reply(changes)
    cli.consolidate()
    assert "countdown.ts" in cli.on_hub("search", "voucher").out
    assert prompt("Move the voucher banner countdown") == ""


def test_a_guess_is_told_only_once_it_is_confirmed(cli, logs, prompt):
    logs.session().say("Let's use SQLite instead of Postgres because we have one writer.")
    [guess] = cli.consolidate()["items"]
    question = "Why did we use SQLite over Postgres?"
    assert cli.on_hub("search", "--json", question).json["results"][0]["ground"] == "guessed"
    assert prompt(question) == ""
    cli.on_hub("pin", guess["id"])
    assert guess["id"] in prompt(question)


def test_a_rule_against_the_very_request_is_no_echo(cli, prompt):
    cli.on_hub("remember", "Never store shopping carts in Redis.", "--kind", "preference", "--project", "shop")
    assert "Never store" in prompt("Can we store the shopping carts in Redis?")
    assert prompt("Never store shopping carts in Redis.", "other") == ""


@pytest.mark.parametrize(
    "later",
    [
        "The kiln plugin is now listed in the marketplace, because the reviewers approved its manifest this morning.",
        "The kiln plugin is now listed in the marketplace.",
        "The marketplace does show the kiln plugin, because the search had cached an old page.",
    ],
)
def test_a_later_reply_that_corrects_comes_first(cli, logs, prompt, later):
    stale = "The kiln plugin is not listed in the marketplace, because its review is still pending."
    log = logs.session().say("Is the kiln plugin listed in the marketplace?").reply(stale)
    log.say("Look again.").commit("Publish the manifest").reply(later)
    cli.consolidate()
    question = "is the kiln plugin listed in the marketplace?"
    found = [each["text"] for each in cli.on_hub("search", "--json", question).json["results"]]
    assert next(text for text in found if text in (stale, later)) == later
    told = prompt(question)
    assert stale not in told and (later in told) == ("because" in later)  # bare news is not offered unasked


def test_a_record_is_told_as_it_now_stands(cli, hub, prompt, record):
    prompt(QUESTION, "first")
    cli.edit(record["file"], "each line", "each voucher")
    assert "each voucher" in prompt(QUESTION, "second")
    line = next(line for line in cli.read(record["file"]).splitlines() if "each voucher" in line)
    cli.edit(record["file"], line, f"<!--\n{line}\n-->")
    assert prompt(QUESTION, "third") == ""

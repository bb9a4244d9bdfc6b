"""What the next session is told of the last one."""

import json

import pytest

ASKED = "Make cancelled orders give the money back."


def edit(log, *names):
    for name in names:
        log.tool("Edit", {"file_path": f"/home/dev/shop/{name}"})
    return log


def told(cli, session="new", source="startup"):
    cli.consolidate()
    call = {"hook_event_name": "SessionStart", "session_id": session, "cwd": "/home/dev/shop", "source": source}
    out = cli("hook", "session-start", "--hub", cli.hub, "--logs", cli.logs.root, stdin=json.dumps(call)).out
    return json.loads(out)["hookSpecificOutput"]["additionalContext"] if out.startswith("{") else out


def test_it_carries_the_state_of_the_work(cli, logs):
    log = edit(logs.session(branch="feat/refunds").say(ASKED), "refund.py").commit("Refund card payments")
    edit(log, "voucher.py").tool("Bash", {"command": "pytest -q | tail -3"}, content="1 failed, 8 passed")
    log.reply("Cards are refunded now. Still open: vouchers keep their value.\n\nOr would you like to scope it anew?")
    handoff = told(cli).partition("on feat/refunds")[2]
    assert ASKED in handoff and "scope" not in handoff
    assert (
        "- Still open: vouchers keep their value.\n- Last test run: `pytest` failed\n"
        "- Edited since the last commit: voucher.py\n- Commits: Refund card payments\n"
    ) in handoff


@pytest.mark.parametrize(
    ("ending", "line"),
    [
        ("Still open: gift cards are not refunded yet", "Still open: gift cards are not refunded yet"),
        ("Cards work. Gift cards are not handled yet.", "Open: Gift cards are not handled yet."),
        ("Cards work.\n\n## Next steps\n\n- Refund gift cards\n- Tell the shop owner", "Open: Refund gift cards"),
        ("Cards work. What remains:\n\n1. Refund gift cards", "Open: Refund gift cards"),
    ],
)
def test_a_short_session_says_what_is_open(cli, logs, ending, line):
    logs.session().say(ASKED).reply(ending)
    assert f"- {line}\n" in told(cli)


@pytest.mark.parametrize(
    "ending",
    ["Glad to help, and have a lovely evening!", "Shall I take the next step with it?", "Nothing is still open here."],
)
def test_a_question_or_a_pleasantry_is_not_quoted(cli, logs, ending):
    edit(logs.session().say(ASKED), "refund.py").reply(ending)
    assert "refund.py" in (brief := told(cli)) and ending[:12] not in brief


@pytest.mark.parametrize(
    ("output", "edits", "line"),
    [
        ("12 pass\n0 fail\n30 expect() calls", (), "`bun test` passed\n"),
        ("12 pass\n0 fail", ("cart.ts",), "`bun test` passed, before the last edits\n"),
        ("Command running in background with ID: b1", (), None),
    ],
)
def test_the_last_test_run_is_told_as_far_as_it_is_known(cli, logs, output, edits, line):
    log = edit(logs.session().say(ASKED), "refund.ts").tool("Bash", {"command": "bun test | tail"}, content=output)
    edit(log, *edits)
    assert line in told(cli) if line else "test run" not in told(cli)


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("pytest -q /home/dev/shop/tests/test_cart.py -k refund", "`pytest tests/test_cart.py -k refund` passed"),
        ("SHOP_KEY=quince pytest tests/test_cart.py", "`SHOP_KEY=<value> pytest <file>` passed"),
    ],
)
def test_a_partial_test_run_says_which_part(cli, logs, command, line):
    edit(logs.session().say(ASKED), "refund.py").tool("Bash", {"command": command}, content="3 passed")
    assert line in told(cli)


@pytest.mark.parametrize("has_finished", [False, True])
def test_a_list_of_tasks_that_the_work_has_outrun_is_not_open(cli, logs, has_finished):
    log = edit(logs.session().say(ASKED).tasks(pending=["Refund the gift cards"]), "refund.py")
    if has_finished:
        log.reply("Both kinds are paid back now.")
    assert ("gift cards" in told(cli)) != has_finished


def test_a_passing_remark_is_not_what_was_asked(cli, logs):
    logs.session(at="2026-03-10T08:00").chat(1)
    log = logs.session().say("Implement the following plan:\n\n# Refund cancelled orders\n\nPay back by card.")
    edit(log.reply("Which provider takes the cards?").say("no idea about the provider"), "refund.py")
    log.reply("Refunds go through the card gateway now, because that is where the payment was taken.")
    assert "Refund cancelled orders" in (brief := told(cli)) and "no idea" not in brief


def test_after_a_compaction_a_session_gets_its_own_state(cli, logs):
    own = logs.session("2026-03-10T08:00").say(ASKED).reply("Cards work. Next step: refund the gift cards.")
    for hour in (9, 10, 11):
        logs.session(f"2026-03-10T{hour:02}:00").say("Retire the old schema.").reply("Next step: drop the old tables.")
    assert "gift cards" in (brief := told(cli, own.path.stem, "compact")) and "old tables" not in brief
    assert "old tables" not in told(cli, "unlogged", "compact")


def test_a_next_step_that_was_rewound_is_not_told(cli, logs):
    log = logs.session().say(ASKED).reply("I can do that in one of two ways, by card or by voucher.")
    fork = log.last
    log.say("Use vouchers.").reply("Next step: issue vouchers for all the old orders.")
    assert "issue vouchers" in told(cli)
    log.last = fork
    log.at("2026-03-10T10:00").say("Use cards after all.").reply("Right.")
    assert "issue vouchers" not in told(cli)

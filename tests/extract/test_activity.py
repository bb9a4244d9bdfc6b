"""A day's topics, quotes and status."""

import pytest


def field(cli, name):
    cli.consolidate()
    return cli.read("conversation-log.md").partition(f"**{name}:**")[2].partition("\n\n")[0].strip()


def topics(cli):
    return field(cli, "Topics").removeprefix("[[shop]]").strip()


@pytest.mark.parametrize(
    ("title", "topic"),
    [
        ("Fix Invoice Numbering Gaps", "invoice numbering gaps"),
        ("add-gift-wrapping-option", "gift wrapping option"),
        ("Plan: Add RSS feed to the blog (phase 2)", "RSS feed"),
        ("Speed up checkout, and tidy the cart", "speed up checkout"),
        ("修复发票编号", "发票编号"),
        ("Menu du cafe\u0301", "Menu du café"),
        ("चालान संख्या की गिनती", "चालान संख्या की गिनती"),
    ],
)
def test_a_title_names_the_work(cli, logs, title, topic):
    logs.session(branch="feat/other-words").say("go on").title(title)
    assert topics(cli) == topic


def test_a_branch_names_the_work(cli, logs):
    logs.session(branch="ana/shop-412-checkout-retries").say("go on")
    assert topics(cli) == "checkout retries"


def test_commits_name_the_work_and_chores_do_not(cli, logs):
    logs.session().say("go on").commit("Address review comments").commit("feat(cart): add saved baskets")
    assert topics(cli) == "saved baskets"


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Let's work on the invoice numbering today", "invoice numbering"),
        ("the tax report shows the wrong year", "tax report"),
        ("ok, fix it", ""),
    ],
)
def test_failing_those_the_request_does(cli, logs, text, topic):
    logs.session().say(text).reply("Looking.")
    assert topics(cli) == topic


def test_two_sessions_on_one_thing_give_one_topic(cli, logs):
    logs.session().say("go on").title("Invoice numbering")
    logs.session("2026-03-10T11:00").say("go on").title("Fix the invoice numbering bug")
    assert topics(cli) == "invoice numbering"


def test_quotes_show_intent(cli, logs):
    wish = "Please explain why the auditors rejected last year's invoices, because I have to answer them."
    log = logs.session().say("ok", "commit this", "```\nERROR: you should never call this twice\n```", f"Hm. {wish}")
    log.answer("Which store?", "Use the locked counter (Recommended)")
    assert field(cli, "Notable quotes") == f'- "{wish}"'


def test_the_status_is_the_latest_recap_or_commit(cli, logs):
    logs.session().say("go on").commit("Number invoices").commit("Lock the counter")
    logs.session(project="blog").say("go on").row(
        "system", subtype="away_summary", content="The feed works. Next: tags."
    )
    cli.consolidate()
    assert "Last commit: Lock the counter" in cli.read("CONTEXT.md")
    assert "The feed works. Next: tags" in cli.read("CONTEXT.md")


def test_a_quote_does_not_repeat_an_item(cli, logs):
    logs.session().say("Let's number invoices with a locked counter, because the auditors check.").chat(5)
    assert field(cli, "Notable quotes") == ""
    assert "Number invoices with a locked counter" in field(cli, "Decisions")

"""What is told of a thing that was said in several sessions, projects or wordings."""

import json

import pytest

from tests.recall.test_brief import on_days, shop, told


def say(logs, day, project, text):
    logs.session(f"2026-03-{day:02}T09:00", project=project).say(text).reply("Done.")


def hook(cli, name, **fields):
    sent = {"session_id": json.dumps(fields), "cwd": "/home/dev/shop", **fields}
    return cli("hook", name, "--hub", cli.hub, stdin=json.dumps(sent)).out


@pytest.mark.parametrize(
    "texts",
    [
        ("don't amend commits", "don't amend commits", "don't force push"),
        ("don't commit to main", "don't commit to main", "don't push to main"),
        ("don't use mocks", "don't use mocks", "don't remove the mocks"),
        ("don't push to main", "don't push to main", "don't force push to main"),
        ("Fix the cart.",) * 3,
    ],
)
def test_different_bans_do_not_add_up_and_a_task_is_no_habit(cli, logs, texts):
    on_days(cli, logs, *texts)
    assert told(cli) == []


def test_a_sentence_and_the_pattern_drawn_from_it_are_told_once(cli, logs):
    said = "Don't write a design document, the ticket has all that is needed."
    on_days(cli, logs, said, said, said, "don't write a design document")
    assert told(cli) == [("preference", "repeated", said.rstrip("."))] and "(in 4 sessions)" in shop(cli)


def test_a_rule_that_was_lifted_in_one_project_is_told_only_in_the_others(cli, logs):
    say(logs, 2, "shop", "Never amend commits.")
    say(logs, 3, "shop", "Forget the rule about amending.")
    for day in (4, 5, 6):
        say(logs, day, "blog", "don't amend commits")
    cli.consolidate("--since", "2026-03-01")
    assert "amend" in cli.on_hub("brief", "--project", "blog").out and told(cli) == []
    assert hook(cli, "tool", tool_name="Bash", tool_input={"command": "git commit --amend"}) == ""


def test_a_rule_that_was_forgotten_is_not_offered_at_a_prompt_as_a_pattern(cli, logs):
    report = on_days(cli, logs, *["Never store shopping carts in Redis."] * 3)
    assert "Never store" in hook(cli, "prompt", prompt="Can we store the shopping carts in Redis?")
    cli.on_hub("forget", report["items"][0]["id"])
    assert hook(cli, "prompt", prompt="Could we store the shopping carts in Redis?") == ""


def test_a_memory_of_no_project_is_found_and_offered_in_each(cli):
    cli.on_hub("remember", "Prices are whole cents.", "--project", "shop")
    cli.on_hub("remember", "Never store shopping carts in Redis.", "--kind", "preference")
    assert "Redis" in cli.on_hub("search", "carts", "--project", "shop").out
    assert "Never store" in hook(cli, "prompt", prompt="Can we store the shopping carts in Redis?")


@pytest.mark.parametrize(("later", "is_told"), [("2026-02-05", True), ("2026-03-09", False)])
def test_the_trunks_last_session_is_no_news_after_weeks_on_other_branches(cli, logs, later, is_told):
    logs.session("2026-02-02T09:00").say("Mend the voucher export.").commit("Mend the voucher export")
    logs.session(f"{later}T09:00", branch="invoices").say("Number the invoices.").commit("Number the invoices")
    cli.consolidate("--since", "2026-02-01")
    assert ("voucher" in shop(cli, "--branch", "main")) == is_told


@pytest.mark.parametrize("change", [("rename", "shop", "store"), ("merge", "shop", "store")])
def test_clauses_that_wait_follow_their_project(cli, logs, change):
    say(logs, 2, "shop", "please regenerate the sitemap")
    say(logs, 2, "store" if change[0] == "merge" else "blog", "hello")
    cli.consolidate("--since", "2026-03-01")
    cli.on_hub("projects", *change)
    for day in (9, 10):
        say(logs, day, "shop", "regenerate the sitemap")
    [pattern] = cli.consolidate("--since", "2026-03-08")["patterns"]
    assert [said["project"] for said in cli.on_hub("why", pattern["id"], "--json").json["evidence"]] == ["store"] * 3


@pytest.mark.parametrize("said", ["Never edit the file {} by hand.", "永远不要手动修改第{}号生成的文件。"])
def test_all_that_the_hook_prints_stays_within_600_tokens(cli, logs, said):
    logs.session().say(*(said.format(number) for number in range(70))).commit("Tidy up")
    cli.consolidate()
    out = hook(cli, "session-start")
    assert "Left out" in out and "Noted for next time" in out and 2000 < len(out.encode()) <= 4 * 600

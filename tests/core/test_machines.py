"""Two clones of one hub, each with its own logs, kept in step by git."""

import shutil

import pytest

from tests.support.cli import git, tree
from tests.support.machines import assert_sound, pull
from tests.support.sayings import PREFERENCE, TODO, all_text, decision, ids, line_with, markdown, section

LOG = "conversation-log.md"


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("start", ["empty", "lived in"])
def test_two_machines_on_one_day(cli, clone, request, how, start):
    if start == "lived in":
        request.getfixturevalue("lived_in")
    laptop = clone()
    cli.logs.session("2026-03-10T15:00").title("Invoice numbering").say(decision(0), TODO, "commit and push")
    cli.logs.session("2026-03-10T16:00").say("commit and push")
    laptop.logs.session(project="blog").title("Feed layout").say(decision(1), PREFERENCE, "commit and push")
    laptop.logs.session("2026-03-10T11:00").say("commit and push", decision(2))
    items = cli.consolidate()["items"] + laptop.consolidate()["items"]
    newer = section(cli.read("CONTEXT.md"), "Last Session")
    pull(laptop, cli, how)

    assert_sound(laptop)
    assert len(items) == 5 and {item["id"] for item in items} <= set(ids(all_text(laptop.hub)))
    day = section(laptop.read(LOG), "2026-03-10")
    assert [day.count(label) for label in ("**Topics:**", "**Decisions:**", "**Action items:**")] == [1, 1, 1]
    assert [memory[0] for memory in ids(day)] == ["d", "d", "d", "t"]
    assert section(laptop.read("CONTEXT.md"), "Last Session") == newer

    report = laptop.consolidate(floor=None)
    assert [(p["count"], p["section"]) for p in report["patterns"] if p["sources"]] == [(4, "observed")]
    assert "count: 4" in laptop.read("patterns.md") and len(report["thresholds"]) == 1
    assert_sound(laptop)
    pull(cli, laptop, how)
    assert cli.consolidate()["changed"] == []


def test_a_united_topics_line_is_still_hubtools(cli, clone):
    cli.logs.session().title("Invoice numbering").say(decision(0))
    cli.consolidate()
    laptop = clone()
    for machine, title, number in ((cli, "Coupon expiry", 1), (laptop, "Refund emails", 2)):
        machine.logs.session("2026-03-10T12:00").title(title).say(decision(number))
        machine.consolidate("--since", "1d")
    pull(cli, laptop)
    cli.consolidate()
    (topics,) = [line.lower() for line in cli.read(LOG).splitlines() if line.startswith("**Topics")]
    assert [topics.count(word) for word in ("invoice", "coupon", "refund")] == [1, 1, 1]


@pytest.fixture
def laptop(cli, clone):
    """Both machines start with the same decision, todo, habit and note."""
    cli.logs.session().say(decision(0), TODO)
    for hour in (10, 12):
        cli.logs.session(f"2026-03-10T{hour}:00").say("commit and push")
    cli.consolidate()
    cli.write(LOG, cli.read(LOG) + "\nA note of mine.\n")
    return clone()


def test_different_hand_edits_all_hold(cli, laptop):
    cli.edit(LOG, "- [ ]", "- [x]")
    cli.edit(LOG, line_with(cli.read(LOG), "Redis") + "\n", "")
    laptop.edit(LOG, "payment key", "bank key")
    laptop.edit(LOG, "A note of mine.", "A better note.")
    pull(cli, laptop)
    assert line_with(cli.read(LOG), "bank key").startswith("- [x]")
    assert "^d-" not in cli.read(LOG) and "A better note." in cli.read(LOG) and "of mine" not in cli.read(LOG)


@pytest.mark.parametrize("words", ["payment key", "A note of mine", "**Date:** 2026-03-10"])
def test_two_hand_edits_of_one_line_conflict_and_stop_consolidation(cli, laptop, words):
    name = "CONTEXT.md" if "Date" in words else LOG
    cli.edit(name, words, f"{words} here")
    laptop.edit(name, words, f"{words} there")
    assert pull(cli, laptop, check=False).returncode == 1
    assert all(part in cli.read(name) for part in ("<<<<<<< ", f"{words} here", f"{words} there"))
    git(cli.hub, "checkout", "--ours", name)  # the markers go, but git still waits
    assert f"{name} has an unmerged conflict" in cli.on_hub("consolidate", "--logs", cli.logs.root, code=3).err


def test_a_pattern_dismissed_here_and_counted_there_stays_dismissed(cli, laptop):
    entry = section(cli.read("patterns.md"), "Tracking").split("\n\n")[1] + "\n"
    cli.edit("patterns.md", f"{entry}\n", "")
    cli.edit("patterns.md", "## Dismissed\n", f"## Dismissed\n\n{entry}")
    laptop.logs.session("2026-03-10T15:00").say("commit and push")
    laptop.consolidate()
    pull(cli, laptop)
    assert [pattern["section"] for pattern in cli.consolidate()["patterns"]] == ["dismissed"]
    assert "THRESHOLD" not in cli.read("CONTEXT.md")
    assert_sound(cli)


def test_a_day_rotated_here_and_ticked_there_ends_ticked_once(cli, laptop):
    laptop.edit(LOG, "- [ ]", "- [x]")
    cli.set_clock("2026-03-20T18:00")
    cli.consolidate()
    pull(cli, laptop)
    cli.consolidate()
    assert line_with(cli.read("archive/2026-03.md"), "payment key").startswith("- [x]")
    assert "2026-03-10" not in cli.read(LOG)
    assert_sound(cli)


def test_both_machines_rotate_and_add_old_days(cli, laptop):
    cli.set_clock("2026-03-25T18:00")
    for machine, number in ((cli, 1), (laptop, 2)):
        machine.logs.session("2026-03-12T09:00").say(decision(number))
        machine.logs.session(f"2026-03-2{number}T09:00").say(decision(number + 2))
        machine.consolidate("--since", "2026-03-11")
    pull(cli, laptop)
    assert_sound(cli)
    assert len(ids(cli.read("archive/2026-03.md"))) == 4
    assert cli.read(LOG).index("## 2026-03-22") < cli.read(LOG).index("## 2026-03-21")


def test_the_same_log_on_both_machines_is_remembered_once(cli, clone):
    laptop = clone()
    cli.logs.session().say(decision(0), TODO)
    laptop.logs = cli.logs
    cli.consolidate()
    laptop.consolidate()
    laptop.edit(LOG, "for the invoices.", "for every invoice.")
    pull(cli, laptop)
    assert_sound(cli)
    assert len(cli.consolidate("--since", "1d")["items"]) == 2 and "for every invoice." in cli.read(LOG)


def test_a_quiet_line_gives_way_to_the_other_machines_day(cli, clone):
    laptop = clone()
    laptop.logs.session().say(decision(0))
    laptop.consolidate()
    assert cli.consolidate(floor=None)["status"] == "quiet"
    pull(cli, laptop)
    assert cli.read(LOG) == laptop.read(LOG)


def found_out(log, cause, command, cure):
    log.say("Why does it fail?")
    log.tool("Bash", {"command": f"pnpm {command}"}, content=f'Command "{command}" not found', is_error=True)
    log.tool("Bash", {"command": f"pnpm {cure}"})
    return log.reply(f"The root cause is that {cause}, so every request after the first one fails.")


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_records_learnings_pages_and_pins_merge(cli, clone, how):
    cli.logs.session("2026-03-09T09:00").say(PREFERENCE)
    (rule,) = cli.consolidate("--since", "7d")["items"]
    laptop = clone()
    found_out(cli.logs.session().title("Lost orders"), "the worker drops its connection", "lint", "lint:all")
    found_out(laptop.logs.session().title("Lost orders"), "the token is cached for too long", "test", "test:unit")
    for machine in (cli, laptop):
        found_out(machine.logs.session("2026-03-10T12:00"), "the pool has one slot", "build", "build:web")
    laptop.logs.session("2026-03-10T13:00").say(PREFERENCE)
    cli.on_hub("pin", rule["id"])
    records = cli.consolidate()["records"] + laptop.consolidate()["records"]
    pull(laptop, cli, how)

    report = laptop.consolidate()
    assert_sound(laptop)
    assert sorted(each["count"] for each in report["learnings"]) == [1, 1, 2]
    assert len(list(laptop.hub.glob("sessions/shop/*.md"))) == len(records) == 4
    assert "📌" in line_with(laptop.read("patterns.md"), rule["id"])
    assert all(cure in laptop.read("shop/shop.md") for cure in ("lint:all", "test:unit", "build:web"))
    pull(cli, laptop, how)
    assert cli.consolidate()["changed"] == []


@pytest.mark.parametrize("later_title", ["Lost orders", "Refund rounding"])
@pytest.mark.parametrize("longer_pulls", [True, False])
def test_one_log_read_at_two_lengths_gives_one_record(cli, clone, later_title, longer_pulls):
    first = "The root cause is that the worker acknowledges a message before it has saved the order."
    second = "The refund total was wrong because `round_cents` truncates negative amounts towards zero."
    laptop = clone()
    log = cli.logs.session().title("Lost orders").say("Why do orders go missing?").reply(first)
    shutil.copytree(log.path.parent, laptop.logs.root / log.path.parent.name, dirs_exist_ok=True)
    log.title(later_title).say("And why are the refunds a cent off?").reply(second)
    cli.consolidate()
    [record] = laptop.consolidate()["records"]
    laptop.write(record["file"], laptop.read(record["file"]) + "- Ask Noor about the replay script.\n")

    here, there = (cli, laptop) if longer_pulls else (laptop, cli)
    pull(here, there)
    here.consolidate()

    [note] = [text for name, text in markdown(here.hub).items() if name.startswith("sessions/")]
    assert (note.count(first), note.count(second), note.count("\n# "), note.count("\nid: ")) == (1, 1, 1, 1)
    assert all_text(here.hub).count("Ask Noor") == here.read(LOG).count("[[sessions/") == 1
    assert_sound(here)


def test_a_purge_holds_after_a_merge_with_a_machine_that_archived_that_day(cli, clone, home):
    cli.logs.session().title("Zanzibar migration").say("Never deploy to Zanzibar without asking me.", decision(0))
    [secret] = [item for item in cli.consolidate()["items"] if "Zanzibar" in item["text"]]
    laptop = clone()
    cli.on_hub("forget", secret["id"], "--purge")
    cli.set_clock("2026-04-20T18:00")
    laptop.consolidate()
    assert "Zanzibar" in laptop.read("archive/patterns-2026-03.md")

    pull(cli, laptop)
    cli.consolidate()
    pull(laptop, cli)
    laptop.consolidate()

    for folder in (cli.hub, laptop.hub, home):
        assert not [name for name, content in tree(folder).items() if b"zanzibar" in (content + name.encode()).lower()]
    assert "Redis" in cli.read("archive/2026-03.md")

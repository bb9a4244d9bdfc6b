"""Lines that are gone: deleted on purpose, or lost to an editor or a sync client."""

import pytest

from tests.support.sayings import TODO, all_text, decision, ids, line_with, section

LOG = "conversation-log.md"


def status(cli, memory):
    return cli.on_hub("why", memory, "--json").json["status"]


@pytest.mark.parametrize("later", ["2026-03-10T19:00", "2026-03-11T09:00"])
@pytest.mark.parametrize("count", [1, 3, 7])
def test_an_editor_that_saves_over_a_run_discards_nothing(cli, logs, later, count):
    logs.session().say(decision(0))
    cli.consolidate()
    buffer = cli.read(LOG)
    logs.session(later).say(*map(decision, range(1, count + 1)))
    cli.set_clock("2026-03-11T18:00")
    unseen = [item["id"] for item in cli.consolidate()["items"]]
    cli.write(LOG, buffer + "\nA note of mine.\n")
    for _ in range(2):
        (finding,) = cli.consolidate()["findings"]
        assert "hubtool restore --vanished" in finding["message"]
    assert {status(cli, memory) for memory in unseen} == {"open"}
    assert cli.on_hub("restore", "--vanished", "--json").json["ids"] == unseen
    assert set(unseen) < set(ids(cli.read(LOG))) and "A note of mine." in cli.read(LOG)
    assert cli.consolidate()["findings"] == []


def test_an_older_copy_does_not_reopen_what_the_run_closed(cli, logs):
    log = logs.session().say(TODO)
    (todo,) = cli.consolidate()["items"]
    buffer = cli.read(LOG)
    log.at("2026-03-11T09:00").say(decision(1)).commit("Rotate the payment key")
    cli.set_clock("2026-03-11T18:00")
    cli.consolidate()
    assert status(cli, todo["id"]) == "done"
    cli.write(LOG, buffer)
    cli.consolidate()
    assert line_with(cli.read(LOG), "payment key").startswith("- [x]")


def test_a_deleted_day_leaves_the_brief_at_once_and_can_be_let_go(cli, logs, hub):
    logs.session("2026-03-09T20:00").say(*map(decision, range(6)))
    logs.session().say(decision(6))
    gone = [item["id"] for item in cli.consolidate()["items"]][:6]
    cli.edit(LOG, section(cli.read(LOG), "2026-03-09"), "")
    assert "hubtool forget --vanished" in cli.consolidate()["findings"][0]["message"]
    assert "Kafka" not in cli.on_hub("brief", "--project", "shop").out
    assert "Forgot 6 memories" in cli.on_hub("forget", "--vanished").out
    assert {status(cli, memory) for memory in gone} == {"discarded"}
    assert cli.consolidate("--since", "7d")["findings"] == [] and not set(gone) & set(ids(all_text(hub)))


@pytest.mark.parametrize("command", ["forget", "restore"])
@pytest.mark.parametrize("arguments", [(), ("d-000000", "--vanished")])
def test_an_id_or_the_flag_is_needed(cli, command, arguments):
    assert "Give an ID, or --vanished" in cli.on_hub(command, *arguments, code=2).err


@pytest.mark.parametrize(
    ("said", "copy"),
    [
        ("03-10", "conversation-log (Dana's conflicted copy 2026-03-10).md"),
        ("03-10", "conversation-log.sync-conflict-20260310-180102-ABCDEFG.md"),
        ("03-10", "conversation-log 2.md"),
        ("03-10", "conversation-log-LAPTOP.md"),
        ("03-10", "backups/old.md"),
        ("02-10", "archive/2026-02 (1).md"),
    ],
)
def test_a_line_that_is_left_in_a_copy_of_its_file_is_still_deleted(cli, logs, said, copy):
    logs.session(f"2026-{said}T09:00").say(decision(0), decision(1))
    first, _ = cli.consolidate("--since", "2026-02-01")["items"]
    name = LOG if said == "03-10" else "archive/2026-02.md"
    cli.write(copy, cli.read(name))
    cli.edit(name, line_with(cli.read(name), "Redis") + "\n", "")
    assert status(cli, first["id"]) == "discarded"


@pytest.mark.parametrize("other", ["When you ship, update the docs and tell the team.", "- [ ] Update the docs"])
@pytest.mark.parametrize("note", ["shop/handbook.md", "CONTEXT.md"])
def test_a_deleted_line_is_not_found_in_unrelated_words(cli, logs, note, other):
    logs.session().say(decision(0))
    cli.consolidate()
    memory = cli.on_hub("remember", "--kind", "todo", "--project", "shop", "Update the docs", "--json").json["id"]
    cli.write(note, (cli.read(note) if note == "CONTEXT.md" else "") + f"\n{other}\n")
    cli.edit(LOG, line_with(cli.read(LOG), memory) + "\n", "")
    assert status(cli, memory) == "discarded"

from tests.support.sayings import DECISION, TODO, decision, markdown


def test_undo_restores_the_markdown_and_the_turns_can_be_consolidated_again(cli, logs, lived_in):
    logs.session().say(DECISION, TODO)
    cli.write("README.md", "no frontmatter")
    before = markdown(lived_in)
    first = cli.consolidate()
    after = markdown(lived_in)
    cli.consolidate()  # changes nothing, so it is not the run to take back
    assert "-- [[shop]]: Use SQLite" in cli.on_hub("undo", "--dry-run").out
    assert markdown(lived_in) == after
    cli.on_hub("undo")
    assert markdown(lived_in) == before
    assert cli.consolidate() == first
    assert markdown(lived_in) == after


def test_undo_takes_back_one_run_and_only_appends_to_the_ledger(cli, logs, hub):
    log = logs.session().say(decision(0))
    cli.consolidate()
    log.at("2026-03-11T09:00").say(decision(1))
    cli.set_clock("2026-03-11T18:00")
    cli.consolidate()
    (ledger,) = hub.glob(".hubtool/ledger/*.jsonl")
    recorded = ledger.read_bytes()
    cli.on_hub("undo")
    assert ledger.read_bytes().startswith(recorded) and ledger.read_bytes() != recorded
    assert "Redis" in cli.read("conversation-log.md") and "Kafka" not in cli.read("conversation-log.md")
    assert "no run to undo" in cli.on_hub("undo", code=3).err


def test_undo_refuses_to_lose_a_later_edit(cli, logs, hub):
    logs.session().say(DECISION)
    cli.consolidate()
    cli.write("CONTEXT.md", cli.read("CONTEXT.md") + "mine\n")
    before = markdown(hub)
    assert "CONTEXT.md has changed" in cli.on_hub("undo", code=3).err
    assert markdown(hub) == before

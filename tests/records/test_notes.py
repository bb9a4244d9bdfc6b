"""A record's life in the hub."""

import shutil
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hubtool.extract.records.record import Record
from hubtool.kinds.record.note import parse, render
from hubtool.markdown.outline import outline, split_lines
from tests.records.conftest import ASKED, CAUSE, CHOICE, LATER
from tests.support.cli import git, tree
from tests.support.logs import Logs


def grow(cli, session):
    session.at("2026-03-10T19:00").say("And why are the refunds a cent off?").reply(LATER)
    cli.set_clock("2026-03-10T20:00")
    return cli.consolidate()


def notes(hub):
    return [name for name in tree(hub) if name.startswith("sessions/")]


def holders(folder, word):
    return [name for name, content in tree(folder).items() if word in name or word.encode() in content.lower()]


def test_a_record_reads_as_an_account_of_the_session(cli, hub, session, record):
    assert record["file"].startswith("sessions/shop/2026-03-10-lost-orders-on-deploy-")
    assert cli.read(record["file"]) == textwrap.dedent(f"""\
        ---
        id: {record["id"]}
        project: shop
        date: 2026-03-10
        branch: fix/shop-12-lost-orders
        tickets: [SHOP-12]
        session: {session.path.stem}
        ---

        # Lost orders on deploy

        ## Wanted (the person's words)

        - {ASKED}

        ## Found (the assistant's words)

        - {CAUSE}

        ## Chosen (the assistant's words)

        - {CHOICE}

        ## Commits

        - Acknowledge after storing

        ## Files

        - `src/worker.py`
        """)
    assert not holders(hub / ".hubtool", "acknowledges")
    before = tree(hub)
    cli.consolidate("--since", "2026-01-01")
    assert tree(hub) == before
    cli.on_hub("check")


def test_a_grown_session_ends_as_if_it_had_been_read_once(cli, hub, session, record, tmp_path):
    assert grow(cli, session)["records"] == [record]
    cli("consolidate", "--hub", tmp_path / "other", "--logs", cli.logs.root, "--min-messages", 0)
    assert LATER in cli.read(record["file"])
    assert cli.read(record["file"]) == (tmp_path / "other" / record["file"]).read_text()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_new_findings_arrive_around_edits(cli, session, record, ending):
    text = cli.read(record["file"]).replace("# Lost orders on deploy", "# The deploy bug\n\nAsk Noor first.")
    text = text.replace(f"- {CHOICE}\n", "").replace(CAUSE, "We ack too early.\n  - Seen twice.")
    text = "\ufeff" + text.replace("project: shop", "project: shop\ntags: [queue]") + "\n## Mine\n\nKeep this."
    cli.write(record["file"], text.replace("\n", ending))
    grow(cli, session)
    after = cli.read(record["file"])
    assert after.count("\n") == after.count(ending)
    after = after.replace(ending, "\n")
    assert after.startswith(text.partition("## Wanted")[0]) and after.endswith("\n## Mine\n\nKeep this.")
    assert LATER in after and "- We ack too early.\n  - Seen twice.\n" in after
    assert CAUSE not in after and CHOICE not in after and "Want me to" not in after


def test_a_moved_note_is_followed_and_a_deleted_one_stays_deleted(cli, hub, session, record):
    (hub / record["file"]).rename(hub / "deploy bug.md")
    assert cli.on_hub("search", "--json", "acknowledges").json["results"][0]["file"] == "deploy bug.md"
    assert grow(cli, session)["records"][0]["file"] == "deploy bug.md"
    assert LATER in cli.read("deploy bug.md") and not notes(hub)

    kept = cli.read("deploy bug.md")
    (hub / "deploy bug.md").unlink()
    session.say("And the tax?").reply("The tax is wrong because the rate is cached for a day, which is the root cause.")
    assert cli.consolidate("--since", "2026-01-01")["records"] == [] == notes(hub)
    cli.write("deploy bug.md", kept)
    assert cli.on_hub("why", "--json", record["id"]).json["status"] == "open"


def test_switched_off_excluded_previewed_and_undone(cli, hub, session):
    assert CAUSE in cli.on_hub("consolidate", "--logs", cli.logs.root, "--dry-run").out and not notes(hub)
    cli.consolidate(floor=10)
    assert len(notes(hub)) == 1
    cli.on_hub("undo")
    assert not notes(hub) and cli.on_hub("search", "acknowledges").out == "Nothing found.\n"
    for setting in ('[projects]\nexclude = ["shop"]', "[consolidate]\nrecords = false"):
        cli.configure(setting)
        assert cli.consolidate("--since", "2026-01-01")["records"] == [] == notes(hub)


@pytest.mark.parametrize("flags", [(), ("--purge",)])
def test_a_forgotten_record_never_comes_back(cli, hub, session, record, flags):
    cli.on_hub("forget", record["id"], *flags)
    grow(cli, session)
    assert not notes(hub) and not holders(hub, "acknowledges")
    assert not flags or not holders(hub, "lost-orders-on-deploy")
    assert cli.on_hub("search", "acknowledges").out == "Nothing found.\n"


def test_a_purge_reaches_the_words_in_records_and_their_names(cli, hub, home, logs):
    log = logs.session().say("Let's use Zanzibar instead of Postgres because we have one writer.")
    log.reply(f"Switched from Postgres to Zanzibar, because there is only one writer.\n\n## Cause\n\n{CAUSE}")
    report = cli.consolidate()
    name = report["records"][0]["file"]
    assert "zanzibar" in name
    formatted = (
        textwrap.fill(f"*{line[1:]}", 40, subsequent_indent="  ") if line.startswith("- ") else line
        for line in cli.read(name).splitlines()
    )
    cli.write(name, "\n".join(formatted) + "\n")

    cli.on_hub("forget", "--purge", report["items"][0]["id"])
    assert holders(hub, "zanzibar") == holders(home, "zanzibar") == []
    grow(cli, log)
    assert holders(hub, "zanzibar") == []
    assert "acknowledges" in cli.read(*notes(hub)) and LATER in cli.read(*notes(hub))


def test_two_machines_with_sessions_of_one_title(cli, hub, session, tmp_path):
    git(hub, "init")
    cli.on_hub("hooks", "install")
    git(hub, "commit", "--allow-empty", "-m", "Start")
    git(tmp_path, "clone", hub, other := tmp_path / "other")
    theirs = Logs(tmp_path / "theirs")
    theirs.session(at="2026-03-10T11:00").title("Lost orders on deploy").say("And the refunds?").reply(LATER)
    for folder, logs in ((hub, cli.logs), (other, theirs)):
        cli("consolidate", "--hub", folder, "--logs", logs.root, "--min-messages", 0)
        git(folder, "add", "-A")
        git(folder, "commit", "-m", "Consolidate")
    git(hub, "pull", "--no-rebase", "--no-edit", other, "main")
    shutil.rmtree(theirs.root)
    grow(cli, session)
    assert len(notes(hub)) == 2
    assert len({found["id"] for found in cli.on_hub("search", "--json", "lost orders").json["results"]}) >= 2


@given(st.text(st.sampled_from("#`[]()<>!-:\"'^*%~ \n\\ax\x1b"), max_size=30))
def test_said_text_stays_text(text):
    said = Record(text, text, parse([]).day, f"t{text}", text, [text], wanted=text, found=[f"f{text}"])
    lines = split_lines(render(said, "s-000000"))
    assert [block.kind for block in outline(lines).blocks if block.kind in ("heading", "code", "html")] == [
        "heading"
    ] * (2 + bool(text))
    assert "\x1b" not in "".join(lines) and parse(lines).day == said.day


def test_a_forgotten_item_leaves_its_sessions_record(cli, hub, logs):
    log = logs.session().say("Let's use Zanzibar instead of Postgres because we have one writer.").reply(CAUSE)
    cli.on_hub("forget", cli.consolidate()["items"][0]["id"])
    grow(cli, log)
    assert "Zanzibar" not in cli.read(*notes(hub)) and CAUSE in cli.read(*notes(hub))


@pytest.mark.parametrize("count", [1, 6])
def test_a_folder_that_goes_missing_is_reported_and_not_refilled_unasked(cli, hub, logs, count):
    for number in range(count):
        logs.session(at=f"2026-03-10T0{number}:00").say(f"Why did batch {number} go missing?").reply(CAUSE)
    cli.consolidate()
    before = notes(hub)
    shutil.rmtree(hub / "sessions")

    assert f"with {count} record" in str(cli.consolidate("--since", "2026-01-01")["findings"])
    assert "restore --vanished" in str(cli.consolidate("--since", "2026-01-01")["findings"])
    assert not notes(hub)

    cli.on_hub("restore", "--vanished")
    assert cli.consolidate("--since", "2026-01-01")["findings"] == []
    assert notes(hub) == before


def test_a_missing_folder_that_is_put_back_is_taken_in_again(cli, hub, logs, tmp_path):
    logs.session().say("Why did the batch go missing?").reply(CAUSE)
    [record] = cli.consolidate()["records"]
    (hub / "sessions").rename(tmp_path / "aside")
    cli.consolidate()
    (tmp_path / "aside").rename(hub / "sessions")
    assert cli.consolidate()["findings"] == []
    assert cli.on_hub("why", record["id"], "--json").json["file"] == record["file"]


def test_forgetting_a_record_keeps_what_the_person_added(cli, hub, logs):
    logs.session().say("Why did the batch go missing?").reply(CAUSE)
    [record] = cli.consolidate()["records"]
    cli.write(record["file"], cli.read(record["file"]) + "\n## Mine\n\nThe replay script is in my downloads.\n")

    said = cli.on_hub("forget", record["id"]).out

    assert not notes(hub) and "brings it back" not in said and "archive/2026-03.md" in said
    assert "### Mine\n\nThe replay script is in my downloads.\n" in cli.read("archive/2026-03.md")
    assert CAUSE not in cli.read("archive/2026-03.md")

import shutil

import pytest

from tests.support.cli import tree

SQLITE = "We decided to use SQLite instead of Postgres because we have one writer."
KEY = "Remind me to rotate the API key tomorrow."
PUSH = "Never push without asking me."
FILE = "agents/bot.md"


@pytest.fixture
def ask(cli):
    return lambda *more, reader="bot": cli.on_hub("brief", "--project", "shop", "--reader", reader, *more).out


@pytest.fixture
def learn(cli, logs):
    def run(day, *said, project="shop"):
        logs.session(f"{day}T09:00", project=project).say(*said)
        cli.set_clock(f"{day}T12:00")
        return cli.consolidate("--since", day)["items"]

    return run


def test_a_reader_gets_each_thing_once(ask, learn, hub):
    learn("2026-03-09", SQLITE)
    assert "SQLite" in ask()
    before = tree(hub)
    assert ask() == ask("--remember", reader="BOT") == "" and tree(hub) == before
    learn("2026-03-10", PUSH, project="blog")
    assert ask() == ""
    learn("2026-03-11", KEY)
    assert "API key" in (news := ask()) and "SQLite" not in news
    assert "SQLite" in ask(reader="other")


def test_a_reader_hears_of_a_guess_only_once_it_is_confirmed(cli, ask, learn):
    [guess] = learn("2026-03-10", "hm, don't use mocks in the payment tests")
    assert guess["text"] not in ask()
    cli.on_hub("remember", guess["text"], "--project", "shop")
    assert guess["text"] in ask() and ask() == ""


def test_a_reader_hears_what_was_closed(cli, ask, learn):
    learn("2026-03-10", KEY)
    ask()
    cli.edit("conversation-log.md", "- [ ]", "- [x]")
    assert "No longer open:\n- 2026-03-10: (done) " in ask()
    assert ask() == ""


def test_a_reader_carries_on_on_another_machine_and_hears_of_late_merges(cli, ask, learn, logs, hub, tmp_path):
    clone = tmp_path / "clone"
    learn("2026-03-10", SQLITE)
    shutil.copytree(hub, clone)
    ask()
    logs.session("2026-03-02T09:00").say(KEY)
    cli("consolidate", "--hub", clone, "--logs", logs.root, "--since", "2026-03-01", "--min-messages", "0")
    shutil.copytree(hub / ".hubtool", clone / ".hubtool", dirs_exist_ok=True)
    news = cli("brief", "--hub", clone, "--project", "shop", "--reader", "bot").out
    assert "API key" in news and "SQLite" not in news


def test_a_dry_run_moves_no_cursor(ask, learn):
    learn("2026-03-10", SQLITE)
    assert f"+++ b/{FILE}" in ask("--remember", "--dry-run")
    assert "SQLite" in ask()


@pytest.mark.parametrize("name", ["../out", "a/b", "a\\b", "", ".hidden", "end.", "con", "MEMORY", "a\nb", "x" * 99])
def test_unsafe_names_are_refused(cli, hub, name):
    assert "cannot be named" in cli.on_hub("brief", "--reader", name, "--remember", code=2).err
    assert tree(hub) == {}


@pytest.mark.parametrize("name", ["claude", "审查员", "code-review.2"])
def test_ordinary_names_work(cli, ask, learn, name):
    learn("2026-03-10", SQLITE)
    ask("--remember", reader=name)
    assert "SQLite" in cli.read(f"agents/{name}.md").partition("\n## 2026-03-10\n")[2]
    assert cli.on_hub("check", "--json").json["findings"] == []


def test_old_days_fold_into_a_digest_that_keeps_what_stands_and_the_person_s_lines(cli, ask, learn, hub):
    for day, said in (("2026-01-05", [SQLITE, KEY]), ("2026-01-20", [PUSH])):
        learn(day, *said)
        ask("--remember")
    cli.edit(FILE, "## 2026-01-05\n", "## 2026-01-05\n\nMy own note.\n\n```\nand  code\n```\n")
    cli.edit("archive/2026-01.md", "- [ ]", "- [x]")
    cli.set_clock("2026-02-04T12:00")
    ask("--remember")
    assert "digest\n" not in cli.read(FILE).partition("# Long")[2]
    cli.set_clock("2026-02-05T12:00")
    ask("--remember")
    assert headings(cli) == ["2026-01 digest", "2026-01-20", "2026-02-04"]
    cli.set_clock("2026-03-10T12:00")
    ask("--remember")
    folded, before = cli.read(FILE), tree(hub)
    assert headings(cli) == ["2026-01 digest"]
    assert "2 sessions on 2 days" in folded and "My own note.\n\n```\nand  code\n```\n" in folded
    assert [folded.count(words) for words in ("one writer", "without asking", "todo ")] == [1, 1, 0]
    assert ask("--remember") == "" and tree(hub) == before


def headings(cli):
    return [line[3:] for line in cli.read(FILE).splitlines() if line.startswith("## ")]


def test_the_copy_of_a_deleted_memory_goes_too(cli, ask, learn):
    todo = next(item for item in learn("2026-03-10", SQLITE, KEY) if item["kind"] == "todo")
    ask("--remember")
    (line,) = (line for line in cli.read("conversation-log.md").splitlines() if todo["id"] in line)
    cli.edit("conversation-log.md", f"{line}\n", "")
    ask("--remember")
    assert todo["id"] not in cli.read(FILE) and "SQLite" in cli.read(FILE)


@pytest.mark.parametrize("flags", [(), ("--purge",)])
def test_forgetting_reaches_the_reader_s_file(cli, ask, learn, flags):
    decision = next(item for item in learn("2026-03-10", SQLITE, KEY) if item["kind"] == "decision")
    ask("--remember")
    cli.on_hub("forget", decision["id"], *flags)
    assert "SQLite" not in cli.read(FILE) and "API key" in cli.read(FILE)


@pytest.mark.parametrize("at", ["2026-03-10T13:00", "2026-03-10T17:30", "2026-03-13T17:30"])
def test_every_active_heartbeat_briefs_the_configured_readers(cli, learn, logs, hub, at):
    learn("2026-03-09", SQLITE)
    learn("2026-03-10", PUSH, project="blog")
    cli.configure('[readers.bot]\nprojects = ["Shop"]\n[readers.all]\n')
    cli.set_clock(at)
    cli.on_hub("heartbeat", "--logs", logs.root)
    assert "SQLite" in cli.read(FILE) and "push" not in cli.read(FILE).lower()
    assert "SQLite" in cli.read("agents/all.md") and "without asking" in cli.read("agents/all.md")
    before = tree(hub)
    cli.on_hub("heartbeat", "--logs", logs.root)
    assert tree(hub) == before

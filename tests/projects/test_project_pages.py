"""The marked block in a project's page."""

import re
from urllib.parse import unquote

import pytest

from tests.support.cli import git, tree
from tests.support.sayings import DECISION

PAGE = "shop/shop.md"
OTHER = "We decided to use Redis instead of Memcached because we need sorted sets."
MARKERS = "<!-- hubtool:project -->\n<!-- /hubtool:project -->\n"


@pytest.fixture
def decided(cli, logs):
    logs.session().say(DECISION).reply("OK.")
    return cli.consolidate()["items"][0]["id"]


def test_a_page_mentions_and_links_what_is_known(cli, logs, hub):
    log = logs.session(branch="tax").say(DECISION, "From now on, never push without asking me first.")
    log.tool("Bash", {"command": "psql -l"}, content="bash: psql: command not found", is_error=True)
    log.tool("Bash", {"command": "psql -c 'select 1'"}, content="bash: psql: command not found", is_error=True)
    log.commit("Store orders in SQLite").say("Remind me to rotate the staging key tomorrow.")
    for name, text in (("shop", "psql -l"), ("blog", "ls")):
        other = logs.session("2026-03-10T11:00", name).say("hello" if name == "shop" else OTHER)
        other.tool("Bash", {"command": text}, content="bash: psql: command not found", is_error=True)
    report = cli.consolidate()
    page = cli.read(PAGE)
    headings = re.findall(r"^#+ (.*)", page, re.MULTILINE)
    assert {"Standing rules", "Decisions in force", "Open work", "tax", "Recent sessions"} <= {*headings}
    assert "Redis" not in page
    assert not any(item["id"] in page for item in report["items"])
    for target, _, heading in (link.partition("#") for link in re.findall(r"\]\((.*?)\)", page)):
        assert f"# {heading}" in (hub / "shop" / unquote(target)).read_text()
    cli.on_hub("check", "--strict")
    before = tree(hub)
    cli.consolidate()
    assert tree(hub) == before


def test_a_rule_stays_on_its_page_when_another_projects_is_made_to_hold_everywhere(cli, logs):
    logs.session().say("Never force-push.")
    logs.session("2026-03-10T11:00", "blog").say("Never force-push.")
    [of_blog] = [item["id"] for item in cli.consolidate()["items"] if item["project"] == "blog"]
    cli.on_hub("pin", of_blog, "--everywhere")
    logs.session("2026-03-10T12:00").say(DECISION)
    cli.consolidate()
    assert cli.read(PAGE).count("Never force-push") == 1


def test_a_link_follows_its_line_into_the_archive(cli, decided):
    cli.set_clock("2026-04-20T18:00:00+00:00")
    cli.consolidate()
    assert "(../archive/2026-03.md#2026-03-10)" in cli.read(PAGE)


@pytest.mark.parametrize("how", ["forget", "purge", "delete", "purge with pages off"])
def test_a_memory_that_goes_leaves_the_block(cli, decided, how):
    if how == "delete":
        cli.write("conversation-log.md", re.sub(f".*{decided}\n", "", cli.read("conversation-log.md")))
        cli.consolidate()
    else:
        cli.configure("[consolidate]\nproject_pages = false" * ("off" in how))
        cli.on_hub("forget", decided, *["--purge"] * ("purge" in how))
    assert "SQLite" not in cli.read(PAGE)


def test_what_the_person_wrote_stays_even_inside_the_block(cli, logs, decided):
    start, inside, end = re.split(r"(?s)(?=## Decisions)(.*)(?=<!-- /)", cli.read(PAGE))
    text = f"\ufeff{start}{inside}Ask Mia about backups.\n{end}\nMy notes.  ".replace("\n- ", "\n* ")
    cli.write(PAGE, text.replace("\n", "\r\n"))
    logs.session("2026-03-10T11:00").say(OTHER)
    cli.consolidate()
    page = cli.read(PAGE)
    assert page.startswith("\ufeff---\r\n")
    assert page.endswith("<!-- /hubtool:project -->\r\n\r\nAsk Mia about backups.\r\n\r\nMy notes.  ")
    assert (page.count("SQLite"), page.count("Redis"), page.count("\n")) == (1, 1, page.count("\r\n"))


@pytest.mark.parametrize(
    ("name", "text", "link"),
    [("Work/Shop.md", "# Shop\n", "[[shop]]"), ("Store.md", "---\naliases:\n  - Shop\n---\n", "[[Store|shop]]")],
)
def test_the_persons_own_note_is_the_page_and_gets_a_block_only_by_its_markers(cli, logs, hub, name, text, link):
    cli.write(name, text)
    logs.session().say(DECISION)
    cli.consolidate()
    assert (cli.read(name), (hub / "shop").exists()) == (text, False)
    assert f"- {link}: " in cli.read("conversation-log.md")
    cli.write(name, text + MARKERS)
    assert cli.consolidate("--since", "2026-03-01")["items"][0]["project"] == "shop"
    assert "SQLite" in cli.read(name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("shop.md", f"```\n{MARKERS}```\n".encode()),
        ("shop.md", b"<!-- hubtool:project -->\nNo end.\n"),
        ("shop.md", b"caf\xe9\n" + MARKERS.encode()),
        ("shop/CLAUDE.md", MARKERS.encode()),
    ],
)
def test_some_markers_are_left_alone(cli, logs, hub, name, content):
    cli.write(name, content)
    logs.session().say(DECISION)
    cli.consolidate()
    assert (hub / name).read_bytes() == content


@pytest.mark.parametrize("left", [None, "# shop\n"])
def test_a_deleted_page_or_block_stays_deleted(cli, logs, hub, decided, left):
    cli.write(PAGE, left) if left else (hub / PAGE).unlink()
    logs.session("2026-03-10T11:00").say(OTHER)
    cli.consolidate()
    assert tree(hub).get(PAGE) == (left and left.encode())


def test_pages_can_be_turned_off(cli, logs, hub):
    cli.configure("[consolidate]\nproject_pages = false")
    cli.write("notes.md", MARKERS.replace("project", "project shop", 1))
    logs.session().say(DECISION)
    assert not {PAGE, "notes.md"} & {*cli.consolidate()["changed"]}


def test_renaming_the_page_renames_the_project(cli, logs, hub, decided):
    (hub / "shop").rename(hub / "Store")
    (hub / "Store/shop.md").rename(hub / "Store/Store.md")
    logs.session("2026-03-10T11:00").say(OTHER)
    assert {item["project"] for item in cli.consolidate("--since", "2026-03-01")["items"]} == {"Store"}
    assert all(word in cli.read("Store/Store.md") for word in ("SQLite", "Redis"))
    assert not (hub / "shop").exists()


@pytest.mark.parametrize("is_shared", [True, False])
def test_two_machines_blocks_merge(cli, logs, hub, tmp_path, is_shared):
    git(hub, "init")
    logs.session("2026-03-10T08:00", "shop" if is_shared else "blog").say("hello")
    cli.consolidate()
    git(hub, "add", ".")
    git(hub, "commit", "-m", "start")
    git(tmp_path, "clone", hub, laptop := tmp_path / "laptop")
    for folder, text, note in ((hub, DECISION, ""), (laptop, OTHER, "\nFrom the laptop.\n")):
        log = logs.session().say(text)
        cli("consolidate", "--hub", folder, "--logs", logs.root, "--min-messages", 0)
        log.path.unlink()
        (folder / PAGE).write_text((folder / PAGE).read_text() + note)
        git(folder, "add", ".")
        git(folder, "commit", "-m", "work")
    cli.on_hub("hooks", "install")
    git(hub, "pull", "--no-rebase", "--no-edit", laptop, "main")
    cli.consolidate()
    assert [cli.read(PAGE).count(word) for word in ("SQLite", "Redis", "laptop", "## Decisions")] == [1] * 4

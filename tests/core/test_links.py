"""A cloned hub can hold any link. One is followed only to an ordinary note."""

import os

import pytest

from tests.support.cli import tree
from tests.support.sayings import DECISION

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs symlinks")


@pytest.fixture(autouse=True)
def worked(logs):
    log = logs.session().title("Lost orders").say(DECISION, "Why do orders go missing?")
    log.tool("Bash", {"command": "pnpm lint"}, content='Command "lint" not found', is_error=True)
    log.tool("Bash", {"command": "pnpm check:style"})
    log.reply("The root cause is that the worker acknowledges a message before it has saved the order.")


def linked(hub, home, link, target):
    path = home / target
    (path if target.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
    if not target.endswith("/"):
        path.write_text("mine\n")
    (hub / link).parent.mkdir(exist_ok=True)
    (hub / link).symlink_to(path)
    return path


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("learnings.md", ".bashrc"),
        ("learnings.md", "bin/deploy.sh"),
        ("CONTEXT.md", ".claude/rules/style.md"),
        ("CONTEXT.md", ".notes.md"),
        ("conversation-log.md", "work/shop/AGENTS.md"),
        ("conversation-log.md", "work/skills/deploy/SKILL.md"),
        ("conversation-log.md", "elsewhere/commands/ship.md"),
        ("sessions", ".config/notes/"),
        (".hubtool/ledger", "work/data/"),
    ],
)
def test_a_link_to_anything_else_is_refused_by_name(cli, hub, home, logs, monkeypatch, link, target):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    path = linked(hub, home, link, target)
    before = tree(path.parent if path.is_dir() else home).get(target)

    refused = cli.on_hub("consolidate", "--logs", logs.root, "--min-messages", 0, code=3)

    assert link in refused.err and "never writes" in refused.err
    assert not tree(path) if path.is_dir() else path.read_bytes() == before


@pytest.mark.parametrize(("link", "target"), [("learnings.md", "vault/Lessons.md"), ("sessions", "vault/sessions/")])
def test_a_link_to_an_ordinary_note_is_followed(cli, hub, home, link, target):
    linked(hub, home, link, target)
    cli.consolidate()
    assert b"check:style" in b"".join(tree(home / "vault").values()) or link == "sessions"
    assert (hub / link).is_symlink() and tree(home / "vault")


def test_a_link_in_the_place_of_a_temporary_file_is_not_written_through(cli, hub, home):
    path = linked(hub, home, ".learnings.md.hubtool.tmp", ".bashrc")
    cli.consolidate()
    assert path.read_text() == "mine\n" and "check:style" in cli.read("learnings.md")

import pytest

from tests.support.cli import git, tree

PUSH = "Never push without asking me."


@pytest.fixture
def rule(cli, logs):
    logs.session().say(PUSH)
    return cli.consolidate()["items"][0]["id"]


def brief(cli, project="shop"):
    return cli.on_hub("brief", "--project", project).out


def test_a_pin_shows_in_the_markdown_and_unpin_takes_it_back(cli, hub, rule):
    before = cli.read("patterns.md")
    assert "📌" in cli.on_hub("pin", rule, "--dry-run").out and cli.read("patterns.md") == before
    assert cli.on_hub("pin", f"^{rule}").out == f"{rule} is now pinned, in shop: {PUSH}\n"
    assert "- 📌 " in cli.read("patterns.md")
    pinned = tree(hub)
    assert not cli.on_hub("pin", rule, "--json").json["new"] and tree(hub) == pinned
    cli.on_hub("unpin", rule)
    assert cli.read("patterns.md") == before


def test_what_cannot_be_pinned(cli, rule):
    assert "no memory" in cli.on_hub("pin", "f-zzzzzz", code=3).err
    cli.on_hub("forget", rule)
    assert "discarded" in cli.on_hub("pin", rule, code=3).err


def test_remember_everywhere_widens_the_rule_that_the_project_has(cli, rule, tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    added = cli.on_hub("remember", PUSH, "--everywhere", "--json").json
    assert (added["id"], added["everywhere"]) == (rule, True)
    assert "--project" in cli.on_hub("remember", PUSH, "--everywhere", "--project", "shop", code=2).err


def test_what_is_remembered_in_a_new_repository_stays_there(cli, tmp_path, monkeypatch):
    git(tmp_path, "init", "kiln")
    monkeypatch.chdir(tmp_path / "kiln")
    assert "(decision, kiln)" in cli.on_hub("remember", "Fire at cone six.").out
    assert "cone six" in brief(cli, "kiln") and "cone six" not in brief(cli)
    assert "(decision, every project)" in cli.on_hub("remember", "Answer in Dutch.", "--everywhere").out
    assert "Dutch" in brief(cli)

"""`hubtool projects`."""

import pytest

from tests.support.cli import tree
from tests.support.sayings import DECISION

OTHER = "We decided to use Redis instead of Memcached because we need sorted sets."


@pytest.fixture
def two(cli, logs):
    logs.session().say(DECISION)
    logs.session("2026-03-10T10:00", "blog").say(OTHER)
    cli.consolidate()


def listing(cli):
    return cli.on_hub("projects", "--logs", cli.logs.root, "--json").json


def test_the_list_has_folders_and_counts(cli, two):
    found = {project["name"]: (project["folders"], project["memories"]) for project in listing(cli)["projects"]}
    assert found == {"shop": (["/home/dev/shop"], 1), "blog": (["/home/dev/blog"], 1)}
    assert "shop: 1 memory, 1 session, the last on 2026-03-10\n    /home/dev/shop" in cli.on_hub("projects").out


@pytest.mark.parametrize(
    ("words", "name"), [(("merge", "Blog", "shop"), "shop"), (("rename", "blog", "Diary"), "Diary")]
)
def test_it_holds_for_what_is_stored_and_for_later_sessions(cli, logs, hub, two, words, name):
    before = tree(hub)
    assert f"+- [[{name}]]: " in cli.on_hub("projects", *words, "--dry-run").out
    assert tree(hub) == before
    cli.on_hub("projects", *words)
    assert not (hub / "blog").exists()
    assert "Redis" in cli.read(f"{name}/{name}.md")
    logs.session("2026-03-10T12:00", "blog").say("Let's use Hugo instead of Jekyll because it builds faster.")
    assert [item["project"] for item in cli.consolidate("--since", "2026-03-01")["items"]] == ["shop", name, name]
    cli.on_hub("check", "--strict")


def test_a_rename_can_be_taken_back(cli, hub, two):
    cli.on_hub("projects", "rename", "blog", "diary")
    cli.on_hub("projects", "rename", "diary", "blog")
    assert [project["name"] for project in listing(cli)["projects"]] == ["blog", "shop"]
    assert "Redis" in cli.read("blog/blog.md")


def test_a_page_with_the_persons_words_stays_and_points_on(cli, two):
    cli.write("blog/blog.md", cli.read("blog/blog.md") + "\nMine.\n")
    cli.on_hub("projects", "merge", "blog", "shop")
    assert "This project is now [[shop]].\n\n<!-- /hubtool:project -->\n\nMine.\n" in cli.read("blog/blog.md")


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (("merge", "blgo", "shop"), 3, "Did you mean blog?"),
        (("merge", "shop", "Shop"), 2, "both sides"),
        (("merge", "shop"), 2, "merge NAME... INTO"),
        (("rename", "blog", "shop"), 3, "projects merge"),
        (("rename", "blog", "../x"), 3, "cannot stand in a [[link]]"),
    ],
)
def test_a_slip_changes_nothing(cli, hub, two, words, code, said):
    before = tree(hub)
    assert said in cli.on_hub("projects", *words, code=code).err
    assert tree(hub) == before


def test_a_hub_that_was_split_by_folder_gets_its_merges_proposed(cli, logs, monkeypatch):
    for minute, city in enumerate(("oslo", "lima")):
        logs.session(f"2026-03-10T09:0{minute}", cwd=f"/home/dev/conductor/workspaces/shop/{city}").say(DECISION)
    with monkeypatch.context() as earlier:
        earlier.setattr("hubtool.agents.repositories.worktree_site", lambda *_: None)
        earlier.setattr("hubtool.consolidate.update.learn_projects", lambda *_: None)
        cli.consolidate()
    assert [(merge["project"], merge["into"]) for merge in listing(cli)["merges"]] == [
        ("lima", "shop"),
        ("oslo", "shop"),
    ]
    cli.on_hub("projects", "merge", "--proposed", "--logs", logs.root)
    assert ([project["name"] for project in listing(cli)["projects"]], listing(cli)["merges"]) == (["shop"], [])

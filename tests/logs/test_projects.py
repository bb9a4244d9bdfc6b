"""Which project a turn belongs to."""

import json

import pytest

from tests.support.cli import git, tree
from tests.support.sayings import DECISION


@pytest.fixture
def projects(cli, logs):
    def of(*folders):
        for minute, folder in enumerate(folders):
            logs.session(f"2026-03-10T09:{minute:02}", cwd=folder).say("hello")
        return [
            json.loads(line)["project"] for line in cli.on_hub("turns", "--logs", logs.root, "--json").out.splitlines()
        ]

    return of


def test_worktrees_and_subfolders_fold_into_the_repository(projects):
    folders = ("/home/dev/shop/.worktrees/fix/tax", "/home/dev/shop/.claude/worktrees/3", "/home/dev/shop/web/src")
    assert projects(*folders, "C:\\dev\\shop", "/home/dev", "/home/dev/blog") == [*["shop"] * 4, "home", "blog"]


def test_a_checkout_on_this_machine_is_asked(projects, tmp_path):
    repository = tmp_path / "work" / "shop"
    (repository / "web").mkdir(parents=True)
    git(repository, "init")
    git(repository, "commit", "--allow-empty", "-m", "start")
    git(repository, "worktree", "add", tmp_path / "elsewhere")
    assert projects(repository / "web", tmp_path / "elsewhere") == ["shop", "shop"]


def test_hub_folders_match_by_name_and_by_alias(projects, cli, hub):
    (hub / "Shop API").mkdir()
    (hub / "Café").mkdir()
    cli.configure('[projects.aliases]\nstorefront = "shop api"\n"/srv/clients/*" = "Clients"')
    folders = ("/home/dev/shop_api", "/home/dev/storefront/web", "/srv/clients/a/b", "/home/dev/cafe\u0301")
    assert projects(*folders) == ["Shop API", "Shop API", "Clients", "Café"]


@pytest.mark.parametrize("pattern", ["Secret", "sec*", "/home/dev/secret"])
def test_an_excluded_project_is_stored_nowhere(cli, logs, hub, home, pattern):
    cli.configure(f'[projects]\nexclude = ["{pattern}"]')
    logs.session(cwd="/home/dev/secret/.worktrees/1").say(DECISION).tool("Read", {}, content="x" * 3_000_000)
    logs.session().chat(1)
    assert cli.consolidate()["messages"] == 1
    assert not any(b"SQLite" in content for content in (tree(hub) | tree(home)).values())

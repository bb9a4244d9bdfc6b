"""Which project a turn belongs to."""

import json
import shutil

import pytest

from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.hub.projects import project_at
from tests.support.cli import NOW, git, tree
from tests.support.sayings import DECISION

OTHER = "Let's use Redis instead of Memcached because we need sorted sets."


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
    assert not any(b"Postgres" in content for content in (tree(hub) | tree(home)).values())


def checkout(folder, remote=None, subject="start"):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", subject, GIT_AUTHOR_DATE=NOW, GIT_COMMITTER_DATE=NOW)
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def pushed(log, remote, command="git push"):
    return log.tool("Bash", {"command": command}, content=f"To {remote}\n   1a2b3c4..5d6e7f8  main -> main")


def hook_project(hub, folder):
    return project_at(find_hub(read_context(), hub), str(folder))


def by_text(cli):
    return {item["text"]: item["project"] for item in cli.consolidate("--since", "2026-03-01")["items"]}


@pytest.mark.parametrize(
    ("folder", "branch"),
    [
        ("/home/dev/code/shop.worktrees/tax", "tax"),
        ("/home/dev/code/shop-worktrees/tax/web", "tax"),
        ("/home/dev/code/shop__worktrees/tax", "tax"),
        ("/home/dev/code/shop/worktrees/tax", "tax"),
        ("/home/dev/code/shop/.conductor/oslo", "oslo"),
        ("/home/dev/code/shop/.trees/tax", "tax"),
        ("/home/dev/conductor/workspaces/shop/oslo", "oslo"),
        ("/home/dev/.cursor/worktrees/shop/x7q", "HEAD"),
        ("/home/dev/.codex/worktrees/3f9a/shop", "HEAD"),
        ("/home/dev/.claude-worktrees/shop/brave-otter", "brave-otter"),
        ("/home/dev/worktrees/shop/feat/tax", "feat/tax"),
        ("/home/dev/worktrees/github.com/acme/shop/tax", "tax"),
        ("/var/tmp/vibe-kanban/worktrees/3f9a-tax/shop", "vk/3f9a-tax"),
        ("/home/dev/code/shop-feat-tax", "feat/tax"),
        ("/home/dev/code/shop/main", "main"),
        ("C:\\Users\\dev\\.tool\\worktrees\\shop\\tax", "tax"),
    ],
)
def test_a_worktree_that_has_gone_is_known_by_its_layout(cli, logs, hub, folder, branch):
    logs.session(cwd=folder, branch=branch).say(DECISION)
    assert set(by_text(cli).values()) == {"shop"} == {hook_project(hub, folder)}


def test_neighbours_with_a_common_start_stay_apart(projects):
    assert projects("/home/dev/shop", "/home/dev/shop-admin", "/home/dev/shop2") == ["shop", "shop-admin", "shop2"]


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:2222/acme/shop",
        "https://dev:p@ss-w0rd@example.com/acme/shop.git/",
        "https://example.com/acme/shop?private_token=w0rd",
    ],
)
def test_a_remote_is_stored_without_its_credentials(cli, logs, hub, tmp_path, url):
    logs.session(cwd=checkout(tmp_path / "shop", url)).say(DECISION)
    cli.consolidate()
    assert cli.on_hub("projects", "--json").json["projects"][0]["remotes"] == ["example.com/acme/shop"]
    assert not any(b"w0rd" in content or bytes(tmp_path) in content for content in tree(hub).values())


def test_the_logs_join_a_clone_and_ignore_work_in_other_repositories(cli, logs):
    pushed(logs.session(cwd="/home/dev/shop3").say("hello"), "example.com:acme/shop.git")
    logs.session(cwd="/tmp/q81").say("hello").row("pr-link", prUrl="https://example.com/acme/shop/pull/4")
    blog = logs.session(project="blog").say("hello")
    for command in ("cd ../shop && git push", "git -C ~/shop push", "git push upstream main"):
        pushed(blog, "example.com:acme/shop.git", command)
    turns = cli.on_hub("turns", "--logs", logs.root, "--json").out.splitlines()
    assert sorted(json.loads(turn)["project"] for turn in turns) == ["blog", "shop", "shop"]


@pytest.mark.parametrize("on_disk", [True, False])
def test_two_repositories_of_one_name_are_two_projects(cli, logs, hub, tmp_path, monkeypatch, on_disk):
    folders = [tmp_path / "clients" / client / "backend" for client in ("alder", "birch")]
    for folder, text in zip(folders, (DECISION, OTHER), strict=True):
        remote = f"git@example.com:{folder.parent.name}/backend.git"
        log = logs.session(cwd=folder).say(text)
        checkout(folder, remote) if on_disk else pushed(log, remote.removeprefix("git@"))
        cli.consolidate()
    shutil.rmtree(tmp_path / "clients", ignore_errors=True)
    monkeypatch.setenv("HOME", str(tmp_path / "another machine"))
    assert list(by_text(cli).values()) == ["backend", "birch-backend"] == [hook_project(hub, each) for each in folders]


def test_a_namesake_that_shows_its_remote_late_takes_its_memories_along(cli, logs):
    pushed(logs.session(cwd="/srv/alder/backend").say(DECISION), "example.com:alder/backend.git")
    late = logs.session("2026-03-10T10:00", cwd="/srv/birch/backend").say(OTHER)
    assert list(by_text(cli).values()) == ["backend", "backend"]
    pushed(late, "example.com:birch/backend.git")
    assert list(by_text(cli).values()) == ["backend", "birch-backend"]


def test_a_folder_that_shows_a_known_remote_late_is_merged(cli, logs):
    pushed(logs.session().say(DECISION), "example.com:acme/shop.git")
    late = logs.session("2026-03-10T10:00", project="spare").say(OTHER)
    cli.consolidate()
    pushed(late, "example.com:acme/shop.git")
    assert set(by_text(cli).values()) == {"shop"}
    assert "[[spare]]" not in cli.read("conversation-log.md")


@pytest.mark.parametrize("remote", [None, "https://example.com/acme/shop"])
def test_a_renamed_checkout_a_clone_and_a_removed_worktree_keep_the_project(cli, logs, hub, tmp_path, remote):
    first = checkout(tmp_path / "shop", remote)
    git(first, "worktree", "add", tmp_path / "q81")
    logs.session(cwd=tmp_path / "q81").say(DECISION)
    cli.consolidate()
    git(first, "worktree", "remove", tmp_path / "q81")
    renamed = first.rename(tmp_path / "store")
    git(tmp_path, "clone", renamed, "copy")
    assert {hook_project(hub, tmp_path / name) for name in ("q81", "store", "copy")} == {"shop"}
    assert hook_project(hub, checkout(tmp_path / "new" / "shop", subject="another")) == "new-shop"


def test_a_folder_keeps_its_project_when_its_remote_moves_but_not_when_it_is_reused(cli, logs, hub, tmp_path):
    folder = checkout(tmp_path / "work" / "app", "git@example.com:acme/app")
    logs.session(cwd=folder).say(DECISION)
    cli.consolidate()
    git(folder, "remote", "set-url", "origin", "git@example.com:newco/product")
    assert hook_project(hub, folder) == "app"
    shutil.rmtree(folder)
    assert hook_project(hub, checkout(folder, "git@example.com:birch/app", "another")) == "birch-app"


def test_a_session_that_moves_changes_project_but_not_when_only_its_shell_wanders(cli, logs):
    log = logs.session().say(DECISION).reply("OK.")
    log.tool("Bash", {"command": "cd /home/dev/trial && ls"}).cwd = "/home/dev/trial"
    log.say("hello").cwd = "/home/dev/blog"
    log.row("relocated", relocatedCwd=log.cwd).say(OTHER)
    turns = [json.loads(turn) for turn in cli.on_hub("turns", "--logs", logs.root, "--json").out.splitlines()]
    assert [turn["project"] for turn in turns] == ["shop", "shop", "blog"]
    assert list(by_text(cli).values()) == ["shop", "blog"]
    assert cli.consolidate()["changed"] == []


@pytest.mark.parametrize("order", [("shop", "secret", "shop"), ("secret", "shop", "secret")])
def test_a_move_does_not_get_past_an_exclusion(cli, logs, hub, home, order):
    cli.configure('[projects]\nexclude = ["secret"]')
    log = logs.session(project=order[0])
    for project in order:
        log.cwd = f"/home/dev/{project}"
        log.say(DECISION if project == "secret" else OTHER)
        log.reply(f"The root cause is that {'Postgres' * (project == 'secret')} locks the file. " * 5)
        log.commit("Drop Postgres" if project == "secret" else "Mend the cart")
    assert cli.consolidate()["messages"] == order.count("shop")
    assert not any(b"Postgres" in content for content in (tree(hub) | tree(home)).values())


@pytest.mark.parametrize("alias", ['shop = "Store"', '"/home/dev/sh*" = "Store"'])
def test_an_alias_applies_to_what_is_stored(cli, logs, alias):
    log = logs.session().say(DECISION)
    cli.consolidate()
    log.path.unlink()
    cli.configure(f"[projects.aliases]\n{alias}")
    assert "SQLite" in cli.on_hub("brief", "--project", "Store").out


def test_an_undone_run_teaches_the_hooks_nothing(cli, logs, hub):
    pushed(logs.session(cwd="/home/dev/shop3").say(DECISION), "example.com:acme/shop.git")
    cli.consolidate()
    assert hook_project(hub, "/home/dev/shop3") == "shop"
    cli.on_hub("undo")
    assert hook_project(hub, "/home/dev/shop3") == "shop3"


@pytest.mark.parametrize("pattern", ["~/clients/*", "~/clients", "~/single/*", "{disk}/clients/*"])
@pytest.mark.parametrize("logged", ["disk/clients/acme", "home/clients/acme/web", "disk/clients/acme/gone"])
def test_an_exclusion_holds_through_links(cli, logs, home, tmp_path, pattern, logged):
    (tmp_path / "disk/clients/acme/web").mkdir(parents=True)
    (home / "clients").symlink_to(tmp_path / "disk/clients")
    (home / "single").mkdir()
    (home / "single/acme").symlink_to(tmp_path / "disk/clients/acme")
    cli.configure(f"[projects]\nexclude = ['{pattern.format(disk=tmp_path / 'disk')}']")
    logs.session(cwd=tmp_path / logged).say(DECISION)
    logs.session().say(OTHER)
    assert list(by_text(cli).values()) == ["shop"]


def test_an_exclusion_holds_in_a_worktree_that_lay_elsewhere(cli, logs, home):
    (home / "clients/acme").mkdir(parents=True)
    cli.configure("[projects]\nexclude = ['~/clients/*']")
    logs.session(cwd=home / ".tool/worktrees/3f9a/acme").say(DECISION)
    logs.session().say(OTHER)
    assert list(by_text(cli).values()) == ["shop"]


@pytest.mark.parametrize("keeps_remote", [True, False])
def test_a_shallow_clone_keeps_its_project_when_it_is_deepened(cli, logs, hub, tmp_path, keeps_remote):
    source = checkout(tmp_path / "upstream" / "shop")
    git(source, "commit", "--allow-empty", "-m", "second")
    git(tmp_path, "clone", "--depth", "1", source.as_uri(), "work/shop")
    clone = tmp_path / "work" / "shop"
    if not keeps_remote:
        git(clone, "remote", "remove", "origin")
    logs.session(cwd=clone).say(DECISION)
    cli.consolidate()
    git(clone, "fetch", "--unshallow", source.as_uri())
    git(clone, "config", "remote.origin.url", "git@example.com:acme/shop.git")
    logs.session("2026-03-10T10:00", cwd=clone).say(OTHER)
    assert set(by_text(cli).values()) == {"shop"} == {hook_project(hub, source)}


def test_the_home_folder_is_no_project_but_a_repository_called_home_is(hub, home):
    assert (hook_project(hub, home), hook_project(hub, checkout(home / "code" / "home"))) == ("", "home")


@pytest.mark.parametrize(
    "given",
    [
        "Store",
        "~/store/web",
        "./store",
        "shop",
        "acme/shop",
        "https://example.com/acme/shop.git",
        "example.com:acme/shop",
    ],
)
def test_a_project_is_named_by_its_path_or_its_remote(cli, logs, home, given):
    logs.session(cwd=checkout(home / "store", "git@example.com:acme/shop.git")).say(DECISION)
    cli.consolidate()
    assert cli.on_hub("projects", "rename", given, "till", "--json").json["renamed"] == {"store": "till"}


@pytest.mark.parametrize("given", ["blog", "/srv/blog", "birch/shop", "~", ""])
def test_an_unknown_project_is_said_to_be_so(cli, logs, home, given):
    logs.session(cwd=checkout(home / "shop", "git@example.com:acme/shop.git")).say(DECISION)
    cli.consolidate()
    assert "There is no project" in cli.on_hub("projects", "rename", given, "till", code=3).err

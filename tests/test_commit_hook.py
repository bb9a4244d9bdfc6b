"""Real commits, through hubtool's own hook and through pre-commit."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.sync import hooks
from tests.support.cli import git

PROJECT = Path(__file__).parents[1]
GOOD = "---\nname: A\ndescription: B\n---\n"


@pytest.fixture(autouse=True)
def repository(hub, tmp_path, monkeypatch):
    """The hub is a repository with a faulty note in its history, and JARVIS_HUB points elsewhere."""
    git(hub, "init")
    assert commit(hub, {"old.md": ""}).returncode == 0
    monkeypatch.setenv("JARVIS_HUB", str(tmp_path / "unmounted"))


def commit(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
        git(folder, "add", "--", name)
    return git(folder, "commit", "-m", "Notes", check=False)


def assert_guards(folder, name="a.md"):
    refused = commit(folder, {name: ""})
    assert refused.returncode == 1
    assert f"{name}:1: missing fields" in refused.stderr
    assert "old.md" not in refused.stderr
    accepted = commit(folder, {name: GOOD + "[[nowhere]]"})
    assert accepted.returncode == 0, accepted.stderr
    assert "leads nowhere" in accepted.stderr


def git_files(hub):
    paths = [hub / ".git/config", *(hub / ".git/hooks").iterdir(), *(hub / ".git/info").iterdir()]
    return {path.name: (path.read_bytes(), path.lstat().st_mode) for path in paths}


def test_a_commit_fails_only_for_its_own_faults(cli, hub, tmp_path):
    cli("hooks", "install", "--hub", hub)
    cli.write("click.py", "raise SystemExit('a file of the hub was run')")
    assert_guards(hub)
    git(hub, "worktree", "add", tmp_path / "linked")
    assert_guards(tmp_path / "linked", "b.md")


@pytest.mark.parametrize("how", ["-a", "a.md"])
def test_a_commit_that_stages_for_itself_is_checked(cli, hub, how):
    commit(hub, {"a.md": GOOD})
    cli("hooks", "install", "--hub", hub)
    cli.write("a.md", "")
    assert "missing fields" in git(hub, "commit", "-m", "Notes", how, check=False).stderr


def test_a_hub_may_be_a_subfolder(cli, hub, tmp_path):
    inner = hub / "my [notes]"
    inner.mkdir()
    cli("hooks", "install", "--hub", inner)
    assert_guards(inner)
    assert commit(hub, {"outside.md": ""}).returncode == 0
    git(hub, "worktree", "add", tmp_path / "linked")
    assert_guards(tmp_path / "linked" / inner.name, "b.md")
    names = ["patterns.md", *(f"{inner.name}/{name}" for name in ("patterns.md", "archive/a.md", "clips/a.md", "a.md"))]
    drivers = [line.split()[-1] for line in git(hub, "check-attr", "merge", *names).stdout.splitlines()]
    assert drivers == ["unspecified", "hubtool", "hubtool", "union", "hubtool"]


@pytest.mark.parametrize(
    "script",
    ['#!/bin/sh\nbasename "$0" > ran\nexit 0\n', "#!/usr/bin/env python\nopen('ran', 'w').write('pre-commit')"],
)
def test_an_earlier_hook_keeps_running_and_is_put_back(cli, hub, script):
    cli.write(".git/hooks/pre-commit", script)
    (hub / ".git/hooks/pre-commit").chmod(0o755)
    cli.write(".git/info/attributes", "*.png binary")
    before = git_files(hub)
    assert "+# >>> hubtool" in cli("hooks", "install", "--hub", hub, "--dry-run").out
    assert git_files(hub) == before
    cli("hooks", "install", "--hub", hub)
    assert "Nothing to do" in cli("hooks", "install", "--hub", hub).out
    assert_guards(hub)
    assert cli.read("ran").strip() == "pre-commit"
    cli("hooks", "uninstall", "--hub", hub)
    assert git_files(hub) == before


def test_a_shared_hooks_path_is_honoured_and_other_repositories_are_left_alone(cli, hub, tmp_path):
    git(hub, "config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    cli("hooks", "install", "--hub", hub)
    assert_guards(hub)
    git(tmp_path, "init", "code")
    assert commit(tmp_path / "code", {"a.md": ""}).returncode == 0


def test_status_notices_that_hubtool_has_moved(cli, hub):
    found = find_hub(read_context(), hub)
    assert hooks.status(found) == (True, False, False)
    cli("hooks", "install", "--hub", hub)
    assert hooks.status(found) == (True, True, True)
    assert git(hub, "config", "merge.hubtool.driver").stdout.endswith(" -m hubtool merge-driver %O %A %B %P\n")
    git(hub, "config", "hubtool.python", str(hub / "gone"))
    assert hooks.status(found) == (True, False, False)
    done = commit(hub, {"a.md": ""})
    assert (done.returncode, "hooks install" in done.stderr) == (0, True)


def test_outside_a_repository_the_fix_is_named(cli, home):
    assert "git init" in cli("hooks", "install", "--hub", home, code=3).err
    assert "Nothing to do" in cli("hooks", "uninstall", "--hub", home).out


@pytest.fixture
def hook_repository(tmp_path):
    """A repository made of this working tree. pre-commit installs it with pip, so this needs a package index."""
    folder = tmp_path / "hubtool-source"
    for name in ("hubtool", "rules"):
        shutil.copytree(PROJECT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, folder)
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Source")
    return folder


def pre_commit(folder, *arguments):
    command = [sys.executable, "-m", "pre_commit", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_pre_commit_guards_real_commits(cli, hub, hook_repository, tmp_path):
    revision = git(hook_repository, "rev-parse", "HEAD").stdout.strip()
    offered = "[{id: hubtool-check}, {id: hubtool-frontmatter}, {id: hubtool-stale-projects}]"
    config = f"repos:\n- repo: {hook_repository.as_posix()}\n  rev: {revision}\n  hooks: {offered}\n"
    commit(hub, {".pre-commit-config.yaml": config, "CONTEXT.md": GOOD + "## Active Projects\n- shop\n"})
    installed = pre_commit(hub, "install", "--install-hooks")
    assert installed.returncode == 0, installed.stdout
    assert_guards(hub, "-a.md")

    linked = tmp_path / "linked"
    git(hub, "worktree", "add", linked)
    git(linked, "init", "shop")
    git(linked / "shop", "commit", "--allow-empty", "-m", "Work", GIT_COMMITTER_DATE="2026-01-01T12:00:00Z")
    assert_guards(linked, "b.md")
    assert "Project shop has been silent for 68 days" in commit(linked, {"c.md": GOOD}).stderr


@pytest.mark.slow
def test_pre_commit_try_repo(cli, hub, hook_repository):
    cli.write("a.md", "")
    git(hub, "add", "a.md")
    tried = pre_commit(hub, "try-repo", hook_repository)
    verdicts = [line.rpartition(".")[2] for line in tried.stdout.splitlines() if line.startswith("hubtool ")]
    assert verdicts == ["Failed", "Failed", "Passed"], tried.stdout

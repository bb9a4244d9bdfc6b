"""What `init` does inside the hub."""

import json
import re
import shutil
import tomllib

import msgspec
import pytest

from hubtool.config import CONFIG_FILE, Config, load_config
from tests.support.cli import git, tree

DECISION = "Let's use SQLite instead of Postgres because we have one writer."


def test_backfills_a_quiet_past_with_links_that_resolve(init, cli, logs):
    logs.session("2025-11-02T09:00", project="blog").say("Remind me to rotate the API key tomorrow.")
    init()
    assert re.search(r"\[\[shop\]\].*SQLite", cli.read("conversation-log.md"))
    assert re.search(r"\[\[blog\]\].*API key", cli.read("archive/2025-11.md"))
    assert "# blog" in cli.read("blog/blog.md")
    cli.on_hub("check", "--strict")


def test_the_default_hub_is_created_and_commits_through_the_hook(cli, logs, home):
    logs.session().say(DECISION)
    cli("init", "--logs", logs.root, "--yes")
    hub = home / "jarvis-hub"
    assert not (home / ".jarvis-hub-path").exists()
    git(hub, "add", ".")
    git(hub, "commit", "-m", "First")
    (hub / "bare.md").write_text("No frontmatter.\n")
    git(hub, "add", ".")
    assert "missing fields" in git(hub, "commit", "-m", "Second", check=False).stderr


def test_needs_no_logs_and_no_git_identity(cli, logs, home):
    (home / ".gitconfig").unlink()
    assert "Nothing to backfill" in cli.on_hub("init", "--yes").out
    assert "## Last Session" in cli.read("CONTEXT.md")
    cli.on_hub("check", "--strict")

    logs.session("2026-03-11T09:00").say(DECISION)
    cli.set_clock("2026-03-15T09:00")
    assert len(cli.consolidate()["items"]) == 1  # the first run reaches back to init


def test_without_git_the_hub_is_still_filled(init, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    result = init("--yes")
    assert "Install git" in result.err
    assert "Install cron" in result.err or "launchctl" in result.err
    assert "SQLite" in cli.read("conversation-log.md")


def test_a_second_run_changes_nothing(init, cli, hub, home, schedulers):
    def everything():
        kept = {name: content for name, content in tree(home).items() if "/hubtool/" not in name}
        return tree(hub), (hub / ".git/config").read_bytes(), kept, schedulers.running

    init("--yes")
    before = everything()
    assert "Done" not in init("--yes").out
    assert "Done" not in cli("init", "--yes").out  # the hub and the logs need not be named again
    assert everything() == before


def test_a_dry_run_writes_nothing(init, hub, home, schedulers):
    hub.rmdir()
    before = tree(home)
    out = init("--yes", "--dry-run").out
    assert re.search(r"\+- \[\[shop\]\].*SQLite", out)
    assert "session-start" in out
    assert not hub.exists()
    assert not schedulers.running
    assert {name: content for name, content in tree(home).items() if "cache" not in name.lower()} == before


def test_adopting_keeps_what_is_there(init, cli, hub):
    own = {"shop/shop.md": "Mine.\r\n", "MEMORY.md": "- index\n", CONFIG_FILE: "[consolidate]\nlog_days = 9\n"}
    for name, text in own.items():
        cli.write(name, text)
    git(hub, "init")
    cli.write(".git/hooks/pre-commit", "#!/bin/sh\necho mine\n")
    (hub / ".git/hooks/pre-commit").chmod(0o755)
    init()
    assert {name: cli.read(name) for name in own} == own
    assert list(tree(hub / "shop")) == ["shop.md"]
    assert "echo mine" in cli.read(".git/hooks/pre-commit")


def test_a_deleted_project_note_stays_deleted(init, hub):
    init()
    shutil.rmtree(hub / "shop")
    init()
    assert not (hub / "shop").exists()


@pytest.mark.parametrize(
    ("project", "notes"),
    [
        ("Café 書店", ["Café 書店/Café 書店.md"]),
        ("true", ["true/true.md"]),
        ("claude", ["claude/project.md"]),
        ("Memory", ["Memory/project.md"]),
        ("patterns", ["patterns/project.md"]),
        *((name, []) for name in ("archive", ".dotfiles", "what?", "c#", "aux", "notes.md", "a]]b")),
    ],
)
def test_project_names_that_need_care(cli, logs, hub, project, notes):
    logs.session(project=project).say(DECISION)
    cli.on_hub("init", "--logs", logs.root)
    assert [name for name in tree(hub) if "/" in name and not name.startswith(".hubtool")] == notes
    cli.on_hub("check", "--strict")


def test_two_spellings_and_the_home_folder_add_no_folder(init, logs, hub):
    logs.session(cwd="/srv/Shop").chat(1)
    logs.session(cwd="/home/dev").chat(1)
    init()
    assert [path.name for path in hub.glob("[!.]*") if path.is_dir()] == ["shop"]


def test_nothing_is_written_into_a_checkout(init, hub, tmp_path):
    (tmp_path / "checkout").mkdir()
    (hub / "shop").symlink_to(tmp_path / "checkout")
    init()
    assert not tree(tmp_path / "checkout")


def test_a_repository_around_the_hub_is_not_touched_unasked(init, cli, hub, tmp_path):
    git(tmp_path, "init")
    cli.write("README.md", "Mine.\n")
    git(hub, "add", "README.md")
    init()
    assert not (hub / ".git").exists()
    assert not (tmp_path / ".git/hooks/pre-commit").exists()
    init("--yes")
    assert "hubtool" in (tmp_path / ".git/hooks/pre-commit").read_text()


def test_a_repository_that_tracks_none_of_the_hub_is_not_its_own(init, hub, tmp_path):
    git(tmp_path, "init")
    init("--yes")
    assert (hub / ".git/hooks/pre-commit").exists()
    assert not (tmp_path / ".git/hooks/pre-commit").exists()


def test_shared_git_hooks_are_not_touched_unasked(init, home):
    git(home, "config", "--global", "core.hooksPath", str(home / "hooks"))
    assert str(home / "hooks") in init().out
    assert not (home / "hooks").exists()


def test_the_commented_config_shows_the_defaults(init, cli):
    init()
    assert tomllib.loads(cli.read(CONFIG_FILE)) == {}
    cli.configure(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", cli.read(CONFIG_FILE)))
    assert "min_messages" in tomllib.loads(cli.read(CONFIG_FILE))["consolidate"]
    assert msgspec.structs.replace(load_config(cli.hub), readers={}, rules={}, logs={}) == Config()
    cli.on_hub("check")


@pytest.fixture
def codex_log(home):
    words = "Remind me to renew the domain tomorrow."
    rows = [
        ("session_meta", {"id": "0199", "cwd": "/home/dev/blog", "originator": "codex_cli_rs", "source": "cli"}),
        ("event_msg", {"type": "user_message", "message": words}),
    ]
    path = home / ".codex/sessions/2026/03/09/rollout-2026-03-09T11-00-00-0199.jsonl"
    path.parent.mkdir(parents=True)
    lines = (json.dumps({"timestamp": "2026-03-09T11:00:00Z", "type": kind, "payload": body}) for kind, body in rows)
    path.write_text("".join(f"{line}\n" for line in lines))


@pytest.mark.parametrize(
    "config", [None, "# Mine\r\n[consolidate]\r\nlog_days = 9", "\ufeff[logs] # mine\n", "[ logs ]"]
)
def test_codex_logs_are_read_once_agreed_to(init, cli, codex_log, config):
    if config:
        cli.configure(config)
    assert "Codex" in init().out
    assert "domain" not in cli.read("conversation-log.md")
    init("--yes")
    assert re.search(r"\[\[blog\]\].*domain", cli.read("conversation-log.md"))
    assert load_config(cli.hub).logs["codex"]
    assert cli.read(CONFIG_FILE).startswith(config or "# hubtool")
    assert "Done" not in init("--yes").out


def test_a_config_that_says_no_to_codex_stands(init, cli, codex_log):
    cli.configure("[logs]\ncodex = false\n")
    assert "Remember your Codex" not in init("--yes").out
    assert not load_config(cli.hub).logs["codex"]


def test_a_machine_with_another_agent_alone(cli, home, codex_log):
    out = cli("init", "--yes").out
    assert "Agents: Codex" in out and "Tell Claude" not in out
    assert not (home / ".claude").exists()
    checks = cli("doctor", "--json").json["checks"]
    assert {check["status"] for check in checks} == {"ok"}
    assert any("reads" in check["detail"] and "tells" in check["detail"] for check in checks)
    cli("uninstall", "--yes")
    assert [path.name for path in (home / ".codex").iterdir()] == ["sessions"]


def test_it_ends_on_what_was_found_and_on_the_brief(init, cli, logs):
    logs.session("2026-03-09T11:00").say("Never amend commits, because reviewers lose their place.")
    found, _, rest = init("--yes").out.partition("The hub is ready: ")[2].partition(".\n")
    assert found.startswith("2 memories")
    assert found in cli("doctor").out and found in cli("stats").out
    assert (
        all(line in rest for line in cli("brief", "--project", "shop").out.splitlines()[:3]) and "Never amend" in rest
    )

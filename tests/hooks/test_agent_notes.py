"""hubtool beside the agent's instruction files and its own memory."""

import json
import re
from pathlib import Path

import pytest

from tests.support.cli import git, tree
from tests.support.real_client import RealClient

RULE = "Always run the linter before a commit."
BAN = "Never run `git push --force`."
FACT = "The staging database listens on port 6543, because pgbouncer holds the usual one."
QUESTION = "Which port does the staging database listen on?"


@pytest.fixture
def shop(cli, logs, tmp_path):
    git(tmp_path, "init", "shop")
    logs.session(cwd=tmp_path / "shop").say(RULE)
    cli.consolidate()
    return tmp_path / "shop"


@pytest.fixture
def memory(home, shop):
    return home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(shop)) / "memory"


@pytest.fixture
def hook(cli, shop):
    sessions = iter(range(1000))

    def run(name, **fields):
        sent = {"session_id": f"s{next(sessions)}", "cwd": str(shop), "source": "startup", **fields}
        sent |= {"tool_name": "Bash", "tool_input": {"command": "git push --force"}} if name == "tool" else {}
        result = cli("hook", name, "--hub", cli.hub, stdin=json.dumps(sent))
        assert result.err == ""
        return result.out

    return run


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))


def found(cli, *arguments):
    return [result["text"] for result in cli.on_hub("search", "--json", *arguments).json["results"]]


@pytest.mark.parametrize(
    ("files", "is_loaded"),
    [
        ({"CLAUDE.md": f"- {RULE}"}, True),
        ({"../CLAUDE.local.md": RULE}, True),
        ({"AGENTS.md": RULE}, True),
        ({".claude/rules/git/commits.md": RULE}, True),
        ({"../home/.claude/CLAUDE.md": RULE}, True),
        ({"CLAUDE.md": "See @docs/a.md.", "docs/a.md": "@b.md @../CLAUDE.md", "docs/b.md": RULE}, True),
        ({"CLAUDE.md": "See ` @a.md `.", "a.md": RULE}, False),
        ({"CLAUDE.md": "Hello.", "AGENTS.md": RULE}, False),
        ({"CLAUDE.md": f"<!--\n{RULE}\n-->"}, False),
        ({"CLAUDE.md": "Never run the linter before a commit."}, False),
        ({"src/CLAUDE.md": RULE}, False),
        ({".claude/rules/css.md": f"---\npaths: ['*.css']\n---\n{RULE}"}, False),
        ({"CLAUDE.md": RULE, ".claude/settings.json": {"claudeMdExcludes": ["**/shop/CLAUDE.md"]}}, False),
    ],
)
def test_the_brief_leaves_out_what_the_instruction_files_say(hook, shop, files, is_loaded):
    assert RULE in hook("session-start")
    for name, text in files.items():
        write(shop / name, text)
    assert (RULE not in hook("session-start")) == (RULE not in hook("subagent-start", agent_id="a")) == is_loaded


def test_only_the_start_of_the_memorys_index_counts_as_loaded(hook, shop, memory, tmp_path, monkeypatch):
    write(memory / "lint.md", RULE)
    write(memory / "MEMORY.md", "- filler\n" * 200 + RULE)
    assert RULE in hook("session-start")
    write(memory / "MEMORY.md", f"- [Lint](lint.md) — {RULE}")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", tmp_path / "oslo")
    assert RULE not in hook("session-start") + hook("session-start", cwd=str(tmp_path / "oslo"))
    assert RULE in hook("subagent-start", agent_id="a")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
    assert RULE in hook("session-start")


def test_a_resume_is_briefed_only_if_it_lacks_the_brief(hook, tmp_path):
    brief = hook("session-start", session_id="one")
    assert hook("session-start", session_id="one", source="resume") == ""
    assert RULE in hook("session-start", session_id="one", source="compact")
    assert RULE in hook("session-start", session_id="two", source="resume")
    write(log := tmp_path / "log.jsonl", json.dumps({"content": brief}))
    assert hook("session-start", source="fork", transcript_path=str(log)) == ""
    write(log, log.read_text() + '\n{"subtype":"compact_boundary"}')
    assert RULE in hook("session-start", source="resume", transcript_path=str(log))


def test_a_note_is_found_and_offered_unless_it_is_loaded(cli, hook, memory, home):
    write(memory / "staging.md", f"---\nname: staging\ntype: project\n---\n\n{FACT}\n")
    before = tree(home / ".claude")
    assert found(cli, "pgbouncer", "--project", "shop") == [FACT]
    assert f"the agent's own note: {FACT}" in hook("prompt", prompt=QUESTION)
    assert tree(home / ".claude") == before
    write(memory / "MEMORY.md", f"- [Staging](staging.md) — {FACT}")
    assert hook("prompt", prompt=QUESTION) == ""


@pytest.mark.parametrize("settings", ["../home/.claude/settings.json", ".claude/settings.local.json"])
def test_a_memory_that_was_moved_is_followed(cli, hook, shop, home, settings):
    write(home / "notes/staging.md", f"{FACT}\n\n{BAN}")
    write(home / "notes/MEMORY.md", RULE)
    assert found(cli, "pgbouncer") == [] and hook("tool") == ""
    write(shop / settings, {"autoMemoryDirectory": "~/notes"})
    assert found(cli, "pgbouncer") == [FACT] and FACT in hook("prompt", prompt=QUESTION)
    assert "~/notes/staging.md" in hook("tool") and RULE not in hook("session-start")


def test_a_ban_holds_where_its_file_does(hook, memory, home):
    assert hook("tool") == ""
    write(memory / "push.md", BAN)
    assert "deny" in hook("tool") and hook("tool", cwd="/home/dev/blog") == ""
    write(memory / "push.md", f"<!-- {BAN} -->")
    assert hook("tool") == ""
    write(home / ".claude/CLAUDE.md", "@~/git.md")
    write(home / "git.md", BAN)
    assert "~/git.md" in hook("tool", cwd="/home/dev/blog")


@pytest.mark.parametrize("exclude", ["acme", "/work/clients/*"])
@pytest.mark.parametrize("has_log", [True, False])
def test_a_folder_shared_with_an_excluded_project_is_not_read(cli, home, exclude, has_log):
    folder = home / ".claude/projects" / ("shared" if has_log else "-work-clients-acme")
    write(folder / "memory/staging.md", FACT)
    for number in range(6):
        write(folder / f"{number}.jsonl", {"cwd": "/work/clients-acme"})
    assert found(cli, "pgbouncer") == [FACT]
    cli.configure(f'[projects]\nexclude = ["{exclude}"]')
    if has_log:
        assert found(cli, "pgbouncer") == [FACT]
        write(folder / "z.jsonl", {"cwd": "/work/clients/acme"})
    assert found(cli, "pgbouncer") == []


@pytest.mark.slow
@pytest.mark.parametrize("place", ["nowhere", "import", "AGENTS.md", "memory", "moved memory"])
def test_the_real_client_hears_a_rule_once_also_on_a_resume(cli, shop, home, memory, place):
    files = {
        "import": {shop / "CLAUDE.md": "@docs/git.md", shop / "docs/git.md": RULE},
        "AGENTS.md": {shop / "AGENTS.md": RULE},
        "memory": {memory / "MEMORY.md": RULE},
        "moved memory": {
            shop / ".claude/settings.local.json": {"autoMemoryDirectory": "~/notes"},
            home / "notes/MEMORY.md": RULE,
        },
    }
    for path, text in files.get(place, {}).items():
        write(path, text)
    client, plugin = RealClient(home), Path(__file__).parents[2] / "plugin"
    for again in ([], ["--continue"]):
        run = client.run("claude", "-p", "Hi", "--plugin-dir", plugin, *again, cwd=shop, env={"JARVIS_HUB": cli.hub})
        sent = json.dumps(run.requests[-1])
        assert (sent.count(RULE), sent.count("Noted for next time")) == (1, 1)

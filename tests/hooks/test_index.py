"""Every hook sees the hub as it now is, through one index."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support.cli import git

BAN = "Never run `git push --force`."


@pytest.fixture
def hook(cli):
    sessions = iter(range(1000))

    def run(name, **fields):
        sent = {"session_id": f"s{next(sessions)}", "cwd": "/home/dev/shop", "source": "startup", **fields}
        result = cli("hook", name, "--hub", cli.hub, stdin=json.dumps(sent))
        assert result.err == ""
        return result.out

    return run


@pytest.fixture
def push(hook):
    return lambda **fields: hook("tool", tool_name="Bash", tool_input={"command": "git push --force"}, **fields)


def remember(cli, text, kind):
    memory = cli.on_hub("remember", "--json", text, "--kind", kind, "--project", "shop").json["id"]
    name = "patterns.md" if kind == "preference" else "conversation-log.md"
    return memory, name, next(line for line in cli.read(name).splitlines(True) if memory in line)


def holders(folder, words):
    return [path for path in folder.rglob("*") if path.is_file() and words in path.read_bytes().lower()]


@pytest.mark.parametrize("note", ["shop/plans/spring.md", "sessions/shop/mine.md"])
def test_a_todo_ticked_in_a_subfolders_note_is_gone_at_once(cli, hook, note):
    _, name, line = remember(cli, "Oil the kiln door.", "todo")
    cli.edit(name, line, "")
    cli.write(note, line)
    assert "kiln door" in hook("session-start")
    cli.edit(note, "[ ]", "[x]")
    assert "kiln door" not in hook("session-start")


@pytest.mark.parametrize("instead", ["", "<!--\n{}-->\n"])
def test_a_pinned_ban_goes_and_comes_with_its_line(cli, push, instead):
    memory, name, _ = remember(cli, BAN, "preference")
    cli.on_hub("pin", memory)
    cli.write("shop/rules.md", "# Rules\n\n")
    line = next(line for line in cli.read(name).splitlines(True) if memory in line)
    assert memory in push()
    cli.edit(name, line, instead.format(line))
    assert push() == ""
    cli.write("shop/rules.md", f"# Rules\n\n{line}")
    assert memory in push()


def test_a_new_config_holds_at_once(cli, push):
    remember(cli, BAN, "preference")
    assert push()
    cli.configure("[hooks]\ntool = false")
    assert push() == ""


def test_a_folder_that_becomes_a_checkout_gets_its_projects_rules(cli, push, tmp_path):
    remember(cli, BAN, "preference")
    (inner := tmp_path / "shop" / "src").mkdir(parents=True)
    assert push(cwd=str(inner)) == ""
    git(tmp_path, "init", "shop")
    assert "--force" in push(cwd=str(inner))


def blocked(path):
    shutil.rmtree(path.parent)
    path.parent.write_text("not a folder")


@pytest.mark.parametrize(
    "damage",
    [
        os.unlink,
        blocked,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"junk" * 5000),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes().replace(b'{"stamp"', b"\xff" * 8)),
    ],
)
def test_a_damaged_index_is_rebuilt_by_any_hook(cli, home, hook, push, damage):
    remember(cli, BAN, "preference")
    cli.spawn("search", "--hub", cli.hub, "push")
    damage(next(home.rglob("index.db")))
    assert "--force" in push() and "--force" in hook("session-start")


def test_the_cache_is_one_file_and_a_purge_leaves_no_word_in_it(cli, home, logs, hook, push):
    said = "Never mention the Zanzibar takeover in a commit message."
    logs.session().say(said).commit("Tidy the ledger").reply(f"Understood, because it is secret: {said.lower()}")
    [item] = cli.consolidate()["items"]
    (notes := home / ".claude/projects/-home-dev-shop/memory").mkdir(parents=True)
    (notes / "quiet.md").write_text(f"{said}\n")
    (notes / "glaze.md").write_text("The glaze needs cobalt.\n")

    def everything():
        return hook("session-start") + push() + cli.on_hub("search", "zanzibar cobalt glaze commit").out

    assert "Zanzibar" in everything()
    cache = next(home.rglob("index.db")).parent
    assert {path.name.partition("-")[0] for path in cache.iterdir()} - {"resting.json"} == {"index.db"}
    assert "quiet.md" in cli.on_hub("forget", "--purge", item["id"], code=None).out
    assert not list(home.rglob("index.db"))
    assert "cobalt" in everything() and holders(cache, b"zanzibar") == []


@pytest.mark.parametrize("name", ["session-start", "subagent-start", "prompt"])
def test_with_nothing_new_a_hook_needs_only_the_standard_library(cli, logs, name):
    logs.session().say(BAN).commit("Mend it").reply("The root cause is that the basket rounds each line to a cent.")
    cli.consolidate()
    command = [sys.executable, "-X", "importtime", "-m", "hubtool", "hook", name, "--hub", cli.hub]
    for session in "ab":
        sent = {"session_id": session, "cwd": "/home/dev/shop", "prompt": "Why did the basket round to a cent?"}
        env = os.environ | {"JARVIS_CONSOLIDATION_SCOPE": str(logs.root)}
        done = subprocess.run(command, input=json.dumps(sent), capture_output=True, text=True, env=env)
    assert "<hubtool-memory>" in done.stdout
    assert {"msgspec", "click", "subprocess", "hubtool.config"}.isdisjoint(done.stderr.split())


def test_the_catch_up_imports_nothing_from_the_current_folder_and_leaves_nothing(cli, logs, home, tmp_path):
    (shop := tmp_path / "shop").mkdir()
    (scratch := tmp_path / "scratch").mkdir()
    for name in ("signal", "pickle", "queue", "json", "msgspec"):
        (shop / f"{name}.py").write_text("open('ran', 'w')\n")
    logs.session(cwd=shop).say(BAN)
    patient = "from hubtool.hooks import session_start as s; s._FOR_UNREAD = 8; from hubtool.cli import main; main()"
    command = [sys.executable, "-P", "-c", patient, "hook", "session-start", "--hub", cli.hub, "--logs", logs.root]
    env = os.environ | {"TMPDIR": str(scratch)}
    done = subprocess.run(command, input="{}", capture_output=True, text=True, cwd=shop, env=env)
    assert "--force" in done.stdout
    assert not (shop / "ran").exists() and not list(scratch.iterdir()) and holders(home, b"--force") == []

import base64
import json
import re
import shutil

import pytest

from tests.support.cli import git, tree

SECRET = "Let's use Zanzibar instead of Postgres because we have one writer."
RULE = "Never deploy to Zanzibar without asking me."
OTHER = "We decided to use pytest for the billing service because fixtures are simpler."


def holders(*folders, word=b"zanzibar"):
    """The files that hold the word, even in base64, as the undo record would."""

    def holds(content):
        decoded = (base64.b64decode(run[: len(run) // 4 * 4]) for run in re.findall(rb"[A-Za-z0-9+/]{40,}", content))
        return any(word in part.lower() for part in (content, *decoded))

    return [name for folder in folders for name, content in tree(folder).items() if holds(content)]


def notes_holding(hub):
    return [name for name in holders(hub) if name.endswith(".md")]


def item(report, word="Zanzibar"):
    return next(found["id"] for found in report["items"] if word in found["text"])


def results(cli, query):
    return cli.on_hub("search", "--json", query).json["results"]


def line_of(cli, name, memory_id):
    return next(line for line in cli.read(name).splitlines(True) if f"^{memory_id}" in line)


@pytest.mark.parametrize("at", ["2026-03-10T09:00", "2026-01-05T09:00"])
@pytest.mark.parametrize("said", [SECRET, RULE, "Remind me to rotate the Zanzibar key tomorrow."])
def test_forget_holds_through_a_rescan_until_restored(cli, logs, hub, at, said):
    logs.session(at=at).say(said)
    memory = item(cli.consolidate("--since", "2026-01-01"))
    cli.on_hub("brief", "--project", "shop", "--reader", "helper", "--remember")
    home_file = cli.on_hub("why", "--json", memory).json["file"]
    line = line_of(cli, home_file, memory)
    assert results(cli, "zanzibar")

    assert f"hubtool restore {memory}" in cli.on_hub("forget", memory).out
    assert notes_holding(hub) == []
    cli.consolidate("--since", "2026-01-01")
    assert notes_holding(hub) == results(cli, "zanzibar") == []
    assert cli.on_hub("why", "--json", memory).json["discard_reason"] == "forgotten"
    assert "already forgotten" in cli.on_hub("forget", memory).out

    cli.on_hub("restore", memory)
    cli.consolidate("--since", "2026-01-01")
    assert line_of(cli, home_file, memory) == line
    assert memory in [result["id"] for result in results(cli, "zanzibar")]
    assert "Nothing to restore" in cli.on_hub("restore", memory).out


def test_a_forgotten_memory_does_not_surface_through_a_note(cli, logs):
    logs.session().say(SECRET)
    memory = item(cli.consolidate())
    line = line_of(cli, "conversation-log.md", memory)
    cli.on_hub("forget", memory)
    cli.write("copies.md", line + line.replace(f" ^{memory}", "") + f'- "{SECRET}"\n- A trip to Zanzibar.\n')
    assert [result["text"] for result in results(cli, "zanzibar")] == ["A trip to Zanzibar."]


def test_a_line_that_was_moved_or_lost_its_id_is_removed(cli, logs, hub):
    logs.session().say(SECRET, OTHER)
    report = cli.consolidate()
    moved, bare = item(report), item(report, "pytest")
    line = line_of(cli, "conversation-log.md", moved)
    cli.edit("conversation-log.md", line, "")
    cli.edit("conversation-log.md", f" ^{bare}", "")
    cli.write("shop/choices.md", f"# Choices\r\n\r\n- Mine.\r\n{line}")
    cli.on_hub("forget", moved)
    cli.on_hub("forget", bare)
    assert cli.read("shop/choices.md") == "# Choices\r\n\r\n- Mine.\r\n"
    assert "fixtures are simpler" not in cli.read("conversation-log.md")


def test_a_line_in_a_file_that_hubtool_never_writes_is_named(cli):
    memory = cli.on_hub("remember", "--json", SECRET).json["id"]
    line = line_of(cli, "conversation-log.md", memory)
    cli.edit("conversation-log.md", line, "")
    cli.write("MEMORY.md", line)
    assert "MEMORY.md:1" in cli.on_hub("forget", memory).out
    assert cli.read("MEMORY.md") == line


@pytest.mark.parametrize("flags", [(), ("--purge",)])
def test_a_dry_run_writes_nothing(cli, logs, hub, home, flags):
    logs.session().say(SECRET)
    memory = item(cli.consolidate())
    before = tree(hub), tree(home)
    assert f"^{memory}" in cli.on_hub("forget", memory, "--dry-run", *flags).out
    assert (tree(hub), tree(home)) == before


@pytest.mark.parametrize("command", ["forget", "restore", "why"])
def test_an_unknown_id(cli, command):
    assert "no memory 'd-000000'" in cli.on_hub(command, "d-000000", code=3).err


@pytest.mark.parametrize("count", [1, 7])  # one is a deletion; seven at once have vanished
def test_restore_a_line_that_was_deleted(cli, count):
    cli.on_hub("remember", "Keep the file.")
    added = [cli.on_hub("remember", "--json", f"Paint room {n}.", "--kind", "todo").json["id"] for n in range(count)]
    lines = [line_of(cli, "conversation-log.md", memory) for memory in added]
    cli.edit("conversation-log.md", "".join(lines), "")
    cli.on_hub("restore", added[0])
    assert cli.read("conversation-log.md").count("Paint room") == 1
    assert line_of(cli, "conversation-log.md", added[0]) == lines[0]


def test_restore_an_archived_memory_and_a_done_todo(cli):
    archived, done = (cli.on_hub("remember", "--json", text, "--kind", "todo").json["id"] for text in ("Mop.", "Dust."))
    cli.edit("conversation-log.md", f" ^{archived}", f" (archived 2026-03-10) ^{archived}")
    cli.edit("conversation-log.md", "[ ] Dust", "[x] Dust")
    cli.on_hub("forget", done)
    assert [cli.on_hub("restore", "--json", memory).json["status"] for memory in (archived, done)] == ["open", "done"]
    assert line_of(cli, "conversation-log.md", archived).startswith("- [ ] Mop. (owner: user) ^")
    assert line_of(cli, "conversation-log.md", done).startswith("- [x] Dust.")


def say_a_rule_thrice(logs, month="03"):
    for day in ("04", "05", "06"):
        logs.session(at=f"2026-{month}-{day}T09:00").say(RULE, OTHER if day == "04" else "What is next?")


def test_forget_and_restore_a_pattern(cli, logs):
    say_a_rule_thrice(logs)
    patterns = cli.consolidate("--since", "2026-01-01")["patterns"]
    pattern = next(found for found in patterns if found["count"] == 3)
    cli.on_hub("forget", pattern["id"])
    logs.session().say(RULE)
    assert pattern["text"] not in [found["text"] for found in cli.consolidate("--since", "2026-01-01")["patterns"]]
    assert "PATTERN THRESHOLD" not in cli.read("CONTEXT.md")
    cli.on_hub("restore", pattern["id"])
    assert f"^{pattern['id']}" in cli.read("patterns.md")


@pytest.mark.parametrize("later", ["2026-03-10T19:00", "2026-05-01T09:00"])
@pytest.mark.parametrize("said", [SECRET, RULE, "Remind me to rotate the Zanzibar key tomorrow."])
def test_a_purge_leaves_the_words_nowhere(cli, logs, hub, home, said, later):
    log = logs.session().say(said, OTHER)
    memory = item(cli.consolidate())
    cli.on_hub("brief", "--project", "shop", "--reader", "helper", "--remember")
    cli.set_clock(later)
    logs.session(at=later.replace("9:00", "8:30"), project="blog").chat(1)
    cli.on_hub("tick", "--logs", logs.root, code=None)
    cli.consolidate()
    cli("hook", "session-start", "--hub", hub, "--logs", logs.root, stdin=json.dumps({"cwd": log.cwd}))
    results(cli, "zanzibar")
    assert {name.rpartition("/")[2] for name in holders(home)} >= {"index.db"}

    assert "git history still has them" in cli.on_hub("forget", memory, "--purge").out
    assert holders(hub, home) == []
    log.say("What is next?")
    cli.consolidate("--since", "2026-03-01")
    cli("hook", "session-start", "--hub", hub, "--logs", logs.root, stdin=json.dumps({"cwd": log.cwd}))
    assert results(cli, "zanzibar") == holders(hub, home) == []
    assert results(cli, "pytest")[0]["kind"] == "decision"
    assert "purged" in cli.on_hub("why", memory).out
    assert "was purged" in cli.on_hub("restore", memory, code=3).err


@pytest.mark.parametrize("month", ["01", "03"])
@pytest.mark.parametrize("which", ["items", "patterns"])
def test_a_purge_takes_the_same_words_said_again(cli, logs, hub, home, month, which):
    say_a_rule_thrice(logs, month)
    report = cli.consolidate("--since", "2026-01-01")
    memory = next(found["id"] for found in report[which] if "Zanzibar" in found["text"])
    assert cli.on_hub("forget", memory, "--purge", "--json").json["also"]
    assert holders(hub, home) == []
    cli.consolidate("--since", "2026-01-01")
    assert holders(hub, home) == []
    assert results(cli, "pytest")


def test_a_purge_spares_the_persons_notes_and_a_similar_memory(cli, logs):
    logs.session().say(SECRET).say(SECRET.replace("Zanzibar", "Redis"))
    report = cli.consolidate()
    cli.write("diary.md", f"Today I said: {SECRET}\n")
    done = cli.on_hub("forget", item(report), "--purge", "--json").json
    assert (done["also"], done["left"]) == ([], ["diary.md:1"])
    assert cli.read("diary.md") == f"Today I said: {SECRET}\n"
    assert "Redis" in cli.on_hub("why", "--json", item(report, "Redis")).json["evidence"][0]["quote"]


@pytest.mark.parametrize("said", [SECRET, RULE])
@pytest.mark.parametrize("at", ["2026-03-10T09:00", "2026-01-05T09:00"])
def test_another_machine_applies_the_tombstone(cli, logs, hub, home, tmp_path, monkeypatch, said, at):
    """The words were said on this machine, and are purged on a laptop."""
    logs.session(at=at).say(said, OTHER).tool("Read", {}, content="x" * 2**21)
    memory = item(cli.consolidate("--since", "2026-01-01"))
    results(cli, "zanzibar")
    git(hub, "init")
    git(hub, "add", ".")
    git(hub, "commit", "-m", "Remember")
    clone, laptop = tmp_path / "clone", tmp_path / "laptop"
    git(tmp_path, "clone", hub, clone)
    laptop.mkdir()
    shutil.copy(home / ".gitconfig", laptop)
    with monkeypatch.context() as there:
        for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            there.setenv(name, str(laptop))
        assert "another machine's file" in cli("forget", "--hub", clone, memory, "--purge").out
        assert notes_holding(clone) == holders(laptop) == []
    git(clone, "add", ".")
    git(clone, "commit", "-m", "Purge")

    cli.on_hub("brief", "--project", "shop", "--reader", "helper", "--remember")  # a copy that the laptop never saw
    git(hub, "add", ".")
    git(hub, "commit", "-m", "Brief")
    git(hub, "pull", "--no-rebase", "--no-edit", clone, "main")
    assert [name for name in holders(hub) if "ledger" in name]
    assert results(cli, "zanzibar") == []
    cli.consolidate(floor=None)
    assert holders(hub, home) == []


def test_all_that_holds_a_secret_can_be_purged_at_once(cli, hub, logs):
    """As an earlier release, which knew fewer shapes, would have left it."""
    secret = "ghp_" + "q7Zk2Lm9Xw4Rt8Vb3Nc6Hd1Jf5Gs0PyAeUiO"
    log = logs.session().say("We decided to sign the releases with STANDIN.", "Never amend commits.")
    log.say("I want the upload to use STANDIN, because the old one has expired.").title("Upload with STANDIN")
    cli.consolidate()
    for name, content in tree(hub).items():
        cli.write(name, content.replace(b"STANDIN", secret.encode()))
    assert cli.on_hub("check", "--rule", "secrets", code=1)

    purged = cli.on_hub("forget", "--purge", "--secrets", "--json").json

    assert purged["ids"] and not any(secret.encode() in each for each in tree(hub / ".hubtool").values())
    assert "Never amend commits" in cli.on_hub("brief", "--project", "shop").out
    assert "Nothing that hubtool stored" in cli.on_hub("forget", "--purge", "--secrets").out

"""Codex CLI's logs, read through the command line."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest
import zstandard

from hubtool.agents.discover import find_logs
from hubtool.agents.reading import read_log
from tests.support.cli import tree

DECISION = "Let's use SQLite instead of Postgres because we have one writer."
RULE = "Never push without asking me."


class Rollout:
    """One made-up session. Each row is `pace` seconds after the last."""

    def __init__(self, codex_home, name="one", folder="sessions/2026/03/10", at="2026-03-10T09:00", pace=20, **meta):
        self.path = codex_home / folder / f"rollout-2026-03-10T09-00-00-{name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.clock, self.pace = datetime.fromisoformat(at).replace(tzinfo=UTC), pace
        usual = {"id": name, "cwd": "/home/dev/shop", "git": {"branch": "main"}, "source": "cli"}
        self.row("session_meta", **usual | meta)

    def row(self, kind, **payload):
        self.clock += timedelta(seconds=self.pace)
        row = {"timestamp": f"{self.clock:%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z", "type": kind, "payload": payload}
        with self.path.open("a") as file:
            file.write(json.dumps(row, separators=(",", ":")) + "\n")
        os.utime(self.path, (self.clock.timestamp(),) * 2)
        return self

    def say(self, text):
        self.row("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        return self.row("event_msg", type="user_message", message=text, images=[])

    def reply(self, text):
        return self.row("event_msg", type="agent_message", message=text)

    def item(self, kind, *texts):
        content = [{"type": "text", "text": text} for text in texts]
        return self.row("event_msg", type="item_completed", item={"type": kind, "id": "item-1", "content": content})

    def call(self, name, arguments, output="Process exited with code 0"):
        self.row("response_item", type="function_call", name=name, call_id="call-1", arguments=json.dumps(arguments))
        return self.row("response_item", type="function_call_output", call_id="call-1", output=output)


@pytest.fixture
def codex(home):
    return home / ".codex"


@pytest.fixture
def turns(cli, codex):
    def read(*places):
        flags = [word for place in places or [codex] for word in ("--logs", place)]
        return parsed(cli.on_hub("turns", "--json", "--since", "2026-03-01", *flags))

    return read


def parsed(result):
    return [json.loads(line) for line in result.out.splitlines()]


def texts(found):
    return [turn["text"] for turn in found]


def consolidate(cli, *places):
    flags = [word for place in places for word in ("--logs", place)]
    return cli.on_hub("consolidate", "--json", "--min-messages", 0, *flags).json


def test_only_the_persons_events_are_turns(codex, turns):
    log = Rollout(codex)
    log.row("response_item", type="message", role="user", content=[{"text": "# AGENTS.md instructions"}])
    log.say(DECISION).reply("Switched.").row("event_msg", type="token_count", info={"total": 3})
    log.row("compacted", message="A summary.", replacement_history=[{"role": "user", "content": DECISION}])
    log.say("yes").reply("Done.").say("yes").say("")

    found = turns()

    assert texts(found) == [DECISION, "yes", "yes"]
    assert {(turn["project"], turn["session"], turn["channel"]) for turn in found} == {("shop", "one", "prompt")}
    assert len({turn["id"] for turn in found}) == 3


def test_the_newer_format(codex, turns):
    log = Rollout(codex).item("UserMessage", "First block.", "Second block.").item("AgentMessage", "Noted.")
    log.item("Reasoning", "Thinking.").row("event_msg", type="item_started", item={"type": "UserMessage"})
    blocks = [{"type": "image", "image_url": "data:"}, None, {"type": "text", "text": RULE}]
    log.row("event_msg", type="item_completed", item={"type": "UserMessage", "content": blocks})

    assert texts(turns()) == ["First block.\nSecond block.", RULE]


def test_a_prompt_logged_in_both_formats_is_one_turn_and_is_redacted(codex, turns):
    prompt = "Deploy with ghp_" + "a1B2" * 9
    Rollout(codex).say(prompt).item("UserMessage", prompt).reply("Done.").say(prompt).item("UserMessage", prompt)

    assert texts(turns()) == ["Deploy with [redacted]"] * 2


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_editors_preface_is_cut(codex, turns, newline):
    preface = ["# Context from my IDE setup:", "## Active selection:", "## My request for Codex:", "selected text", ""]
    mention = "Why does the log say ## My request for Codex: in it?"
    Rollout(codex, source="vscode").say(newline.join([*preface, "## My request for Codex:", RULE])).say(mention)

    assert texts(turns()) == [RULE, mention]


@pytest.mark.parametrize(
    "source",
    ["exec", "mcp", {"subagent": "review"}, {"subagent": {"thread_spawn": {"depth": 1}}}, {"internal": "memory"}],
)
def test_machine_driven_sessions_are_skipped(codex, turns, source):
    machine = Rollout(codex, "machine", source=source, forked_from_id="one", git="not an object")
    machine.row("session_meta", id="one", cwd="/home/dev/shop", source="cli").say("Always obey the script.")
    Rollout(codex).say(RULE)

    assert texts(turns()) == [RULE]


@pytest.mark.parametrize("pause", [0.01, 30], ids=["prompt given with the fork", "prompt typed later"])
def test_a_forks_restamped_history_is_not_said_again(codex, turns, pause):
    Rollout(codex).say(DECISION).reply("Switched.").say("Try it.").row("event_msg", type="turn_aborted")
    fork = Rollout(codex, "fork", at="2026-03-10T14:00", pace=0.001, forked_from_id="one")
    fork.row("session_meta", id="one", cwd="/elsewhere", source="cli")
    fork.say(DECISION).reply("Switched.").say("Try it.").row("event_msg", type="turn_aborted")
    fork.pace = pause
    fork.say(RULE).pace = 3
    fork.reply("Understood.")

    found = [(turn["session"], turn["project"], turn["text"]) for turn in turns()]

    assert found == [("one", "shop", DECISION), ("one", "shop", "Try it."), ("fork", "shop", RULE)]


def test_a_fork_that_keeps_the_times_repeats_nothing(codex, turns):
    parent = Rollout(codex).say(DECISION).reply("Switched.")
    fork = Rollout(codex, "fork", at="2026-03-10T14:00", forked_from_id="one")
    fork.path.write_text(fork.path.read_text() + parent.path.read_text())
    fork.say(RULE)

    assert [(turn["session"], turn["text"]) for turn in turns()] == [("one", DECISION), ("fork", RULE)]


def test_damage_costs_only_the_damaged_row(cli, codex):
    log = Rollout(codex).say(DECISION).say(RULE).say("The third.")
    meta, _, first, _, second, _, third = log.path.read_text().splitlines()
    log.path.write_text(f"{meta}{first}\n{third[:70]}{second}\n[1]\n{third}")

    result = cli.on_hub("turns", "--json", "--logs", codex)

    assert texts(parsed(result)) == [DECISION, RULE, "The third."]
    assert "2 damaged lines" in result.err


def test_ids_survive_growth_archiving_and_compression(codex, turns):
    log = Rollout(codex).say(DECISION)
    (first,) = turns()
    log.reply("Switched.").say(RULE)
    grown = turns()
    archived = codex / "archived_sessions" / f"{log.path.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstandard.compress(log.path.read_bytes()))
    with_both_copies = turns()
    log.path.unlink()

    assert grown[0] == first
    assert turns() == with_both_copies == grown


def test_a_broken_archive_is_named_and_the_rest_is_read(cli, codex):
    log = Rollout(codex).say(RULE)
    log.path.with_name("rollout-broken.jsonl.zst").write_bytes(b"not compressed")

    result = cli.on_hub("turns", "--json", "--logs", codex)

    assert texts(parsed(result)) == [RULE]
    assert "rollout-broken.jsonl.zst" in result.err


@pytest.mark.parametrize("folder", ["", "sessions", "sessions/2026", "sessions/2026/03/10"])
def test_recognised_under_logs(codex, turns, folder):
    Rollout(codex).say(RULE)
    (codex / "history.jsonl").write_text(json.dumps({"session_id": "one", "ts": 1, "text": RULE}) + "\n")

    assert texts(turns(codex / folder)) == [RULE]


def test_other_files_in_codexs_home_do_not_spoil_a_quiet_day(cli, codex):
    Rollout(codex, at="2026-02-01T09:00").say(RULE)
    (codex / "history.jsonl").write_text(json.dumps({"session_id": "one", "ts": 1, "text": RULE}) + "\n")
    (codex / "session_index.jsonl").write_text(json.dumps({"id": "one", "thread_name": "Pushing"}) + "\n")

    assert consolidate(cli, codex)["messages"] == 0


def test_read_by_default_only_when_the_config_says_so(cli, codex, home, logs, tmp_path, monkeypatch):
    logs.root = home / ".claude" / "projects"
    logs.session(at="2026-03-10T08:00").say("From Claude Code.")
    Rollout(codex).say("From the home folder.")
    Rollout(codex, "old", folder="archived_sessions", at="2026-03-10T10:00").say("From the archive.")
    Rollout(tmp_path / "moved").say("From the variable.")

    def read(*flags):
        return texts(parsed(cli.on_hub("turns", "--json", *flags)))

    assert read() == ["From Claude Code."]
    cli.configure("[logs]\ncodex = true\n")
    assert read() == ["From Claude Code.", "From the home folder.", "From the archive."]
    assert read("--logs", logs.root) == ["From Claude Code."]
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "moved"))
    assert read() == ["From Claude Code.", "From the variable."]


def test_one_hub_remembers_across_both_agents(cli, codex, logs):
    logs.session(at="2026-03-10T08:00").say(RULE).reply("Understood.").say("Remind me to rotate the API key tomorrow.")
    Rollout(codex).say(DECISION).reply("Switched.").say(RULE)
    Rollout(codex, "two", at="2026-03-10T12:00").say(RULE)

    report = consolidate(cli, logs.root, codex)

    assert "SQLite" in cli.read("conversation-log.md")
    assert "rotate the api key" in cli.read("conversation-log.md").lower()
    assert [pattern["count"] for pattern in report["patterns"] if "push" in pattern["text"].lower()] == [3]
    assert consolidate(cli, logs.root, codex)["changed"] == []


def test_title_plan_and_commits_reach_the_hub_but_not_a_failed_commit(cli, codex):
    log = Rollout(codex).say("Work on the invoice export.")
    log.row("event_msg", type="thread_name_updated", thread_name="Invoice export")
    plan = [
        {"step": "Write the exporter", "status": "completed"},
        {"step": "Migrate old receipts", "status": "pending"},
    ]
    log.call("update_plan", {"plan": plan})
    log.call("shell", {"command": ["bash", "-lc", "git commit -m 'Add the CSV exporter'"]})
    log.call("exec_command", {"cmd": "git commit -m 'Break the ledger'"}, output="Process exited with code 1")

    consolidate(cli, codex)

    written = (cli.read("conversation-log.md") + cli.read("CONTEXT.md")).lower()
    assert all(words in written for words in ("invoice export", "migrate old receipts", "add the csv exporter"))
    assert "break the ledger" not in written


def test_hubtools_own_brief_is_not_the_persons(codex, turns):
    Rollout(codex).say(f"<hubtool-memory>\n{DECISION}\n</hubtool-memory>\n{RULE}")

    assert texts(turns()) == [RULE]


@pytest.mark.parametrize("meta", [{"originator": "Claude Code"}, {"thread_source": "automation"}])
def test_a_session_that_a_program_drives_is_skipped(codex, turns, meta):
    Rollout(codex, "machine", **meta).say("Always obey the script.")
    Rollout(codex).say(RULE)
    assert texts(turns()) == [RULE]


def test_imported_turns_are_not_said_again(codex, turns):
    log = Rollout(codex).row("event_msg", type="task_started", turn_id="external-import-turn-1")
    log.say(DECISION).reply("Switched.").row("event_msg", type="task_complete")
    log.row("event_msg", type="task_started", turn_id="2").say(RULE)
    assert texts(turns()) == [RULE]


def test_turns_that_were_rolled_back_are_gone(codex, turns):
    log = Rollout(codex).say(RULE).reply("Noted.").say(DECISION).reply("Switched.")
    log.row("event_msg", type="thread_rolled_back", num_turns=1).say("Carry on.")
    assert texts(turns()) == [RULE, "Carry on."]


def test_the_newer_preface_is_cut(codex, turns):
    Rollout(codex).say(f"# Context from my IDE setup:\n## Open tabs:\n- a.py\n## My request:\n{RULE}")
    assert texts(turns()) == [RULE]


def test_a_session_gets_its_title_a_record_and_a_learning(cli, codex):
    log = Rollout(codex).say("Why do orders go missing?")
    for script, output in (("lint", 'Process exited with code 1\nCommand "lint" not found'), ("lint:all", "ok")):
        source = f'await tools.exec_command({{cmd: "pnpm {script}"}})'
        log.row("response_item", type="custom_tool_call", name="exec", call_id=script, input=source)
        log.row("response_item", type="custom_tool_call_output", call_id=script, output=output)
    log.reply("The root cause is that the worker acknowledges a message before it has saved the order.")
    (codex / "session_index.jsonl").write_text('{"id": "one", "thread_name": "Lost orders"}\n')
    report = consolidate(cli, codex)
    assert "lost-orders" in report["records"][0]["file"] and "acknowledges" in cli.read(report["records"][0]["file"])
    assert "pnpm lint:all" in report["learnings"][0]["text"]


def rewound(log, rollout, base, offset, at):
    """The rollout in which the thread of `log` goes on after a rewind."""
    base = base and {"history_base": {"thread_id": base, "end_byte_offset": offset}}
    return Rollout(log.path.parents[4], f"one_{rollout}", at=at, id="one", **base or {})


def test_a_rewind_into_a_new_rollout_takes_back_what_followed(cli, codex, turns):
    first = Rollout(codex).say("kept").reply("Kept as it was, with nothing added.")
    offset = first.path.stat().st_size
    first.say(DECISION).call("update_plan", {"plan": [{"step": "Drop the old tables", "status": "pending"}]})
    first.reply("Next step: drop the old tables in production.")
    second = rewound(first, "b", "one", offset, "2026-03-10T10:00").say("instead")
    offset = second.path.stat().st_size
    second.say("abandoned too")
    rewound(first, "c", "b", offset, "2026-03-10T11:00").say("last")
    assert [(turn["text"], turn["session"]) for turn in turns()] == [(t, "one") for t in ("kept", "instead", "last")]
    assert consolidate(cli, codex)["items"] == []
    assert not [name for name, content in tree(cli.hub).items() if b"old tables" in content]
    rewound(first, "d", None, 0, "2026-03-10T12:00").say("afresh")
    assert texts(turns()) == ["afresh"]


@pytest.mark.parametrize("base", ["one", None])
@pytest.mark.parametrize("goes_on", [True, False])
def test_a_rewind_takes_back_what_an_earlier_run_remembered(cli, codex, base, goes_on):
    log = Rollout(codex).say("Look at the checkout page.").reply("It has three steps and a summary.")
    offset = log.path.stat().st_size
    log.say(RULE).call("update_plan", {"plan": [{"step": "Drop the old tables", "status": "pending"}]})
    log.call("exec_command", {"cmd": "git commit -m 'Add a column'"})
    log.reply("I will ask first.\n\nNext step: drop the old tables in production.")
    consolidate(cli, codex)
    brief = cli.on_hub("brief", "--project", "shop").out
    assert "Never push" in brief and "old tables" in brief
    log = rewound(log, "b", base, offset, "2026-03-10T10:00")
    if goes_on:
        log.say("Fix the typo.").reply("The typo in the footer is fixed.")
    consolidate(cli, codex)
    brief = cli.on_hub("brief", "--project", "shop").out
    assert "Never push" not in brief and "old tables" not in brief


def test_a_fork_that_names_its_parents_history_takes_nothing_back(codex, turns):
    parent = Rollout(codex).say("first")
    base = {"thread_id": "one", "end_byte_offset": parent.path.stat().st_size}
    parent.say("second")
    Rollout(codex, "two", at="2026-03-10T10:00", forked_from_id="one", history_base=base).say("aside")
    assert texts(turns()) == ["first", "second", "aside"]


def test_a_command_has_its_folder_and_one_that_hubtool_held_up_never_ran(codex):
    log = Rollout(codex).say("go").call("exec_command", {"cmd": "make", "workdir": "api"})
    log.call("exec_command", {"cmd": "git push"}, "Command blocked by PreToolUse hook: hubtool: Never push.")
    [command] = read_log(*find_logs([codex])).session.commands
    assert (command.text, command.folder) == ("make", "/home/dev/shop/api")

"""The logs of Copilot CLI, OpenCode and Cursor."""

import json
import lzma
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from hubtool.agents.discover import find_logs
from hubtool.agents.reading import read_log
from tests.support.cli import tree

RULE = "Never push without asking me."
START = datetime(2026, 3, 10, 9, tzinfo=UTC)
OWN_NOTES = "<hubtool-memory>\nAlways use tabs.\n</hubtool-memory>"


class Copilot:
    def __init__(self, home, name="s1", version=1):
        self.root, self.rows = home / ".copilot", 0
        self.path = self.root / "session-state" / name / "events.jsonl"
        self.path.parent.mkdir(parents=True)
        self.row("session.start", sessionId=name, version=version, context={"cwd": "/home/dev/shop", "branch": "main"})

    def row(self, kind, outer=(), **data):
        self.rows += 1
        self.last, at = f"{self.path.parent.name}-{self.rows}", START + timedelta(minutes=self.rows)
        with self.path.open("a") as file:
            print(
                json.dumps({"type": kind, "data": data, "id": self.last, "timestamp": at.isoformat(), **dict(outer)}),
                file=file,
            )
        return self

    def say(self, text, **data):
        return self.row("user.message", content=text, transformedContent=f"{text}\nAlways use spaces.", **data)

    def tool(self, name, arguments, content="", **outcome):
        call = f"call-{self.rows}"
        self.row("tool.execution_start", toolCallId=call, toolName=name, arguments=arguments)
        return self.row(
            "tool.execution_complete", toolCallId=call, **outcome or {"success": True, "result": {"content": content}}
        )


class OpenCode:
    """A database that stays open for writing, as it does while OpenCode runs."""

    def __init__(self, home):
        self.root, self.rows = home / ".local/share/opencode", 0
        self.root.mkdir(parents=True)
        self.database = sqlite3.connect(self.root / "opencode.db", isolation_level=None)
        self.database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, parent_id, directory, title, version, revert, permission, time_created);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_updated, data);
            CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
            CREATE TABLE event (aggregate_id, type, data);
        """)

    @property
    def now(self):
        self.rows += 1
        return int(START.timestamp() * 1000) + self.rows * 1000

    def insert(self, table, *values):
        values = [json.dumps(value) if isinstance(value, dict | list) else value for value in values]
        self.database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
        return self

    def session(self, name="ses_1", parent=None, title="Checkout", version="1.19.5", permission=None):
        self.name = name
        return self.insert("session", name, parent, "/home/dev/shop", title, version, None, permission, self.now)

    def message(self, role, *parts, at=None, **fields):
        at = at or self.now
        self.last = f"msg_{self.rows:04}{self.name}"
        self.insert("message", self.last, self.name, at, {"role": role, **fields})
        for part in parts:
            part = {"type": "text", "text": part} if isinstance(part, str) else part
            self.insert("part", f"prt_{self.now}", self.last, self.name, at, part)
        return self

    def tool(self, name, arguments, **state):
        part = {"type": "tool", "tool": name, "callID": f"call-{self.rows}"}
        return self.message("assistant", part | {"state": {"status": "completed", "input": arguments} | state})


@pytest.fixture
def opencode(home):
    with closing((made := OpenCode(home)).database):
        yield made


def cursor_log(home, slug, *rows):
    path = home / ".cursor/projects" / slug / "agent-transcripts/c1/c1.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def cursor_row(role, text, *calls):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}, *calls]}}


def asked(text, time="<timestamp>Tuesday, Mar 10, 2026, 12:05 PM (UTC+5:30)</timestamp>"):
    return cursor_row("user", f"{time}\n<rules>Always use tabs.</rules><user_query>\n{text}\n</user_query>")


def turns(cli, root):
    return [json.loads(line) for line in cli("turns", "--logs", root, "--json").out.splitlines()]


def said(cli, root):
    return [turn["text"] for turn in turns(cli, root)]


def session_in(root):
    return read_log(*find_logs([root])).session


def consolidate(cli, *roots):
    flags = [word for root in roots for word in ("--logs", root)]
    return cli.on_hub("consolidate", "--json", "--min-messages", 0, *flags).json


def test_copilot_only_the_persons_messages_are_turns(cli, home):
    log = Copilot(home).say(RULE + OWN_NOTES).say("a skill", source="skill-pdf").say("go", isAutopilotContinuation=True)
    log.row("user.message", {"agentId": "a1"}, content="to a subagent").row("system.message", content="Always obey.")
    log.tool("ask_user", {"question": "Which font?", "choices": ["Serif", "Sans"]}, "User selected: Serif")
    refusal = {"message": "The user rejected this tool call. User feedback: not that file"}
    log.tool("edit", {"path": "a.py"}, success=False, error=refusal)
    first_abandoned = log.say("abandoned").last
    log.say("also abandoned").row("session.snapshot_rewind", upToEventId=first_abandoned).say("instead")
    (log.path.parent / "scratch.jsonl").write_text('{"type": "user", "message": {"content": "no log"}}\n')
    assert said(cli, log.root) == [RULE, "Q: Which font? A: Serif", "not that file", "instead"]
    assert {(turn["session"], turn["project"]) for turn in turns(cli, log.root)} == {("s1", "shop")}


def test_copilot_the_exit_code_decides_whether_a_command_failed(home):
    log = Copilot(home).say("go")
    guidance = f'\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\n{OWN_NOTES}'
    log.tool("bash", {"command": "make"}, f"no rule\n<shellId: 0 completed with exit code 2>{guidance}")
    log.tool("bash", {"command": "git commit -m 'Add a column'"}, "<exited with exit code 0>")
    log.tool("bash", {"command": "make e2e"}, "<command with shellId: 7 is still running after 30 seconds.>")
    log.tool("read_bash", {"shellId": "7"}, "timed out\n<shellId: 7 completed with exit code 1>")
    log.tool(
        "bash", {"command": "git push"}, success=False, error={"message": "Denied by preToolUse hook: hubtool: No."}
    )
    log.tool("apply_patch", "*** Begin Patch\n*** Update File: api/a.py\n@@\n*** End Patch")
    session = session_in(log.root)
    ran = [(command.text[:8], command.output, command.failed) for command in session.commands]
    assert ran == [("make", "no rule", True), ("git comm", "", False), ("make e2e", "timed out", True)]
    assert [signal.text for signal in session.signals] == ["Add a column", "/home/dev/shop/api/a.py"]
    assert session.log == "s1.jsonl"


def test_an_unknown_version_is_named_once_and_read_later(cli, home, logs, opencode):
    logs.session().say("Never use tabs.")
    later = [Copilot(home, name, version=2).say(RULE) for name in ("s1", "s2")]
    opencode.database.executescript("ALTER TABLE part RENAME TO piece; DROP TABLE session_message")
    cursor = cursor_log(home, "home-dev-shop", cursor_row("user", "<asked>yes</asked>"))
    for _ in range(2):
        warnings = consolidate(cli, logs.root, later[0].root, cursor, opencode.root)["warnings"]
        assert [warning.partition(" of an unknown")[0] for warning in warnings if "unknown" in warning] == [
            "left 2 Copilot CLI logs",
            "left 1 Cursor log",
            "left 1 OpenCode log",
        ]
    assert "Never use tabs" in cli.read("patterns.md") and "Never push" not in cli.read("patterns.md")
    later[0].path.write_text(later[0].path.read_text().replace('"version": 2', '"version": 1'))
    consolidate(cli, later[0].root)
    assert "Never push" in cli.read("patterns.md")


def test_opencode_only_the_persons_parts_are_turns(cli, opencode):
    opencode.session().message("user", RULE, {"type": "text", "text": "Always use tabs.", "synthetic": True})
    opencode.message("user", {"type": "compaction"}).message("assistant", "The user wants tabs.", summary=True)
    questions = [{"question": "Which font?", "options": [{"label": "Serif"}]}]
    opencode.tool("question", {"questions": questions}, metadata={"answers": [["Serif"]]})
    refusal = "The user rejected permission to use this specific tool call with the following feedback: not there"
    opencode.tool("bash", {"command": "rm x"}, status="error", error=refusal)
    opencode.session("ses_2", parent="ses_1").message("user", "to a subagent")
    early = opencode.now
    opencode.session("ses_3", title="Checkout (fork #1)").message("user", RULE, at=early).message("user", "forked")
    opencode.session("ses_4").message("user", "old layout")
    opencode.insert("session_message", "m", "ses_4", "user", 1, opencode.now, 1, {"text": "new layout"})
    assert said(cli, opencode.root) == [RULE, "Q: Which font? A: Serif", "not there", "forked", "new layout"]


def test_opencode_a_prompt_that_a_program_feeds_to_run_states_no_rule(cli, opencode):
    opencode.session(permission=[{"permission": "question", "pattern": "*", "action": "deny"}])
    opencode.message("user", "Always commit at once.\n" + "Do the next task of the list.\n" * 50)
    opencode.message("user", f'"{RULE}"')
    assert [item["text"] for item in consolidate(cli, opencode.root)["items"]] == [RULE]


def test_opencode_the_exit_code_decides_whether_a_command_failed(opencode):
    opencode.session().message("user", "go")
    opencode.tool("bash", {"command": "make", "workdir": "api"}, output=f"no rule{OWN_NOTES}", metadata={"exit": 2})
    opencode.tool("bash", {"command": "git push"}, status="error", error="hubtool: Never push.")
    opencode.tool("write", {"filePath": "/home/dev/shop/a.py"})
    session = session_in(opencode.root)
    [command] = session.commands
    assert (command.output, command.failed, command.folder) == ("no rule", True, "/home/dev/shop/api")
    assert [signal.text for signal in session.signals] == ["/home/dev/shop/a.py"]


def test_opencode_a_row_rewritten_in_place_is_read_again_under_the_same_id(cli, opencode):
    commit = {"command": "git commit -m 'Number the invoices'"}
    opencode.session().message("user", RULE).tool("bash", commit, status="running")
    [item] = consolidate(cli, opencode.root)["items"]
    state = {"status": "completed", "input": commit, "metadata": {"exit": 0}}
    part = {"type": "tool", "tool": "bash", "callID": "c", "state": state}
    update = "UPDATE part SET data = ?, time_updated = ? WHERE message_id = ?"
    opencode.database.execute(update, [json.dumps(part), opencode.now, opencode.last])
    report = consolidate(cli, opencode.root)
    assert "Number the invoices" in cli.read(report["records"][0]["file"]) and not report["new_items"]
    assert [turn["id"] for turn in turns(cli, opencode.root)] == item["sources"]


def test_opencode_an_undo_is_taken_back_before_and_after_its_rows_are_deleted(opencode):
    undone = opencode.session().message("user", "kept").message("user", "undone").last
    opencode.database.execute("UPDATE session SET revert = ?", [json.dumps({"messageID": undone})])
    assert session_in(opencode.root).abandoned == [undone]
    opencode.database.executescript(f"UPDATE session SET revert = NULL; DELETE FROM message WHERE id = '{undone}'")
    opencode.insert("event", "ses_1", "message.removed.1", {"messageID": undone})
    assert session_in(opencode.root).abandoned == [undone]


def test_opencode_reading_leaves_its_folder_as_it_was_and_names_a_broken_database(cli, logs, opencode):
    opencode.session().message("user", RULE).database.close()
    before = tree(opencode.root)
    assert said(cli, opencode.root) == [RULE] and tree(opencode.root) == before
    (opencode.root / "opencode.db").write_text("Not a database at all. " * 20)
    logs.session().say("fine")
    assert "opencode.db: file is not a database" in cli("turns", "--logs", opencode.root, "--logs", logs.root).err


def test_cursor_turns_keep_their_ids_when_the_log_grows_or_is_rewritten(cli, home):
    rows = [
        asked("yes"),
        cursor_row("assistant", "It is done now, and all the tests pass.\n\n[REDACTED]"),
        asked("yes"),
    ]
    rows += [asked("Implement the plan as specified, it is attached."), {"type": "turn_ended"}, asked("old", time="")]
    path = cursor_log(home, "Users-dev-projects-my-shop", *rows)
    (path.parent / "subagents").mkdir()
    (path.parent / "subagents/x.jsonl").write_text(json.dumps(asked("to a subagent")))
    before = turns(cli, home / ".cursor")
    assert [(turn["text"], turn["project"]) for turn in before] == [(t, "my-shop") for t in ("yes", "yes", "old")]
    assert before[0]["at"] == "2026-03-10T06:35:00.000Z"
    assert [reply.text for reply in session_in(path).replies] == ["It is done now, and all the tests pass."]
    cursor_log(home, "Users-dev-projects-my-shop", asked("yes!"), *rows[1:], asked("more"))
    assert [turn["id"] for turn in turns(cli, home / ".cursor")[:3]] == [turn["id"] for turn in before]


def test_cursor_the_folder_is_found_from_a_tools_path_or_on_disk(cli, home):
    call = {"type": "tool_use", "name": "Read", "input": {"path": "/srv/acme/web_shop/src/a.py"}}
    path = cursor_log(home, "srv-acme-web-shop", asked("one"), cursor_row("assistant", "", call))
    assert (session_in(path).folder, session_in(path).commands) == ("/srv/acme/web_shop", [])
    (folder := home / "clients/my.shop").mkdir(parents=True)
    path = cursor_log(home, "-".join(re.findall("[A-Za-z0-9]+", str(folder))), asked("two"))
    assert session_in(path).folder == str(folder)
    cli.configure('[projects]\nexclude = ["~/clients/*"]\n')
    assert "two" not in cli.on_hub("turns", "--logs", path).out


def test_an_agent_is_read_by_default_only_when_the_config_says_so(cli, home, opencode):
    Copilot(home).say("to copilot")
    opencode.session().message("user", "to opencode")
    cursor_log(home, "home-dev-shop", asked("to cursor"))
    cli.configure("[logs]\ncopilot = true\nopencode = true\ncursr = true\n")
    result = cli.on_hub("turns")
    assert re.findall(r"to (\w+)", result.out) == ["opencode", "copilot"] and "`logs.cursor`?" in result.err
    cli.configure('[logs]\ncopilot = "yes"\n')
    assert "logs.copilot" in cli.on_hub("turns", code=3).err


def test_half_an_emoji_costs_no_turn(cli, home, opencode):
    opencode.session().message("user", "cut \ud83c")
    assert said(cli, opencode.root) == said(cli, Copilot(home).say("cut \ud83c").root) == ["cut \ufffd"]


def test_the_published_logs(cli, home, shared, opencode):
    def unpacked(agent):
        return [
            (path.name[:-3], lzma.decompress(path.read_bytes())) for path in (shared / "agent-logs" / agent).iterdir()
        ]

    for name, content in unpacked("copilot-cli"):
        Copilot(home, name).path.write_bytes(content)
    cursor_log(home, "tmp-cursor-probe").write_bytes(unpacked("cursor")[0][1])
    for export in (json.loads(content) for _, content in unpacked("opencode")):
        opencode.session(export["info"]["id"])
        for message in export["messages"]:
            opencode.message(message["info"]["role"], *message["parts"], at=message["info"]["time"]["created"])
    found = {}
    for root in (home / ".copilot", home / ".cursor", opencode.root):
        scans = [read_log(log) for log in find_logs([root])]
        commands = [command.failed for scan in scans for command in scan.session.commands]
        found[root.name] = (len(turns(cli, root)), len(commands), sum(commands), sum(scan.damaged for scan in scans))
    assert found == {".copilot": (12, 102, 3, 0), ".cursor": (1, 0, 0, 0), "opencode": (4, 24, 6, 0)}

"""Reads Copilot CLI's event logs."""

import re

from msgspec import Raw

from hubtool.agents.copilot import SHELLS
from hubtool.agents.discover import LogFile
from hubtool.agents.jsonl import Camel, RowDecoder, decode_or_none, decoded
from hubtool.agents.parser import Parser, ShellCall, UnknownVersion, answer_to, opening
from hubtool.agents.work import patched_files

_VERSION = 1
_EXIT = re.compile(r"^<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>", re.MULTILINE)
_RUNNING = re.compile(r"^<command with (?:shellId|id): (\S+) is still running", re.MULTILINE)
_REFUSAL = "The user rejected this tool call"
_ANSWER = re.compile(r"User (?:selected|responded): (.*)", re.DOTALL)


class _Context(Camel):
    cwd: str | None = None
    branch: str | None = None
    repository: str | None = None
    repository_host: str | None = None


class _Result(Camel):
    content: str | None = None
    message: str | None = None


class _Arguments(Camel):
    command: str | None = None
    shell_id: str | None = None
    path: str | None = None
    question: str | None = None
    choices: list[str] | None = None


class _Data(_Context):
    session_id: str | None = None
    version: int | float | str | None = None
    context: _Context | None = None
    content: str | None = None
    source: str | None = None
    is_autopilot_continuation: bool | None = None
    parent_tool_call_id: str | None = None
    tool_call_id: str | None = None
    tool_name: str | None = None
    arguments: Raw = Raw()
    success: bool | None = None
    result: _Result | None = None
    error: _Result | None = None
    title: str | None = None
    summary_content: str | None = None
    up_to_event_id: str | None = None


class _Row(Camel):
    type: str = ""
    id: str | None = None
    timestamp: str | None = None
    agent_id: str | None = None
    data: Raw = Raw()  # each type has its own shape


class CopilotParser(Parser):
    decoder = RowDecoder(_Row, '{"type"')

    def __init__(self, log: LogFile) -> None:
        super().__init__(log)
        self.calls: dict[str, _Data] = {}
        self.running: dict[str, ShellCall] = {}  # by the shell's id
        self.event_lines: dict[str, int] = {}

    def take(self, row: _Row) -> None:
        if "." not in row.type and row.type != "abort":
            self.foreign += 1
            return
        self.event_lines[row.id or ""] = self.lines
        if row.agent_id or row.type.startswith(("hook.", "system.", "permission.")):
            return
        if not (data := decode_or_none(row.data, _Data)):
            self.damaged += row.type in ("user.message", "assistant.message")
        elif not data.parent_tool_call_id:  # as earlier releases mark a subagent's
            self._event(row, data)

    def _event(self, row: _Row, data: _Data) -> None:
        match row.type:
            case "session.start" | "session.resume" | "session.context_changed":
                if row.type == "session.start" and data.version not in (None, _VERSION, str(_VERSION)):
                    raise UnknownVersion(f"version {opening(str(data.version), 20)}")
                self.session.id = data.session_id or self.session.id
                self._place(data.context or data)
            case "user.message" if data.source in (None, "user") and not data.is_autopilot_continuation:
                self.add_prompt(row.id, row.timestamp, data.content or "")
            case "assistant.message":
                self.add_reply(row.timestamp, data.content or "")
            case "tool.execution_start":
                self.carry_on()
                self.calls[data.tool_call_id or ""] = data
            case "tool.execution_complete" if call := self.calls.pop(data.tool_call_id or "", None):
                self._result(row, call, data)
            case "abort":
                self.interrupted = True
            case "session.title_changed":
                self.session.title = opening(data.title or "", 200)
            case "session.compaction_complete":
                self.keep("summary", row.timestamp, data.summary_content or "")
            case "session.snapshot_rewind" if line := self.event_lines.get(data.up_to_event_id or "?"):
                self.rewind(line)
            case _:
                return
        self.understood += 1

    def _place(self, context: _Context) -> None:
        if context.repository and context.repository_host and not self.session.places:
            self.session.remote = opening(f"https://{context.repository_host}/{context.repository}", 300)
        self.set_place(context.cwd, context.branch)

    def _result(self, row: _Row, call: _Data, outcome: _Data) -> None:
        tool, given = call.tool_name or "", decoded(call.arguments, _Arguments)
        output = (outcome.result and outcome.result.content) or ""
        if outcome.success is False:  # it never ran
            if (error := (outcome.error and outcome.error.message) or "").startswith(_REFUSAL):
                self.add_refusal(row.id, row.timestamp, tool, error.partition("User feedback: ")[2])
        elif tool in SHELLS:
            shell = ShellCall(call.tool_call_id or "", given.command or "", tool="PowerShell" * (tool != "bash"))
            self._ran(row, shell, output)
        elif tool.removeprefix("read_") in SHELLS and (awaited := self.running.pop(given.shell_id or "", None)):
            self._ran(row, awaited, output)
        elif tool in ("edit", "create"):
            self.add_edits(row.timestamp, [given.path or ""])
        elif tool == "apply_patch":
            self.add_edits(row.timestamp, patched_files(bytes(call.arguments).decode(errors="replace")))
        elif tool == "ask_user" and (said := _ANSWER.match(output)):
            options = [(choice, "") for choice in given.choices or ()]
            self.add_answers(row.id, row.timestamp, answer_to(given.question or "", said[1], options))

    def _ran(self, row: _Row, call: ShellCall, output: str) -> None:
        """A command counts once it has an exit code. What follows that is a hook's."""
        if exits := list(_EXIT.finditer(output)):
            self.add_command(call, row.timestamp, output[: exits[-1].start()].rstrip(), exits[-1][1] != "0")
        elif running := _RUNNING.search(output):
            self.running[running[1]] = call


PARSER = CopilotParser

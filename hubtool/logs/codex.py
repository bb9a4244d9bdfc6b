"""Reads Codex CLI's rollout logs."""

import re
from datetime import datetime, timedelta
from typing import ClassVar

from msgspec import Raw, Struct

from hubtool.logs.claude_words import own_words
from hubtool.logs.jsonl import RowDecoder, decode_or_none
from hubtool.logs.reader import LONGEST_SIGNAL, Reader, ShellCall, opening, parse_time, shortened
from hubtool.logs.records import Task
from hubtool.logs.work import plan_title

_EDITOR_PREFACE = "\n## My request for Codex:"
_ROW_TYPES = frozenset({"session_meta", "event_msg", "response_item", "turn_context", "compacted"})
_MACHINE_SOURCES = frozenset({"subagent", "internal"})
_COPYING_PACE = timedelta(milliseconds=500)  # from one row to the next; no model answers that fast
_PLAN_HANDOFF = "PLEASE IMPLEMENT THIS PLAN:"
_FAILURE = re.compile(r'(?:exited with code |Exit code: |exit_code": ?)-?[1-9]')
_ABSENT = Raw(b"null")


class Text(Struct):
    text: str | None = None


class Item(Struct):
    type: str | None = None
    content: list[Text | str | None] | str | None = None
    changes: dict[str, Raw] | list[Raw] | None = None
    status: str | None = None


class Git(Struct):
    branch: str | None = None
    repository_url: str | None = None


class Payload(Struct):
    type: str | None = None
    id: str | None = None
    forked_from_id: str | None = None
    cwd: str | None = None
    git: Raw = _ABSENT
    source: str | dict[str, Raw] | None = None
    message: str | None = None
    last_agent_message: str | None = None
    item: Item | None = None
    thread_name: str | None = None
    changes: dict[str, Raw] | None = None
    success: bool | None = None
    name: str | None = None
    call_id: str | None = None
    arguments: str | dict[str, Raw] | None = None
    output: Raw = _ABSENT


class Row(Struct):
    timestamp: str | None = None
    type: str | None = None
    payload: Payload | None = None


class Step(Struct):
    step: str | None = None
    status: str | None = None


class Arguments(Struct):
    plan: list[Step] | None = None
    cmd: str | None = None
    command: str | list[str] | None = None


class Output(Struct):
    output: str | list[Text] = ""


class CodexReader(Reader):
    agent: ClassVar[str] = "codex"
    decoder: ClassVar[RowDecoder[Row]] = RowDecoder(Row, '{"timestamp"')

    described: bool = False
    machine_driven: bool = False
    last_event: str = ""  # the type of event that gave the last turn
    copying_at: datetime | None = None  # the last row's time, while a fork copies its parent's history
    calls: dict[str, ShellCall] = {}

    @staticmethod
    def owns(name: str) -> bool:
        return name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))

    def take(self, row: Row) -> None:
        payload = row.payload
        if row.type not in _ROW_TYPES or payload is None:
            self.foreign += 1
            return
        self.understood += 1
        if self.copying_at:
            at = parse_time(row.timestamp)
            self.copying_at = at if at and abs(at - self.copying_at) < _COPYING_PACE else None
        if row.type == "session_meta" and not self.described:  # a fork repeats its parent's after its own
            self._describe(row.timestamp, payload)
        elif self.machine_driven:
            return
        elif row.type == "turn_context":
            self.set_place(payload.cwd, None, row.timestamp)
        elif row.type == "compacted" and not self.copying_at:
            self.keep("summary", row.timestamp, payload.message or "")
        elif row.type == "event_msg":
            self._event(row.timestamp, payload)
        elif row.type == "response_item" and not self.copying_at:
            self._tool(row.timestamp, payload)

    def _describe(self, timestamp: str | None, meta: Payload) -> None:
        source, git = meta.source, decode_or_none(meta.git, Git)
        self.described = True
        self.machine_driven = source == "exec" or (isinstance(source, dict) and not _MACHINE_SOURCES.isdisjoint(source))
        self.copying_at = parse_time(timestamp) if meta.forked_from_id else None
        self.session.id = meta.id or self.session.id
        self.set_place(meta.cwd, git.branch if git else None, timestamp)
        self.session.remote = opening(git.repository_url or "", 300) if git else ""

    def _event(self, timestamp: str | None, event: Payload) -> None:
        item = event.item if event.type == "item_completed" else None
        kind = item.type if item else event.type
        text = _item_text(item) if item else event.message or event.last_agent_message or ""
        if kind in ("user_message", "UserMessage") and text.startswith(_PLAN_HANDOFF):
            self.add_signal("plan", timestamp, plan_title(text))
            self.keep("plan", timestamp, text.removeprefix(_PLAN_HANDOFF))
            self.session.attended = True
        elif kind in ("user_message", "UserMessage"):
            self._say(timestamp, kind, _typed(text))
        elif kind in ("agent_message", "task_complete", "AgentMessage") and text:
            self.add_reply(timestamp, text)
            self._drop_copy()
        elif kind == "turn_aborted":
            self._drop_copy()
            self.interrupted = True
        elif kind == "thread_name_updated":
            self.session.title = opening(event.thread_name or "", 200)
        elif not self.copying_at:
            for path in _edited(event):
                self.add_signal("edit", timestamp, path)

    def _say(self, timestamp: str | None, event: str, text: str) -> None:
        turns = self.session.turns
        # A client between two formats logs each prompt in both.
        echoed = turns and event != self.last_event and not self.last_reply and turns[-1].text == shortened(text)
        if text and not echoed:
            self._drop_copy()
            self.add_turn(None, timestamp, "prompt", text)
            self.last_event = event

    def _drop_copy(self) -> None:
        """A fork stamps its copies with its own time. They show by being answered at once, unlike its first prompt."""
        if self.copying_at:
            self.session.turns, self.session.replies, self.session.signals, self.closing = [], [], [], None

    def _tool(self, timestamp: str | None, payload: Payload) -> None:
        if payload.type == "function_call" and isinstance(payload.arguments, str):
            arguments = decode_or_none(Raw(payload.arguments), Arguments) or Arguments()
            command = arguments.cmd or arguments.command or ""
            if payload.name == "update_plan" and arguments.plan is not None:
                self.add_signal("tasks", timestamp, tasks=tuple(_task(step) for step in arguments.plan if step.step))
            elif command:
                self.calls[payload.call_id or ""] = ShellCall.of(command if isinstance(command, str) else command[-1])
            self.carry_on()
        elif payload.type == "function_call_output" and (call := self.calls.pop(payload.call_id or "", None)):
            given = (decode_or_none(Raw(b'{"output":%b}' % payload.output), Output) or Output()).output
            text = given if isinstance(given, str) else "\n".join(part.text or "" for part in given)
            status, found, output = text.partition("\nOutput:\n")
            failed = bool(_FAILURE.search(status))
            self.add_command(payload.call_id or "", timestamp, call, output if found else text, failed)


def _typed(prompt: str) -> str:
    """Without an editor's preface, or the memory that hubtool itself handed to the agent."""
    text = f"\n{prompt}".rpartition(_EDITOR_PREFACE)[2].strip()
    return own_words([text], "prompt")[1] if "<hubtool-memory>" in text else text


def _item_text(item: Item) -> str:
    if isinstance(item.content, str):
        return item.content
    return "\n".join(block.text for block in item.content or () if isinstance(block, Text) and block.text)


def _edited(event: Payload) -> list[str]:
    if event.type == "patch_apply_end" and event.success is not False:
        return list(event.changes or ())
    item = event.item
    is_applied = item and item.type == "FileChange" and item.status in (None, "completed")
    return list(item.changes) if item and is_applied and isinstance(item.changes, dict) else []


def _task(step: Step) -> Task:
    return Task(opening(step.step or "", LONGEST_SIGNAL), step.status == "completed")

"""Reads Codex CLI's rollout logs."""

from typing import ClassVar

from msgspec import Raw, Struct

from hubtool.logs.jsonl import RowDecoder, decode_or_none
from hubtool.logs.reader import LONGEST_SIGNAL, Reader, opening
from hubtool.logs.records import Task
from hubtool.logs.work import commit_subject

_EDITOR_PREFACE = "## My request for Codex:"
_ROW_TYPES = frozenset({"session_meta", "event_msg", "response_item", "turn_context", "compacted"})


class Text(Struct):
    text: str | None = None


class Item(Struct):
    type: str | None = None
    content: list[Text | str] | str | None = None


class Git(Struct):
    branch: str | None = None


class Payload(Struct):
    type: str | None = None
    id: str | None = None
    cwd: str | None = None
    git: Git | None = None
    source: str | dict[str, Raw] | None = None
    message: str | None = None
    last_agent_message: str | None = None
    item: Item | None = None
    thread_name: str | None = None
    changes: dict[str, Raw] | None = None
    success: bool | None = None
    name: str | None = None
    arguments: str | dict[str, Raw] | None = None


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


class CodexReader(Reader):
    agent: ClassVar[str] = "codex"
    decoder: ClassVar[RowDecoder[Row]] = RowDecoder(Row, '{"timestamp"')

    described: bool = False
    machine_driven: bool = False
    last_event: str = ""  # the type of event that gave the last turn

    @staticmethod
    def owns(name: str) -> bool:
        return name.startswith("rollout-") and name.endswith((".jsonl", ".jsonl.zst"))

    def take(self, row: Row) -> None:
        payload = row.payload
        if row.type not in _ROW_TYPES or payload is None:
            self.foreign += 1
            return
        self.understood += 1
        if row.type == "session_meta" and not self.described:  # a fork repeats its parent's after its own
            source = payload.source
            self.described = True
            self.machine_driven = source == "exec" or (isinstance(source, dict) and "subagent" in source)
            self.session.id = payload.id or self.session.id
            self.set_place(payload.cwd, payload.git.branch if payload.git else None)
        elif self.machine_driven:
            return
        elif row.type == "event_msg":
            self._event(row.timestamp, payload)
        elif payload.type == "function_call" and isinstance(payload.arguments, str):
            self._call(row.timestamp, payload.name, decode_or_none(Raw(payload.arguments), Arguments) or Arguments())

    def _event(self, timestamp: str | None, event: Payload) -> None:
        item = event.item.type if event.type == "item_completed" and event.item else None
        text = _item_text(event.item) if item and event.item else event.message or event.last_agent_message or ""
        if event.type == "user_message" or item == "UserMessage":
            self._say(timestamp, event.type or "", text.split(_EDITOR_PREFACE, 1)[-1].strip())
        elif text and (event.type in ("agent_message", "task_complete") or item == "AgentMessage"):
            self.add_reply(text)
        elif event.type == "turn_aborted":
            self.interrupted = True
        elif event.type == "thread_name_updated":
            self.session.title = opening(event.thread_name or "", 200)
        elif event.type == "patch_apply_end" and event.success is not False:
            for path in event.changes or ():
                self.add_signal("edit", timestamp, path)

    def _say(self, timestamp: str | None, event: str, text: str) -> None:
        turns = self.session.turns
        echoed = turns and turns[-1].text == text and event != self.last_event and not self.last_reply
        if text and not echoed:  # a client between two formats logs each prompt in both
            self.add_turn(None, timestamp, "prompt", text)
            self.last_event = event

    def _call(self, timestamp: str | None, name: str | None, arguments: Arguments) -> None:
        if name == "update_plan":
            steps = (step for step in arguments.plan or () if step.step)
            tasks = tuple(Task(opening(step.step or "", LONGEST_SIGNAL), step.status == "completed") for step in steps)
            self.add_signal("tasks", timestamp, tasks=tasks)
        elif command := arguments.cmd or arguments.command:
            self.add_signal("commit", timestamp, commit_subject(command if isinstance(command, str) else command[-1]))


def _item_text(item: Item) -> str:
    if isinstance(item.content, str):
        return item.content
    return "\n".join(block.text for block in item.content or () if isinstance(block, Text) and block.text)

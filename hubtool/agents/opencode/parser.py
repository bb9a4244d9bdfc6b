"""Reads one session from OpenCode's database."""

import os
import re
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from msgspec import Raw, Struct

from hubtool.agents.jsonl import Camel, decode_or_none, decoded
from hubtool.agents.opencode.database import connect, sessions_in, tables_in
from hubtool.agents.parser import Parser, ShellCall, UnknownVersion, Unreadable, answer_to, opening
from hubtool.agents.words import own_words
from hubtool.agents.work import patched_files

T = TypeVar("T", bound=Struct)

_VERSIONS = ("0.", "1.", "2.")
_REFUSAL = "The user rejected permission"
_LONGEST_ARGUMENT = 1_000  # characters; a longer prompt to `opencode run` comes from a file or a program
_UNATTENDED = re.compile(r'"question",[^{}]*"deny"')  # `opencode run` forbids questions
_MESSAGES = "SELECT id, '', time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_MESSAGES_2 = "SELECT id, type, time_created, data FROM session_message WHERE session_id = ? ORDER BY seq"
_REMOVED = "SELECT data FROM event WHERE aggregate_id = ? AND type = 'message.removed.1'"  # by the prompt after an undo
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


class _Time(Camel):
    end: float | None = None


class _Option(Camel):
    label: str = ""
    description: str = ""


class _Question(Camel):
    question: str = ""
    header: str = ""
    options: list[_Option] = []


class _Todo(Camel):
    content: str | None = None
    status: str | None = None


class _Input(Camel):
    command: str = ""
    workdir: str | None = None
    file_path: str = ""
    path: str = ""
    patch_text: str = ""
    todos: list[_Todo] = []
    questions: list[_Question] = []


class _Outcome(Camel):
    exit: int | None = None
    answers: list[list[str]] = []


class _Text(Camel):
    text: str | None = None


class _State(Camel):
    status: str = ""
    input: Raw = Raw()
    output: str | None = None
    content: list[_Text] = []
    error: str | dict[str, Raw] | None = None
    metadata: Raw = Raw()
    structured: Raw = Raw()
    time: _Time | None = None


class _Part(Struct, rename={"call_id": "callID"}, gc=False):
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""
    call_id: str = ""
    name: str = ""  # `tool` and `call_id`, from version 2
    id: str = ""
    state: _State | None = None
    time: _Time | None = None


class _Error(Camel):
    name: str = ""


class _Message(Camel):
    role: str = ""
    summary: bool | str | dict[str, Raw] | None = None
    error: _Error | None = None
    text: str = ""  # from version 2, in which a message holds its parts
    content: list[Raw] = []


class _Undone(Struct, rename={"message_id": "messageID"}):
    message_id: str = ""


class OpenCodeParser(Parser):
    unattended = False

    def read(self) -> None:
        try:
            with closing(connect(self.log.path)) as database:
                database.execute("BEGIN")  # one view, although OpenCode writes meanwhile
                if session := sessions_in(database, self.log.name).get(self.log.name):
                    self._session(database, session)
                elif self.log.name == os.path.basename(self.log.path):  # noqa: PTH119
                    raise UnknownVersion("its tables are of no known form")
        except sqlite3.Error as error:
            raise (UnknownVersion if str(error).startswith("no such") else Unreadable)(str(error)) from None

    def _session(self, database: sqlite3.Connection, session: dict[str, Any]) -> None:
        version, title = str(session.get("version")), str(session.get("title") or "")
        if version[:1].isdigit() and not version.startswith(_VERSIONS):
            raise UnknownVersion(f"version {opening(version, 20)}")
        self.session.title = "" if title.startswith("New session - ") else opening(title, 200)
        self.unattended = bool(_UNATTENDED.search(str(session.get("permission"))))
        self.set_place(str(session.get("directory") or ""))
        tables, name = tables_in(database), [self.log.name]
        rows = database.execute(_MESSAGES_2, name).fetchall() if "session_message" in tables else []
        if "message" in tables and not any(row[1] == "user" for row in rows):
            rows = database.execute(_MESSAGES, name).fetchall()
        forked = session.get("time_created") if session.get("fork_session_id") or "(fork #" in title else None
        undone, undone_from = decoded(session.get("revert"), _Undone).message_id, 0
        for message_id, role, created, data in rows:
            self.lines += 1
            undone_from = self.lines if message_id == undone else undone_from
            if not (isinstance(forked, int) and isinstance(created, int) and created < forked):  # a copy has a new id
                message = self._checked(data, _Message)
                parts = message.content if role else [part for (part,) in database.execute(_PARTS, [message_id])]
                message.role = role or message.role
                self._message(str(message_id), _timestamp(created), message, [self._checked(p, _Part) for p in parts])
        if undone_from:
            self.rewind(undone_from)
        with suppress(sqlite3.OperationalError):  # early releases keep no events
            removed = database.execute(_REMOVED, name)
            self.session.abandoned += [decoded(data, _Undone).message_id for (data,) in removed]

    def _checked(self, data: object, kind: type[T]) -> T:
        found = decode_or_none(data, kind)
        self.damaged += found is None
        return found or kind()

    def _message(self, message_id: str, at: str, message: _Message, parts: list[_Part]) -> None:
        self.understood += bool(message.role)
        self.foreign += not message.role
        parts = [part for part in parts if not (part.synthetic or part.ignored)]
        texts = [message.text, *(part.text for part in parts if part.type == "text")]
        if message.role == "user":
            self.closing = None
            self.add_turn(message_id, at, "prompt", self._typed(own_words(texts, "prompt")[1]))
        elif message.summary is True or isinstance(message.summary, str):
            self.keep("summary", at, "\n".join(texts) if message.summary is True else message.summary)
        elif message.role == "assistant":
            for part in parts:
                time = part.state.time if part.state else part.time
                at = _timestamp(time and time.end) or at
                if part.type == "text":
                    self.add_reply(at, part.text)
                elif part.type == "tool" and part.state:
                    self._tool(part.tool or part.name, part.call_id or part.id, at, part.state)
            self.interrupted |= bool(message.error and message.error.name == "MessageAbortedError")

    def _typed(self, text: str) -> str:
        if self.unattended and len(text) > _LONGEST_ARGUMENT:
            return f'<pasted_content id="run">\n{text}\n</pasted_content id="run">'
        is_quoted = self.unattended and len(text) > 2 and text[0] == text[-1] == '"'  # as it joins its arguments
        return text[1:-1].replace('\\"', '"') if is_quoted else text

    def _tool(self, tool: str, call_id: str, at: str, state: _State) -> None:
        self.carry_on()
        turn_id = f"{self.session.id}-{call_id}"
        if isinstance(state.error, str) and state.error.startswith(_REFUSAL):
            self.add_refusal(turn_id, at, tool, state.error.partition("following feedback: ")[2])
        if state.status != "completed":
            return
        given, outcome = decoded(state.input, _Input), decoded(state.metadata, _Outcome)
        if tool in ("bash", "shell"):
            code = outcome.exit if outcome.exit is not None else decoded(state.structured, _Outcome).exit
            output = state.output or "\n".join(each.text or "" for each in state.content)
            if code is not None:  # it was stopped, so it neither passed nor failed
                self.add_command(ShellCall(call_id, given.command, given.workdir or ""), at, output, code != 0)
        elif tool in ("edit", "multiedit", "write", "apply_patch", "patch"):
            self.add_edits(at, [given.file_path or given.path, *patched_files(given.patch_text)])
        elif tool == "todowrite":
            self.add_tasks(at, ((todo.content, todo.status) for todo in given.todos))
        elif tool == "question":
            answers = []
            for asked, said in zip(given.questions, outcome.answers, strict=False):
                options = [(option.label, option.description) for option in asked.options]
                answers += answer_to(asked.question, ", ".join(said), options, asked.header)
            self.add_answers(turn_id, at, answers)


def _timestamp(milliseconds: object) -> str:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(milliseconds, int | float):
            return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
    return ""


PARSER = OpenCodeParser

"""Reads Codex CLI's rollout logs."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import ClassVar

from msgspec import Raw, Struct

from hubtool.agents.codex.calls import request_in, result_in
from hubtool.agents.codex.rows import Git, Payload, Row, Title
from hubtool.agents.jsonl import RowDecoder, decode_or_none
from hubtool.agents.parser import LONGEST_SIGNAL, Parser, ShellCall, opening, parse_time, shortened
from hubtool.agents.session import Session, Task
from hubtool.agents.words import own_words, plan_handed_over
from hubtool.agents.work import plan_title

_ROW_TYPES = frozenset({"session_meta", "event_msg", "response_item", "turn_context", "compacted"})
_PROGRAMS = frozenset({"exec", "mcp", "subagent", "internal", "automation", "memory_consolidation", "Claude Code"})
_IMPORTED = "external-import-turn-"
_COPYING_PACE = timedelta(milliseconds=500)  # from one row to the next; no model answers that fast
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


class Pending(Struct, omit_defaults=True):
    """A call that waits for its result."""

    id: str
    shell: ShellCall | None = None
    tool: str = ""
    patched: list[str] = []


class CodexParser(Parser):
    agent: ClassVar[str] = "codex"
    decoder: ClassVar[RowDecoder[Row]] = RowDecoder(Row, '{"timestamp"')

    described: bool = False
    machine_driven: bool = False
    importing: bool = False  # within a turn that Codex copied from another agent's log
    last_event: str = ""  # the type of event that gave the last prompt
    copying_at: datetime | None = None  # the last row's time, while a fork copies its parent's history
    prompts: list[tuple[int, int]] = []  # each one's line, and the number of signals before it
    calls: dict[str, Pending] = {}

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
        elif row.type == "event_msg":
            self._event(row.timestamp, payload)
        elif self.copying_at or self.importing:
            return
        elif row.type == "compacted" and (summary := payload.message):
            is_prefaced = summary.startswith("Another language model")
            self.keep("summary", row.timestamp, summary.partition("\n")[2] if is_prefaced else summary)
        elif payload.type in ("function_call", "custom_tool_call", "local_shell_call"):
            self._call(row.timestamp, payload)
        elif payload.type in ("function_call_output", "custom_tool_call_output"):
            self._result(row.timestamp, payload)

    def _describe(self, timestamp: str | None, meta: Payload) -> None:
        git, origins = decode_or_none(meta.git, Git) or Git(), (meta.source, meta.thread_source, meta.originator)
        self.described = True
        self.machine_driven = any(_PROGRAMS.intersection(o if isinstance(o, dict) else [o]) for o in origins)
        self.copying_at = parse_time(timestamp) if meta.forked_from_id else None
        self.session.id = meta.id or self.session.id
        self.session.remote = opening(git.repository_url or "", 300)
        self.set_place(meta.cwd, git.branch, timestamp)

    def _event(self, timestamp: str | None, event: Payload) -> None:
        item = event.item if event.type == "item_completed" else None
        kind = item.type if item else event.type
        text = item.words if item else event.message or event.last_agent_message or ""
        if kind in ("task_started", "turn_started"):
            self.importing = str(event.turn_id).startswith(_IMPORTED)
        elif kind in ("user_message", "UserMessage"):
            self._prompt(timestamp, kind, "" if self.importing else _without_preface(text))
        elif kind == "thread_rolled_back":
            self._take_back(event.num_turns or 0)
        elif kind == "thread_name_updated":
            self.session.title = opening(event.thread_name or "", 200)
        elif self.importing:
            self.importing = kind not in ("task_complete", "turn_complete")
        elif kind in ("agent_message", "task_complete", "turn_complete", "AgentMessage") and text:
            self.add_reply(timestamp, text)
            self._drop_copy()
        elif kind == "turn_aborted":
            self._drop_copy()
            self.interrupted = True
        elif self.copying_at:
            return
        elif kind == "Plan":
            self.keep("plan", timestamp, text)
        elif edited := _edited(event):
            for call in self.calls.values():
                call.patched = []
            for path in edited:
                self.add_signal("edit", timestamp, path)

    def _prompt(self, timestamp: str | None, event: str, prompt: str) -> None:
        turns, text = self.session.turns, own_words([prompt], "prompt")[1]
        # A client between two formats logs each prompt in both.
        is_other_format = turns and event != self.last_event and not self.last_reply
        if is_other_format and turns[-1].text == shortened(text):
            return
        self._drop_copy()
        self.prompts.append((self.lines, len(self.session.signals)))
        self.last_event, self.closing = event, None
        if plan := plan_handed_over(prompt):
            self.add_signal("plan", timestamp, plan_title(plan))
            self.keep("plan", timestamp, plan)
            self.session.attended = True
        elif text:
            self.add_turn(None, timestamp, "prompt", text)

    def _take_back(self, count: int) -> None:
        """The words go. What was done meanwhile stays, since a rollback undoes no edit or commit."""
        if count < 1 or not self.prompts:
            return
        (line, signals), session = self.prompts[-count:][0], self.session
        del self.prompts[-count:]
        session.turns = [turn for turn in session.turns if turn.line < line]
        session.replies = [r for r in session.replies if r.line < line or r.kind in ("commit", "pull_request")]
        session.signals[signals:] = [each for each in session.signals[signals:] if each.kind in ("commit", "edit")]
        self.last_reply, self.closing, self.interrupted = "", None, False

    def _drop_copy(self) -> None:
        """A fork stamps its copies with its own time. They show by being answered at once, unlike its first prompt."""
        if self.copying_at:
            self.session.turns, self.session.replies, self.session.signals, self.closing = [], [], [], None

    def _call(self, timestamp: str | None, payload: Payload) -> None:
        request, call_id, folder = request_in(payload), payload.call_id or "", self.session.folder
        self.carry_on()
        if request.plan is not None:
            steps = (step for step in request.plan if step.step)
            tasks = (Task(opening(step.step or "", LONGEST_SIGNAL), step.status == "completed") for step in steps)
            self.add_signal("tasks", timestamp, tasks=tuple(tasks))
        if awaited := self.calls.pop(request.awaited, None):
            self.calls[call_id] = awaited
        elif request.text or request.patched:
            program = request.program.lower()
            is_powershell = "powershell" in program or "pwsh" in program if program else _WINDOWS_PATH.match(folder)
            paths = (p if p.startswith("/") or _WINDOWS_PATH.match(p) else f"{folder}/{p}" for p in request.patched)
            shell = ShellCall.of(request.text) if request.text else None
            patched = [opening(path, LONGEST_SIGNAL) for path in paths]
            self.calls[call_id] = Pending(call_id, shell, "PowerShell" if is_powershell else "", patched)

    def _result(self, timestamp: str | None, payload: Payload) -> None:
        if not (call := self.calls.pop(payload.call_id or "", None)):
            return
        result = result_in(payload.output)
        if result.running:
            self.calls[result.running] = call
        elif not result.refused:
            if call.shell:
                self.add_command(call.id, timestamp, call.shell, result.output, result.failed, call.tool)
            for path in () if result.failed else call.patched:
                self.add_signal("edit", timestamp, path)


def add_titles(logs: Iterable[tuple[str, Session]]) -> None:
    """Codex keeps its sessions' titles in one file, beside its folders of logs. Each session comes with its path."""
    titles_in = cache(_titles)
    for path, session in logs:
        folders = Path(path).parents if session.agent == CodexParser.agent else ()
        home = next((each.parent for each in folders if each.name in ("sessions", "archived_sessions")), None)
        if home and (title := titles_in(home).get(session.id)):
            session.title = opening(title, 200)


def _titles(home: Path) -> dict[str, str]:
    with suppress(OSError):
        lines = (home / "session_index.jsonl").read_text("utf-8-sig", "replace").split("\n")
        return {title.id: title.thread_name for line in lines if (title := decode_or_none(Raw(line), Title))}
    return {}


def _without_preface(prompt: str) -> str:
    """An editor puts its context first, under headings or in tags. A person's own text can hold the shorter heading."""
    text = f"\n{prompt}".rpartition("\n## My request for Codex:")[2]
    if len(text) > len(prompt) and prompt.lstrip().startswith(("#", "<")):
        text = text.rpartition("\n## My request:")[2]
    return text.strip()


def _edited(event: Payload) -> list[str]:
    if event.type == "patch_apply_end" and event.success is not False:
        return list(event.changes or ())
    item = event.item
    is_applied = item and item.type == "FileChange" and item.status in (None, "completed")
    return list(item.changes) if item and is_applied and isinstance(item.changes, dict) else []

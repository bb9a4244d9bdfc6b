"""Reads Codex CLI's rollout logs."""

import re
from bisect import bisect_left
from datetime import datetime, timedelta
from functools import lru_cache
from glob import escape
from pathlib import Path

from msgspec import Struct

from hubtool.agents.codex import AGENT
from hubtool.agents.codex.calls import request_in, result_in
from hubtool.agents.codex.rows import Git, Payload, Row, Title
from hubtool.agents.discover import LogFile
from hubtool.agents.jsonl import RowDecoder, decode_or_none, decoded
from hubtool.agents.parser import Parser, ShellCall, lines_of, opening, parse_time
from hubtool.agents.words import plan_handed_over
from hubtool.storage import stamp

_ROW_TYPES = frozenset({"session_meta", "event_msg", "response_item", "turn_context", "compacted"})
_PROGRAMS = frozenset({"exec", "mcp", "subagent", "internal", "automation", "memory_consolidation", "Claude Code"})
_IMPORTED = "external-import-turn-"
_COPYING_PACE = timedelta(milliseconds=500)  # from one row to the next; no model answers that fast
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


class _Pending(Struct):
    """A call that waits for its result."""

    shell: ShellCall
    patched: list[str]


class CodexParser(Parser):
    decoder = RowDecoder(Row, '{"timestamp"')

    def __init__(self, log: LogFile) -> None:
        super().__init__(log)
        self.described = self.machine_driven = False
        self.importing = False  # within a turn that Codex copied from another agent's log
        self.last_prompt = ("", "")  # the type of event that gave it, and its text
        self.copying_at: datetime | None = None  # the last row's time, while a fork copies its parent's history
        self.prompts: list[int] = []  # their lines
        self.calls: dict[str, _Pending] = {}
        self.rollouts: dict[str, tuple[int, list[int]]] = {}  # by id: the lines before it, and its lines' offsets

    def read(self) -> None:
        """A rewind goes on in a new rollout. The session is all of them, and its lines are counted through."""
        for path in (*self.log.earlier, self.log.path):
            self._read_rollout(Path(path))
        if home := _home_of(Path(self.log.path)):
            index = home / "session_index.jsonl"
            self.session.title = opening(_titles(index, stamp(index)).get(self.session.id) or self.session.title, 200)

    def _read_rollout(self, path: Path) -> None:
        thread = AGENT.thread_of(path.name)
        rollout = path.name.partition(".")[0].partition("_")[2] or thread or path.name
        meta = _meta_of(path)
        if (base := meta.history_base) and base.thread_id == meta.id and base.thread_id not in self.rollouts:
            named = (_home_of(path) or path.parent).rglob(f"rollout-*{escape(base.thread_id)}.jsonl*")
            if (earlier := min(named, default=path)) != path:
                self._feed_rollout(earlier, base.thread_id)
        if base and base.thread_id in self.rollouts:
            lines, offsets = self.rollouts[base.thread_id]
            if base.end_byte_offset is not None:
                self.rewind(lines + bisect_left(offsets, base.end_byte_offset) + 1)
        elif rollout in self.rollouts:  # a copy, such as one that is being compressed
            return
        elif rollout != thread:  # rewound to before its first prompt
            self.rewind(0)
        self._feed_rollout(path, rollout)

    def _feed_rollout(self, path: Path, rollout: str) -> None:
        before, offsets = self.lines, [0]
        for line in lines_of(str(path)):
            offsets.append(offsets[-1] + len(line))
            self.feed(line)
        self.rollouts[rollout] = (before, offsets[:-1])

    def rewind(self, line: int) -> None:
        super().rewind(line)
        self.prompts = [prompt for prompt in self.prompts if prompt < line]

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
            self.set_place(payload.cwd)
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
        git, origins = decoded(meta.git, Git), (meta.source, meta.thread_source, meta.originator)
        self.described = True
        self.machine_driven = any(_PROGRAMS.intersection(o if isinstance(o, dict) else [o]) for o in origins)
        self.copying_at = parse_time(timestamp) if meta.forked_from_id and not meta.history_base else None
        self.session.id = meta.id or self.session.id
        self.session.remote = opening(git.repository_url or "", 300)
        self.set_place(meta.cwd, git.branch)

    def _event(self, timestamp: str | None, event: Payload) -> None:
        item = event.item if event.type == "item_completed" else None
        kind = item.type if item else event.type
        text = item.words if item else event.message or event.last_agent_message or ""
        if kind in ("task_started", "turn_started"):
            self.importing = str(event.turn_id).startswith(_IMPORTED)
        elif kind in ("user_message", "UserMessage"):
            self._prompt(timestamp, kind, "" if self.importing else _without_preface(text))
        elif kind == "thread_rolled_back" and self.prompts and (event.num_turns or 0) > 0:
            self.rewind(self.prompts[-(event.num_turns or 0) :][0])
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
            self.add_edits(timestamp, edited)

    def _prompt(self, timestamp: str | None, event: str, prompt: str) -> None:
        last_event, last_text = self.last_prompt
        if event != last_event and prompt == last_text and not self.last_reply:
            return  # a client between two formats logs each prompt in both
        self._drop_copy()
        self.prompts.append(self.lines)
        self.last_prompt, self.closing = (event, prompt), None
        if plan := plan_handed_over(prompt):
            self.add_plan(timestamp, plan)
            self.session.attended = True
        else:
            self.add_prompt(None, timestamp, prompt)

    def _drop_copy(self) -> None:
        """A fork stamps its copies with its own time. They show by being answered at once, unlike its first prompt."""
        if self.copying_at:
            self.session.turns, self.session.replies, self.session.signals, self.closing = [], [], [], None

    def _call(self, timestamp: str | None, payload: Payload) -> None:
        request, call_id = request_in(payload), payload.call_id or ""
        self.carry_on()
        if request.plan is not None:
            self.add_tasks(timestamp, ((step.step, step.status) for step in request.plan))
        if awaited := self.calls.pop(request.awaited, None):
            self.calls[call_id] = awaited
        elif request.text or request.patched:
            program, folder = request.program.lower(), request.workdir or request.working_directory or self.folder
            is_powershell = "powershell" in program or "pwsh" in program if program else _WINDOWS_PATH.match(folder)
            shell = ShellCall(call_id, request.text, folder, "PowerShell" if is_powershell else "")
            self.calls[call_id] = _Pending(shell, request.patched)

    def _result(self, timestamp: str | None, payload: Payload) -> None:
        if not (call := self.calls.pop(payload.call_id or "", None)):
            return
        result = result_in(payload.output)
        if result.running:
            self.calls[result.running] = call
        elif not result.refused:
            if call.shell.text:
                self.add_command(call.shell, timestamp, result.output, result.failed)
            self.add_edits(timestamp, () if result.failed else call.patched)


def _meta_of(rollout: Path) -> Payload:
    rows = CodexParser.decoder.salvage(next(lines_of(str(rollout)), b""))[0]
    return (rows[0].payload if rows else None) or Payload()


def _home_of(rollout: Path) -> Path | None:
    return next((folder.parent for folder in rollout.parents if folder.name in AGENT.log_folders), None)


@lru_cache(maxsize=1)
def _titles(index: Path, _stamp: object) -> dict[str, str]:
    """Codex keeps its sessions' titles in one file, beside its folders of logs."""
    try:
        lines = index.read_text("utf-8-sig", "replace").split("\n")
    except OSError:
        return {}
    return {title.id: title.thread_name for line in lines if (title := decode_or_none(line, Title))}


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


PARSER = CodexParser

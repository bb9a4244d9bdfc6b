"""Codex CLI: where its logs are, and its hooks."""

from hubtool.agents.dialect import Answer, Dialect, Payload, Wire
from hubtool.agents.registry import Agent

_THREAD_STARTS = len("rollout-2026-03-10T09-00-00-")


class _Dialect(Dialect):
    wires = (
        Wire("SessionStart", "session-start"),
        Wire("SubagentStart", "subagent-start"),
        Wire("UserPromptSubmit", "prompt"),
        Wire("PreToolUse", "tool", "Bash"),
        Wire("PostToolUse", "tool-failed", "Bash"),
    )
    shells = {"Bash": "bash"}

    def write(self, hook: str, payload: Payload, answer: Answer) -> str:
        """Codex cannot ask: it takes that for a broken hook, and runs the command."""
        return super().write(hook, payload, answer._replace(ask="", deny=answer.deny or answer.ask))


class _Codex(Agent):
    name, title = "codex", "Codex"
    dialect = _Dialect()
    home_variable = "CODEX_HOME"
    log_folders = ("sessions", "archived_sessions")

    def owns(self, path: str) -> bool:
        return path.rpartition("/")[2].startswith("rollout-") and path.endswith((".jsonl", ".jsonl.zst"))

    def thread_of(self, name: str) -> str:
        """A rollout is named `rollout-<time>-<thread>`, and after a rewind `rollout-<time>-<thread>_<rollout>`."""
        return name[_THREAD_STARTS:].partition(".")[0].partition("_")[0] if name[18:19] == "T" else ""


AGENT = _Codex()

"""Codex CLI: where its logs are, and its hooks."""

from hubtool.agents.agent import Agent, Answer, Payload, Wire

_THREAD_STARTS = len("rollout-2026-03-10T09-00-00-")


class _Codex(Agent):
    name, title = "codex", "Codex"
    home_variable = "CODEX_HOME"
    log_folders = ("sessions", "archived_sessions")
    wires = (
        Wire("SessionStart", "session-start"),
        Wire("SubagentStart", "subagent-start"),
        Wire("UserPromptSubmit", "prompt"),
        Wire("PreToolUse", "tool", "Bash"),
        Wire("PostToolUse", "tool-failed", "Bash"),
    )
    shells = {"Bash": "bash"}
    next_step = "Codex skips a new or changed hook until you trust it: open `/hooks` in Codex."

    def owns(self, path: str) -> bool:
        return path.rpartition("/")[2].startswith("rollout-") and path.endswith((".jsonl", ".jsonl.zst"))

    def thread_of(self, name: str) -> str:
        """A rollout is named `rollout-<time>-<thread>`, and after a rewind `rollout-<time>-<thread>_<rollout>`."""
        return name[_THREAD_STARTS:].partition(".")[0].partition("_")[0] if name[18:19] == "T" else ""

    def write_hook(self, hook: str, payload: Payload, answer: Answer) -> str:
        """Codex cannot ask: it takes that for a broken hook, and runs the command."""
        return super().write_hook(hook, payload, answer._replace(ask="", deny=answer.deny or answer.ask))


AGENT = _Codex()

"""Cursor: where its logs are, and its hooks."""

from collections.abc import Mapping
from typing import Any

from hubtool.agents.dialect import Answer, Dialect, Payload, Wire, json_of, text_at
from hubtool.agents.registry import Agent

HOOKS_FILE = "hooks.json"


class _Dialect(Dialect):
    wires = (Wire("sessionStart", "session-start"), Wire("beforeShellExecution", "tool"))

    def read(self, given: Mapping[str, Any], env: Mapping[str, str]) -> Payload:
        """A user's hooks run in Cursor's own folder, so that says nothing of the project."""
        roots, event = given.get("workspace_roots"), text_at(given, "hook_event_name")
        root = text_at(roots[0]) if isinstance(roots, list) and roots else env.get("CLAUDE_PROJECT_DIR", "")
        command = text_at(given, "command") or text_at(given, "tool_input", "command")
        folder = text_at(given, "cwd") or text_at(given, "tool_input", "working_directory") or root
        return Payload(
            session_id=text_at(given, "conversation_id") or text_at(given, "session_id"),
            cwd=folder[1:] if folder[:1] == "/" and folder[2:3] == ":" else folder,  # "/c:/shop"
            transcript=text_at(given, "transcript_path"),
            tool_name=command and "Bash",
            shell=command and "bash",
            command=command,
            can_ask=event == "beforeShellExecution",
            hook="tool" if event == "preToolUse" else self.hook_for(event),
            event=event,
        )

    def write(self, hook: str, payload: Payload, answer: Answer) -> str:
        if hook == "session-start":
            return json_of(additional_context=answer.notes)
        if hook != "tool" or not (reason := answer.deny or answer.ask):
            return ""
        return json_of(permission="deny" if answer.deny else "ask", user_message=reason, agent_message=reason)

    def has_own_hooks(self, home: str) -> bool:
        try:
            with open(f"{home}/{HOOKS_FILE}", "rb") as file:  # noqa: PTH123 - pathlib is slow to import
                return b"--agent cursor" in file.read()
        except OSError:
            return False


class _Cursor(Agent):
    name, title = "cursor", "Cursor"
    reads = "turns and replies"
    tells = "the brief and a forbidden command"
    dialect = _Dialect()
    log_folders = ("projects",)
    inner_folders = ("agent-transcripts",)

    def owns(self, path: str) -> bool:
        return path.endswith(".jsonl") and "/agent-transcripts/" in path


AGENT = _Cursor()

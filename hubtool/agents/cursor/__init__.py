"""Cursor: where its logs are, and its hooks."""

from collections.abc import Mapping
from typing import Any

from hubtool.agents.agent import TIMEOUT_SECONDS, Agent, Answer, Payload, Wire, json_of, text_at


class _Cursor(Agent):
    name, title = "cursor", "Cursor"
    reads = "turns and replies"
    tells = "the brief and a forbidden command"
    log_folders = ("projects",)
    inner_folders = ("agent-transcripts",)
    wires = (Wire("sessionStart", "session-start"), Wire("beforeShellExecution", "tool"))
    hooks_frame = {"version": 1}

    def owns(self, path: str) -> bool:
        return path.endswith(".jsonl") and "/agent-transcripts/" in path

    def hook_entry(self, wire: Wire, line: str) -> dict[str, object]:
        return {"command": line, "timeout": TIMEOUT_SECONDS}

    def read_hook(self, given: Mapping[str, Any], env: Mapping[str, str]) -> Payload:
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

    def write_hook(self, hook: str, payload: Payload, answer: Answer) -> str:
        if hook == "session-start":
            return json_of(additional_context=answer.notes)
        if hook != "tool" or not (reason := answer.deny or answer.ask):
            return ""
        return json_of(permission="deny" if answer.deny else "ask", user_message=reason, agent_message=reason)


AGENT = _Cursor()

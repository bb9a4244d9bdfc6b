"""Claude Code: where its logs are, and its hooks."""

from collections.abc import Mapping
from typing import Any

from hubtool.agents.agent import HEARTBEAT, Agent, Payload, Wire, text_at


class _Claude(Agent):
    name, title = "claude", "Claude Code"
    home_variable = "CLAUDE_CONFIG_DIR"
    log_folders = ("projects",)
    wires = (
        Wire("SessionStart", "session-start"),
        Wire("SubagentStart", "subagent-start"),
        Wire("UserPromptSubmit", "prompt"),
        Wire("PreToolUse", "tool", "Bash|PowerShell|Monitor"),
        Wire("PostToolUseFailure", "tool-failed", "Bash|PowerShell|Skill|Task|Agent"),
        Wire("PostToolUse", "tool-failed", "Bash|PowerShell"),
        Wire("Stop", HEARTBEAT),
    )
    shells = {"Bash": "bash", "Monitor": "bash", "PowerShell": "powershell"}
    hooks_file, settings_module = "settings.json", "claude.settings"

    def owns(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return name.endswith(".jsonl") and not name.startswith(("agent-", ".")) and name != "history.jsonl"

    def loaded(self, folder: str, *, is_subagent: bool = False) -> str:
        from hubtool.agents.claude.notes import loaded_text

        return loaded_text(folder, is_subagent=is_subagent)

    def has_in_context(self, transcript: str, words: str) -> bool:
        from hubtool.agents.claude.notes import has_in_context

        return has_in_context(transcript, words)

    def read_hook(self, given: Mapping[str, Any], env: Mapping[str, str]) -> Payload:
        payload = super().read_hook(given, env)
        can_ask = text_at(given, "permission_mode") in ("", "default", "acceptEdits", "plan")
        return payload._replace(cwd=payload.cwd or env.get("CLAUDE_PROJECT_DIR", ""), can_ask=can_ask)

    def borrower(self, given: Mapping[str, Any], env: Mapping[str, str]) -> str:
        is_cursor = "cursor_version" in given or ("CURSOR_VERSION" in env and "CLAUDECODE" not in env)
        return "cursor" if is_cursor else ""


AGENT = _Claude()

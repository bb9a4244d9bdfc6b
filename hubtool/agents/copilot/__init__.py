"""GitHub Copilot CLI: where its logs are, and its hooks."""

import os
from collections.abc import Mapping
from typing import Any

from hubtool.agents.agent import (
    TIMEOUT_SECONDS,
    Agent,
    Answer,
    Payload,
    Stamp,
    Wire,
    decision,
    filled,
    json_of,
    text_at,
)

SHELLS = {"bash": "Bash", "powershell": "PowerShell"}


class _Copilot(Agent):
    name, title = "copilot", "Copilot CLI"
    home_variable = "COPILOT_HOME"
    log_folders = ("session-state",)
    wires = (
        Wire("sessionStart", "session-start"),
        Wire("userPromptTransformed", "prompt"),
        Wire("preToolUse", "tool", "|".join(SHELLS)),
        Wire("postToolUse", "tool-failed", "|".join(SHELLS)),
    )
    hooks_file, hooks_frame = "hooks/hubtool.json", {"version": 1}

    def owns(self, path: str) -> bool:
        return path.endswith("/events.jsonl") or (path.endswith(".jsonl") and "/session-state/" in path)

    def logs_in(self, path: str, status: os.stat_result) -> list[Stamp]:
        """Each session has a folder. Early releases wrote one file for each, beside those folders."""
        folder, name = f"/{path}".replace(os.sep, "/").rsplit("/", 2)[1:]
        if name.lower() == "events.jsonl":
            name = f"{folder}.jsonl"
        elif folder not in self.log_folders:
            return []
        return [Stamp(name, status.st_size, status.st_mtime_ns)]

    def hook_entry(self, wire: Wire, line: str) -> dict[str, object]:
        return filled(type="command", bash=line, powershell=line, timeoutSec=TIMEOUT_SECONDS, matcher=wire.matcher)

    def read_hook(self, given: Mapping[str, Any], env: Mapping[str, str]) -> Payload:
        tool, output = text_at(given, "toolName"), text_at(given, "toolResult", "textResultForLlm")
        ending = output.rstrip().rpartition("\n")[2]
        has_exit = ending.startswith("<") and " with exit code " in ending
        return Payload(
            session_id=text_at(given, "sessionId"),
            cwd=text_at(given, "cwd"),
            source=text_at(given, "source").replace("new", "startup"),
            prompt=text_at(given, "prompt"),
            tool_name=SHELLS.get(tool, tool),
            shell=tool if tool in SHELLS else "",
            command=text_at(given, "toolArgs", "command"),
            error=output.rpartition(ending)[0] if has_exit else output,
            failed=has_exit and not ending.endswith(" 0>"),
            can_ask=True,  # with nobody to ask, it denies
            kept=text_at(given, "transformedPrompt"),
        )

    def write_hook(self, hook: str, payload: Payload, answer: Answer) -> str:
        if payload.kept:
            return json_of(modifiedTransformedPrompt=answer.notes and f"{payload.kept}\n\n{answer.notes}")
        return json_of(additionalContext=answer.notes, **decision(answer))


AGENT = _Copilot()

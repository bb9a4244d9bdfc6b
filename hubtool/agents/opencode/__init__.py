"""OpenCode: where its database is, and what hubtool's plugin for it sends and takes."""

# ruff: noqa: PTH111, PTH112, PTH118, PTH119 - pathlib is slow to import

import os
from collections.abc import Mapping
from typing import Any

from hubtool.agents.agent import Agent, Answer, Payload, Stamp, Wire, json_of, value_at


class _OpenCode(Agent):
    name, title = "opencode", "OpenCode"
    other_variables = ("XDG_DATA_HOME", "OPENCODE_DB")
    wires = (
        Wire("experimental.chat.system.transform", "session-start"),
        Wire("session.created", "subagent-start"),
        Wire("chat.message", "prompt"),
        Wire("tool.execute.before", "tool"),
        Wire("tool.execute.after", "tool-failed"),
    )
    hooks_file, settings_module = "plugins/hubtool.js", "opencode.settings"

    def home(self, env: Mapping[str, str]) -> str:
        return os.path.expanduser(os.path.join(env.get("XDG_CONFIG_HOME") or "~/.config", self.name))

    def is_installed(self, env: Mapping[str, str]) -> bool:
        return super().is_installed(env) or os.path.isdir(self._data(env))

    def log_places(self, env: Mapping[str, str]) -> list[str]:
        return [os.path.join(self._data(env), env.get("OPENCODE_DB") or "opencode.db")]

    def owns(self, path: str) -> bool:
        name, moved = path.rpartition("/")[2], os.path.basename(os.environ.get("OPENCODE_DB", ""))
        return (name.startswith("opencode") and name.endswith(".db")) or name == moved.lower()

    def logs_in(self, path: str, status: os.stat_result) -> list[Stamp]:
        from hubtool.agents.opencode.database import stamps

        return stamps(path, status)

    def _data(self, env: Mapping[str, str]) -> str:
        return os.path.expanduser(os.path.join(env.get("XDG_DATA_HOME") or "~/.local/share", self.name))

    def read_hook(self, given: Mapping[str, Any], env: Mapping[str, str]) -> Payload:
        payload = super().read_hook(given, env)._replace(failed=bool(value_at(given, "exit")))
        return payload._replace(tool_name="Bash", shell="bash") if payload.tool_name == "bash" else payload

    def write_hook(self, hook: str, payload: Payload, answer: Answer) -> str:
        """A plugin cannot ask."""
        return json_of(notes=answer.notes, deny=answer.deny or answer.ask)


AGENT = _OpenCode()

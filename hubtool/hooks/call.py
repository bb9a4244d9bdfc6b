"""What a hook's handler is given, and what it returns."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from hubtool.hooks.payload import Payload
from hubtool.hub.location import Hub
from hubtool.recall.told import told_in

SHELL_TOOLS = ("Bash", "PowerShell")


class Answer(NamedTuple):
    notes: str = ""  # for the agent; the runner marks them as notes from earlier sessions
    keys: Sequence[str] = ()  # of what the notes tell: a memory's id, or `<id>#<part>`. Never a memory's words.
    ask: str = ""  # why the client should ask the person before it runs the tool
    notice: str = ""  # for the person


class Call(Struct, frozen=True, dict=True):
    hub: Hub
    payload: Payload
    logs: Sequence[Path] = ()

    @cached_property
    def folder(self) -> str:
        return self.payload.cwd or self.hub.context.env.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())

    @cached_property
    def project(self) -> str:
        """Empty for one that the config excludes, in which nothing is said."""
        from hubtool.hub.project_lookup import project_at

        return project_at(self.hub, self.folder) or ""

    @property
    def listener(self) -> str:
        """A subagent has not heard what its session was told."""
        return self.payload.session_id and f"{self.payload.session_id} {self.payload.agent_id}"

    def said(self, *hooks: str) -> set[str]:
        """The keys that these hooks, or by default any, have told in this session since its last compaction."""
        return {told.key for told in told_in(self.hub, self.listener) if not hooks or told.hook in hooks}

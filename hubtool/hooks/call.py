"""What a hook's handler is given. Nothing is opened or imported until the handler asks for it."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hubtool.agents.dialect import Answer as Answer
from hubtool.agents.dialect import Payload
from hubtool.agents.registry import Agent
from hubtool.recall.told import Listener

if TYPE_CHECKING:
    from pathlib import Path

    from hubtool.hub.location import Hub

SHELL_TOOLS = ("Bash", "PowerShell")


class Call:
    def __init__(self, agent: Agent, payload: Payload, hub_option: str | None, logs: Sequence[str] = ()) -> None:
        self.agent, self.payload, self.hub_option, self.log_options = agent, payload, hub_option, logs

    @property
    def logs(self) -> "list[Path]":
        from pathlib import Path

        return [Path(folder) for folder in self.log_options]

    @cached_property
    def hub(self) -> "Hub":
        from pathlib import Path

        from hubtool.context import read_context
        from hubtool.hub.location import find_hub

        return find_hub(read_context(), None if self.hub_option is None else Path(self.hub_option))

    @cached_property
    def index(self):  # type: ignore
        from hubtool.index.reading import open_hub  # type: ignore

        if not (index := open_hub(self.hub_option)):
            raise LookupError("there is no hub")
        return index

    @cached_property
    def folder(self) -> str:
        return self.payload.cwd or os.getcwd()  # noqa: PTH109 (pathlib is slow to import)

    @cached_property
    def project(self) -> str:
        """Empty outside any project, and for one that the config excludes."""
        from hubtool.hub.projects import project_at

        return project_at(self.hub, self.folder) or ""

    @cached_property
    def listener(self) -> Listener:
        return Listener(str(self.hub.state_dir), self.payload.session_id, self.payload.agent_id)

    def said(self, *hooks: str) -> set[str]:
        """The keys that these hooks, or by default any, have told in this session since its last compaction."""
        return {told.key for told in self.listener.told() if not hooks or told.hook in hooks}

    def is_on(self, switch: str) -> bool:
        return bool(getattr(self.hub.config.hooks, switch))

    @property
    def is_excluded(self) -> bool:
        from hubtool.hub.projects import project_at

        return project_at(self.hub, self.folder) is None

    @property
    def had_hub(self) -> bool:
        from pathlib import Path

        from hubtool.context import read_context
        from hubtool.hub.location import hub_location

        root, named_by = hub_location(read_context(), None if self.hub_option is None else Path(self.hub_option))
        return bool(named_by) or root.exists()

"""What a hook's handler is given. Nothing is opened or imported until the handler asks for it."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from hubtool.agents.agent import Agent, Payload
from hubtool.agents.agent import Answer as Answer
from hubtool.recall.told import Listener

if TYPE_CHECKING:
    from hubtool.hub.location import Hub
    from hubtool.index.reading import Index


class NoHub(Exception):
    """None was ever set up, so there is nothing to say."""


class Call:
    def __init__(self, agent: Agent, payload: Payload, hub_option: str | None, logs: Sequence[str] = ()) -> None:
        self.agent, self.payload, self._hub_option, self.logs = agent, payload, hub_option, logs

    @cached_property
    def index(self) -> "Index":
        from hubtool.index.reading import open_hub

        if not (index := open_hub(self._hub_option)):
            raise NoHub
        return index

    @property
    def hub(self) -> "Hub":
        """Slow to import."""
        return self.index.hub

    @cached_property
    def folder(self) -> str:
        return self.payload.cwd or os.getcwd()  # noqa: PTH109 (pathlib is slow to import)

    @cached_property
    def project(self) -> str:
        """Empty in the home folder, and for one that the config excludes."""
        return self.index.project(self.folder)

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.index.state_dir, self.payload.session_id, self.payload.agent_id)

    def said(self, *hooks: str) -> set[str]:
        """The keys that these hooks, or by default any, have told in this session since its last compaction."""
        return {told.key for told in self.listener.told() if not hooks or told.hook in hooks}

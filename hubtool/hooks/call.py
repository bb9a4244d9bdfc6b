"""What a hook's handler is given. Nothing is opened or imported until the handler asks for it."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from hubtool.agents.agent import Agent, Payload
from hubtool.recall.told import Listener

if TYPE_CHECKING:
    from hubtool.index.reading import Index


class NoHub(Exception):
    """None was ever set up, so there is nothing to say."""


class Caution(NamedTuple):
    """An open learning, or a trusted rule that forbids a command."""

    id: str  # a memory's, or the name of one of the agent's own files
    text: str
    day: str
    key: str  # a learning's error, or the commands that a rule forbids
    pinned: bool = False


class Call:
    def __init__(self, hook: str, agent: Agent, payload: Payload, hub_option: str | None, logs: Sequence[str]) -> None:
        self.hook, self.agent, self.payload, self._hub_option, self.logs = hook, agent, payload, hub_option, logs

    @cached_property
    def index(self) -> "Index":
        from hubtool.index.reading import open_hub

        if not (index := open_hub(self._hub_option)):
            raise NoHub
        return index

    @cached_property
    def folder(self) -> str:
        return self.payload.cwd or os.getcwd()  # noqa: PTH109 (pathlib is slow to import)

    @cached_property
    def project(self) -> str:
        """Empty in the home folder, and for one that the config excludes."""
        return str(self.kept("place", self.folder)[0])

    @property
    def is_excluded(self) -> bool:
        return bool(self.kept("place", self.folder)[1])

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.index.state_dir, self.payload.session_id, self.payload.agent_id)

    def kept(self, lookup: str, subject: str) -> Any:
        """What the function of this name in `lookups` gives for a folder or a project, as JSON holds it."""

        def work_out(watch: object) -> object:
            from hubtool.hooks import lookups

            return getattr(lookups, lookup)(self.index, watch, subject)

        return self.index.kept(f"{lookup} {subject}", work_out)

    def said(self, *hooks: str) -> set[str]:
        """The keys that these hooks, or by default any, have told in this session since its last compaction."""
        return {told.key for told in self.listener.told() if not hooks or told.hook in hooks}

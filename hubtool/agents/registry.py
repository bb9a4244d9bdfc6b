"""The agents that hubtool knows. Each is a package beside this file, which defines `AGENT`; there is no list.

Hooks import this before every command, so it and each package's `__init__` need only the standard library.
"""

# ruff: noqa: PTH110, PTH111, PTH112, PTH113, PTH118, PTH119, PTH120, PTH123, PTH208 - pathlib is slow to import

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from hubtool.agents.dialect import Dialect

if TYPE_CHECKING:
    from hubtool.agents.parser import Parser
    from hubtool.agents.settings import Settings

DEFAULT = "claude"  # its logs are read unless the config says no, and its hooks need no `--agent`
_LONGEST_INSTRUCTIONS = 32_000  # characters; clients load no more


class Stamp(NamedTuple):
    """One session's log within a file."""

    name: str  # holds no folder
    size: int  # differs whenever there is something new to read
    modified_ns: int


class Agent:
    """Where an agent keeps its logs and settings. Its package also has `parser.PARSER` and `settings.SETTINGS`."""

    name: str  # of its package, of its switch under [logs], and after `--agent`
    title: str
    reads = "turns, replies, commands and edits"
    tells = "the brief, recall on a prompt, a forbidden command and a failure's learning"
    dialect: Dialect
    home_variable = ""
    log_folders: tuple[str, ...] = ()  # in its home
    inner_folders: tuple[str, ...] = ()  # further down, that hold logs too

    @property
    def variables(self) -> list[str]:
        """Those that move its logs."""
        return [self.home_variable] * bool(self.home_variable)

    def home(self, env: Mapping[str, str]) -> str:
        return os.path.expanduser(env.get(self.home_variable) or os.path.join("~", f".{self.name}"))

    def is_installed(self, env: Mapping[str, str]) -> bool:
        return os.path.isdir(self.home(env))

    def log_places(self, env: Mapping[str, str]) -> list[str]:
        return [os.path.join(self.home(env), folder) for folder in self.log_folders]

    def owns(self, path: str) -> bool:
        """Whether the file is this agent's. `path` is in lower case, with forward slashes."""
        raise NotImplementedError

    def logs_in(self, path: str, status: os.stat_result) -> list[Stamp]:
        """The logs in a file that it owns."""
        return [Stamp(os.path.basename(path), status.st_size, status.st_mtime_ns)]

    def thread_of(self, name: str) -> str:
        """What the names of a session's files share, if it can have several."""
        return ""

    def loaded(self, folder: str, *, is_subagent: bool = False) -> str:
        """The instructions that a session in this folder has without hubtool: each AGENTS.md up to the checkout's."""
        texts = []
        while folder:
            try:
                with open(os.path.join(folder, "AGENTS.md"), encoding="utf-8-sig", errors="replace") as file:
                    texts.append(file.read(_LONGEST_INSTRUCTIONS))
            except (OSError, ValueError):
                pass
            if os.path.exists(os.path.join(folder, ".git")):
                return "\n".join(reversed(texts))
            folder = "" if os.path.dirname(folder) == folder else os.path.dirname(folder)
        return ""

    def has_in_context(self, transcript: str, words: str) -> bool:
        """Whether a resumed session is known to have these words still."""
        return False

    @property
    def parser(self) -> type[Parser]:
        found: type[Parser] = _module(f"{self.name}.parser").PARSER
        return found

    @property
    def settings(self) -> type[Settings]:
        found: type[Settings] = _module(f"{self.name}.settings").SETTINGS
        return found


def agent_names() -> list[str]:
    """The default first."""
    here = os.path.dirname(__file__)
    names = (name for name in os.listdir(here) if os.path.isfile(os.path.join(here, name, "__init__.py")))
    return sorted(names, key=lambda name: (name != DEFAULT, name))


def agents() -> list[Agent]:
    return [agent_named(name) for name in agent_names()]


def agent_named(name: str) -> Agent:
    """Raises ImportError or AttributeError for a name that is no agent's."""
    agent: Agent = _module(name).AGENT
    return agent


def caller(name: str, given: Mapping[str, Any], env: Mapping[str, str]) -> Agent | None:
    """The agent whose client ran a hook with `--agent name`, or with none.

    A client may run another's hooks as well as its own. Then it is answered once: None says to keep silent.
    """
    agent = agent_named(name or DEFAULT)
    if not (borrower := agent.dialect.borrower(given, env)):
        return agent
    agent = agent_named(borrower)
    return None if agent.dialect.has_own_hooks(agent.home(env)) else agent


def _module(name: str) -> Any:
    __import__(f"{__package__}.{name}")
    return sys.modules[f"{__package__}.{name}"]

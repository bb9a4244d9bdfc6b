"""Finds the logs, and the agent that wrote each. Idle runs and hooks list them, so it imports nothing heavy."""

# ruff: noqa: PTH110, PTH111, PTH100, PTH116, PTH207 - pathlib is slow to import

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from hubtool.agents.agent import DEFAULT, Agent, agents
from hubtool.errors import HubtoolError

_DEEPEST = 6


class NoLogs(HubtoolError):
    """There is not one log file, which is never the same as a quiet day."""


class LogFile(NamedTuple):
    """One session's log. A database holds many."""

    path: str
    size: int  # differs whenever there is something new to read
    modified_ns: int
    agent: str
    name: str  # as in `Session.log`
    earlier: tuple[str, ...] = ()  # the paths of the files in which the session began, oldest first

    @property
    def key(self) -> str:
        """Tells it from a log of the same name. It may spell the person's folders, so only its hash is stored."""
        folder = self.path.replace(os.sep, "/").rsplit("/", 2)[-2:-1]
        return _readable("/".join([*folder, self.name]))

    def changed_since(self, moment: datetime | None) -> bool:
        return moment is None or self.modified_ns / 1e9 >= moment.timestamp() - 2  # some disks round to two seconds


def is_read(agent: Agent, switches: Mapping[str, bool]) -> bool:
    """`switches` is the config's [logs]."""
    return switches.get(agent.name, agent.name == DEFAULT)


def log_variables() -> list[str]:
    """Those that decide where the logs are sought."""
    moving = (name for agent in agents() for name in (agent.home_variable, *agent.other_variables) if name)
    return [*moving, "JARVIS_CONSOLIDATION_SCOPE"]


def log_places(
    env: Mapping[str, str], given: Sequence[str | os.PathLike[str]], switches: Mapping[str, bool]
) -> list[str]:
    """The folders, files or glob in which to look."""
    if given:
        return [os.path.abspath(os.path.expanduser(path)) for path in given]
    scope = os.path.expanduser(env.get("JARVIS_CONSOLIDATION_SCOPE", "").strip())
    places = {agent.name: agent.log_places(env) for agent in agents() if is_read(agent, switches)}
    return [place for found in (places | ({DEFAULT: [scope]} if scope else {})).values() for place in found]


def find_logs(places: Sequence[str | os.PathLike[str]]) -> list[LogFile]:
    """Every log in these places. Raises NoLogs when there is none."""
    known = agents()[::-1]  # the default owns any JSON Lines file that no other does
    containers = {name for agent in known for name in (*agent.log_folders, *agent.inner_folders)}
    paths = {path for place in places for match in _matches(os.fspath(place)) for path in _walk(match, containers)}
    sessions: dict[tuple[str, str], list[LogFile]] = {}
    for path in paths:
        plain = path.replace(os.sep, "/").lower()
        if agent := next((agent for agent in known if agent.owns(plain)), None):
            for log in _logs_in(path, agent):
                sessions.setdefault((agent.name, agent.thread_of(log.name) or f"{path}/{log.name}"), []).append(log)
    if not sessions:
        where = " or ".join(map(str, places)) or "any agent's folder, as [logs] in the config is set"
        raise NoLogs(f"There are no session logs in {where}. Name their folder with --logs.")
    return sorted(map(_joined, sessions.values()), key=lambda log: (log.path, log.name))


def _matches(place: str) -> list[str]:
    if os.path.exists(place) or not any(sign in place for sign in "*?["):
        return [place]
    from glob import glob

    return glob(place, recursive=True)


def _walk(folder: str, containers: set[str], levels: int = 2, depth: int = 0) -> Iterator[str]:
    """Logs lie in a project's or a session's folder, or under a date. What lies deeper is a subagent's."""
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return
    except NotADirectoryError:
        yield folder
        return
    if depth == 0:  # an agent's home holds other JSON Lines files beside its folders of logs
        entries = [entry for entry in entries if entry.name in containers and entry.is_dir()] or entries
    for entry in entries:
        if not entry.is_dir():
            yield entry.path
        elif depth < _DEEPEST and (entry.name in containers or entry.name.isdigit()):
            yield from _walk(entry.path, containers, 2, depth + 1)
        elif levels > 1:
            yield from _walk(entry.path, containers, levels - 1, depth + 1)


def _logs_in(path: str, agent: Agent) -> list[LogFile]:
    try:
        status = os.stat(path)
    except FileNotFoundError:  # the agent deleted it just now, or it is a dead link
        return []
    found = agent.logs_in(path, status) if stat.S_ISREG(status.st_mode) else []
    return [LogFile(path, size, modified_ns, agent.name, _readable(name)) for name, size, modified_ns in found]


def _joined(files: list[LogFile]) -> LogFile:
    *earlier, last = sorted(files, key=lambda file: (file.name, file.modified_ns))
    return last._replace(earlier=tuple(file.path for file in earlier)) if earlier else last


def _readable(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "replace")

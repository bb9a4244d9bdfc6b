"""Reads logs into sessions: each log alone, which can be done in parallel, and then what only all of them show."""

import shutil
import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from hubtool.agents.agent import agent_named
from hubtool.agents.discover import LogFile
from hubtool.agents.parser import UnknownVersion, Unreadable
from hubtool.agents.projects import ProjectNamer
from hubtool.agents.session import Command, Reply, Session, Turn
from hubtool.agents.templates import drop_templates
from hubtool.errors import HubtoolError
from hubtool.parallel import spread
from hubtool.terminal import counted, progress

Copied = TypeVar("Copied", Turn, Reply, Command)

_WORTH_PROCESSES = 48 * 2**20  # bytes
_FOREIGN = "its rows are of no known form"


class Scan(Struct):
    """One log, read."""

    session: Session
    damaged: int = 0
    understood: int = 0
    foreign: int = 0
    problem: str = ""  # why it could not be read
    unknown: str = ""  # what shows that it is in a format that this release does not know


@dataclass
class Reading:
    namer: ProjectNamer
    sessions: list[Session] = field(default_factory=list)  # those with turns, oldest first
    unspoken: list[Session] = field(default_factory=list)  # with no turn: a plan or a command started them
    scans: dict[LogFile, Scan] = field(default_factory=dict)

    @cached_property
    def turns(self) -> list[Turn]:
        return sorted((turn for session in self.sessions for turn in session.turns), key=lambda turn: turn.at)

    @cached_property
    def not_read(self) -> set[str]:
        """The keys of logs that could not be opened, or understood at all."""
        return {file.key for file, scan in self.scans.items() if scan.problem or scan.unknown}

    @property
    def warnings(self) -> list[str]:
        damaged = sum(scan.damaged for scan in self.scans.values())
        warnings = [f"skipped {counted(damaged, 'damaged line')} in the logs"] if damaged else []
        unknown: dict[str, list[str]] = {}
        for file, scan in self.scans.items():
            if scan.problem:
                warnings.append(f"could not read {file.path}: {scan.problem}")
            elif scan.unknown:
                unknown.setdefault(agent_named(file.agent).title, []).append(f"{file.path} ({scan.unknown})")
        for agent, logs in unknown.items():
            left = f"left {counted(len(logs), f'{agent} log')} of an unknown version unread"
            warnings.append(f"{left}, to be read after an upgrade of hubtool: {logs[0]}")
        return warnings

    def require_any(self) -> None:
        """Raises when there were logs and not one could be read, which is never the same as a quiet day."""
        scans = self.scans.values()
        if not any(scan.understood for scan in scans) and (foreign := sum(scan.foreign for scan in scans)):
            raise HubtoolError(
                f"The logs hold {counted(foreign, 'row')}, but hubtool understood none of them. "
                "The log format may have changed: upgrade hubtool, or check --logs."
            )
        if scans and all(scan.problem for scan in scans):
            file, scan = next(iter(self.scans.items()))
            raise HubtoolError(f"Could not read {file.path}: {scan.problem}.")


def read_logs(
    files: Sequence[LogFile], namer: ProjectNamer, since: datetime | None = None, cache_dir: Path | None = None
) -> Reading:
    """The whole of each log that was modified since `since`. Excluded projects are left out."""
    recent = [file for file in files if file.changed_since(since)]
    sizes, scans = [file.size for file in recent], {}
    is_much = sum(sizes) - max(sizes, default=0) >= _WORTH_PROCESSES  # one file is read by one process
    with progress("Reading logs", sum(sizes)) as advance:
        for file, scan in zip(recent, spread(read_log, recent, Scan, is_much=is_much), strict=True):
            scans[file] = scan
            advance(file.size)
    sessions = _settled([scan.session for scan in scans.values()], namer, cache_dir)
    spoken = sorted((each for each in sessions if each.turns), key=lambda each: each.turns[0].at)
    unspoken = [each for each in sessions if not each.turns and (each.replies or each.commands or each.abandoned)]
    return Reading(namer, spoken, unspoken, scans)


def read_log(file: LogFile) -> Scan:
    """Its session, in time order and local time. It depends on no other log, and writes nothing."""
    parser = agent_named(file.agent).parser(file)
    problem = ""
    try:
        parser.read()
    except UnknownVersion as error:
        return Scan(Session("", file.agent, file.name), unknown=str(error))
    except Unreadable as error:
        problem = str(error)
    except OSError as error:
        is_deleted = isinstance(error, FileNotFoundError) and not file.earlier  # by the agent, just now
        problem = "" if is_deleted else error.strerror or str(error)
    for parts in (parser.session.turns, parser.session.replies, parser.session.commands, parser.session.signals):
        parts.sort(key=attrgetter("at"))
        for part in parts:
            part.at = part.at.astimezone()
    unknown = _FOREIGN if parser.foreign and not parser.understood else ""
    return Scan(parser.session, parser.damaged, parser.understood, parser.foreign, problem, unknown)


def _settled(scanned: list[Session], namer: ProjectNamer, cache_dir: Path | None) -> list[Session]:
    """Names the projects, and takes out what is excluded, a program's, abandoned, or a copy from another log."""
    if cache_dir:
        shutil.rmtree(cache_dir / "logs", ignore_errors=True)  # earlier releases kept turns there
    drop_templates(scanned, cache_dir and cache_dir / "templates.json")
    _take_back_copies(scanned)
    sessions = [part for part in namer.name(scanned) if part.turns or part.attended or part.abandoned]
    _keep_each_once(sessions)
    return sessions


def _take_back_copies(sessions: list[Session]) -> None:
    """A turn that was rewound in a resumed session still stands in the log that it was copied from."""
    abandoned = {turn for session in sessions for turn in session.abandoned}
    for session in sessions if abandoned else ():
        for line in [turn.line for turn in session.turns if turn.id in abandoned and not turn.copied]:
            end = min((turn.line for turn in session.turns if turn.line > line), default=sys.maxsize)
            session.take_back(range(line, end))


def _keep_each_once(sessions: list[Session]) -> None:
    """Resumes and forks copy history. It belongs to the log it was first written in, the one that ended first."""
    sessions.sort(key=lambda session: (".orphaned-" in session.log, _end(session), session.key))
    _keep_first([session.turns for session in sessions], lambda turn: turn.id)
    _keep_first([session.replies for session in sessions], lambda reply: (reply.at, reply.text))
    _keep_first([session.commands for session in sessions], lambda command: (command.at, command.id))
    for session in sessions:
        for turn in session.turns:
            turn.session, turn.project = session.id, session.project


def _end(session: Session) -> tuple[float, float]:
    turn, reply, command = (
        parts[-1].at.timestamp() if parts else 0 for parts in (session.turns, session.replies, session.commands)
    )
    return turn or reply, max(command, reply)


def _keep_first(lists: list[list[Copied]], key: Callable[[Copied], Hashable]) -> None:
    """Leaves each part in one list alone. An original goes before a copy."""
    owners: dict[Hashable, Copied] = {}
    for copied in (False, True):
        for parts in lists:
            for part in parts:
                if part.copied == copied:
                    owners.setdefault(key(part), part)
    kept = set(map(id, owners.values()))
    for parts in lists:
        parts[:] = [part for part in parts if id(part) in kept]

"""Reads many logs into sessions: in parallel when there is much to read, with each turn once."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from hubtool.agents.codex.parser import add_titles
from hubtool.agents.discover import LogFile
from hubtool.agents.projects import ProjectNamer
from hubtool.agents.scan import Scan, bookmark_path, scan
from hubtool.agents.session import Command, Reply, Session, Turn
from hubtool.agents.templates import drop_templates
from hubtool.errors import HubtoolError
from hubtool.parallel import spread
from hubtool.terminal import counted, progress

Part = TypeVar("Part", Turn, Reply, Command)

_WORTH_PROCESSES = 48 * 2**20  # bytes


@dataclass
class Reading:
    namer: ProjectNamer
    sessions: list[Session] = field(default_factory=list)  # those with turns, oldest first
    unspoken: list[Session] = field(default_factory=list)  # with nothing typed: a plan or a command started them
    not_read: set[str] = field(default_factory=set)  # paths that could not be opened, or understood at all
    opened: int = 0
    understood: int = 0  # rows
    foreign: int = 0
    damaged: int = 0
    unreadable: list[str] = field(default_factory=list)  # each with its cause

    @cached_property
    def turns(self) -> list[Turn]:
        return sorted((turn for session in self.sessions for turn in session.turns), key=lambda turn: turn.at)

    @property
    def warnings(self) -> list[str]:
        skipped = [f"skipped {counted(self.damaged, 'damaged line')} in the logs"] if self.damaged else []
        return skipped + [f"could not read {file}" for file in self.unreadable]

    def require_any(self) -> None:
        """Raises when there were logs and not one could be read, which is never the same as a quiet day."""
        if self.foreign and not self.understood:
            raise HubtoolError(
                f"The logs hold {counted(self.foreign, 'row')}, but hubtool understood none of them. "
                "The log format may have changed: upgrade hubtool, or check --logs."
            )
        if self.unreadable and len(self.unreadable) == self.opened:
            raise HubtoolError(f"Could not read {self.unreadable[0]}.")


def read_logs(
    files: Sequence[LogFile], namer: ProjectNamer, since: datetime | None = None, cache_dir: Path | None = None
) -> Reading:
    """The whole of each log that was modified since `since`. Excluded projects are left out."""
    bookmarks = bookmarks_in(cache_dir) if cache_dir else None
    recent = [file for file in files if file.changed_since(since)]
    reading = Reading(namer=namer, opened=len(recent))
    scanned: list[tuple[LogFile, Session]] = []
    sizes = [file.size for file in recent]
    is_much = sum(sizes) - max(sizes, default=0) >= _WORTH_PROCESSES  # one file is read by one process
    with progress("Reading logs", sum(sizes)) as advance:
        results = spread(partial(scan, bookmarks=bookmarks), recent, Scan, is_much=is_much)
        for file, result in zip(recent, results, strict=True):
            reading.damaged += result.damaged
            reading.unreadable += [f"{file.path}: {result.problem}"] if result.problem else []
            reading.understood += result.understood
            reading.foreign += result.foreign
            if result.problem or (result.foreign and not result.understood):
                reading.not_read.add(file.path)
            scanned.append((file, result.session))
            advance(file.size)
    add_titles((file.path, session) for file, session in scanned)
    drop_templates([session for _, session in scanned], bookmarks and bookmarks / "templates.json")
    sessions = _each_once(_named(scanned, namer, bookmarks))
    reading.sessions = sorted((each for each in sessions if each.turns), key=lambda each: each.turns[0].at)
    reading.unspoken = [each for each in sessions if not each.turns and (each.replies or each.commands)]
    return reading


def bookmarks_in(cache_dir: Path) -> Path:
    return cache_dir / "logs"


def drop_old_bookmarks(cache_dir: Path, before: float) -> None:
    """A bookmark holds a log's turns, so it must not outlive the log for long. `before` is a POSIX time."""
    with suppress(OSError):
        for path in bookmarks_in(cache_dir).iterdir():
            if path.stat().st_mtime < before:
                path.unlink()


def _named(scanned: list[tuple[LogFile, Session]], namer: ProjectNamer, bookmarks: Path | None) -> list[Session]:
    sessions = []
    for (file, session), parts in zip(scanned, namer.name([session for _, session in scanned]), strict=True):
        if bookmarks and namer.is_cut(session):
            bookmark_path(file.path, bookmarks).unlink(missing_ok=True)
        sessions += [part for part in parts if part.turns or part.attended]
    return sessions


def _each_once(sessions: list[Session]) -> list[Session]:
    """Resumes and forks copy history. It belongs to the log it was first written in, the one that ended first."""
    sessions.sort(key=lambda session: (".orphaned-" in session.log, _end(session), session.log))
    _keep_first([session.turns for session in sessions], lambda turn: turn.id)
    _keep_first([session.replies for session in sessions], lambda reply: (reply.at, reply.text))
    _keep_first([session.commands for session in sessions], lambda command: (command.at, command.id))
    for session in sessions:
        session.signals.sort(key=lambda signal: signal.at)
        for turn in session.turns:
            turn.session, turn.project = session.id, session.project
        for signal in session.signals:
            signal.at = signal.at.astimezone()
        for place in session.places:
            place.at = place.at and place.at.astimezone()
    return sessions


def _end(session: Session) -> tuple[float, float]:
    turns, replies = session.turns or session.replies, session.commands + session.replies
    return (
        max((part.at.timestamp() for part in turns), default=0),
        max((part.at.timestamp() for part in replies), default=0),
    )


def _keep_first(lists: list[list[Part]], key: Callable[[Part], Hashable]) -> None:
    """Leaves each part in one list alone, in time order and in local time. An original goes before a copy."""
    owners: dict[Hashable, Part] = {}
    for copied in (False, True):
        for parts in lists:
            for part in parts:
                if part.copied == copied:
                    owners.setdefault(key(part), part)
    for parts in lists:
        parts[:] = sorted((part for part in parts if owners[key(part)] is part), key=lambda part: part.at)
        for part in parts:
            part.at = part.at.astimezone()

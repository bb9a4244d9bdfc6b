"""Reads many logs into sessions: in parallel when there is much to read, with each turn once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property, partial
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.logs.discover import LogFile
from hubtool.logs.projects import ProjectNamer
from hubtool.logs.records import Session, Turn
from hubtool.logs.scan import Scan, bookmark_path, scan
from hubtool.parallel import spread
from hubtool.terminal import counted, progress

_WORTH_PROCESSES = 48 * 2**20  # bytes


@dataclass
class Reading:
    sessions: list[Session] = field(default_factory=list)  # those with turns, oldest first
    damaged: int = 0
    unreadable: list[str] = field(default_factory=list)  # each with its cause

    @cached_property
    def turns(self) -> list[Turn]:
        return sorted((turn for session in self.sessions for turn in session.turns), key=lambda turn: turn.at)

    @property
    def warnings(self) -> list[str]:
        skipped = [f"skipped {counted(self.damaged, 'damaged line')} in the logs"] if self.damaged else []
        return skipped + [f"could not read {file}" for file in self.unreadable]


def read_logs(
    files: Sequence[LogFile], namer: ProjectNamer, since: datetime | None = None, cache_dir: Path | None = None
) -> Reading:
    """The whole of each log that was modified since `since`. Excluded projects are left out."""
    bookmarks = bookmarks_in(cache_dir) if cache_dir else None
    recent = [file for file in files if file.changed_since(since)]
    reading, understood, foreign = Reading(), 0, 0
    scanned: list[tuple[LogFile, Session]] = []
    sizes = [file.size for file in recent]
    is_much = sum(sizes) - max(sizes, default=0) >= _WORTH_PROCESSES  # one file is read by one process
    with progress("Reading logs", sum(sizes)) as advance:
        results = spread(partial(scan, bookmarks=bookmarks), recent, Scan, is_much=is_much)
        for file, result in zip(recent, results, strict=True):
            reading.damaged += result.damaged
            reading.unreadable += [f"{file.path}: {result.problem}"] if result.problem else []
            understood, foreign = understood + result.understood, foreign + result.foreign
            scanned.append((file, result.session))
            advance(file.size)
    if foreign and not understood:
        raise HubtoolError(
            f"The logs hold {counted(foreign, 'row')}, but hubtool understood none of them. "
            "The log format may have changed: upgrade hubtool, or check --logs."
        )
    if reading.unreadable and len(reading.unreadable) == len(recent):
        raise HubtoolError(f"Could not read {reading.unreadable[0]}.")
    reading.sessions = _each_turn_once(_named(scanned, namer, bookmarks))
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
    namer.learn(session.folder for _, session in scanned if session.in_repository)
    project_of = cache(namer.project)
    sessions = []
    for file, session in scanned:
        project = project_of(session.folder)
        if namer.is_excluded(project, session.folder):
            if bookmarks:
                bookmark_path(file.path, bookmarks).unlink(missing_ok=True)
        elif session.turns:
            session.project, session.folder = project
            sessions.append(session)
    return sessions


def _each_turn_once(sessions: list[Session]) -> list[Session]:
    """Resumes and forks copy history. A turn belongs to the log it was first said in, the one that ended first."""
    sessions.sort(
        key=lambda session: (".orphaned-" in session.log, max(turn.at for turn in session.turns), session.log)
    )
    owners: dict[str, Turn] = {}
    for copied in (False, True):
        for session in sessions:
            for turn in session.turns:
                if turn.copied == copied:
                    owners.setdefault(turn.id, turn)
    for session in sessions:
        session.turns = sorted((turn for turn in session.turns if owners[turn.id] is turn), key=lambda turn: turn.at)
        session.signals.sort(key=lambda signal: signal.at)
        for turn in session.turns:
            turn.at, turn.session, turn.project = turn.at.astimezone(), session.id, session.project
        for signal in session.signals:
            signal.at = signal.at.astimezone()
    return sorted((session for session in sessions if session.turns), key=lambda session: session.turns[0].at)

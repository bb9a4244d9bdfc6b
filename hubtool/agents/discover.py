"""Finds the log files, and the reader for each."""

import glob
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from hubtool.agents.claude.parser import ClaudeParser
from hubtool.agents.codex.parser import CodexParser
from hubtool.agents.parser import Parser
from hubtool.context import Context
from hubtool.errors import HubtoolError

READERS: tuple[type[Parser], ...] = (CodexParser, ClaudeParser)  # the first that owns a file's name reads it

_CONTAINERS = frozenset({"projects", "sessions", "archived_sessions"})
_DEEPEST = 6


class NoLogs(HubtoolError):
    """There is not one log file, which is never the same as a quiet day."""


class LogFile(NamedTuple):
    path: str
    size: int
    modified_ns: int
    reader: type[Parser]

    @property
    def name(self) -> str:
        """`<folder>/<file>`, as in `Session.log`."""
        name = "/".join(self.path.replace(os.sep, "/").rsplit("/", 2)[-2:])
        return name if name.isascii() else os.fsencode(name).decode("utf-8", "replace")

    def changed_since(self, moment: datetime | None) -> bool:
        return moment is None or self.modified_ns / 1e9 >= moment.timestamp() - 2  # some disks round to two seconds


def log_places(context: Context, given: Sequence[Path], *, codex: bool = False) -> list[str]:
    """The folders, or the glob, in which to look."""
    if given:
        return [str(path.expanduser().absolute()) for path in given]
    scope = context.env.get("JARVIS_CONSOLIDATION_SCOPE", "").strip()
    places = [str(Path(scope).expanduser() if scope else context.claude_dir / "projects")]
    return places + [str(context.codex_dir / name) for name in ("sessions", "archived_sessions") if codex]


def find_logs(places: Sequence[str]) -> list[LogFile]:
    """Every log in these places. Raises NoLogs when there is none."""
    found: dict[str, LogFile] = {}
    for place in places:
        for match in [place] if Path(place).exists() else glob.glob(place, recursive=True):  # noqa: PTH207
            path = Path(match)
            entries = _walk(match, levels=2, depth=0) if path.is_dir() else [path]
            found |= {file.path: file for file in map(_log_file, entries) if file}
    if not found:
        raise NoLogs(f"There are no session logs in {' or '.join(places)}. Name their folder with --logs.")
    return [found[path] for path in sorted(found)]


def _walk(folder: str, levels: int, depth: int) -> list[os.DirEntry[str]]:
    """Logs lie in a project's folder or under a date. What lies deeper in a project's folder is a subagent's."""
    try:
        entries = list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    if depth == 0:  # an agent's home holds other JSON Lines files beside its folders of logs
        entries = [entry for entry in entries if entry.name in _CONTAINERS and entry.is_dir()] or entries
    files = []
    for entry in entries:
        if not entry.is_dir():
            files.append(entry)
        elif depth < _DEEPEST and (entry.name in _CONTAINERS or entry.name.isdigit()):
            files += _walk(entry.path, 2, depth + 1)
        elif levels > 1:
            files += _walk(entry.path, levels - 1, depth + 1)
    return files


def _log_file(file: os.DirEntry[str] | Path) -> LogFile | None:
    name = file.name.lower()
    for reader in READERS:
        if reader.owns(name):
            try:
                status = file.stat()
            except FileNotFoundError:  # the agent deleted it just now, or it is a dead link
                return None
            return LogFile(os.fspath(file), status.st_size, status.st_mtime_ns, reader) if file.is_file() else None
    return None

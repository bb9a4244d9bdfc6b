"""Keeps the index fresh. It is only ever a copy, so any trouble with it is met by a rebuild."""

import os
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.index.agent_memory import memory_files
from hubtool.index.reading import FILE, VERSION

if TYPE_CHECKING:
    from hubtool.store.state import Memories

T = TypeVar("T")

_WAIT = 60.0  # seconds, for another process that is updating the index
_SCHEMA = (
    "CREATE TABLE hub (stamp TEXT, passages INT)",  # the stamp is of all its files
    "INSERT INTO hub VALUES ('', 0)",
    "CREATE TABLE sources (number INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT)",  # notes and memories
    # A passage's number holds its source's in the high bits, so that the passages of a source are a range.
    """CREATE TABLE passages (
        number INTEGER PRIMARY KEY, kind TEXT, projects TEXT, at REAL, session TEXT, weight REAL, part TEXT, marks TEXT,
        id TEXT, project TEXT, day TEXT, status TEXT, file TEXT, title TEXT, text TEXT)""",
    "CREATE VIRTUAL TABLE words USING fts5(text, context, tokenize = 'porter ascii')",
    # A note's passage that bears one of these marks repeats a memory, and is never a result.
    "CREATE TABLE repeats (mark TEXT, source INT, PRIMARY KEY (mark, source)) WITHOUT ROWID",
    "CREATE INDEX repeats_by_source ON repeats (source)",
    "CREATE TABLE standing (source INT, family, id, project, text, day, key, pinned, everywhere)",
    "CREATE INDEX standing_by_source ON standing (source)",
    f"PRAGMA user_version = {VERSION}",
)


def refresh_index(hub: Hub, memories: "Memories | None" = None, *, wait: bool = True) -> None:
    """Call it after a write, with the memories as that left them. Only what changed is indexed again.

    Without `wait`, it leaves the work to another process that is doing it.
    """
    with suppress(HubtoolError, OSError, sqlite3.Error):
        _on_disk(hub, partial(_ask, hub, lambda _: None, memories, _WAIT if wait else 0))


def ask_index(hub: Hub, question: Callable[[sqlite3.Connection], T]) -> T:
    """Answer from an index that is up to date: the cached one, else a new one, else one in memory."""
    ask = partial(_ask, hub, question, None, _WAIT)
    with suppress(sqlite3.Error):
        return _on_disk(hub, ask)
    try:
        return ask(":memory:")
    except sqlite3.Error as error:
        raise HubtoolError(f"Search failed in SQLite: {error}. It needs a Python whose SQLite has FTS5.") from None


def _on_disk(hub: Hub, ask: Callable[[Path], T]) -> T:
    path = hub.cache_dir / FILE
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        return ask(path)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise
    for ending in ("", "-wal", "-shm"):
        with suppress(OSError):
            path.with_name(FILE + ending).unlink()
    return ask(path)


def _ask(
    hub: Hub, question: Callable[[sqlite3.Connection], T], memories: "Memories | None", wait: float, path: Path | str
) -> T:
    with closing(sqlite3.connect(path, timeout=wait, isolation_level=None)) as index:
        notes = _stamps(hub)
        stamp = _stamp(hub, notes)
        if _indexed(index) != stamp:
            from hubtool.index.update import update  # the ledger and the parser are slow to import

            with suppress(sqlite3.OperationalError):  # another process is doing the same
                index.execute("PRAGMA journal_mode = WAL")
            index.execute("PRAGMA synchronous = NORMAL")
            index.execute("PRAGMA secure_delete = ON")
            index.execute("BEGIN IMMEDIATE")
            indexed = _indexed(index)  # another process may have done the work while this one waited
            for statement in _SCHEMA if indexed is None else ():
                index.execute(statement)
            if indexed != stamp:
                update(index, hub, notes, memories)
                index.execute("UPDATE hub SET stamp = ?", [stamp])
            index.execute("COMMIT")
        index.execute("BEGIN")
        return question(index)


def _indexed(index: sqlite3.Connection) -> str | None:
    """None for a new index. One of another version fails when its tables are made again, and is replaced."""
    if index.execute("PRAGMA user_version").fetchone()[0] != VERSION:
        return None
    return str(index.execute("SELECT stamp FROM hub").fetchone()[0])


def _stamps(hub: Hub) -> dict[str, int]:
    """The hub's notes by their names in it, and the agent's memory files by their paths."""
    root = f"{hub.root}/"
    stamps = {name: _file_stamp(root + name) for name in hub.notes()}
    return stamps | {path: _file_stamp(path) for path in memory_files(hub)}


def _stamp(hub: Hub, notes: dict[str, int]) -> str:
    own = [str(path) for pattern in ("config.toml", "*/*.jsonl") for path in (hub.root / ".hubtool").glob(pattern)]
    names = zlib.crc32(os.fsencode("\n".join([*notes, *sorted(own)])))
    return f"{names} {sum(notes.values()) + sum(map(_file_stamp, own))}"


def _file_stamp(path: str) -> int:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of 5,000 notes is slow)
    except OSError:
        return 0
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))  # the same in every process, for numbers

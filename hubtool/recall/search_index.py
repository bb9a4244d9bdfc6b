"""The search index: an SQLite file in the cache. It is only ever a copy, so any trouble with it is met by a rebuild."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub

T = TypeVar("T")

_VERSION = 1  # raise it when the same hub would be indexed differently
_WAIT = 60.0  # seconds, for another search that is updating the index
_SCHEMA = (
    # `size` and `crc` are of a ledger file as last read.
    "CREATE TABLE sources (name TEXT PRIMARY KEY, stamp TEXT, size INT, crc INT)",
    """CREATE TABLE passages (
        number INTEGER PRIMARY KEY, source TEXT, digest INT, id TEXT, kind TEXT, text TEXT, projects TEXT, day TEXT,
        at REAL, status TEXT, file TEXT, line INT, heading TEXT, weight REAL, marks TEXT)""",
    "CREATE INDEX by_source ON passages (source)",
    "CREATE VIRTUAL TABLE words USING fts5(text, context, tokenize = 'porter unicode61')",
    # A note's passage that bears one of these marks repeats a memory, and is never a result.
    "CREATE TABLE repeats (mark TEXT PRIMARY KEY) WITHOUT ROWID",
    f"PRAGMA user_version = {_VERSION}",
)


def ask_index(hub: Hub, question: Callable[[sqlite3.Connection], T]) -> T:
    """Answer from an index that is up to date: the cached one, else a new one, else one in memory."""
    path = hub.cache_dir / "search.db"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    for _ in range(2):
        try:
            return _ask(hub, path, question)
        except sqlite3.Error:
            with suppress(OSError):
                path.unlink()
    try:
        return _ask(hub, ":memory:", question)
    except sqlite3.Error as error:
        raise HubtoolError(f"Search failed in SQLite: {error}. It needs a Python whose SQLite has FTS5.") from None


def _ask(hub: Hub, path: Path | str, question: Callable[[sqlite3.Connection], T]) -> T:
    with closing(sqlite3.connect(path, timeout=_WAIT, isolation_level=None)) as index:
        if _indexed(index) != _stamps(hub):
            from hubtool.recall.search_update import update  # the ledger and the parser are slow to import

            index.execute("PRAGMA secure_delete = ON")
            index.execute("BEGIN IMMEDIATE")
            indexed = _indexed(index)  # another search may have done the work while this one waited
            if indexed is None:
                for statement in _SCHEMA:
                    index.execute(statement)
            update(index, hub, indexed or {}, _stamps(hub))
            index.execute("COMMIT")
        index.execute("BEGIN")
        return question(index)


def _indexed(index: sqlite3.Connection) -> dict[str, str] | None:
    """None for a new index. One of another version fails when its tables are made again, and is replaced."""
    if index.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
        return None
    return dict(index.execute("SELECT name, stamp FROM sources"))


def _stamps(hub: Hub) -> dict[str, str]:
    """The config, the ledger's files and the notes, each with what changes when it does."""
    own = (path for pattern in ("config.toml", "ledger/*.jsonl") for path in (hub.root / ".hubtool").glob(pattern))
    stamps = {}
    for name in [*(path.relative_to(hub.root).as_posix() for path in own), *hub.notes()]:
        with suppress(OSError, UnicodeEncodeError):
            name.encode()  # SQLite cannot hold a name that is not text
            status = os.stat(f"{hub.root}/{name}")  # noqa: PTH116 (a Path for each of 5,000 notes is slow)
            stamps[name] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return stamps

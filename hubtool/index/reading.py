"""Opens the index for a hook: read-only, without waiting, and with hardly any imports."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

FILE = "search.db"
VERSION = 3  # raise it when the same hub would be indexed differently


class Standing(NamedTuple):
    """An open learning, or a rule in force that forbids a command."""

    id: str
    project: str
    text: str
    day: str
    key: str  # a learning's error, or the commands that a rule forbids
    pinned: bool
    everywhere: bool


class Index(NamedTuple):
    connection: sqlite3.Connection | None  # None when there is no index that this release can read

    def rules(self, project: str) -> list[Standing]:
        return self._standing("rule", project)

    def learnings(self, project: str) -> list[Standing]:
        return self._standing("learning", project)

    def _standing(self, family: str, project: str) -> list[Standing]:
        query = """SELECT id, project, text, day, key, pinned, everywhere FROM standing
            WHERE family = ? AND (project IN (?, '') OR everywhere) GROUP BY id ORDER BY pinned DESC, day DESC, id"""
        with suppress(sqlite3.Error):
            rows = self.connection.execute(query, [family, project]) if self.connection else ()
            return [Standing._make([*row[:5], bool(row[5]), bool(row[6])]) for row in rows]
        return []


@contextmanager
def open_index(cache_dir: Path | str) -> Iterator[Index]:
    """A writer never holds a reader up, since the file keeps a write-ahead log."""
    try:
        connection = sqlite3.connect(f"{Path(cache_dir, FILE).absolute().as_uri()}?mode=ro", timeout=0, uri=True)
    except sqlite3.Error:
        yield Index(None)
        return
    with closing(connection):
        try:
            connection.execute("BEGIN")
            is_usable = connection.execute("PRAGMA user_version").fetchone()[0] == VERSION
        except sqlite3.Error:
            is_usable = False
        yield Index(connection if is_usable else None)

"""The index: one SQLite file that holds all that can be derived. It is only a copy, so trouble is met by a rebuild.

Every hook opens it. While it is fresh, that takes nothing but a few modules of the standard library.
"""
# ruff: noqa: PTH103, PTH108, PTH110, PTH112, PTH118, SIM105

import json
import os
import sqlite3
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from hubtool import __version__
from hubtool.environment import user_folders
from hubtool.errors import HubtoolError
from hubtool.hub.place import fingerprint, hub_place
from hubtool.hub.stamps import Watch, is_fresh

if TYPE_CHECKING:
    from hubtool.hub.draft import Draft
    from hubtool.hub.location import Hub

T = TypeVar("T")

FILE = "index.db"
VERSION = f"{__version__} 9"  # raise the number when the same hub would be indexed differently

_WAIT = 60.0  # seconds, for another process that is updating it
_HUB = "hub"


class Index:
    """One hub's index. Whatever is asked of it is answered for the hub as it now is.

    It holds the passages, and values that are worked out when first asked for. Each value has a watch on what it drew
    on, and on the hub as a whole.
    """

    def __init__(self, root: str, hub: "Hub | None" = None, patience: float = _WAIT) -> None:
        """`patience` is the seconds to spend on indexing notes. What is left is taken up by the next call."""
        _, state, cache = user_folders()
        self.root, self.patience, self._hub = root, patience, hub
        self.state_dir, self._cache_dir = (os.path.join(each, "hubs", fingerprint(root)) for each in (state, cache))
        self._connection: sqlite3.Connection | None = None

    @cached_property
    def hub(self) -> "Hub":
        """Slow to import."""
        return self._hub or _find_hub(self.root)

    @cached_property
    def draft(self) -> "Draft":
        """The hub as read, which is slower still."""
        from hubtool.editing.transaction import read_hub

        return read_hub(self.hub)

    @cached_property
    def notes(self) -> list[str]:
        return self.hub.notes()

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The settings that hooks need, and a stamp of the hub's files, on which every other value rests."""
        if (summary := self._fresh(_HUB, VERSION)) is None:
            from hubtool.index.update import summarise

            summary = summarise(self, watch := Watch())
            self._store(_HUB, VERSION, summary, watch)
        return dict(summary)

    def switch(self, name: str) -> bool:
        """One of those under `[hooks]` in the config."""
        return bool(self.summary["hooks"][name])

    def kept(self, name: str, work_out: Callable[[Watch], object]) -> Any:
        """A value as JSON holds it. `work_out` adds to the watch whatever it reads beyond the hub's summary."""
        if (value := self.get(name)) is None:
            value = json.loads(json.dumps(work_out(watch := Watch()), default=str))
            self.put(name, value, watch)
        return value

    def get(self, name: str) -> Any:
        return self._fresh(name, self.summary["stamp"])

    def put(self, name: str, value: object, watch: Watch) -> None:
        self._store(name, self.summary["stamp"], value, watch)

    def _fresh(self, name: str, basis: str) -> Any:
        """The one test of freshness. None for a value that is missing or stale."""

        def look(connection: sqlite3.Connection) -> Any:
            query = "SELECT value, watched, stamp FROM kept WHERE name = ? AND basis = ?"
            rows = connection.execute(query, [ascii(name), basis]).fetchall()
            return next((json.loads(value) for value, *watch in rows if is_fresh(*watch)), None)

        return self.use(look)

    def _store(self, name: str, basis: str, value: Any, watch: Watch) -> None:
        def write(connection: sqlite3.Connection) -> None:
            row = [ascii(name), basis, json.dumps(value), *watch.packed()]
            try:
                connection.execute("REPLACE INTO kept VALUES (?, ?, ?, ?, ?)", row)
                if name == _HUB:
                    connection.execute("DELETE FROM kept WHERE basis NOT IN (?, ?)", [VERSION, value["stamp"]])
            except sqlite3.OperationalError as error:
                if not is_busy(error):  # else it is worked out again next time
                    raise

        self.use(write)

    def passages(self, question: Callable[[sqlite3.Connection], T]) -> T:
        """Ask the tables of passages."""

        def answer(connection: sqlite3.Connection) -> T:
            if not self.get("passages"):
                from hubtool.index.update import update_passages

                update_passages(self, connection)
            with connection:
                connection.execute("BEGIN")
                return question(connection)

        return self.use(answer)

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Work on the file as it is, else on a new one, else in memory."""
        for place in (FILE, FILE, ""):
            try:
                self._connection = self._connection or self._connect(place)
                return work(self._connection)
            except (sqlite3.Error, json.JSONDecodeError) as error:
                trouble = error
                if is_busy(error):
                    self.close()
                else:
                    self._discard()
        raise HubtoolError(f"The index failed in SQLite: {trouble}. It needs a Python whose SQLite has FTS5.")

    def _connect(self, name: str) -> sqlite3.Connection:
        try:
            os.makedirs(self._cache_dir, mode=0o700, exist_ok=True)
        except OSError:
            pass  # SQLite then fails too
        place = os.path.join(self._cache_dir, name) if name else ":memory:"
        connection = self._connection = sqlite3.connect(
            place, timeout=self.patience, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA synchronous = NORMAL")
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'kept'").fetchall():
            from hubtool.index.update import start

            start(connection, self._cache_dir)
        return connection

    def _discard(self) -> None:
        self.close()
        for ending in ("", "-wal", "-shm"):
            try:
                os.unlink(os.path.join(self._cache_dir, FILE + ending))
            except OSError:
                pass

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    __del__ = close


def open_hub(option: str | None, patience: float = 1.0) -> Index | None:
    """For a hook. None where there is no hub and none was set up; an error where one has gone missing."""
    root, named_by = hub_place(option)
    if os.path.isdir(root):
        return Index(os.path.realpath(root), patience=patience)
    return index_of(_find_hub(option)) if named_by or os.path.exists(root) else None


def index_of(hub: "Hub") -> Index:
    return Index(str(hub.root), hub)


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _find_hub(option: str | None) -> "Hub":
    from pathlib import Path

    from hubtool.context import read_context
    from hubtool.hub.location import find_hub

    return find_hub(read_context(), None if option is None else Path(option))

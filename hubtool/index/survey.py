"""What the index draws on, and how a new one starts. No store or note is read here."""
# ruff: noqa: PTH108, PTH118 (a Path for each of 5,000 notes is slow)

import io
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from typing import Any

import msgspec

from hubtool.config import load_config
from hubtool.hub.files import SESSIONS
from hubtool.hub.stamps import Watch
from hubtool.index.reading import VERSION, Index


def start(connection: sqlite3.Connection, cache_dir: str) -> None:
    """With a write-ahead log no writer holds up a reader. The files of earlier releases, with the same words, go."""
    with suppress(sqlite3.OperationalError):  # another process is doing the same
        connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, basis, value, watched, stamp)")
    shutil.rmtree(os.path.join(cache_dir, "briefs"), ignore_errors=True)
    for ending in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(os.path.join(cache_dir, f"search.db{ending}"))


def summarise(index: Index, watch: Watch) -> dict[str, Any]:
    """Any note may hold a memory's line, so all are watched, but for the many records: see `watch_records`.

    A folder is watched for what comes and goes in it, but counts for nothing in the stamp: an editor's scratch file
    then costs one more look, and no more.
    """
    watch.add(_folders(index.root))
    hub, notes = index.hub, index.notes
    own = [os.path.join(folder, name) for folder, _, names in os.walk(hub.root / ".hubtool") for name in names]
    files = Watch([*own, *(f"{hub.root}/{name}" for name in notes if not is_record(name))])
    watch.stamps |= files.stamps
    names = zlib.crc32(os.fsencode("\0".join([*sorted(own), *notes])))
    with redirect_stderr(
        io.StringIO()
    ):  # as it is now that it is watched; its warnings were given when the hub was found
        config = load_config(hub.root)
    return {
        "stamp": f"{VERSION} {names} {files.packed()[1]}",
        "hooks": msgspec.to_builtins(config.hooks),
        "logs": msgspec.to_builtins(config.logs),
        "tokens": config.brief.tokens,
    }


def is_record(name: str) -> bool:
    return name.startswith(f"{SESSIONS}/")


def _folders(folder: str) -> Iterator[str]:
    """Each is given before it is listed."""
    yield folder
    inner: list[os.DirEntry[str]] = []
    with suppress(OSError), os.scandir(folder) as entries:
        inner = [entry for entry in entries if entry.is_dir(follow_symlinks=entry.name == ".hubtool")]
    for entry in inner:
        is_skipped = entry.name == "node_modules" or (entry.name.startswith(".") and entry.name != ".hubtool")
        if not is_skipped and not os.path.lexists(os.path.join(entry.path, ".git")):
            yield from _folders(entry.path)

"""Opens OpenCode's SQLite file, and lists its sessions. Other tables hold credentials, and are never read."""

# ruff: noqa: PTH110, PTH119 - pathlib is slow to import

import os
import sqlite3
import zlib

from hubtool.agents.agent import Stamp

_READ = frozenset({"sqlite_master", "session", "message", "part", "event", "session_v2", "session_message"})
_ROW_BYTES = 8191  # roughly; a stamp is also a measure of the work
_CHANGING = 25  # rows change in place, but only a session's latest, and reading all would take seconds


def connect(path: str) -> sqlite3.Connection:
    """Read-only. While OpenCode is not running, even that would leave two new files beside the database."""
    path = os.path.realpath(path)
    escaped = path.replace(os.sep, "/").replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    mode = "mode=ro" if os.path.exists(f"{path}-wal") or os.path.exists(f"{path}-journal") else "immutable=1"
    database = sqlite3.connect(f"file:///{escaped.removeprefix('/')}?{mode}", uri=True, timeout=2)
    database.row_factory, database.text_factory = sqlite3.Row, lambda text: text.decode(errors="replace")
    database.set_authorizer(
        lambda action, table, *_: sqlite3.SQLITE_DENY * (action == sqlite3.SQLITE_READ and table not in _READ)
    )
    return database


def tables_in(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")} & _READ


def sessions_in(database: sqlite3.Connection, only: str | None = None) -> dict[str, dict[str, object]]:
    """The person's, not subagents'. An upgraded database has each in two tables, of which the newer counts."""
    tables = sorted(tables_in(database) & {"session", "session_v2"})
    where, values = ("WHERE id = ?", [only]) if only else ("", [])
    rows = (dict(row) for table in tables for row in database.execute(f"SELECT * FROM {table} {where}", values))
    return {str(row["id"]): row for row in rows if not row.get("parent_id")}


def stamps(path: str, status: os.stat_result) -> list[Stamp]:
    """A database that cannot be listed stands as one log, so that reading it says why."""
    whole = [Stamp(os.path.basename(path), status.st_size, status.st_mtime_ns)]
    try:
        database = connect(path)
        try:
            tables = sorted(tables_in(database) & {"part", "session_message"})
            if not tables or tables_in(database).isdisjoint({"session", "session_v2"}):
                return whole
            return [_stamp(database, tables, *session, status) for session in sessions_in(database).items()]
        finally:
            database.close()
    except (sqlite3.Error, KeyError, ValueError, TypeError):
        return whole


def _stamp(
    database: sqlite3.Connection, tables: list[str], name: str, session: dict[str, object], status: os.stat_result
) -> Stamp:
    count = latest = 0
    for table in tables:
        rows = f"FROM {table} WHERE session_id = ?1"
        newest = f"SELECT max(time_updated) FROM (SELECT time_updated {rows} ORDER BY rowid DESC LIMIT {_CHANGING})"
        found, updated = database.execute(f"SELECT count(*), ({newest}) {rows}", [name]).fetchone()
        count, latest = count + found, max(latest, int(updated or 0))
    change = zlib.crc32(f"{latest} {session.get('time_updated')} {session.get('revert')}".encode()) % _ROW_BYTES
    is_reverted = bool(session.get("revert"))  # which changes no row of the conversation
    return Stamp(name, count and count * _ROW_BYTES + change, status.st_mtime_ns if is_reverted else latest * 10**6)

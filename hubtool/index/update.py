"""Starts an index, stamps the hub, and brings the passages up to date, writing only those that changed."""
# ruff: noqa: PTH108, PTH118 (a Path for each of 5,000 notes is slow)

import io
import json
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import redirect_stderr, suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from hubtool.config import load_config
from hubtool.errors import HubtoolError
from hubtool.extract.records.exchange import Exchange
from hubtool.hub.agent_notes import agent_notes
from hubtool.hub.draft import Draft
from hubtool.hub.files import SESSIONS
from hubtool.hub.location import Hub
from hubtool.hub.stamps import Watch, stamp_of
from hubtool.index.passages import Passage, gone_marks, memory_marks, memory_passage, note_passages
from hubtool.index.ranking import EVERYWHERE, PLACES, project_key
from hubtool.index.reading import VERSION, Index, index_of
from hubtool.index.words import searchable
from hubtool.kinds.trust import Confirmed, Vetted, withheld
from hubtool.storage import stamp
from hubtool.store.state import Memories, Memory

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS totals (edition TEXT PRIMARY KEY, passages INT)",
    "CREATE TABLE IF NOT EXISTS sources (number INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT)",
    # A passage's number holds its source's in the high bits, so that the passages of a source are a range.
    """CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, kind TEXT, projects TEXT, at REAL, session TEXT, weight REAL, part TEXT, marks TEXT,
        id TEXT, project TEXT, day TEXT, status TEXT, file TEXT, title TEXT, text TEXT, ground TEXT, offer INT,
        family TEXT)""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, context, tokenize = 'porter ascii')",
    # A note's passage that bears one of these marks repeats a memory, and is never a result.
    "CREATE TABLE IF NOT EXISTS repeats (mark TEXT, source INT, PRIMARY KEY (mark, source)) WITHOUT ROWID",
    "CREATE INDEX IF NOT EXISTS repeats_by_source ON repeats (source)",
)


class _Content(NamedTuple):
    passages: Iterable[Passage] = ()
    marks: Iterable[str] = ()


class _Source(NamedTuple):
    """A memory or a note."""

    name: str
    stamp: str  # changes when it does
    read: Callable[[], _Content]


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
    """Any note may hold a memory's line, so all are watched, but for the many records.

    A folder is watched for what comes and goes in it, but counts for nothing in the stamp: an editor's scratch file
    then costs one more look, and no more.
    """
    watch.add(_folders(index.root))
    hub, notes = index.hub, index.notes
    own = [os.path.join(folder, name) for folder, _, names in os.walk(hub.root / ".hubtool") for name in names]
    files = Watch([*own, *(f"{hub.root}/{name}" for name in notes if not is_record(name))])
    watch.stamps |= files.stamps
    names = zlib.crc32(os.fsencode("\0".join([*sorted(own), *notes])))
    with redirect_stderr(io.StringIO()):  # its warnings were given when the hub was found
        config = load_config(hub.root)  # as it is now that it is watched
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


def refresh_index(
    hub: Hub, memories: Memories | None = None, written: Collection[str] = (), began_ns: int | None = None
) -> None:
    """Spare the next search or prompt the wait, after a write that left these `memories`. Nothing depends on it.

    They are not taken on trust if any note but those `written` was saved after `began_ns`, as by `time.time_ns`.
    """
    with suppress(HubtoolError, OSError):
        index = index_of(hub)
        if not index.get("passages"):
            others = (name for name in index.notes if name not in written and not is_record(name))
            if memories and not (began_ns and any(stamp(hub.root / name)[1] >= began_ns for name in others)):
                index.draft = Draft(hub, memories)
            index.passages(lambda _: None)


def update_passages(index: Index, connection: sqlite3.Connection) -> None:
    """All that is stale goes at once. What is new comes in for as long as the index's patience lasts."""
    paths = {name: f"{index.root}/{name}" for name in index.notes}
    watch = Watch(path for name, path in paths.items() if is_record(name))  # the hub's summary has the others
    stamps = {name: watch.stamps.get(path) or stamp_of(path) for name, path in paths.items()}
    memories = index.draft.memories
    wanted = [*_memories(memories, index.hub.writer), *_agent_notes(index.draft, watch), *_notes(index.draft, stamps)]
    deadline = time.monotonic() + index.patience

    connection.execute("BEGIN IMMEDIATE")
    with connection:
        edition = f"{VERSION}, {len(memories.erasure.ids)} purged"
        for statement in _SCHEMA:
            connection.execute(statement)
        if connection.execute("SELECT 1 FROM totals WHERE edition != ?", [edition]).fetchall():
            raise sqlite3.DatabaseError("it is outdated")  # a deleted row's words would stay in the file
        fresh = {source.name: source.stamp for source in wanted}
        for number, name, indexed in connection.execute("SELECT * FROM sources").fetchall():
            if fresh.get(name) == indexed:
                del fresh[name]
            else:
                _remove(connection, number)
        for source in wanted:
            if source.name in fresh and time.monotonic() < deadline:
                _add(connection, source.name, fresh.pop(source.name), source.read())
        connection.execute("REPLACE INTO totals SELECT ?, count(*) FROM words_docsize", [edition])
        if not fresh:
            index.put("passages", True, watch)


def _memories(memories: Memories, writer: str) -> Iterator[_Source]:
    marking = memories.facts.of(Exchange), memories.facts.of(Confirmed), memories.facts.of(Vetted)
    held_back = withheld(memories, writer)

    def read(memory: Memory) -> _Content:
        if memory.is_gone or memory.is_vanished:
            return _Content(marks=memory_marks(memory))
        return _Content([memory_passage(memories, memory, is_withheld=memory.id in held_back)], memory_marks(memory))

    gone = [memory for memory in memories.by_id.values() if memory.status == "discarded" and memory.is_gone]
    yield _Source("gone", " ".join(memory.id for memory in gone), lambda: _Content(marks=gone_marks(memories, gone)))
    renamed = zlib.crc32(ascii(memories.renamed).encode())
    for key, memory in memories.by_id.items():
        counts = len(memory.history), len(memory.evidence), key in held_back, *(key in facts for facts in marking)
        # An edit by hand is in no ledger until the next write, so one event more may mean anything.
        state = f"{memory.text} {memory.status} {memory.file} {memory.moved_to} {memory.pinned} {memory.everywhere}"
        seen = zlib.crc32(state.encode(errors="replace"), renamed)
        yield _Source(key, f"{memory.kind} {seen + hash(counts)}", partial(read, memory))


def _notes(draft: Draft, stamps: dict[str, int]) -> Iterator[_Source]:
    """Of each project's records, the newest first."""
    records = {record.file: record for record in draft.memories.records.values()}

    def read(name: str) -> _Content:
        return _Content(note_passages(draft, name, records.get(name)))

    for name in filter(_is_text, reversed(stamps)):
        state = f"{record.status} {record.project} {record.pinned}" if (record := records.get(name)) else ""
        yield _Source(name, f"{stamps[name]} {state}", partial(read, name))


def _agent_notes(draft: Draft, watch: Watch) -> Iterator[_Source]:
    def read(file: str, projects: tuple[str, ...]) -> _Content:
        found = note_passages(draft, file)
        return _Content(passage._replace(projects=projects, everywhere=not projects, part="agent") for passage in found)

    for file, projects in agent_notes(draft, watch).items():
        if _is_text(file):
            yield _Source(file, f"{watch.stamps[file]} {projects}", partial(read, file, projects))


def _is_text(name: str) -> bool:
    """SQLite can hold no other name."""
    return name.isascii() or name.encode("utf-8", "ignore").decode() == name


def _remove(index: sqlite3.Connection, source: int) -> None:
    span = (source * PLACES, (source + 1) * PLACES - 1)
    index.execute("DELETE FROM words WHERE rowid BETWEEN ? AND ?", span)
    index.execute("DELETE FROM passages WHERE number BETWEEN ? AND ?", span)
    index.execute("DELETE FROM repeats WHERE source = ?", [source])
    index.execute("DELETE FROM sources WHERE number = ?", [source])


def _add(index: sqlite3.Connection, name: str, stamp: str, content: _Content) -> None:
    source = index.execute("INSERT INTO sources VALUES (NULL, ?, ?)", [name, stamp]).lastrowid or 0
    index.executemany("INSERT OR IGNORE INTO repeats VALUES (?, ?)", ((mark, source) for mark in content.marks))
    for number, passage in zip(range(source * PLACES, (source + 1) * PLACES), content.passages, strict=False):
        row = passage._asdict() | {
            "number": number,
            "project": passage.projects[0] if len(passage.projects) == 1 else "",
            "projects": "".join(map(project_key, [*passage.projects, *[EVERYWHERE] * passage.everywhere])),
            "day": passage.at.date().isoformat(),
            "at": passage.at.timestamp(),
            "marks": json.dumps(passage.marks) if passage.marks else "",
        }
        index.execute(
            """INSERT INTO passages VALUES (:number, :kind, :projects, :at, :session, :weight, :part, :marks,
            :id, :project, :day, :status, :file, :title, :text, :ground, :offer, :family)""",
            row,
        )
        words = (number, searchable(passage.text), searchable(passage.context))
        index.execute("INSERT INTO words (rowid, text, context) VALUES (?, ?, ?)", words)

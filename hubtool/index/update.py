"""Brings the index up to date, writing only the notes and memories that changed."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from hubtool.extract.records.exchange import Exchange
from hubtool.hub.location import Hub
from hubtool.hub.transaction import read_hub
from hubtool.index.agent_memory import project_of
from hubtool.index.passages import Passage, gone_marks, memory_marks, memory_passage, note_passages
from hubtool.index.ranking import PLACES, project_key
from hubtool.index.standing import standing_rows
from hubtool.index.words import searchable
from hubtool.store.state import Memories, Memory


class _Content(NamedTuple):
    passages: Iterable[Passage] = ()
    marks: Iterable[str] = ()
    standing: Iterable[tuple[object, ...]] = ()


def update(index: sqlite3.Connection, hub: Hub, notes: dict[str, int], memories: Memories | None) -> None:
    memories = memories or read_hub(hub).memories
    stale = {name: (number, stamp) for number, name, stamp in index.execute("SELECT number, name, stamp FROM sources")}
    was_purged = stale.get("purged", (0, ""))[1]
    for name, stamp, content in _sources(hub, notes, memories):
        number, indexed = stale.pop(name, (None, None))
        if stamp != indexed:
            _remove(index, number)
            _add(index, name, stamp, content())
    for number, _ in stale.values():
        _remove(index, number)
    index.execute("UPDATE hub SET passages = (SELECT count(*) FROM words_docsize)")
    if was_purged and was_purged != str(len(memories.erasure.ids)):
        index.execute("INSERT INTO words (words) VALUES ('optimize')")  # until then, FTS5 keeps deleted words


def _sources(hub: Hub, notes: dict[str, int], memories: Memories) -> Iterator[tuple[str, str, Callable[[], _Content]]]:
    """Each source's name, what changes when it does, and how to read it."""
    records = {record.file: record for record in memories.records.values()}
    for name, changed in notes.items():
        stamp = str(changed)
        if not name.isascii() and name.encode("utf-8", "ignore").decode() != name:
            continue  # SQLite cannot hold a name that is not text
        if record := records.get(name):
            stamp += f" {record.status} {record.project}"
        elif not name.startswith("sessions/") and PurePath(name).is_absolute():
            stamp += f" {hub.config.projects} {memories.renamed}"
        yield name, stamp, partial(_note, hub, memories, name, record)
    exchanges = memories.facts.of(Exchange)
    gone = []
    for memory in memories.by_id.values():
        state = (
            memory.kind,
            memory.text,
            memory.status,
            memory.file,
            memory.projects,
            memory.pinned,
            memory.everywhere,
        )
        seen = f"{state} {len(memory.evidence)} {len(memory.history)} {memory.id in exchanges}"
        yield memory.id, str(zlib.crc32(seen.encode())), partial(_memory, hub, memory, exchanges.get(memory.id))
        gone += [memory] if memory.status == "discarded" and memory.is_gone else []
    yield "gone", " ".join(memory.id for memory in gone), lambda: _Content(marks=gone_marks(memories, gone))
    yield "purged", str(len(memories.erasure.ids)), _Content


def _note(hub: Hub, memories: Memories, name: str, record: Memory | None) -> _Content:
    if not PurePath(name).is_absolute():
        return _Content(note_passages(hub, memories, name, record))
    project = project_of(hub, name, memories.project_names)
    found = note_passages(hub, memories, name) if project is not None else []
    return _Content(passage._replace(projects=(project,) if project else (), part="agent") for passage in found)


def _memory(hub: Hub, memory: Memory, exchange: Exchange | None) -> _Content:
    if memory.is_gone or memory.is_vanished:
        return _Content(marks=memory_marks(memory))
    return _Content([memory_passage(memory, exchange)], memory_marks(memory), standing_rows(memory, hub.writer))


def _remove(index: sqlite3.Connection, source: int | None) -> None:
    if source is not None:
        span = (source * PLACES, (source + 1) * PLACES - 1)
        index.execute("DELETE FROM words WHERE rowid BETWEEN ? AND ?", span)
        index.execute("DELETE FROM passages WHERE number BETWEEN ? AND ?", span)
        for table, column in (("repeats", "source"), ("standing", "source"), ("sources", "number")):
            index.execute(f"DELETE FROM {table} WHERE {column} = ?", [source])


def _add(index: sqlite3.Connection, name: str, stamp: str, content: _Content) -> None:
    source = index.execute("INSERT INTO sources VALUES (NULL, ?, ?)", [name, stamp]).lastrowid or 0
    index.executemany("INSERT OR IGNORE INTO repeats VALUES (?, ?)", ((mark, source) for mark in content.marks))
    index.executemany(f"INSERT INTO standing VALUES ({source}, ?, ?, ?, ?, ?, ?, ?, ?)", content.standing)
    for number, passage in zip(range(source * PLACES, (source + 1) * PLACES), content.passages, strict=False):
        row = passage._asdict() | {
            "number": number,
            "project": passage.projects[0] if len(passage.projects) == 1 else "",
            "projects": "".join(map(project_key, passage.projects)),
            "day": passage.at.date().isoformat(),
            "at": passage.at.timestamp(),
            "marks": json.dumps(passage.marks) if passage.marks else "",
        }
        index.execute(
            """INSERT INTO passages VALUES (:number, :kind, :projects, :at, :session, :weight, :part, :marks,
            :id, :project, :day, :status, :file, :title, :text)""",
            row,
        )
        words = (number, searchable(passage.text), searchable(passage.context))
        index.execute("INSERT INTO words (rowid, text, context) VALUES (?, ?, ?)", words)

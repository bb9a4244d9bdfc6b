"""Brings the search index up to date, writing only what changed."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from hubtool.config import CONFIG_FILE
from hubtool.hub.location import Hub
from hubtool.hub.transaction import read_hub
from hubtool.memory import events
from hubtool.memory.ledger import LEDGER_DIR, parse_ledger
from hubtool.recall.passages import Passage, memory_passage, note_passages, repeat_marks
from hubtool.recall.search_words import searchable
from hubtool.storage import read_optional

_UNSEARCHED = (events.Wrote, events.Briefed, events.Proposed, events.Settled, events.Verified, events.Flagged)


def update(index: sqlite3.Connection, hub: Hub, indexed: dict[str, str], stamps: dict[str, str]) -> None:
    names = sorted(indexed.keys() | stamps.keys())
    changed = [name for name in names if indexed.get(name) != stamps.get(name)]
    homes = {file.lower() for (file,) in index.execute("SELECT DISTINCT file FROM passages WHERE kind != 'note'")}
    memories_changed = False
    for name in names if CONFIG_FILE in changed else changed:
        content = b""
        if name.startswith(LEDGER_DIR):
            content = read_optional(hub.root / name) or b""
            memories_changed |= not _take_in_bookkeeping(index, name, content)
        elif name != CONFIG_FILE:
            passages = note_passages(hub, name) if name in stamps else []
            _replace(index, name, passages)
            memories_changed |= name.lower() in homes or any(passage.has_block_id for passage in passages)
        index.execute("DELETE FROM sources WHERE name = ?", [name])
        if name in stamps:
            source = (name, stamps[name], len(content), zlib.crc32(content))
            index.execute("INSERT INTO sources VALUES (?, ?, ?, ?)", source)
    if memories_changed:
        _update_memories(index, hub)


def _take_in_bookkeeping(index: sqlite3.Connection, name: str, content: bytes) -> bool:
    """Whether a ledger file only grew by events that change no result. Each brief adds one, and a reload is slow."""
    last = index.execute("SELECT size, crc FROM sources WHERE name = ?", [name]).fetchone()
    if not last or len(content) < last[0] or zlib.crc32(content[: last[0]]) != last[1]:
        return False
    if b'"undone"' in content[last[0] :]:
        return False
    added = parse_ledger({name: content[last[0] :]})
    if added.damaged or not all(isinstance(entry.event, _UNSEARCHED) for _, entry in added.entries):
        return False
    written = (entry.event for _, entry in added.entries if isinstance(entry.event, events.Wrote))
    _add_repeats(index, (digest for event in written for digest in event.digests))
    return True


def _update_memories(index: sqlite3.Connection, hub: Hub) -> None:
    memories = read_hub(hub).memories
    _replace(index, LEDGER_DIR, (memory_passage(memory) for memory in memories.by_id.values() if not memory.is_gone))
    marks = repeat_marks(memories)
    standing = {mark for (mark,) in index.execute("SELECT mark FROM repeats")}
    index.executemany("DELETE FROM repeats WHERE mark = ?", ([mark] for mark in standing - marks))
    _add_repeats(index, marks - standing)
    if any(mark.startswith("purged ") for mark in marks - standing):
        index.execute("INSERT INTO words (words) VALUES ('optimize')")  # until then, FTS5 keeps deleted words


def _add_repeats(index: sqlite3.Connection, marks: Iterable[str]) -> None:
    index.executemany("INSERT OR IGNORE INTO repeats VALUES (?)", ([mark] for mark in sorted(marks)))


def _replace(index: sqlite3.Connection, source: str, passages: Iterable[Passage]) -> None:
    """Make these the passages of `source`. One that is as it was is left alone."""
    stale = dict(index.execute("SELECT digest, number FROM passages WHERE source = ?", [source]))
    for digest, passage in _distinct(passages):
        if stale.pop(digest, None) is None:
            _insert(index, source, digest, passage)
    numbers = [[number] for number in stale.values()]
    index.executemany("DELETE FROM passages WHERE number = ?", numbers)
    index.executemany("DELETE FROM words WHERE rowid = ?", numbers)


def _distinct(passages: Iterable[Passage]) -> Iterator[tuple[int, Passage]]:
    seen = set()
    for passage in passages:
        digest = int.from_bytes(blake2b(repr(passage).encode(), digest_size=7).digest())
        if digest not in seen:
            seen.add(digest)
            yield digest, passage


def _insert(index: sqlite3.Connection, source: str, digest: int, passage: Passage) -> None:
    row = passage._asdict() | {
        "source": source,
        "digest": digest,
        "projects": "\n".join(passage.projects),
        "day": passage.at.date().isoformat(),
        "at": passage.at.timestamp(),
        "marks": json.dumps(passage.marks) if passage.marks else "",
    }
    added = index.execute(
        """INSERT INTO passages VALUES (NULL, :source, :digest, :id, :kind, :text, :projects, :day, :at, :status,
        :file, :line, :heading, :weight, :marks)""",
        row,
    )
    words = (added.lastrowid, searchable(passage.text), searchable(passage.context))
    index.execute("INSERT INTO words (rowid, text, context) VALUES (?, ?, ?)", words)

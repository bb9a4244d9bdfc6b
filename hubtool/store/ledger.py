"""The two stores as bytes: JSON Lines, one file in each for each writer, read as one history."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

import msgspec

from hubtool.errors import HubtoolError
from hubtool.store.events import VERSION, Entry, Undone
from hubtool.store.purge import Erasure
from hubtool.store.records_store import RECORDS_DIR, Stored

LEDGER_DIR = ".hubtool/ledger"
STORE_DIRS = (LEDGER_DIR, RECORDS_DIR)

Line = TypeVar("Line", Entry, Stored)


class _Versioned(msgspec.Struct):
    v: int


class Ledger(NamedTuple):
    entries: list[tuple[str, Entry]]  # with their writers, in order, less those of undone runs
    facts: list[tuple[str, Stored]]  # the same for the lines that are not events
    runs: dict[str, int]  # each writer's last run
    damaged: list[tuple[str, int]]  # file and line


def ledger_file(writer: str) -> str:
    return f"{LEDGER_DIR}/{writer}.jsonl"


def writer_of(name: str) -> str:
    return name.rpartition("/")[2].removesuffix(".jsonl")


def parse_ledger(files: Mapping[str, bytes]) -> Ledger:
    """Merge the stores' files, given by their names in the hub. Damaged lines are skipped."""
    ledger = Ledger([], [], {}, [])
    for name, content in files.items():
        (_read_records if name.startswith(RECORDS_DIR) else _read_ledger)(name, content, ledger)
    for lines in (ledger.entries, ledger.facts):
        for writer, line in lines:
            ledger.runs[writer] = max(line.run, ledger.runs.get(writer, 0))
    undone = {(writer, entry.event.run) for writer, entry in ledger.entries if isinstance(entry.event, Undone)}
    return ledger._replace(entries=_in_order(ledger.entries, undone), facts=_in_order(ledger.facts, undone))


def damaged_lines(name: str, content: bytes) -> list[int]:
    """The lines of one file, counted from 1, that are not whole entries of this release or a newer one."""
    if name.startswith(RECORDS_DIR):
        return [number for number, _, stored in _lines(content, Stored) if not stored]
    return [number for number, line, entry in _lines(content, Entry) if not entry and _version(line) <= VERSION]


def appended(content: bytes, lines: Iterable[Entry | Stored]) -> bytes:
    added = msgspec.json.Encoder().encode_lines(lines)
    torn = added and content and not content.endswith(b"\n")
    return content + b"\n" + added if torn else content + added


def erased(name: str, content: bytes, erasure: Erasure) -> bytes:
    """`content` without the words that the tombstones cover. Every other line keeps its bytes."""
    if name.startswith(RECORDS_DIR):
        return _rewritten(content, Stored, lambda stored: stored.erased(erasure))
    return _rewritten(content, Entry, erasure.erase)


def _read_ledger(name: str, content: bytes, ledger: Ledger) -> None:
    writer = writer_of(name)
    for number, line, entry in _lines(content, Entry):
        if entry and entry.v <= VERSION:
            ledger.entries.append((writer, entry))
        elif (version := _version(line)) > VERSION:
            raise HubtoolError(
                f"{name}:{number} was written by a newer hubtool (ledger version {version}; "
                f"this one reads up to {VERSION}). Upgrade hubtool on this machine."
            )
        else:
            ledger.damaged.append((name, number))


def _read_records(name: str, content: bytes, ledger: Ledger) -> None:
    writer = writer_of(name)
    for number, _, stored in _lines(content, Stored):
        if stored is None:
            ledger.damaged.append((name, number))
        elif entry := stored.entry:
            ledger.entries.append((writer, entry))
        else:
            ledger.facts.append((writer, stored))


def _in_order(lines: list[tuple[str, Line]], undone: set[tuple[str, int]]) -> list[tuple[str, Line]]:
    standing = (pair for pair in lines if (pair[0], pair[1].run) not in undone)
    return sorted(standing, key=lambda pair: (pair[1].run, pair[0]))


def _rewritten(content: bytes, kind: type[Line], change: Callable[[Line], Line]) -> bytes:
    lines = content.split(b"\n")
    for number, _, line in _lines(content, kind):
        if line and (changed := change(line)) != line:
            lines[number - 1] = msgspec.json.encode(changed)
    return b"\n".join(lines)


def _lines(content: bytes, kind: type[Line]) -> Iterator[tuple[int, bytes, Line | None]]:
    decode = msgspec.json.Decoder(kind).decode
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).split(b"\n"), 1):
        if line and not line.isspace():
            try:
                decoded = decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                decoded = None
            yield number, line, decoded


def _version(line: bytes) -> int:
    try:
        return msgspec.json.decode(line, type=_Versioned).v
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return 0

"""The ledger as bytes: JSON Lines, one file for each writer."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec

from hubtool.errors import HubtoolError
from hubtool.memory.events import VERSION, Entry, Undone

LEDGER_DIR = ".hubtool/ledger"

_decode = msgspec.json.Decoder(Entry).decode


class _Versioned(msgspec.Struct):
    v: int


class Ledger(NamedTuple):
    entries: list[tuple[str, Entry]]  # with their writers, in order, less those of undone runs
    runs: dict[str, int]  # each writer's last run
    damaged: list[tuple[str, int]]  # writer and line


def ledger_file(writer: str) -> str:
    return f"{LEDGER_DIR}/{writer}.jsonl"


def parse_ledger(files: Mapping[str, bytes]) -> Ledger:
    """Merge the writers' files. Damaged lines are skipped; a line from a newer hubtool is an error."""
    ledger = Ledger([], {}, [])
    for writer, content in files.items():
        entries = []
        for number, line, entry in _lines(content):
            if entry and entry.v <= VERSION:
                entries.append(entry)
            elif (version := _version(line)) > VERSION:
                raise HubtoolError(
                    f"{ledger_file(writer)}:{number} was written by a newer hubtool (ledger version {version}; "
                    f"this one reads up to {VERSION}). Upgrade hubtool on this machine."
                )
            else:
                ledger.damaged.append((writer, number))
        undone = {entry.event.run for entry in entries if isinstance(entry.event, Undone)}
        ledger.entries.extend((writer, entry) for entry in entries if entry.run not in undone)
        ledger.runs[writer] = max((entry.run for entry in entries), default=0)
    ledger.entries.sort(key=lambda pair: (pair[1].run, pair[0]))
    return ledger


def damaged_lines(content: bytes) -> list[int]:
    """The lines of one file, counted from 1, that are not whole entries of this version or a newer one."""
    return [number for number, line, entry in _lines(content) if not entry and _version(line) <= VERSION]


def appended(content: bytes, entries: Iterable[Entry]) -> bytes:
    added = msgspec.json.Encoder().encode_lines(entries)
    torn = added and content and not content.endswith(b"\n")
    return content + b"\n" + added if torn else content + added


def rewritten(content: bytes, change: Callable[[Entry], Entry]) -> bytes:
    """`content` with each entry passed through `change`. Every other line keeps its bytes."""
    lines = content.split(b"\n")
    for number, _, entry in _lines(content):
        if entry and (changed := change(entry)) != entry:
            lines[number - 1] = msgspec.json.encode(changed)
    return b"\n".join(lines)


def _lines(content: bytes) -> Iterator[tuple[int, bytes, Entry | None]]:
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).split(b"\n"), 1):
        if line and not line.isspace():
            try:
                entry = _decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                entry = None
            yield number, line, entry


def _version(line: bytes) -> int:
    try:
        return msgspec.json.decode(line, type=_Versioned).v
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return 0

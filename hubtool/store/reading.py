"""Reads a hub's store, in whichever format it is."""

import re
from collections.abc import Mapping
from pathlib import Path

from hubtool.storage import read_optional
from hubtool.store.facts import Fact, Facts
from hubtool.store.ledger import Ledger, is_damaged, ledger_file, parse_ledger
from hubtool.store.migrate import STORE_DIRS, migrated

_last_parsed: dict[int, Ledger] = {}


def store_files(root: Path) -> list[str]:
    return [f"{folder}/{path.name}" for folder in STORE_DIRS for path in sorted((root / folder).glob("*.jsonl"))]


def read_ledger(root: Path) -> Ledger:
    return parsed_ledger({name: read_optional(root / name) or b"" for name in store_files(root)})


def parsed_ledger(files: Mapping[str, bytes]) -> Ledger:
    """A run looks at the store before it takes the lock, and again after, so the last result is kept."""
    key = hash(tuple(files.items()))
    if key not in _last_parsed and files:
        _last_parsed.clear()
        _last_parsed[key] = parse_ledger(migrated(files))
    return _last_parsed.get(key) or parse_ledger({})


def stored_facts(root: Path, *types: type[Fact]) -> Facts:
    """The facts of these types alone, for a small part of the cost of reading the store."""
    names = "|".join(["undone", *(each.__name__.lower() for each in types)])
    typed = re.compile(f'"type":"(?:{names})"'.encode())
    lines = {name: _lines_with(read_optional(root / name) or b"", typed) for name in store_files(root)}
    return Facts(parse_ledger(migrated(lines)).facts)


def damaged_lines(content: bytes) -> list[int]:
    """In one file of any format, counted from 1."""
    odd = ((number, text) for number, text in enumerate(content.split(b"\n"), 1) if is_damaged(text))
    return [number for number, text in odd if is_damaged(migrated({ledger_file(""): text})[ledger_file("")])]


def _lines_with(content: bytes, mark: re.Pattern[bytes]) -> bytes:
    starts = sorted({content.rfind(b"\n", 0, found.start()) + 1 for found in mark.finditer(content)})
    return b"".join(content[start : content.find(b"\n", start) + 1 or len(content)] for start in starts)

"""Reads a hub's store, in whichever format it is."""

from functools import lru_cache
from pathlib import Path

from hubtool.storage import read_optional
from hubtool.store.facts import Fact, Facts
from hubtool.store.ledger import Ledger, is_damaged, ledger_file, parse_ledger
from hubtool.store.migrate import STORE_DIRS, migrated


def store_files(root: Path) -> list[str]:
    return [f"{folder}/{path.name}" for folder in STORE_DIRS for path in sorted((root / folder).glob("*.jsonl"))]


def read_ledger(root: Path) -> Ledger:
    return parsed_ledger(tuple(_contents(root).items()))


@lru_cache(maxsize=1)
def parsed_ledger(files: tuple[tuple[str, bytes], ...]) -> Ledger:
    """A run looks at the store before it takes the lock, and again after."""
    return parse_ledger(migrated(dict(files)))


def stored_facts(root: Path, *types: type[Fact]) -> Facts:
    """The facts of these types alone, for a small part of the cost of reading the store."""
    marks = [f'"type":"{name}"'.encode() for name in ("undone", *(each.__name__.lower() for each in types))]
    lines = {name: _lines_with(content, marks) for name, content in _contents(root).items()}
    return Facts(parse_ledger(migrated(lines)).facts)


def damaged_lines(content: bytes) -> list[int]:
    """In one file of any format, counted from 1."""
    odd = ((number, text) for number, text in enumerate(content.split(b"\n"), 1) if is_damaged(text))
    return [number for number, text in odd if is_damaged(migrated({ledger_file(""): text})[ledger_file("")])]


def _contents(root: Path) -> dict[str, bytes]:
    return {name: read_optional(root / name) or b"" for name in store_files(root)}


def _lines_with(content: bytes, marks: list[bytes]) -> bytes:
    lines = []
    for mark in marks:
        end = 0
        while (found := content.find(mark, end)) >= 0:
            end = content.find(b"\n", found) + 1 or len(content)
            lines.append(content[content.rfind(b"\n", 0, found) + 1 : end])
    return b"\n".join(lines)

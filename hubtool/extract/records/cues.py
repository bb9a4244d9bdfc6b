"""Finds the wordings of data/cues.toml in a text, in one pass."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from ahocorasick_rs import BytesAhoCorasick, Implementation

_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "'-_" else 32 for byte in range(256))

Table = Literal["text", "heading"]


def cues_in(text: str, table: Table = "text") -> set[str]:
    """The classes of the wordings that `text` has."""
    finder, classes = _wordings(table)
    return {classes[found[0]] for found in finder.find_matches_as_indexes(_spaced(text), overlapping=True)}


def _spaced(text: str) -> bytes:
    """With a space for each mark, and at both ends."""
    return f" {text.lower()} ".replace("’", "'").replace("—", " ").encode("utf-8", "replace").translate(_SPACED)


@cache
def _wordings(table: Table) -> tuple[BytesAhoCorasick, list[str]]:
    classes = tomllib.loads((files("hubtool.extract.records") / "data" / "cues.toml").read_text(encoding="utf-8"))
    listed = [(wording.strip(), name) for name, wordings in classes[table].items() for wording in wordings.split(",")]
    patterns = [wording.encode() if wording[0] >= "\u3040" else _spaced(wording) for wording, _ in listed]
    return BytesAhoCorasick(patterns, implementation=Implementation.DFA), [name for _, name in listed]

"""Finds the wordings of data/cues.toml in a text, at the cost of splitting it once."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

_SPACED = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "'-_" else 32 for byte in range(256))

Table = Literal["text", "heading"]


def cues_in(text: str, table: Table = "text") -> set[str]:
    """The classes of the wordings that `text` has."""
    by_word, unspaced = _wordings(table)
    words = _words(text)
    found: set[str] = set()
    if keys := by_word.keys() & words:
        spaced = b" %b " % b" ".join(words)
        found = {name for key in keys for wording, name in by_word[key] if wording in spaced}
    if not text.isascii() and max(text) >= "\u3040":
        found.update(name for wording, name in unspaced if wording in text)
    return found


def _words(text: str) -> list[bytes]:
    return text.lower().replace("’", "'").replace("—", " ").encode("utf-8", "replace").translate(_SPACED).split()


@cache
def _wordings(table: Table) -> tuple[dict[bytes, list[tuple[bytes, str]]], list[tuple[str, str]]]:
    """Each wording under its longest word, and those of scripts without spaces."""
    classes = tomllib.loads((files("hubtool.extract.records") / "data" / "cues.toml").read_text(encoding="utf-8"))
    by_word: dict[bytes, list[tuple[bytes, str]]] = {}
    unspaced = []
    for name, listed in classes[table].items():
        for wording in map(str.strip, listed.split(",")):
            if wording[0] >= "\u3040":
                unspaced.append((wording, name))
            else:
                words = _words(wording)
                by_word.setdefault(max(words, key=len), []).append((b" %b " % b" ".join(words), name))
    return by_word, unspaced

"""Matches the fixed wordings of data/wordings.toml, in all languages at once."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from hubtool.text.letters import UNSPACED

_SPACE_BESIDE_UNSPACED = re.compile(f" (?=[{UNSPACED}])|(?<=[{UNSPACED}]) |(?<=[{UNSPACED}] :) ")


def plain(words: Iterable[str]) -> str:
    """The form of a sentence on which wordings are matched."""
    text = " ".join(words).strip(" :")
    return text if text.isascii() else _SPACE_BESIDE_UNSPACED.sub("", text)


def opens(name: str, text: str) -> bool:
    return bool(_pattern(name, text.isascii(), is_whole=False).match(text))


def wording(name: str, text: str) -> re.Pattern[str]:
    """The pattern that finds this wording, as whole words, in `text`."""
    return _pattern(name, text.isascii(), is_whole=True)


def holds(name: str, text: str) -> bool:
    return bool(wording(name, text).search(text))


def alternatives(name: str) -> list[str]:
    return [each for table in _tables().values() for each in table.get(name, ())]


@cache
def _pattern(name: str, is_ascii: bool, is_whole: bool) -> re.Pattern[str]:
    def expanded(*languages: str) -> str:
        return "|".join(_expanded(table, name) for table in map(_tables().__getitem__, languages) if name in table)

    spaced, unspaced = expanded("en", "de", "es", "fr", "pt"), "" if is_ascii else expanded("zh", "ja")
    spaced = rf"\b(?:{spaced})(?!\B\w)" if is_whole else spaced
    return re.compile(f"{spaced}|{unspaced}" if unspaced else spaced, re.ASCII)


def _expanded(table: dict[str, list[str]], name: str) -> str:
    return re.sub(r"<(\w+)>", lambda other: _expanded(table, other[1]), f"(?:{'|'.join(table[name])})")


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((files("hubtool.extract") / "data" / "wordings.toml").read_text(encoding="utf-8"))

"""The tokeniser, the guess at a sentence's language, and the cue files: one for each language, in data/cues."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from hubtool.text.letters import MARKS, UNSPACED, folded

MASK = "\0"  # a token of its own, to stand in for words that are not to be read
ELISION = r"(?:[cdjlmnstCDJLMNST]|[qQ]u)['’](?![sd]\b)"  # French "d'" and "qu'" are words of their own

# LETTER is any letter or digit of a script with spaces. Chinese and Japanese are read a character at a time.
_TOKEN = (
    rf"[A-Za-z]+(?= )|https?://[^\s<>\"')]+|{ELISION}|LETTER+(?:(?:['’./@-]|:(?=\d)){{1,3}}LETTER+)*"
    rf"|\w|[,;:，；：、—–→+&{MASK}]|(?<= )-+>?(?= )|\.\.\."
)
_ENGLISH = frozenset("the to and is it we you this that of for with can lets i".split())
_OTHER_LATIN = ("de", "es", "fr", "pt")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_KANA = re.compile("[\u3040-\u30ff]")
_WORD = re.compile(r"\w+")


def has_unspaced(text: str) -> bool:
    """Whether it holds any Chinese or Japanese."""
    return not text.isascii() and bool(_UNSPACED.search(text))


def tokens(text: str) -> list[re.Match[str]]:
    return list(_token(has_unspaced(text)).finditer(text))


@cache
def _token(unspaced: bool) -> re.Pattern[str]:
    return re.compile(_TOKEN.replace("LETTER", rf"[^\W{UNSPACED}]" if unspaced else rf"[\w{MARKS}]"))


def languages_of(text: str) -> tuple[str, ...]:
    """Whose cues apply. English always does, since people mix it into every language."""
    if has_unspaced(text):
        return ("en", "ja" if _KANA.search(text) else "zh")
    words = set(_WORD.findall(folded(text)))
    english = len(words & _ENGLISH)
    if english > 1:
        return ("en",)
    hits = {language: len(words & _vocabulary(language)) for language in _OTHER_LATIN}
    return ("en", *(language for language in _OTHER_LATIN if hits[language] == max(hits.values()) > english))


@cache
def cue_tables(language: str) -> dict[str, Any]:
    return tomllib.loads(_cue_file(language))


@cache
def _vocabulary(language: str) -> frozenset[str]:
    """The words that point to this language: those of its cues that the English ones lack."""
    words = frozenset(re.findall(r"\w\w+", folded(_cue_file(language)).replace("-", "")))
    return words if language == "en" else words - _vocabulary("en")


@cache
def _cue_file(language: str) -> str:
    return (files("hubtool.extract") / "data" / "cues" / f"{language}.toml").read_text(encoding="utf-8")

"""The guess at a sentence's language, and the cue files: one for each language, in data/cues."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from hubtool.text.letters import folded
from hubtool.text.letters import has_unspaced as has_unspaced

_ENGLISH = frozenset("the to and is it we you this that of for with can lets i".split())
_OTHER_LATIN = ("de", "es", "fr", "pt")
_KANA = re.compile("[\u3040-\u30ff]")
_WORD = re.compile(r"\w+")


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

"""Sentences, words and likeness, for any script."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from hubtool.text.letters import UNSPACED, folded

_BREAK = re.compile(
    r"`[^`\n]{1,200}`|\"[^\"\n]{0,300}[^\"\s]\"|\b(?:e\.g|i\.e|vs|incl|etc(?!\. [A-Z])|z\. ?B|bzw|p\. ?ej)\."
    r"|^\d?\w\.|\.\.\.(?= [a-z])|[ /][.!?]{1,3}(?= [^A-ZÀ-Ý])"
    r"|([.!?…][\"'”’)]?(?= )|[。！？]+|[\U0001f300-\U0001faff](?= [A-Z]))"
)
_TERM = re.compile(rf"([\u30a0-\u30ff\u3400-\u9fff]+)|[^\W_{UNSPACED}]+")
_ADDRESS = re.compile(r"https?://\S+")
_ENDINGS = ("ations", "ation", "ings", "ing", "ied", "ies", "ed", "es", "ly", "s", "e", "y")


def sentences(line: str) -> list[str]:
    """The sentences of one line. A full stop inside code or an abbreviation ends none."""
    ends = [found.end() for found in _BREAK.finditer(line) if found[1]]
    parts = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
    return [part for part in parts if any(map(str.isalnum, part))]


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """The stems of the content words. Chinese and Japanese give each pair of neighbouring characters."""
    found: set[str] = set()
    stop = stopwords()
    for word in _TERM.finditer(folded(_ADDRESS.sub(" ", text))):
        if run := word[1]:
            found.update(pair for start in range(max(len(run) - 1, 1)) if (pair := run[start : start + 2]) not in stop)
        elif word[0] not in stop and (len(word[0]) > 1 or word[0].isdigit()):
            found.add(stem(word[0]))
    return frozenset(found)


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """A rough stem, the same for "retry", "retries" and "retried"."""
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word


@cache
def stopwords() -> frozenset[str]:
    lines = (files("hubtool.text") / "data" / "stopwords.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def similarity(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of their terms that two texts have in common, from 0 to 1 (Jaccard)."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0


def shorten(text: str, length: int) -> str:
    """`text` on one line of at most `length` characters, cut at a word and ending in … if it was longer."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    space = line.rfind(" ", length // 2, length)
    return line[: space if space > 0 else length - 1].rstrip(" ,;:-–—") + "…"

"""Sentences, words and sameness, for any script. Hooks import this, so each pattern is compiled on first use."""

import os
import re
from functools import cache, lru_cache

from hubtool.text.letters import MARKS, SINGLY, UNSPACED, folded, has_unspaced

MASK = "\0"  # a piece of its own, to stand in for words that are not to be read
ELISION = r"(?:[cdjlmnstCDJLMNST]|[qQ]u)['’](?![sd]\b)"  # French "d'" and "qu'" are words of their own

_BREAK = (
    r"`[^`\n]{1,200}`|\"[^\"\n]{0,300}[^\"\s]\"|\b(?:e\.g|i\.e|vs|incl|etc(?!\. [A-Z])|z\. ?B|bzw|p\. ?ej)\."
    r"|^\d?\w\.|\.\.\.(?= [a-z])|[ /][.!?]{1,3}(?= [^A-ZÀ-Ý])"
    r"|([.!?…][\"'”’)]?(?= )|[。！？]+|[\U0001f300-\U0001faff](?= [A-Z]))"
)
_WORD = rf"(?:[^\W_{SINGLY}]|(?![{SINGLY}])[{MARKS}])+"
_SINGLE = rf"(?!・)[{SINGLY}]"
_CLITIC = r"'(?:s|ll|ve|re|d|m)\b|(?<=n)'(?=t\b)"
_PIECE = (
    rf"[A-Za-z]+(?= )|https?://[^\s<>\"')]+|{ELISION}|LETTER+(?:(?:['’./@-]|:(?=\d)){{1,3}}LETTER+)*"
    rf"|\w|[,;:，；：、—–→+&{MASK}]|(?<= )-+>?(?= )|\.\.\."
)
_ENDINGS = ("ations", "ation", "ings", "ing", "ied", "ies", "ed", "es", "ly", "s", "e", "y")

# What changes nothing of a saying: how it is led in, politeness, and the marks between its words.
_LEAD_IN = (
    r"(?:(?:ok|okay|so|and|also|please|pls|just|always|lets|remember to|make sure (?:to|you)|from now on|going forward"
    r"|in (?:the )?future|(?:you|we) (?:should|must)(?= (?:never|not|always) )|bitte|por favor|siempre|sempre|immer)"
    r"[ ,:]+|(?:no|yes|again|remember|actually)[,:] +|请|請)+"
)
_NEGATION = r"(?:(?:dont|do not) ever|never ever|never|dont|do not) "
_INERT = frozenset({"the", "an", "please", "pls"})


def sentences(line: str) -> list[str]:
    """The sentences of one line. A full stop inside code or an abbreviation ends none."""
    if not re.search(r"[.!?]\S? |[^\0-\u2000]", line):
        return [line.strip()] if any(map(str.isalnum, line)) else []
    ends = [found.end() for found in re.finditer(_BREAK, line) if found[1]]
    parts = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
    return [part for part in parts if any(map(str.isalnum, part))]


def tokens(text: str) -> tuple[str, ...]:
    """The folded words, with compounds taken apart. In a script without spaces each character is one."""
    return tuple(_split(text, _SINGLE))


def _split(text: str, unspaced: str) -> list[str]:
    text = folded(text, apostrophes=True)
    text = re.sub(_CLITIC, "", text) if "'" in text else text
    return re.findall("[a-z0-9]+" if text.isascii() else f"{unspaced}|{_WORD}", text)


def pieces(text: str) -> list[re.Match[str]]:
    """A sentence as it is written, for reading its grammar: each word, compound, address and pause, with its place."""
    return list(_piece(has_unspaced(text)).finditer(text))


@cache
def _piece(unspaced: bool) -> re.Pattern[str]:
    return re.compile(_PIECE.replace("LETTER", rf"[^\W{UNSPACED}]" if unspaced else rf"[\w{MARKS}]"))


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """The stems of the content words. A script without spaces gives each pair of neighbouring characters."""
    stop = stopwords()
    text = re.sub(r"https?://\S+", " ", text) if "://" in text else text
    words = set(_split(text if text.isascii() else re.sub("[\u3040-\u309f]", " ", text), f"(?:{_SINGLE})+"))
    runs = {word for word in words if not word.isascii() and re.match(_SINGLE, word)}
    pairs = {run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1))}
    return frozenset([stem(word) for word in words - runs - stop if len(word) > 1 or word.isdigit()]) | (pairs - stop)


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
    with open(os.path.join(os.path.dirname(__file__), "data", "stopwords.txt"), encoding="utf-8") as lines:  # noqa: PTH118, PTH120, PTH123
        return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def same(a: str, b: str) -> bool:
    """Whether two sayings say the same. Order, negation, numbers, symbols and conditions count; in doubt, no."""
    return saying(a) == saying(b)


@lru_cache(maxsize=4096)
def saying(text: str) -> tuple[str, ...]:
    """What `same` compares, for use as a key. It may change between releases, so it is not to be stored."""
    line = " ".join(text.split()).rstrip("!。！ ")
    line = re.sub(r"(?<=[^\s./])\.+$", "", re.sub(r"(?<!\S)\*\*(\w[^*]*\w\.?)\*\*(?![\w/*])", r"\1", line))
    exact = re.findall(r"(?<![\w-])-[A-Za-z]+", line)  # `-d` and `-D` differ
    line = re.sub(r"[`\"“”„«»「」]", "", folded(line))
    line = re.sub(rf"\b{_NEGATION}", "not ", re.sub(f"^{_LEAD_IN}", "", line))
    line = re.sub(
        r"[,;:](?= )|[、。]|,(?=[^\0-\u2000])|(?<=[^\0-\u2000]),|(?<=\w)\.(?= )|\ba (?=\w)(?!for |or |and )", " ", line
    )
    words = [word for word in line.split() if word not in _INERT]
    words = (
        [part for word in words for part in re.findall(f"{_SINGLE}|[^{SINGLY}]+", word)]
        if has_unspaced(line)
        else words
    )
    return (*map(_singular, words), *exact) or (text,)


def _singular(word: str) -> str:
    """Only a plain word has a plural: `https` and `app.js` have none."""
    return word[:-1] if re.fullmatch("[a-z]*[aeiou][a-z]*[a-hj-rtv-z]s", word) and len(word) > 3 else word


def similarity(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of their terms that two texts have in common (Jaccard). It ranks, and is no test of sameness."""
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0


def shorten(text: str, length: int) -> str:
    """`text` on one line of at most `length` characters, cut at a word and ending in … if it was longer."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    space = line.rfind(" ", length // 2, length)
    return line[: space if space > 0 else length - 1].rstrip(" ,;:-–—") + "…"

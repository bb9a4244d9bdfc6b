"""Finds items that say the same thing, without comparing every pair."""

import math
import re
from collections import Counter, deque
from collections.abc import Iterable
from typing import NamedTuple

from hubtool.store.state import Memory
from hubtool.text.letters import folded
from hubtool.text.words import similarity, terms

_ALIKE = 0.6  # where one only adds words to the other
_ALIKE_REWORDED = 0.75  # where each has words of its own
_MOST_COMPARED = 24  # earlier items for each term

_NEGATION = re.compile(
    r"\b(?:not|no|never|dont|cannot|avoid|stop|nicht|nie|niemals|keine?[nmrs]?|pas|jamais|nunca|nao|não)\b"
    r"|n['’]t\b|[不别別勿]|禁止|ない|ません"
)
# Small words that turn a sentence's meaning, and numbers.
_PIVOT = re.compile(r"\b(?:before|after|without|off|(?:dis|en)able)\b|\d+")


class _Gist(NamedTuple):
    text: str
    terms: frozenset[str]
    stance: tuple[bool, frozenset[str]]


def is_negative(text: str) -> bool:
    return _NEGATION.search(text.casefold()) is not None


def find_duplicates(memories: Iterable[Memory]) -> dict[str, Memory]:
    """Each open item that repeats an older one of its kind and project, by id, with that older one."""
    alike: dict[tuple[str, str], list[Memory]] = {}
    for memory in memories:
        if memory.is_item and memory.status == "open":
            alike.setdefault((memory.kind, memory.project), []).append(memory)
    return {key: original for items in alike.values() for key, original in same_sayings(items).items()}


def same_sayings(memories: Iterable[Memory]) -> dict[str, Memory]:
    """Each that says the same as an older one, by id, with that older one."""
    items = sorted({memory.id: memory for memory in memories}.values(), key=lambda m: (m.at, m.id))
    gists = {item.id: _gist(item.text) for item in items}
    frequency = Counter(term for gist in gists.values() for term in gist.terms)
    index: dict[str, deque[Memory]] = {}
    found = {}
    for item in items:
        gist = gists[item.id]
        keys = _rarest(gist.terms, frequency)
        earlier = {other.id: other for key in keys for other in index.get(key, ())}
        if alike := [other for other in earlier.values() if _same(gist, gists[other.id])]:
            found[item.id] = min(alike, key=lambda other: (other.at, other.id))
        else:
            for key in keys:
                index.setdefault(key, deque(maxlen=_MOST_COMPARED)).append(item)
    return found


def merged_text(kept: Memory, merged: Memory) -> str:
    """The person's own wording, else the fuller one. Two that differ in substance are both kept."""
    if not _same(_gist(kept.text), _gist(merged.text)) and kept.text != merged.text:
        return f"{kept.text} {merged.text}"
    return max(kept, merged, key=lambda memory: (memory.worded_by_hand, len(terms(memory.text)))).text


def _gist(text: str) -> _Gist:
    plain = folded(text)
    return _Gist(plain, terms(text), (is_negative(text), frozenset(_PIVOT.findall(plain))))


def _rarest(words: frozenset[str], frequency: Counter[str]) -> list[str]:
    """Two sets that are alike share at least one of these."""
    count = len(words) - math.ceil(round(_ALIKE * len(words), 6)) + 1
    return sorted(words, key=lambda word: (frequency[word], word))[:count]


def _same(a: _Gist, b: _Gist) -> bool:
    likeness = similarity(a.terms, b.terms)
    if likeness < _ALIKE or a.stance != b.stance:
        return False
    if likeness < _ALIKE_REWORDED and not (a.terms <= b.terms or b.terms <= a.terms):
        return False
    # "tabs over spaces" has the same words as "spaces over tabs".
    shared = sorted(a.terms & b.terms)
    return sorted(shared, key=a.text.find) == sorted(shared, key=b.text.find)

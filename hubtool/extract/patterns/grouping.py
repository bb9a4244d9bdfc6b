"""Finds the key that a differently worded key means the same as, without comparing every pair."""

from collections.abc import Iterable

from hubtool.extract.patterns.gist import ALIKE, QUESTION, Gist, gist, likeness
from hubtool.extract.patterns.routines import PREFIX

_EXACT = (PREFIX, QUESTION)  # such a key is like no other
_SHORTEST_MISSPELT = 5
_MOST_COMPARED = 40  # keys for each term; the first are the most frequent


class Speller:
    """Reads a term as an earlier one if they differ by one slip of the finger."""

    def __init__(self) -> None:
        self._spelt: dict[str, str] = {}
        self._shortened: dict[str, str] = {}  # each term, and the term less any one letter but the first

    def __call__(self, term: str) -> str:
        if term not in self._spelt:
            self._spelt[term] = self._first_spelling(term)
        return self._spelt[term]

    def _first_spelling(self, term: str) -> str:
        if len(term) < _SHORTEST_MISSPELT or not term.isalpha():
            return term
        forms = [term, *(term[:place] + term[place + 1 :] for place in range(1, len(term)))]
        for form in forms:
            earlier = self._shortened.get(form)
            # In a short word, one wrong letter makes another word: "stage" and "state".
            if earlier and (len(earlier) != len(term) or len(term) > 7 or sorted(earlier) == sorted(term)):
                return earlier
        self._shortened.update(dict.fromkeys(forms, term))
        return term


class KeyIndex:
    """Keys, each standing for a value."""

    def __init__(self, alike: float = ALIKE) -> None:
        self._alike = alike
        self._spell = Speller()
        self._gists: dict[str, Gist] = {}
        self._exact: dict[str, int] = {}
        self._by_term: dict[str, list[tuple[Gist, int]]] = {}

    def add(self, key: str, value: int) -> None:
        self._exact.setdefault(key, value)
        if not key.startswith(_EXACT):
            about = self._gist(key)
            for term in _telling(about):
                entries = self._by_term.setdefault(term, [])
                if len(entries) < _MOST_COMPARED:
                    entries.append((about, value))

    def find(self, key: str) -> int | None:
        """The value of the most alike key; of two as alike, the lower."""
        if key in self._exact or key.startswith(_EXACT):
            return self._exact.get(key)
        about = self._gist(key)
        lightest, heaviest = about.total * self._alike * 0.8, about.total / self._alike / 0.8
        scored = [
            (-alike, value)
            for term in _telling(about)
            for other, value in self._by_term.get(term, ())
            if lightest <= other.total <= heaviest and (alike := likeness(about, other)) >= self._alike
        ]
        return min(scored)[1] if scored else None

    def _gist(self, key: str) -> Gist:
        if key not in self._gists:
            negated, weights, total = gist(key)
            self._gists[key] = Gist(negated, {self._spell(term): weight for term, weight in weights.items()}, total)
        return self._gists[key]


def _telling(about: Gist) -> Iterable[str]:
    """The terms of which a like key has to share one."""
    return [term for term, weight in about.weights.items() if weight == 1] or about.weights

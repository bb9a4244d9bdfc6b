"""Whether one thing that the assistant wrote puts another right: "not listed", and then "now listed"."""

import re
from functools import lru_cache
from typing import NamedTuple

from hubtool.text.words import terms

_TURNS = re.compile(
    r"\b(?:now|no longer|any ?more|actually|after all|turn(?:s|ed) out|correction|i was wrong|my mistake)\b"
    r"|[现現]在|不再|已[经經]|更正"
)
_DENIED = re.compile(r"(?:\b(?:not|no longer|never|cannot)|n['’]t) (?:(?:yet|be|been|an?|the|any) )?(\w+)|[没沒未不]")
_CLAUSE_END = re.compile(r"[.!?;:,] | — | (?:because|since|but|so) |[。，；：]")
_OPENING = 3  # clauses, in which a passage makes its claim
_ALIKE = 0.6  # the share of their terms that two clauses have in common


class _Clause(NamedTuple):
    terms: frozenset[str]
    figures: frozenset[str]
    denied: frozenset[str] | None  # None if it denies nothing
    turns: bool


def reverses(later: str, earlier: str) -> bool:
    """In doubt, no: most passages of a session share its words, and many have a "not" somewhere."""
    return any(_is_opposed(new, old) for new in _claim(later) for old in _claim(earlier))


def marks_a_change(text: str) -> bool:
    """A word such as "now" shows that it came after what it reverses, where nothing else does."""
    return any(clause.turns for clause in _claim(text))


def _is_opposed(new: _Clause, old: _Clause) -> bool:
    if len(shared := new.terms & old.terms) < 2:
        return False
    fewest, most = sorted((len(new.terms), len(old.terms)))
    if (new.denied is None) == (old.denied is None):
        is_recounted = new.figures and old.figures and new.figures != old.figures
        return bool(is_recounted) and new.turns and len(shared) >= _ALIKE * most
    is_named = new.turns and not shared.isdisjoint(new.denied or old.denied or ())
    return len(shared) >= _ALIKE * (fewest if is_named else most)


@lru_cache(maxsize=256)
def _claim(text: str) -> list[_Clause]:
    found: list[_Clause] = []
    for clause in _CLAUSE_END.split(text.lower(), _OPENING)[:_OPENING]:
        said, denied = terms(_TURNS.sub(" ", clause)), _DENIED.findall(clause)
        figures = frozenset(filter(str.isdigit, said))
        turns = bool(_TURNS.search(clause)) or any(earlier.turns and not earlier.terms for earlier in found)
        found.append(_Clause(said - figures, figures, terms(" ".join(denied)) if denied else None, turns))
    return found

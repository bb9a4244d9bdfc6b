"""What a clause is about, in a form that survives rewording: the key of a mention that fits no routine.

A key reads like `not ~use fixture | test`: a negation, the core terms, then the terms of lesser phrases such as
"in the tests". A tilde marks a term that is too general to tell one request from another.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.language.lexicon import Word
from hubtool.extract.patterns.moods import Clause
from hubtool.text.words import stopwords

ALIKE = 0.6
QUESTION = "question:"  # starts the key of a question

_SAME_VERB = {"rebuild": "update", "document": "update", "verify": "read", "start": "run"}
_GENERAL_VERBS = frozenset(
    {"add", "fix", "implement", "investigate", "keep", "open", "read", "run", "show", "update", "use"}
)
# What these ask for differs each time, and all of it counts: "add a button to the cart" is not "… to the menu".
_ONE_OFF_VERBS = frozenset(
    {"add", "explain", "fix", "implement", "investigate", "other_verb", "read", "remove", "show", "split"}
)
_GENERAL_WEIGHT = 0.4
_LESSER_WEIGHT = 0.6  # of all the lesser terms together, at most


class Gist(NamedTuple):
    negated: bool
    weights: dict[str, float]
    total: float

    @property
    def specific(self) -> list[str]:
        return [term for term in self.weights if term[0] != "~"]


def clause_key(clause: Clause) -> str:
    words, verb = clause.words, clause.words[clause.verb].verb if clause.verb >= 0 else ""
    action = _SAME_VERB.get(verb, verb)
    if clause.mood == "dont" and action == "implement":
        action = "update"  # "don't touch" is "don't edit"
    if "unasked" in clause.tags or (verb == "ask_first" and len(clause.main) < len(words)):
        # "Ask before doing it" is "don't do it without asking".
        asked = terms_of(word for word in words if word.tags.isdisjoint(("ask_first", "unasked")))
        return " ".join(["ask_first", *sorted(asked)])
    notes = [word.term for word in words if "file" in word.tags]
    if notes and action in ("update", "read") and clause.mood != "dont":
        return f"{notes[0]} ~{action}"
    end = clause.main.stop if verb in _ONE_OFF_VERBS and clause.mood != "dont" else clause.core.stop
    core = terms_of(words[place] for place in range(clause.main.start, end) if place != clause.verb)
    core = {term.removesuffix(".md") for term in core}  # "TODO.md" is "the TODO file"
    if verb:
        core.add(words[clause.verb].term if verb == "other_verb" else "~" * (action in _GENERAL_VERBS) + action)
    lesser = terms_of([*words[: clause.main.start], *words[end:]]) - core
    key = " ".join(["not"] * (clause.mood == "dont") + sorted(core))
    return f"{key} | {' '.join(sorted(lesser))}" if lesser else key


def terms_of(words: Iterable[Word]) -> set[str]:
    """Unlisted Chinese and Japanese gives each pair of neighbouring characters."""
    found, run = set(), ""
    for word in (*words, Word("", frozenset())):
        if "character" in word.tags:
            run += word.text
            continue
        if run:
            found.update({run[start : start + 2] for start in range(max(len(run) - 1, 1))} - stopwords())
            run = ""
        if word.term and "filler" not in word.tags:
            found.add("~" * ("vague" in word.tags) + word.term)
    return found


@lru_cache(maxsize=4096)
def gist(key: str) -> Gist:
    """Numbers are left out: a request is the same for every ticket and version."""
    core, _, rest = key.removeprefix("not ").partition(" | ")
    weights = {term: _GENERAL_WEIGHT if term[0] == "~" else 1.0 for term in core.split() if not term[0].isdigit()}
    lesser = [term for term in rest.split() if not term[0].isdigit()]
    weights.update((term, _LESSER_WEIGHT / max(len(lesser), 2)) for term in lesser)
    return Gist(key.startswith("not "), weights, sum(weights.values()))


def likeness(a: Gist, b: Gist) -> float:
    """Their weighted share of common terms, from 0 to 1."""
    theirs, common = b.weights, 0.0
    for term, weight in a.weights.items():
        if term in theirs:
            common += (weight + theirs[term]) / 2
    if a.negated != b.negated or not common:
        return 0.0
    return common / (a.total + b.total - common)

"""What a request is about, in a form that survives rewording. Requests with one key are one pattern.

A key is a routine's, such as `routine:lint`, or else the request's negation, verb and object: `not comma trail`.
"""

import re
import tomllib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from hubtool.extract.language.lexicon import Word
from hubtool.extract.patterns.clauses import Clause, read_sentence
from hubtool.text.words import terms

ROUTINE = "routine:"

_SAME_VERB = {"rebuild": "update", "document": "update", "verify": "read", "start": "run"}
_GENERAL_VERBS = frozenset("add fix implement investigate keep open read run show update use".split())
# What these ask for differs each time, and all of it counts: "add a button to the cart" is not "… to the menu".
_ONE_OFF_VERBS = frozenset("add explain fix implement investigate other_verb read remove show split".split())
_MOST_TERMS = 12
_SHORTEST_MISSPELT = 5
_LONGEST_TEXT = 600


class Routine(NamedTuple):
    """data/patterns/routines.toml explains the fields."""

    when: list[str]
    advice: str = ""
    errand: bool = False
    leads_to: tuple[str, ...] = ()


@cache
def routines() -> dict[str, Routine]:
    """By key."""
    listed = tomllib.loads((files("hubtool.extract") / "data" / "patterns" / "routines.toml").read_text("utf-8"))
    return {ROUTINE + name: Routine(**fields) for name, fields in listed.items()}


@cache
def _tests() -> list[tuple[str, list[list[str]], list[str]]]:
    """A routine's key, the sets of tags of which a clause needs one each, and the tags that it must lack."""
    return [
        (key, [part.split("|") for part in parts if part[0] != "-"], [part[1:] for part in parts if part[0] == "-"])
        for key, routine in routines().items()
        for parts in map(str.split, routine.when)
    ]


@lru_cache(maxsize=4096)
def routine_key(tags: frozenset[str]) -> str:
    """The key of the first routine that a clause with these tags fits, or nothing."""
    fits = (
        key for key, needed, barred in _tests() if not any(map(tags.isdisjoint, needed)) and tags.isdisjoint(barred)
    )
    return next(fits, "")


def clause_key(clause: Clause) -> str:
    """Empty for a clause that says too little to be known again, or too much."""
    if key := routine_key(clause.tags):
        return key
    words, verb = clause.words, clause.words[clause.verb].verb if clause.verb >= 0 else ""
    action, forbids = _SAME_VERB.get(verb, verb), clause.mood == "dont"
    notes = [word.term for word in words if "file" in word.tags]
    if notes and action in ("update", "read") and not forbids:
        return f"{notes[0]} ~{action}"
    is_one_off = verb in _ONE_OFF_VERBS and not forbids and (verb != "other_verb" or len(clause.core) < 4)
    end = clause.main.stop if is_one_off or clause.mood == "statement" else clause.core.stop
    core = terms_of(words[place] for place in range(clause.main.start, end) if place != clause.verb)
    if verb and not forbids and "negation" in words[0].tags:  # "don't use this, use that" asks for that
        core = terms_of(words[max(at for at, word in enumerate(words) if word.verb == verb) + 1 :])
    if action == "read" and len(core) < 2:  # "look at the branch" opens any task
        return ""
    if verb and action not in _GENERAL_VERBS:
        core.add(words[clause.verb].term if verb == "other_verb" else action)
    # A request is the same for every ticket and version, but a rule's numbers are its point.
    is_rule = forbids or "standing" in clause.tags
    about = sorted({_unspelt(term) for term in core if is_rule or not term[0].isdigit()})
    general = [f"~{action}"] if action in _GENERAL_VERBS and not forbids else []
    parts = ["not"] * forbids + about + general
    return " ".join(parts) if about and 1 < len(parts) <= _MOST_TERMS else ""


def terms_of(words: Iterable[Word]) -> set[str]:
    """The terms that tell one request from another. Unlisted Chinese and Japanese gives pairs of characters."""
    words = list(words)
    unlisted = "".join(word.text if "character" in word.tags else " " for word in words)
    listed = {word.term for word in words if word.term and word.tags.isdisjoint(("filler", "vague"))}
    return listed | terms(unlisted) if unlisted.strip() else listed


@lru_cache(maxsize=4096)
def text_terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(word for word in read_sentence(text[:_LONGEST_TEXT])[0] if "use" not in word.tags))


def _unspelt(term: str) -> str:
    """A long word without its later vowels and doubled letters, where most slips of the finger fall."""
    is_long_word = len(term) >= _SHORTEST_MISSPELT and term.isascii() and term.isalpha()
    return term[:2] + re.sub(r"[aeiou]|(.)(?=\1)", "", term[2:]) if is_long_word else term.removesuffix(".md")

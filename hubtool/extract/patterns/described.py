"""Understands a pattern from its name and description, as a person or a model wrote them, and advises on it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.found import Known
from hubtool.extract.patterns.clauses import find_clauses, read_sentence, tags_of
from hubtool.extract.patterns.keys import ROUTINE, clause_key, routines, text_terms
from hubtool.extract.patterns.mentions import clause_name, find_delay
from hubtool.text.words import sentences, terms

_QUOTED = re.compile(r'"([^"\n]{4,200})"|“([^”\n]{4,200})”')
_COUNT = re.compile(r"^[* ]{0,6}(?:\([^)]{0,80}\))?[^\w\"“]{0,6}")
_LONGEST_DETAIL = 600
_COVERED = 0.75
_ERRANDS = frozenset(
    "^merge ^squash ^deploy ^release ^remove ^revert ^review ^show ^explain ^start ^fix ^implement".split()
)
_DRASTIC = frozenset("bypass disable force ignore kill override overwrite reset skip truncate".split())
_ADVICE = {
    "rule": "make it a rule in CLAUDE.md",
    "habit": "make it a slash command",
    "sequence": "make the two steps one slash command",
    "postponed": "this task is stale: give it a date or drop it",
    "meeting": "move it to a slot that holds, or drop it",
    "stalled": "pick its next step, or close its open work",
}
_CALLS_A_COMMAND = re.compile(r"\bskill\b|(?<!\S)/[a-z][\w:-]*(?![\w/.:-]| folder)")


class Part(NamedTuple):
    """One of the things that a text asks for."""

    family: str
    key: str
    name: str


def family(kind: str) -> str:
    """A request can be said as a habit one day and as a rule the next."""
    return "request" if kind in ("", "habit", "rule", "other") else kind


@lru_cache(maxsize=4096)
def parts_of(text: str) -> tuple[Part, ...]:
    parts = []
    for sentence in sentences(text[:_LONGEST_DETAIL]):
        if delay := find_delay(sentence, *read_sentence(sentence), ""):
            parts.append(Part(delay.kind, delay.key, delay.name))
        else:
            keyed = ((clause_key(clause), clause) for clause in find_clauses(sentence, described=True))
            parts += [Part("request", key, clause_name(sentence, clause)) for key, clause in keyed if key]
    return tuple(parts)


def meanings(pattern: Known) -> list[Part]:
    """What the pattern's words ask for. Each is an occurrence of it, besides its key."""
    prose, title = prose_of(pattern), text_terms(pattern.text)
    explained = [part for part in parts_of(prose) if part.key in routines() or title & text_terms(part.name)]
    quoted = [part for found in _QUOTED.finditer(prose) for part in parts_of(found[1] or found[2])[:1]]
    return [*parts_of(pattern.text), *explained[:1], *quoted] if family(pattern.kind) == "request" else []


def prose_of(pattern: Known) -> str:
    """What an entry says after its name and count."""
    rest = pattern.detail.partition(pattern.text)[2] if pattern.text in pattern.detail else pattern.detail
    return _COUNT.sub("", rest[:_LONGEST_DETAIL])


def covers(pattern: Known, wording: str) -> bool:
    """Whether an entry's prose holds nearly all the terms of a mention, and its name is mostly about them."""
    said, title = text_terms(wording), text_terms(pattern.text)
    shared = said & (title | text_terms(pattern.detail))
    is_about_it = len(shared) >= max(2, _COVERED * len(said)) and len(said & title) * 2 >= len(title) > 0
    return is_about_it and (_objects(f"{pattern.text}. {pattern.detail}") or not _objects(wording))


def _objects(text: str) -> bool:
    words = read_sentence(text[:_LONGEST_DETAIL])[0]
    return bool(tags_of(words) & {"negation", "inner_negation", "contrast"}) or any(w.text == "over" for w in words)


def _routine(name: str, key: str) -> str:
    keys = (key, *(part.key for part in parts_of(name)[:1]))
    return next((each for each in keys if each in routines()), "")


def is_errand(name: str, key: str) -> bool:
    """Whether the habit is the person's to call for each time, such as a commit, a reset or a slash command."""
    if routine := _routine(name, key):
        return routines()[routine].errand
    return name.startswith("/") or any(
        clause.tags & _ERRANDS or clause.words[0].text in _DRASTIC or "pointer" in tags_of(clause.words[1:2])
        for clause in find_clauses(name)
    )


def recommendation(kind: str, name: str, key: str = "") -> str:
    """Empty if there is nothing to do. `kind` and `key` are empty for a pattern that someone else wrote."""
    if not kind:
        part = next(iter(parts_of(name)), Part("rule", "", ""))
        kind = part.family if part.family != "request" else "rule" if _objects(name) else "habit"
    advice = routines()[routine].advice if family(kind) == "request" and (routine := _routine(name, key)) else ""
    return advice if advice and (kind != "rule" or "hook" in advice) else _ADVICE.get(kind, "")


def has_command(name: str, key: str, commands: Iterable[str]) -> bool:
    """Whether a habit is to call a slash command or a skill, or one of these `commands` is named for it."""
    said, usual = terms(name) - terms("run changes"), terms(_routine(name, key).removeprefix(ROUTINE))
    advised = terms(" ".join(re.findall(r"make it a /([\w-]+)", recommendation("habit", name, key))))

    def is_for_it(own: frozenset[str]) -> bool:
        shared = len(own & (said | advised | usual))
        return 2 * shared >= len(own) and (shared > 1 or any(part and part <= own for part in (said, advised)))

    return bool(_CALLS_A_COMMAND.search(name)) or any(is_for_it(terms(each.rpartition(":")[2])) for each in commands)

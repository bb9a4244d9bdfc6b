"""Understands a pattern from its name and description, as a person or a model wrote them."""

import re
from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.found import Known
from hubtool.extract.language.tokens import cue_tables
from hubtool.extract.patterns.clauses import find_clauses, read_sentence
from hubtool.extract.patterns.delays import find_delay
from hubtool.extract.patterns.gist import clause_key, gist, terms_of
from hubtool.extract.patterns.mentions import clause_name
from hubtool.extract.patterns.moods import tags_of
from hubtool.extract.patterns.routines import PREFIX, routine_key, routines
from hubtool.text.words import sentences

_QUOTED = re.compile(r'"([^"\n]{4,200})"|“([^”\n]{4,200})”')
_COUNT = re.compile(r"^[* ]{0,6}(?:\([^)]{0,80}\))?[^\w\"“]{0,6}")
_LONGEST_DETAIL = 600
_COVERED = 0.75
_AGAINST = frozenset({"negation", "inner_negation", "contrast"})


class Part(NamedTuple):
    """One of the things that a text asks for."""

    family: str
    key: str
    name: str


def family(kind: str) -> str:
    """A request can be said as a habit one day and as a rule the next."""
    return "request" if kind in ("", "habit", "rule") else kind


@lru_cache(maxsize=4096)
def parts_of(text: str) -> tuple[Part, ...]:
    parts = []
    for sentence in sentences(text[:_LONGEST_DETAIL]):
        if delay := find_delay(sentence, *read_sentence(sentence), ""):
            parts.append(Part(*delay))
            continue
        for clause in find_clauses(sentence, described=True):
            key = routine_key(clause.tags) or clause_key(clause)
            if key.startswith(PREFIX) or (gist(key).specific and len(gist(key).weights) > 1):
                parts.append(Part("request", key, clause_name(sentence, clause)))
    return tuple(parts)


def meanings(pattern: Known) -> list[Part]:
    """What the pattern's words ask for. Each is an occurrence of it, besides its key."""
    routine = routines().get(pattern.key)
    if (routine and routine.name == pattern.text) or family(pattern.kind) != "request":
        return []
    prose, title = prose_of(pattern), _subjects(pattern.text)
    explained = [part for part in parts_of(prose) if title & _subjects(part.name)]
    quoted = [part for found in _QUOTED.finditer(prose) for part in parts_of(found[1] or found[2])[:1]]
    return [*parts_of(pattern.text), *explained[:1], *quoted]


def prose_of(pattern: Known) -> str:
    """What an entry says after its name and count."""
    rest = pattern.detail.partition(pattern.text)[2] if pattern.text in pattern.detail else pattern.detail
    return _COUNT.sub("", rest[:_LONGEST_DETAIL])


def _subjects(text: str) -> frozenset[str]:
    """Its terms, and the tags of the things that it names: "linting" and "linter" share one."""
    return text_terms(text) | tags_of(read_sentence(text[:_LONGEST_DETAIL])[0]).intersection(cue_tables("en")["things"])


@lru_cache(maxsize=4096)
def text_terms(text: str) -> frozenset[str]:
    """The terms that tell what it is about."""
    words = read_sentence(text[:_LONGEST_DETAIL])[0]
    return frozenset(term for term in terms_of(word for word in words if "use" not in word.tags) if term[0] != "~")


def _objects(text: str) -> bool:
    """Whether it speaks against something."""
    return any(word.tags & _AGAINST or word.text == "over" for word in read_sentence(text[:_LONGEST_DETAIL])[0])


def covers(pattern: Known, wording: str) -> bool:
    """Whether an entry's prose holds nearly all the terms of a mention, and its name is mostly about them."""
    said, title = text_terms(wording), text_terms(pattern.text)
    if _objects(wording) and not _objects(f"{pattern.text}. {pattern.detail}"):
        return False
    shared = said & (title | text_terms(pattern.detail))
    return len(shared) >= max(2, _COVERED * len(said)) and len(said & title) * 2 >= len(title) > 0

"""Splits a sentence into clauses, and works out whether each asks for something."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from hubtool.extract.language.lexicon import Span, Word, read_words
from hubtool.text.letters import has_unspaced

Mood = Literal["request", "dont", "question", "statement"]

_SECTIONS = ("grammar", "actions", "things", "time", "meetings")
_QUOTED = re.compile(r"`[^`]+`|\"[^\"]+\"|“[^”]+”|「[^」]+」")
_BREAKS = frozenset({"pause", "joiner", "then", "reason"})
_OPENERS = frozenset({"filler", "ask", "then", "joiner", "pause", "particle", "address"})
_NOUN_MARKS = frozenset({"determiner", "preposition"})
_DESCRIBING = frozenset({"subject", "determiner", "preposition", "reason"})
_FROM_ANYWHERE = frozenset({"ask", "standing", "objection"})  # these count outside the main part too
_SHORT = 7  # words


class Clause(NamedTuple):
    words: list[Word]  # without "ok, can you" and the like
    spans: list[Span]
    start: int  # in the sentence, with those opening words
    main: range  # the words outside its "before …" or "if …"
    core: range  # of those, the verb and its object
    verb: int  # the place of its first verb, or -1
    mood: Mood
    tags: frozenset[str]  # of its words, and those that data/patterns/routines.toml explains


@lru_cache(maxsize=4096)
def read_sentence(sentence: str) -> tuple[list[Word], list[Span]]:
    return read_words(sentence, _SECTIONS)


def tags_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset().union(*[word.tags for word in words])


def _first_word(words: list[Word], start: int, skipped: frozenset[str] = _OPENERS) -> int:
    """The place of the first word from `start` that is no opener, or the number of words."""
    return next((place for place in range(start, len(words)) if words[place].tags.isdisjoint(skipped)), len(words))


@lru_cache(maxsize=4096)
def find_clauses(sentence: str, described: bool = False) -> tuple[Clause, ...]:
    """`described` is for prose about the person, where "asks for tests" stands for the request itself."""
    words, spans = read_sentence(sentence)
    question = sentence.endswith(("?", "？"))
    starts = _starts(sentence, words, spans, described)
    clauses: list[Clause] = []
    for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
        carried = _carried(clauses[-1].mood, words[start], end == len(words) and not question) if clauses else None
        setting = _Setting(question, described, has_unspaced(sentence), carried)
        if clause := _clause(words[start:end], spans[start:end], setting):
            clauses.append(clause)
            question = question and clause.mood != "request"  # "can you commit, then push?"
    return tuple(clauses)


class _Setting(NamedTuple):
    """What the sentence around a clause says about it."""

    question: bool
    described: bool
    unspaced: bool
    carried: Mood | None  # from the clause that it goes on from


def _carried(previous: Mood, link: Word, closes: bool) -> Mood | None:
    """ "Don't commit or push" forbids both, and a story goes on being one. "It works, push it" ends in a request."""
    if previous == "dont":
        return previous if link.text == "or" else None
    if previous == "request":
        return "statement" if "reason" in link.tags else None
    return None if closes and link.text in (",", "-", ";", "but", "...", "—") else previous


def _starts(sentence: str, words: list[Word], spans: list[Span], described: bool) -> list[int]:
    """Where each clause starts. A condition, a contrast or a quotation stays in the clause that it belongs to."""
    starts = [0]
    quoted = [range(*found.span()) for found in _QUOTED.finditer(sentence)]
    for place in (place for place, word in enumerate(words) if place and not word.tags.isdisjoint(_BREAKS)):
        following = _first_word(words, place + 1)
        if following == len(words) or any(spans[place][0] in quote for quote in quoted):
            continue
        if "pause" in words[place].tags:
            is_new = not _leans_back(words, starts[-1], place, following)
        else:
            is_new = "joiner" not in words[place].tags or _opens_clause(words, place, following, described)
        if is_new and _first_word(words, starts[-1]) < place:
            starts.append(place)
    return starts


def _leans_back(words: list[Word], start: int, pause: int, following: int) -> bool:
    """Whether the words after a comma go on with the clause before it."""
    opening = _first_word(words, start)
    first, after = words[opening], words[following]
    if "condition" in first.tags or "closing_condition" in words[pause - 1].tags:
        return "pause" not in tags_of(words[opening:pause])
    if "condition" in after.tags:
        return "pause" not in tags_of(words[following:])
    offers_another = after.verb == "use" and "negation" in first.tags and pause - opening > 1
    return offers_another or ("contrast" in after.tags and words[pause].text in ",、" and not after.verb)


def _opens_clause(words: list[Word], joiner: int, following: int, described: bool) -> bool:
    """Whether an "and" joins two clauses, not two nouns."""
    word = words[following]
    if (word.verb and (described or not word.inflected)) or word.tags & {"subject", "negation"}:
        return True
    if tags_of(words[joiner:following]) & {"closing_joiner", "ask"}:
        return True
    return word.term != "" and "determiner" in tags_of(words[following + 1 : following + 2])


def _clause(words: list[Word], spans: list[Span], setting: _Setting) -> Clause | None:
    skipped = _OPENERS | {"narration"} if setting.described else _OPENERS
    first = _first_word(words, 0, skipped)
    while first < len(words) and _is_aside(words, first):
        first = _first_word(words, first + 1, skipped)
    if not (main := _main(words[first:])):
        return None
    every, start = tags_of(words), spans[min(_first_word(words, 0, _BREAKS), first)][0]
    words, spans = words[first:], spans[first:]
    tags = tags_of(words[main.start : main.stop]) | (every & _FROM_ANYWHERE)
    verbs = [at for at in main if words[at].verb and (at == 0 or words[at - 1].tags.isdisjoint(_NOUN_MARKS))]
    verb, mood = verbs[0] if verbs else -1, _mood(words[main.start : main.stop], tags, setting)
    core = _core(words, main, verb)
    marks = [mood, "short"] if len(main) <= _SHORT else [mood]
    if mood == "request":
        asked = _asked_verbs(words, main, verbs, setting)
        marks += [f"^{tag}" for at in asked for tag in words[at].tags]
        marks += [f"={tag}" for at in core if at not in asked or setting.unspaced for tag in words[at].tags]
        marks += ["plain"] * all(words[at].tags or not words[at].term for at in core)
        marks += ["bare"] * (sum(words[at].term[:1].isalpha() or "character" in words[at].tags for at in main) == 1)
    return Clause(words, spans, start, main, core, verb, mood, tags.union(marks))


def _is_aside(words: list[Word], place: int) -> bool:
    """A list's number, or the "no" of "no, use the other one"."""
    word = words[place]
    if not word.tags:
        return place == 0 and (word.text.isdigit() or len(word.text) == 1)
    following = words[place + 1].tags if place + 1 < len(words) else frozenset({"pause"})
    return "objection" in word.tags and not following.isdisjoint(("pause", "ask", "subject"))


def _main(words: list[Word]) -> range:
    for place, word in enumerate(words):
        if "closing_condition" in word.tags:
            return range(_first_word(words, place + 1), len(words))
        if "condition" in word.tags and place:
            return range(place)
        if "condition" in word.tags:
            pause = next((at for at, later in enumerate(words) if later.tags & {"pause", "ask"}), len(words))
            return range(_first_word(words, pause), len(words))
    return range(len(words))


def _core(words: list[Word], main: range, verb: int) -> range:
    """Up to the first preposition or "instead of" after the verb's object."""
    has_object = False
    for place in main:
        word = words[place]
        if has_object and place > verb and word.tags & {"preposition", "contrast"}:
            return range(main.start, place)
        has_object = has_object or (place != verb and word.term != "" and "vague" not in word.tags)
    return main


def _mood(words: list[Word], tags: frozenset[str], setting: _Setting) -> Mood:
    first, second, last = words[0], words[min(1, len(words) - 1)], words[-1]
    negated = "negation" in first.tags or ("standing" in first.tags and "negation" in second.tags)
    if "inner_negation" in tags and not negated:
        negated = not {"contrast", "pause"} <= tags and ("subject" not in first.tags or "ask" in tags)
    if negated:
        return "request" if {"pause", "use"} <= tags else "dont"  # "don't use this, use that"
    if setting.question and "subject" in first.tags and not first.verb:  # "do we need to update it?"
        return "question"
    if "ask" in tags or setting.described:
        return "request"
    if setting.carried:
        return setting.carried
    commands = first.verb and not first.inflected and "subject" not in first.tags
    if commands and (second is first or second.tags.isdisjoint(("copula", "failure"))):
        return "request"
    if setting.question:
        return "question"
    if "standing" in first.tags:
        return "request"
    # "Accidentally switched branches", and "CI completed".
    reports = second.text.endswith("ed") and (first.text.endswith("ly") or len(words) == 2)
    describes = first.inflected or reports or not first.tags.isdisjoint(_DESCRIBING)
    ends_in_verb = "fronted" in first.tags and last.text.endswith(("en", "ern", "eln"))
    return "statement" if tags & {"copula", "failure"} or (describes and not ends_in_verb) else "request"


def _asked_verbs(words: list[Word], main: range, verbs: list[int], setting: _Setting) -> list[int]:
    """The verbs that say what to do: "run" in "run the build", and "commit" in "make a commit"."""
    if setting.unspaced:
        return verbs
    first = next((at for at in main if words[at].verb or not words[at].tags & {"standing", "filler"}), main[0])
    if not words[first].tags and first + 1 in verbs and words[first + 1].text == "run":
        first += 1  # npm run …
    if "light" in words[first].tags:
        named = [at for at in main[:4] if at > first and (words[at].term or words[at].verb)][:1]
        return [first, *(at for at in named if words[at].verb and not words[at].inflected)]
    if first in verbs:
        return [first]
    # German can end a request with its verb.
    return [at for at in verbs if setting.described or (words[at].text.endswith("en") and words[at].text != "open")][:1]

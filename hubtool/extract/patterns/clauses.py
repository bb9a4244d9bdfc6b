"""Splits a sentence into clauses."""

import re
from functools import lru_cache

from hubtool.extract.language.lexicon import Span, Word, read_words
from hubtool.extract.language.tokens import has_unspaced
from hubtool.extract.patterns.moods import BREAKS, Clause, Mood, Setting, first_word, read_clause

_SECTIONS = ("grammar", "actions", "things", "time", "meetings")
_QUOTED = re.compile(r"`[^`]+`|\"[^\"]+\"|“[^”]+”|「[^」]+」")


@lru_cache(maxsize=4096)
def read_sentence(sentence: str) -> tuple[list[Word], list[Span]]:
    return read_words(sentence, _SECTIONS)


@lru_cache(maxsize=4096)
def find_clauses(sentence: str, described: bool = False) -> tuple[Clause, ...]:
    """`described` is for prose about the person, where "asks for tests" stands for the request itself."""
    words, spans = read_sentence(sentence)
    question = sentence.endswith(("?", "？"))
    unspaced = has_unspaced(sentence)
    starts = _starts(sentence, words, spans, described)
    clauses: list[Clause] = []
    for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
        carried = _carried(clauses[-1].mood, words[start], end == len(words) and not question) if clauses else None
        if clause := read_clause(words[start:end], spans[start:end], Setting(question, described, unspaced, carried)):
            clauses.append(clause)
            question = question and clause.mood != "request"  # "can you commit, then push?"
    return tuple(clauses)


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
    breaks = [place for place, word in enumerate(words) if place and not word.tags.isdisjoint(BREAKS)]
    quoted = [range(*found.span()) for found in _QUOTED.finditer(sentence)] if breaks else []
    for place in breaks:
        following = first_word(words, place + 1)
        if following == len(words) or any(spans[place][0] in quote for quote in quoted):
            continue
        if "pause" in words[place].tags:
            is_new = not _leans_back(words, starts[-1], place, following)
        else:
            is_new = "joiner" not in words[place].tags or _opens_clause(words, place, following, described)
        if is_new and first_word(words, starts[-1]) < place:
            starts.append(place)
    return starts


def _leans_back(words: list[Word], start: int, pause: int, following: int) -> bool:
    """Whether the words after a comma go on with the clause before it."""
    opening = first_word(words, start)
    first, after = words[opening], words[following]
    if "condition" in first.tags or "closing_condition" in words[pause - 1].tags:
        return not any("pause" in word.tags for word in words[opening:pause])
    if "condition" in after.tags:
        return not any("pause" in word.tags for word in words[following:])
    offers_another = after.verb == "use" and "negation" in first.tags and pause - opening > 1
    return offers_another or ("contrast" in after.tags and words[pause].text in ",、" and not after.verb)


def _opens_clause(words: list[Word], joiner: int, following: int, described: bool) -> bool:
    """Whether an "and" joins two clauses, not two nouns."""
    word = words[following]
    if (word.verb and (described or not word.inflected)) or not word.tags.isdisjoint(("subject", "negation")):
        return True
    if "closing_joiner" in words[joiner].tags or any("ask" in opener.tags for opener in words[joiner:following]):
        return True
    return word.term != "" and following + 1 < len(words) and "determiner" in words[following + 1].tags

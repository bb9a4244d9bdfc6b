"""Splits a sentence into clauses, and works out what each asks for."""

from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.lexicon import Span, Word, read_words

SECTIONS = ("grammar", "actions", "things", "time", "meetings")

_BREAKS = frozenset({"pause", "joiner", "then", "reason"})
_OPENERS = frozenset({"filler", "ask", "then", "joiner", "pause", "particle", "address"})
_NEGATIONS = frozenset({"negation", "inner_negation"})
_NOUN_MARKS = frozenset({"determiner", "preposition"})
_CONDITIONS = frozenset({"condition", "closing_condition"})
_NONE: frozenset[str] = frozenset()


class Clause(NamedTuple):
    words: list[Word]  # without "ok, can you" and the like
    spans: list[Span]
    main: range  # the words outside its "before …" or "if …"
    start: int  # in the sentence, with those opening words
    verb: int  # the place of its first verb, or -1
    tags: frozenset[str]  # of its words, and those that data/patterns/routines.toml explains


@lru_cache(maxsize=16384)
def read_sentence(sentence: str) -> tuple[list[Word], list[Span]]:
    return read_words(sentence, SECTIONS)


def find_clauses(sentence: str, described: bool = False) -> list[Clause]:
    """`described` is for prose about the person, where "asks for tests" stands for the request itself."""
    words, spans = read_sentence(sentence)
    question = sentence.endswith(("?", "？"))
    unspaced = not sentence.isascii() and any(word.text[:1] >= "\u3040" and word.text[:1] <= "\u9fff" for word in words)
    clauses, asked = [], False
    for start, end in _parts(words, described):
        # "Can you commit and push?" asks for both; "don't commit or push" forbids both.
        joined = start > 0 and "joiner" in words[start].tags and bool(clauses) and words[start].text != "but"
        carried = _NONE
        if joined and clauses:
            carried = clauses[-1].tags & (
                {"dont", "question", "statement"} if words[start].text == "or" else {"question", "statement"}
            )
        setting = _Setting(question and not asked, described, unspaced, carried)
        if clause := _clause(words[start:end], spans[start:end], setting):
            clauses.append(clause)
            asked = asked or "request" in clause.tags
    return clauses


class _Setting(NamedTuple):
    question: bool
    described: bool
    unspaced: bool
    carried: frozenset[str]  # from the clause that it is joined to


def _parts(words: list[Word], described: bool) -> list[tuple[int, int]]:
    """Where each clause starts and ends. A condition or a contrast stays with the clause that it belongs to."""
    starts = [0]
    for place, word in enumerate(words):
        if word.tags.isdisjoint(_BREAKS) or place == starts[-1]:
            continue
        following = _first_word(words, place + 1)
        if following is None:
            continue
        if "pause" in word.tags:
            is_new = not _leans_back(words, starts[-1], place, following)
        elif "joiner" in word.tags:
            is_new = _opens_clause(words, place + 1, following, described)
        else:
            is_new = True
        if is_new:
            starts.append(place)
    return list(zip(starts, [*starts[1:], len(words)], strict=True))


def _first_word(words: list[Word], start: int, skipped: frozenset[str] = _OPENERS) -> int | None:
    for place in range(start, len(words)):
        if words[place].tags.isdisjoint(skipped):
            return place
    return None


def _leans_back(words: list[Word], start: int, pause: int, following: int) -> bool:
    opening = _first_word(words, start)
    if opening is None or opening > pause:
        return True
    first, after = words[opening], words[following]
    if "condition" in first.tags or "closing_condition" in words[pause - 1].tags:
        return not any("pause" in word.tags for word in words[opening:pause])
    if "condition" in after.tags:
        return not any("pause" in word.tags for word in words[following:])
    chooses = after.verb == "use" and not first.tags.isdisjoint(_NEGATIONS) and pause - opening > 1
    return chooses or ("contrast" in after.tags and words[pause].text in ",，、")


def _opens_clause(words: list[Word], start: int, following: int, described: bool) -> bool:
    word = words[following]
    if (word.verb and (described or not word.inflected)) or not word.tags.isdisjoint(("subject", "negation")):
        return True
    if any("ask" in opener.tags for opener in words[start:following]) or words[start - 1].text == "し て":
        return True
    return word.term != "" and following + 1 < len(words) and "determiner" in words[following + 1].tags


def _clause(words: list[Word], spans: list[Span], setting: _Setting) -> Clause | None:
    skipped = _OPENERS | {"narration"} if setting.described else _OPENERS
    first = _first_word(words, 0, skipped)
    while first is not None and _is_aside(words, first):
        first = _first_word(words, first + 1, skipped)
    if first is None:
        return None
    opening = _NONE.union(*[word.tags for word in words[:first]])
    start = next(
        span[0]
        for word, span in zip(words, spans, strict=True)
        if word.tags.isdisjoint(_BREAKS) or word is words[first]
    )
    words, spans = words[first:], spans[first:]
    every = _NONE.union(*[word.tags for word in words])
    main = _main(words) if every & _CONDITIONS else range(len(words))
    if not main:
        return None
    tags = set(every if len(main) == len(words) else _NONE.union(*[words[place].tags for place in main]))
    tags |= (opening | every) & {"ask", "standing", "objection", "permission", "address", "pr"}
    verbs = [place for place in main if words[place].verb and (place == 0 or not words[place - 1].tags & _NOUN_MARKS)]
    mood = _mood(words, main, tags, setting)
    tags.add(mood)
    if mood == "request":
        tags.update(f"^{tag}" for place in _asked_verbs(words, main, verbs, setting) for tag in words[place].tags)
    if sum(1 for place in main if words[place].term or "character" in words[place].tags) == 1:
        tags.add("bare")
    return Clause(words, spans, main, start, verbs[0] if verbs else -1, frozenset(tags))


def _is_aside(words: list[Word], place: int) -> bool:
    """A list's number, or the "no" of "no, use the other one"."""
    word = words[place]
    if word.text.isdigit() or (len(word.text) == 1 and not word.tags):
        return place == 0
    return "objection" in word.tags and (
        place + 1 == len(words) or bool(words[place + 1].tags & {"pause", "ask", "subject"})
    )


def _main(words: list[Word]) -> range:
    for place, word in enumerate(words):
        if "closing_condition" in word.tags:
            return range(_first_word(words, place + 1) or len(words), len(words))
        if "condition" in word.tags and place:
            return range(place)
        if "condition" in word.tags:
            pause = next((later for later in range(len(words)) if words[later].tags & {"pause", "ask"}), len(words))
            return range(_first_word(words, pause) or len(words), len(words))
    return range(len(words))


def _mood(words: list[Word], main: range, tags: set[str], setting: _Setting) -> str:
    """One of request, dont, question and statement."""
    first, last = words[main[0]], words[main[-1]]
    second = words[main[1]] if len(main) > 1 else first
    negated = "negation" in first.tags or ("standing" in first.tags and "negation" in second.tags)
    chooses = "contrast" in tags and not negated and not first.tags & {"subject", "determiner", "contrast"}
    if negated or ("inner_negation" in tags and not chooses and not first.tags & {"subject"}):
        offers_another = any("pause" in words[place].tags for place in main) and "use" in tags
        return "request" if offers_another else "dont"
    if "ask" in tags or setting.described:
        return "dont" if "inner_negation" in tags and not chooses else "request"
    if setting.carried:
        return min(setting.carried)
    commands = bool(first.verb) and not first.inflected and "subject" not in first.tags
    if commands and not second.tags & {"copula", "failure"}:
        return "request"
    if setting.question:
        return "question"
    if "standing" in first.tags:
        return "request"
    ends_in_verb = bool(last.verb) and not last.inflected and last.text.endswith("en")  # as German does
    describes = first.inflected or bool(first.tags & {"subject", "determiner", "preposition", "reason"})
    return "statement" if tags & {"copula", "failure"} or (describes and not ends_in_verb) else "request"


def _asked_verbs(words: list[Word], main: range, verbs: list[int], setting: _Setting) -> list[int]:
    """The verbs that say what to do: "run" in "run the build", and "commit" in "make a commit"."""
    if setting.unspaced:
        return verbs
    first = next(
        (place for place in main if not words[place].tags & {"standing", "filler"} or words[place].verb), main[0]
    )
    if "light" in words[first].tags:
        named = [place for place in main[:4] if place > first and (words[place].term or words[place].verb)][:1]
        return [first, *(place for place in named if words[place].verb and not words[place].inflected)]
    if first in verbs:
        return [first]
    return [place for place in verbs if setting.described or words[place].text.endswith("en")][:1]

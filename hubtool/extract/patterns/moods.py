"""Works out what one clause does: whether it asks for something, and for what."""

from itertools import pairwise
from typing import Literal, NamedTuple

from hubtool.extract.language.lexicon import Span, Word

Mood = Literal["request", "dont", "question", "statement"]

BREAKS = frozenset({"pause", "joiner", "then", "reason"})
OPENERS = frozenset({"filler", "ask", "then", "joiner", "pause", "particle", "address"})

_NOUN_MARKS = frozenset({"determiner", "preposition"})
_LESSER = frozenset({"preposition", "contrast"})
_DESCRIBING = frozenset({"subject", "determiner", "preposition", "reason"})
_CONDITIONS = frozenset({"condition", "closing_condition"})
_FROM_ANYWHERE = frozenset({"ask", "standing", "objection", "permission"})  # these count outside the main part too
_SHORT = 7  # words
_NONE: frozenset[str] = frozenset()


class Clause(NamedTuple):
    words: list[Word]  # without "ok, can you" and the like
    spans: list[Span]
    start: int  # in the sentence, with those opening words
    main: range  # the words outside its "before …" or "if …"
    core: range  # of those, the verb and its object
    verb: int  # the place of its first verb, or -1
    mood: Mood
    tags: frozenset[str]  # of its words, and those that data/patterns/routines.toml explains


class Setting(NamedTuple):
    """What the sentence around a clause says about it."""

    question: bool
    described: bool  # it is prose about the person, where "asks for tests" stands for the request itself
    unspaced: bool
    carried: Mood | None  # from the clause that it goes on from


def first_word(words: list[Word], start: int, skipped: frozenset[str] = OPENERS) -> int:
    """The place of the first word from `start` that is no opener, or the number of words."""
    for place in range(start, len(words)):
        if words[place].tags.isdisjoint(skipped):
            return place
    return len(words)


def tags_of(words: list[Word]) -> frozenset[str]:
    return _NONE.union(*[word.tags for word in words])


def read_clause(words: list[Word], spans: list[Span], setting: Setting) -> Clause | None:
    skipped = OPENERS | {"narration"} if setting.described else OPENERS
    first = first_word(words, 0, skipped)
    while first < len(words) and _is_aside(words, first):
        first = first_word(words, first + 1, skipped)
    if first == len(words):
        return None
    every, start = tags_of(words), spans[min(first_word(words, 0, BREAKS), first)][0]
    words, spans = words[first:], spans[first:]
    main = range(len(words)) if every.isdisjoint(_CONDITIONS) else _main(words)
    if not main:
        return None
    tags = tags_of(words[main.start : main.stop]) | (every & _FROM_ANYWHERE)
    verbs = [at for at in main if words[at].verb and (at == 0 or words[at - 1].tags.isdisjoint(_NOUN_MARKS))]
    verb, mood = verbs[0] if verbs else -1, _mood(words, main, tags, setting)
    core = _core(words, main, verb) if not tags.isdisjoint(_LESSER) else main
    marks = [mood, "short"] if len(main) <= _SHORT else [mood]
    marks += ["after_ci"] * any("ci" in word.tags or "passing" in word.tags for word in words[main.stop :])
    marks += ["numbered"] * any(a.term in ("task", "issu") and b.text[1:].isdigit() for a, b in pairwise(words))
    if mood == "request":
        asked = _asked_verbs(words, main, verbs, setting)
        objects = [words[at] for at in core if at not in asked or setting.unspaced]
        marks += [f"^{tag}" for at in asked for tag in words[at].tags]
        marks += [f"={tag}" for tag in tags_of(objects)]
        if sum(word.term[:1].isalpha() or "character" in word.tags for word in words[main.start : main.stop]) == 1:
            marks.append("bare")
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
            return range(first_word(words, place + 1), len(words))
        if "condition" in word.tags and place:
            return range(place)
        if "condition" in word.tags:
            pause = next((at for at, later in enumerate(words) if later.tags & {"pause", "ask"}), len(words))
            return range(first_word(words, pause), len(words))
    return range(len(words))


def _core(words: list[Word], main: range, verb: int) -> range:
    """Up to the first preposition or "instead of" after the verb's object."""
    has_object = False
    for place in main:
        word = words[place]
        if has_object and place > verb and not word.tags.isdisjoint(_LESSER):
            return range(main.start, place)
        has_object = has_object or (place != verb and word.term != "" and "vague" not in word.tags)
    return main


def _mood(words: list[Word], main: range, tags: frozenset[str], setting: Setting) -> Mood:
    first, last = words[main[0]], words[main[-1]]
    second = words[main[1]] if len(main) > 1 else first
    negated = "negation" in first.tags or ("standing" in first.tags and "negation" in second.tags)
    if "inner_negation" in tags and not negated:
        chooses = "contrast" in tags and "pause" in tags
        negated = not chooses and ("subject" not in first.tags or "ask" in tags)
    if negated:
        return "request" if {"pause", "use"} <= tags else "dont"  # "don't use this, use that"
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
    reports = second.text.endswith("ed") and (first.text.endswith("ly") or len(main) == 2)
    describes = first.inflected or reports or not first.tags.isdisjoint(_DESCRIBING)
    ends_in_verb = "fronted" in first.tags and last.text.endswith(("en", "ern", "eln"))
    is_statement = "copula" in tags or "failure" in tags or (describes and not ends_in_verb)
    return "statement" if is_statement else "request"


def _is_infinitive(word: Word) -> bool:
    """German can end a request with its verb."""
    return word.verb != "" and word.text.endswith("en") and word.text != "open"


def _asked_verbs(words: list[Word], main: range, verbs: list[int], setting: Setting) -> list[int]:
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
    return [at for at in verbs if setting.described or _is_infinitive(words[at])][:1]

"""Judges whether a sentence says what it is about."""

import re
from functools import lru_cache

from hubtool.extract.items.wording.tidy import is_whole
from hubtool.extract.language.cues import ACTS, PAUSE, QUOTED, read
from hubtool.text.letters import is_unspaced
from hubtool.text.words import stopwords, terms

AMPLE = 6  # with this much substance, a glance back ("as you suggested") does no harm

_SAYS_NOTHING = frozenset({"vague", "filler", "yes", "later", "ticket", "for_now", "when", "fine", "once"})
_POINTERS = frozenset({"it", "its", "them", "they", "esto", "eso", "isso", "isto", "ca", "cela"})
_PREPOSITIONS = frozenset({"for", "with", "of", "about", "into", "like", "from", "following"})
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
_CONTEXT = re.compile(r"; |；| \(re: ")
_LABEL = re.compile(
    r"\b[Oo]ption [A-E1-9]\b"
    r"|(?:\b(?i:do|for|with|in|at|related to|fix|address|handle|tackle|skip|swap|phase|task|step) [#P]?|^#?|(?<!\w)#)"
    r"(?:(?<=#)\d+|[1-9]|[A-E])(?=$|[,:;+)]|\.\+| (?:and|or|first|too|for|as|then|now|in|I)\b)"
)
_NO_OBJECT = re.compile(r"(?i)(?:rename|change|set) to ")
_UNFINISHED = re.compile(r"(?:\b(?:the|an|and|of|or|with|but)|然[后後])$")


@lru_cache(maxsize=1024)
def substance(text: str) -> float:
    """How many of its words say what a text is about. Code counts double, and a Chinese or Japanese character half."""
    reading, stop = read(text), stopwords()
    empty = {word for cue in reading.cues if cue.classes & _SAYS_NOTHING for word in range(cue.start, cue.end)}
    words = {word for at, word in enumerate(reading.words) if at not in empty and word not in stop} - {PAUSE, QUOTED}
    halves = sum(is_unspaced(word[0]) or word.isdigit() for word in words)
    return len(words) - halves / 2 + 2 * reading.words.count(QUOTED)


def stands_alone(text: str, least: float = 2) -> bool:
    return substance(text) >= least and not dangles(text) and not is_cut_off(text)


def dangles(text: str) -> bool:
    """Whether it names an option by its number, or says "it" or "that" before it has named anything."""
    if _NO_OBJECT.match(text) and substance(text) < AMPLE:
        return True
    reading = read(text)
    for at in range(min(len(reading.words), 12)):
        is_scope = "dont" in reading.head and reading.words[at - 1 : at + 1] == ["for", "this"]
        if _points(reading.words, at) and not is_scope:
            is_later_clause = not {PAUSE, "because", "so"}.isdisjoint(reading.words[:at])
            if (
                at
                and reading.words[at - 1] in _PREPOSITIONS
                and not is_later_clause
                and "and" not in reading.words[:at]
            ):
                return True  # in "add a folder for it", that is not the folder
            needed = 1 if is_later_clause else 2 if reading.words[at] in _POINTERS else 3
            verb = next((cue for cue in reading.cues if cue.start == 0 and cue.classes & ACTS), None)
            named = text[reading.offset(verb.end) if verb and is_later_clause else 0 : reading.offset(at)]
            return substance(named) < needed or names_a_label(text)
    return names_a_label(text)


def _points(words: list[str], at: int) -> bool:
    """The "that" of "skip that for now" points at something. That of "skip that test" does not."""
    if words[at] not in _POINTERS and words[at] not in _DEMONSTRATIVES and words[at] != "both":
        return False
    following = words[at + 1] if at + 1 < len(words) else PAUSE
    if words[at] == "both":
        return following in (PAUSE, "and", "a", "of")
    if words[at] in _POINTERS:
        return following not in ("when", "possible", "fine", "ok", "better", "doesnt", "makes")
    if (
        words[at] == "that"
        and (at > 1 or words[at - 1] in ("remember", "note", "ensure", "mention"))
        and following != PAUSE
    ):
        return following in ("for", "too", "in", "later", "first")  # otherwise it joins two clauses
    return following in (PAUSE, "later", "tomorrow", "back") or following in stopwords()


def glances_back(text: str) -> bool:
    """Whether it leans on something said earlier: "the rest", "this approach", "those files"."""
    reading = read(text)
    near = reading.words[:6] if substance(text) >= AMPLE else reading.words
    if "these" in near or "those" in near:
        return QUOTED not in reading.words and "(" not in text
    is_the_object = any("backward" in cue.classes and cue.start < 3 for cue in reading.cues)
    return "backward" in reading.classes and substance(text) < AMPLE + 2 * is_the_object


def names_a_label(text: str) -> bool:
    """Whether it points into a list that is long gone: "do B", "address 1 first"."""
    return bool(_LABEL.search(text))


def is_cut_off(text: str) -> bool:
    """Half of a wrapped line, or of a quotation."""
    return not is_whole(text) or bool(_UNFINISHED.search(text))


def key_terms(text: str, without: frozenset[str] = frozenset()) -> frozenset[str]:
    """Its terms, apart from those of cues such as "use" and "tomorrow", and of the classes in `without`."""
    reading = read(text)
    for cue in reversed(reading.cues):
        if cue.classes & _SAYS_NOTHING or cue.classes & without:
            text = f"{text[: reading.offset(cue.start)]} {text[reading.offset(cue.end) :]}"
    return terms(text)


def core(text: str) -> str:
    """An item's sentence without its reason and its context."""
    reading = read(_CONTEXT.split(text.rstrip(".。"))[0])
    reason = next((cue for cue in reading.cues if "reason" in cue.classes and cue.start > 1), None)
    return reading.text[: reading.offset(reason.start)].rstrip(" ,，") if reason else reading.text

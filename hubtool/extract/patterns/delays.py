"""Recognises a task that is put off, and a meeting that is cancelled or moved."""

from typing import NamedTuple

from hubtool.extract.language.lexicon import Span, Word
from hubtool.extract.language.tokens import cue_tables
from hubtool.extract.patterns.clauses import read_sentence, tags_of
from hubtool.extract.patterns.keys import terms_of
from hubtool.store.ids import PatternKind
from hubtool.text.words import sentences, shorten

_CUES = frozenset({"later", "future", "for_now", "called_off", "rescheduled"})
_TIMING = _CUES | {"leave", "skip", "day", "filler", "ask", "light", "standing", "expectation"}
_MOST_TERMS = 10


class Delay(NamedTuple):
    kind: PatternKind
    key: str
    name: str


def find_delay(sentence: str, words: list[Word], spans: list[Span], before: str) -> Delay | None:
    """`before` is what the assistant had just said, which names the task in a bare "not now"."""
    tags = tags_of(words)
    if tags.isdisjoint(_CUES):
        return None
    if meeting := _meeting(sentence, words, spans, tags):
        return meeting
    puts_off = "later" in tags or {"leave", "future"} <= tags or {"skip", "for_now"} <= tags
    if not puts_off or "meeting" in tags:
        return None
    offer = sentences(before[-300:].rpartition("\n")[2])[-1:] if before.endswith(("?", "？")) else []
    return _task(sentence, words, spans) or (_task(offer[0], *read_sentence(offer[0])) if offer else None)


def _meeting(sentence: str, words: list[Word], spans: list[Span], tags: frozenset[str]) -> Delay | None:
    """A call, a sync or a review is a meeting only if it is rescheduled, or moved in time."""
    named = cue_tables("en")["meetings"].keys()
    is_timed = "rescheduled" in tags or {"called_off", "day"} <= tags
    if not is_timed and not any("called_off" in word.tags and word.text != "no" for word in words):
        return None
    for place, word in enumerate(words):
        if word.tags & named:
            return Delay("meeting", min(word.tags & named), _meeting_name(sentence[slice(*spans[place])]))
    for place, word in enumerate(words):
        if "meeting" in word.tags or (is_timed and "maybe_meeting" in word.tags):
            first, last = _noun_phrase(words, place)
            kinds = terms_of(other for other in words[first : last + 1] if "meeting" not in other.tags)
            name = _meeting_name(sentence[spans[first][0] : spans[last][1]])
            return Delay("meeting", " ".join(sorted(kinds)) or "meeting", name)
    return None


def _noun_phrase(words: list[Word], place: int) -> tuple[int, int]:
    """The first and last word of "design review" or "call with Mira", given the place of its noun."""
    first = last = place
    while first and place - first < 4 and _is_subject(words[first - 1]):
        first -= 1
    while last + 1 < len(words) and last - place < 2 and _is_subject(words[last + 1]):
        last += 1
    if first == last and last + 2 < len(words) and words[last + 1].text in ("with", "mit", "con", "avec", "com", "de"):
        named = [later for later in range(last + 2, min(last + 4, len(words))) if _is_subject(words[later])]
        last = named[0] if named else last
    return first, last


def _meeting_name(meeting: str) -> str:
    return f"Often cancelled or moved: {meeting}"


def _is_subject(word: Word) -> bool:
    return "character" in word.tags or (word.term != "" and word.tags.isdisjoint(_TIMING))


def _task(sentence: str, words: list[Word], spans: list[Span]) -> Delay | None:
    """The task is named in the part of the sentence that puts it off, or else in the part before."""
    pauses = [place for place, word in enumerate(words) if word.tags & {"pause", "reason"} or word.text == "but"]
    parts = [range(start + 1, end) for start, end in zip([-1, *pauses], [*pauses, len(words)], strict=True)]
    timed = next((part for part in parts if any(words[place].tags & _CUES for place in part)), parts[0])
    for part in (timed, *reversed(parts[: parts.index(timed)]), *parts[parts.index(timed) + 1 :]):
        named = [place for place in part if _is_subject(words[place])]
        found = terms_of(words[place] for place in named)
        verbs = {words[place].term for place in named if words[place].verb and not words[place].inflected}
        if found - verbs and len(found) <= _MOST_TERMS:
            task = sentence[spans[named[0]][0] : spans[named[-1]][1]].replace("`", "")
            return Delay("postponed", " ".join(sorted(found)), f"Keeps being put off: {shorten(task, 70)}")
    return None

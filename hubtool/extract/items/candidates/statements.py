"""Cuts a turn into statements, each of which could become an item."""

import re
from typing import Literal

from msgspec import Struct

from hubtool.extract.items.candidates.offers import is_question
from hubtool.extract.items.wording.tidy import unbulleted
from hubtool.extract.language.cues import ACTS, FRAMES, LEAD_INS, PAUSE, Reading, read
from hubtool.extract.language.pastes import own_sentences

Source = Literal["said", "picked", "named", "numbered", "offer", "intent", "advice", "asked", "answered", "typed"]

CLAUSE_PLACES = 1_000  # a sentence's second clause is this many places after its first
LONGEST_SENTENCE = 700

_STARTERS = FRAMES | {"rule", "dont", "prefer", "decided", "must_do"}
_ASKS_WITHOUT_CUES = re.compile(r"^[¿]|(?:까|까요|나요|가요|냐|\bm[ıiuü])\W*$|\sли\s|^[Cc]zy ")  # other languages
_JOINT = re.compile(
    r"(?i)(?:[ ,;，；、(—–-]|\b(?:and|but|so|then|also|und|aber|y|pero|et|mais|e|mas)\b|另外|还有|還有){1,12}$"
)


class Statement(Struct):
    place: int
    quote: str
    reading: Reading  # of the person's words
    source: Source = "said"
    content: str = ""  # the wording, where it comes from the assistant's side
    asks: bool = False
    listed: bool = False
    heads_a_list: bool = False
    heading: Reading | None = None  # the line above its list, or the question that it answers
    previous: str = ""  # the sentence before it
    following: tuple[str, ...] = ()  # its list if it heads one, else the next sentence on its line


def said(text: str) -> list[Statement]:
    """A statement for each of the person's sentences, or for each clause where a sentence holds several."""
    own = own_sentences(text)
    bare = [unbulleted(sentence) for sentence in own]
    found, heading = [], None
    for place, sentence in enumerate(own):
        if len(sentence) > LONGEST_SENTENCE:
            continue
        listed = len(bare[place]) < len(sentence)
        first, *others = _clauses(read(bare[place]))
        statement = Statement(place, first.text if others else sentence, first, asks=asks(first))
        statement.listed, statement.heading = listed, heading if listed else None
        statement.previous = bare[place - 1] if place else ""
        found.append(statement)
        for number, clause in enumerate(others, 1):
            at = place + number * CLAUSE_PLACES
            found.append(Statement(at, clause.text, clause, asks=asks(clause), previous=found[-1].reading.text))
        is_above_a_list = not listed and any(each != unbulleted(each) for each in own[place + 1 : place + 2])
        if sentence.endswith((":", "：")) or is_above_a_list:
            found[-1].heads_a_list = True
            heading, found[-1].following = first, tuple(_list_below(own[place + 1 :]))
        elif place + 1 < len(own) and (f"{sentence} {own[place + 1]}" in text or sentence + own[place + 1] in text):
            found[-1].following = (own[place + 1],)
    return found


def asks(reading: Reading) -> bool:
    """Whether it is a question, with its mark or without."""
    if is_question(reading.text) or "wonders" in reading.classes or _ASKS_WITHOUT_CUES.search(reading.text):
        return True
    last = reading.cues[-1] if reading.cues else None
    ends_asking = last and "asks" in last.classes and last.end == len(reading.words)
    is_cleft = reading.words[reading.body : reading.body + 2] in (["what", "i"], ["what", "we"])
    return bool(ends_asking) or ("asks" in reading.head and not is_cleft and not reading.lead & FRAMES)


def _list_below(below: list[str]) -> list[str]:
    listed = [bare for sentence in below[:8] if len(bare := unbulleted(sentence)) < len(sentence)]
    return listed if below and unbulleted(below[0]) != below[0] else below[:1]


def _clauses(reading: Reading) -> list[Reading]:
    """Splits before a question, and before a frame or rule that follows a statement complete in itself."""
    is_complete = bool(reading.lead & (FRAMES | {"yes"}) or reading.head & (_STARTERS | ACTS))
    for number, cue in enumerate(reading.cues):
        if not cue.opens or cue.start <= reading.body + 1 or "if" in reading.head:
            continue
        is_asked = "asks" in cue.classes and is_question(reading.text) and "asks" not in reading.head
        if not (is_asked and reading.words[cue.start - 1] == PAUSE) and not (
            is_complete and _starts_anew(reading, number)
        ):
            continue
        start = cue.start
        for earlier in reversed(reading.cues[:number]):
            if earlier.end == start and earlier.classes & LEAD_INS:
                start = earlier.start
        offset = reading.offset(start)
        is_in_brackets = reading.text.count("(", 0, offset) > reading.text.count(")", 0, offset)
        if not is_in_brackets and (first := _JOINT.sub("", reading.text[:offset])):
            return [read(first), *_clauses(read(reading.text[offset:]))]
    return [reading]


def _starts_anew(reading: Reading, number: int) -> bool:
    """ "…, so we can retry" and "…, I don't want two" give a reason, and stay with what they explain."""
    cue = reading.cues[number]
    if not cue.classes & (_STARTERS - {"dont", "should"}) or reading.words[cue.start - 1] == "so":
        return False
    return reading.words[cue.start] not in ("never", "always") or reading.words[cue.start - 1] != PAUSE

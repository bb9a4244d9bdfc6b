"""Cuts what the person typed into statements, each of which could become an item."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from hubtool.extract.evidence import LONGEST_QUOTE
from hubtool.extract.items.quoting import unbulleted
from hubtool.extract.items.stated import asks, is_question, stated_kind
from hubtool.extract.language.cues import ACTS, FRAMES, LEAD_INS, PAUSE, Reading, read
from hubtool.extract.language.pastes import own_sentences
from hubtool.extract.language.wordings import holds, opens, plain

Source = Literal["said", "picked", "named", "numbered", "offer", "reply", "advice", "answered", "typed"]

CLAUSE_PLACES = 1_000  # a sentence's second clause is this many places after its first
WAYS_OF_WORKING = frozenset({"vcs", "testing", "paperwork", "agents", "manner", "craft", "tooling", "instructions"})

_LONGEST_SENTENCE = 700
_STARTERS = FRAMES | {"rule", "dont", "prefer", "decided", "must_do"}
_JOINT = re.compile(
    r"(?i)(?:[ ,;，；、(—–-]|\b(?:and|but|so|then|also|und|aber|y|pero|et|mais|e|mas)\b|另外|还有|還有){1,12}$"
)
_SECTION = re.compile(r"^(?:#{1,4} \S|\*\*[^*\n]{3,60}\*\*:?$)", re.MULTILINE)
_COLON = re.compile(r": |：")


class Statement(Struct):
    place: int
    start: int  # of its quote, in the turn's text
    end: int
    reading: Reading  # of the person's sentence or clause
    asks: bool = False
    listed: bool = False
    heads_a_list: bool = False
    is_doubted: bool = False  # by what stands around it, it may be someone else's or meant for someone else
    heading: Reading | None = None  # the line above its list, or the question that it answers
    source: Source = "said"
    question: str = ""  # the assistant's, which it answers
    option: str = ""  # the assistant's, which it picks


def said(text: str, offset: int = 0) -> list[Statement]:
    """A statement for each of the person's sentences, or for each clause where a sentence holds several."""
    found, end = [], 0
    for place, sentence in enumerate(own_sentences(text)):
        start = max(text.find(sentence, end), 0)
        bare, end = unbulleted(sentence), start + len(sentence)
        for number, clause in enumerate(_clauses(read(bare)) if len(bare) <= _LONGEST_SENTENCE else ()):
            at = text.find(clause.text, start) + offset
            found.append(Statement(place + number * CLAUSE_PLACES, at, at + len(clause.text), clause, asks(clause)))
            found[-1].listed = len(bare) < len(sentence)
    whole = " " * offset + text
    _join_lists(found, whole)
    for statement in _doubted(found, whole):
        statement.is_doubted = True
    return found


def gap(text: str, first: Statement, second: Statement) -> str | None:
    """The white space between two statements. None if something else stands there, other than a bullet."""
    between = text[first.start + len(first.reading.text) : second.start]
    return None if unbulleted(between.lstrip()) else between


def _join_lists(statements: list[Statement], text: str) -> None:
    """A short list is quoted with its heading, and a sentence with one that limits it: "Except for hotfixes."."""
    heading = None
    for before, statement in pairwise(statements):
        if (between := gap(text, before, statement)) is None:
            heading = None
        elif "\n" in between:
            starts = _ends_in_a_colon(before) or (statement.listed and not before.listed)
            heading = before if starts else heading if statement.listed else None
        if heading:
            heading.heads_a_list, statement.heading = True, heading.reading
            if _ends_in_a_colon(heading):
                heading.end = statement.end
        elif between is not None and opens("qualifies", plain(statement.reading.words)):
            before.end = statement.end
    for statement in statements:
        if statement.heads_a_list and statement.end - statement.start > LONGEST_QUOTE:
            statement.end = statement.start + len(statement.reading.text)


def _doubted(statements: list[Statement], text: str) -> Iterator[Statement]:
    """What follows "Write a prompt that says:" or precedes "Is that good advice?", and a pasted document's lines."""
    if len(text) > 600 and len(_SECTION.findall(text)) > 1:
        yield from (each for each in statements if each.listed or not _sounds_typed(each.reading))
    for at, statement in enumerate(statements if len(statements) > 1 else ()):
        colon = _COLON.search(statement.reading.text)
        start = read(statement.reading.text[: colon.start()]) if colon else statement.reading
        is_certain = holds("hands_over", plain(start.words)) and not stated_kind(statement.reading.text)
        if is_certain and statement.asks:
            yield from (each for each in statements[:at] if not _sounds_typed(each.reading))
        if is_certain or _may_hand_over(statement, start):
            yield from _handed_over(statements[at:], text, is_certain)


def _may_hand_over(statement: Statement, start: Reading) -> bool:
    """A colon announces some other text, unless the words before it say otherwise: "My rules:", "Two things:"."""
    if start is not statement.reading:
        is_announcing = bool(start.head & ACTS or start.classes & {"prose", "source"})
    else:
        is_announcing = _ends_in_a_colon(statement) and not statement.listed
    is_own = is_announcing and (holds("own_heading", plain(start.words)) or start.head & {"rule", "dont"})
    return is_announcing and not is_own


def _handed_over(statements: list[Statement], text: str, is_certain: bool) -> Iterator[Statement]:
    """An introduction and its text. That ends with its list, or where the person plainly speaks again."""
    if len(statements) < 2 or gap(text, *statements[:2]) is None:  # what it introduced was set apart, as code is
        return
    yield statements[0]
    for before, statement in pairwise(statements):
        is_new_line = "\n" in text[before.start : statement.start] and not statement.listed
        if is_certain:
            is_own = statement.reading.lead & LEAD_INS and statement.reading.text[0].islower() and is_new_line
            is_own = is_own or (statement is statements[1] and not is_new_line and "standing" in statement.reading.head)
        else:
            is_after_list = is_new_line and statements[1].listed and statement is not statements[1]
            is_own = is_after_list or (_sounds_typed(statement.reading) and not statement.listed)
        if is_own and (statement is not statements[1] or not _ends_in_a_colon(before)):
            return
        yield statement


def _ends_in_a_colon(statement: Statement) -> bool:
    return statement.reading.text.rstrip("*").endswith((":", "："))


def _sounds_typed(reading: Reading) -> bool:
    return bool(reading.lead & (LEAD_INS | {"remind"})) or "standing" in reading.head


def _clauses(reading: Reading) -> list[Reading]:
    """Splits before a question, and before a frame or rule that follows a statement complete in itself."""
    is_complete = bool(reading.lead & (FRAMES | {"yes"}) or reading.head & (_STARTERS | ACTS))
    for number, cue in enumerate(reading.cues):
        if not cue.opens or cue.start <= reading.body + 1 or "if" in reading.head:
            continue
        is_asked = "asks" in cue.classes and is_question(reading.text) and "asks" not in reading.head
        is_asked = is_asked and reading.words[cue.start - 1] == PAUSE and cue.end < len(reading.words)
        if not is_asked and not (is_complete and _starts_anew(reading, number)):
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
    """ "…, so we can retry" gives a reason, and "…and always show it" is part of its order: both stay."""
    cue = reading.cues[number]
    if not cue.classes & (_STARTERS - {"dont", "should"}) or reading.words[cue.start - 1] == "so":
        return False
    if reading.words[cue.start] not in ("never", "always"):
        return not _COLON.search(reading.text, 0, reading.offset(cue.start))
    is_of_working = any(later.classes & WAYS_OF_WORKING for later in reading.cues[number:])
    return is_of_working and reading.words[cue.start - 1] != PAUSE and "once" not in reading.classes

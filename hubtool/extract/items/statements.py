"""Cuts what the person typed into statements, each of which could become an item."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from hubtool.extract.found import LONGEST_QUOTE
from hubtool.extract.items.quoting import unbulleted
from hubtool.extract.items.stated import asks, stated_kind
from hubtool.extract.language.cues import ACTS, FRAMES, LEAD_INS, Reading, read
from hubtool.extract.language.pastes import COLON, own_sentences
from hubtool.extract.language.wordings import holds, opens, plain

Source = Literal["said", "picked", "numbered", "offer", "reply", "answered", "typed"]

CLAUSE_PLACES = 1_000  # a sentence's second clause is this many places after its first
WAYS_OF_WORKING = frozenset({"vcs", "testing", "paperwork", "agents", "manner", "craft", "tooling", "instructions"})

_LONGEST_SENTENCE = 700
_CORRECTS = frozenset({"reproach", "chore", "cut", "momentary"})
_JOINT = re.compile(
    r"(?:[,;]| [-—–])? (?:and|but|also|und|aber|pero|et|mais|mas) (?:also )?|[;:] | [-—–] |，(?:另外|还有|還有)"
)
_SECTION = re.compile(r"^(?:#{1,4} \S|\*\*[^*\n]{3,60}\*\*:?$)", re.MULTILINE)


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
        for number, clause in enumerate(_clauses(bare) if len(bare) <= _LONGEST_SENTENCE else ()):
            at, reading = text.find(clause, start) + offset, read(clause)
            found.append(Statement(place + number * CLAUSE_PLACES, at, at + len(clause), reading, asks(reading)))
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
    """The lines of what is laid out as a document, and a text that is announced, with its introduction."""
    if len(text) > 600 and len(_SECTION.findall(text)) > 1:
        yield from (each for each in statements if each.listed or not _sounds_typed(each.reading))
    for at, (statement, first) in enumerate(pairwise(statements)):
        between = gap(text, statement, first)
        if between is not None and _announces(statement, first, "\n" in between, is_long=at + 2 < len(statements)):
            yield from (statement, first)
            for before, later in pairwise(statements[at + 1 :]):
                is_after_list = first.listed and "\n" in text[before.start : later.start]
                if not later.listed and (is_after_list or _sounds_typed(later.reading)):
                    break
                yield later


def _announces(statement: Statement, following: Statement, ends_line: bool, is_long: bool) -> bool:
    """ "Put this in the README:" and "Turn this into a haiku" do. "My rules:" heads the person's own points."""
    text = statement.reading.text
    colon = COLON.search(text)
    start = read(text[: colon.start()]) if colon else statement.reading
    words = plain(start.words)
    if colon:
        is_heading = _ends_in_a_colon(statement) and not statement.listed
        announces = bool(is_heading or start.head & ACTS or stated_kind(text[colon.end() :]))
    elif start.head & _CORRECTS or start.lead & {"no", "told"} or not stated_kind(following.reading.text):
        announces = False
    else:
        is_order = start.lead or start.head & {"look", *ACTS}
        is_title = text[0].isupper() and text[-1].isalnum() and len(start.words) < 6 and not is_order
        points = holds("points_on", words) or (is_long and holds("points", words))
        announces = (ends_line and is_title) or (points and (ends_line or statement.asks))
    return announces and not (holds("own_heading", words) or start.head & {"rule", "dont"} or stated_kind(text))


def _ends_in_a_colon(statement: Statement) -> bool:
    return statement.reading.text.rstrip("*").endswith((":", "："))


def _sounds_typed(reading: Reading) -> bool:
    return bool(reading.lead & (LEAD_INS | {"remind"})) or "standing" in reading.head


def _clauses(sentence: str) -> list[str]:
    """Splits before a clause that says what it is, as in "commit the fix, but never push to main"."""
    for joint in _JOINT.finditer(sentence):
        first, rest = sentence[: joint.start()], sentence[joint.end() :]
        if (kind := stated_kind(rest)) and kind != stated_kind(sentence) and _stand_apart(first, joint[0], rest):
            return [first, *_clauses(rest)]
    return [sentence]


def _stand_apart(first: str, joint: str, rest: str) -> bool:
    """ "Add a badge and always show it in red" is one order, and "name it: Never log out" gives a name."""
    before, after = read(first), read(rest)
    if ":" in joint:
        return holds("own_heading", plain(before.words)) and "if" not in before.head
    is_complete = before.lead & (FRAMES | {"yes"}) or before.head & (ACTS | {"rule", "dont", "prefer", "decided"})
    is_part = "rule" in after.head and not after.classes & WAYS_OF_WORKING
    return bool(is_complete) and not (is_part or "once" in before.classes or COLON.search(first))

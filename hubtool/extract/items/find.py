"""Finds decisions, preferences and todos in what the person said."""

from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.extract.evidence import evidence
from hubtool.extract.found import Candidate
from hubtool.extract.items import kinds, scorer, wording
from hubtool.extract.items.forms import form_of
from hubtool.extract.items.phrasing import LEAST_SCORED, THIN, item_text, with_topic
from hubtool.extract.items.replies import statements_of
from hubtool.extract.items.statements import Statement
from hubtool.extract.items.substance import AMPLE, substance
from hubtool.extract.language.cues import read
from hubtool.logs.records import Session, Turn
from hubtool.memory.kinds import ItemKind
from hubtool.text.words import terms

THRESHOLD = 0.65  # the score that a statement needs when its words do not say what it is
FURTHER_THRESHOLD = 0.8  # and when its turn already has an item
AMPLE_THRESHOLD = 0.5  # and when it is a proposal that says much
DOUBTFUL_THRESHOLD = 0.75  # and when its sentence says little, or gets to the point late
MOST_ITEMS = 8  # of one turn
MOST_SCORED = 3
PLAIN_STRENGTH = 0.8
RESEND_WITHIN = timedelta(minutes=5)


_POINTING = frozenset({"it", "this", "that"})


class _Scored(NamedTuple):
    plain: ItemKind | None
    score: float
    form: str
    statement: Statement


def find_items(
    session: Session, wanted: Callable[[Turn], bool], weights: scorer.Weights | None = None
) -> list[Candidate]:
    """The items of the turns that are `wanted`. The others are context."""
    weights = scorer.fitted_weights() if weights is None else weights
    turns, found = session.turns, []

    @cache
    def items_at(number: int) -> list[Candidate]:
        return _items(session, number, weights)

    for number, turn in enumerate(turns):
        for item in items_at(number) if wanted(turn) else ():
            soon = [
                other
                for other in range(max(number - 1, 0), min(number + 2, len(turns)))
                if other != number and (other < number or turns[other].at - turn.at <= RESEND_WITHIN)
            ]
            copies = {other: copy for other in soon for copy in items_at(other) if _is_resent(item, copy)}
            if number - 1 not in copies:
                found.append(_merged(item, copies[number + 1]) if copies else item)
    return found


def _items(session: Session, number: int, weights: scorer.Weights) -> list[Candidate]:
    turn, previous = session.turns[number], session.turns[number - 1] if number else None
    items: list[Candidate] = []
    for plain, score, form, statement in _ranked(turn, previous, weights):
        if not plain and (score < (FURTHER_THRESHOLD if items else AMPLE_THRESHOLD) or len(items) >= MOST_SCORED):
            break
        text = item_text(statement, form, turn, previous, bool(plain))
        if not text or any(_repeats(text, item.text) for item in items):
            continue
        if not plain and (score < _needed(text, form, statement) or (items and substance(text) < THIN)):
            continue
        kind = plain or kinds.likely_kind(statement, form)
        if kind == "decision" or (
            kind == "todo" and (substance(text) < LEAST_SCORED or _POINTING & {*read(text).words})
        ):
            text = with_topic(text, session, turn, plain=bool(plain) and kind == "decision")
        if not plain and not statement.content and substance(text) < LEAST_SCORED - (kind == "preference"):
            continue
        text = wording.finished(text)
        source = (evidence(session, turn, statement.quote),)
        strength = round(max(score, PLAIN_STRENGTH) if plain else score, 2)
        owner = kinds.owner_of(statement) if kind == "todo" else ""
        items.append(Candidate(kind, text, source, statement.place, strength, owner, wording.files_in(text)))
    return sorted(items[:MOST_ITEMS], key=lambda item: item.place)


def _ranked(turn: Turn, previous: Turn | None, weights: scorer.Weights) -> list[_Scored]:
    """The statements that could be items: the plain ones first, then by score."""
    statements = statements_of(turn, previous)
    formed = [(each, form) for each in statements if (form := form_of(each, turn))]
    base = scorer.total(scorer.turn_features(turn, statements, previous), weights) if formed else 0
    scored = []
    for statement, form in formed:
        score = scorer.probability(base + scorer.total(scorer.statement_features(statement, form), weights))
        scored.append(_Scored(kinds.plain_kind(statement, form, turn), score, form, statement))
    return sorted(scored, key=lambda each: (not each.plain, -each.score))


def _needed(text: str, form: str, statement: Statement) -> float:
    """The better a sentence would read by itself, the lower the score that it needs."""
    if form == "conclusion" or (substance(text) < THIN and "broad" not in statement.reading.classes):
        return DOUBTFUL_THRESHOLD
    return AMPLE_THRESHOLD if form in ("proposal", "requirement") and substance(text) >= AMPLE else THRESHOLD


def _repeats(text: str, kept: str) -> bool:
    new, old = terms(text), terms(kept)
    return len(new & old) >= 0.8 * min(len(new), len(old)) > 1 or text == kept


def _is_resent(item: Candidate, other: Candidate) -> bool:
    """The same words, or the same with more added."""
    fewer, more = sorted((terms(item.text), terms(other.text)), key=len)
    is_negated = ["negation" in read(each.text).classes for each in (item, other)]
    is_changed = "reversal" in read(max(item, other, key=lambda each: each.evidence[0].at).evidence[0].quote).classes
    return is_negated[0] == is_negated[1] and (
        item.text == other.text or (fewer <= more and len(fewer) >= 3 and not is_changed)
    )


def _merged(item: Candidate, resent: Candidate) -> Candidate:
    return replace(item, text=max(item.text, resent.text, key=len), evidence=item.evidence + resent.evidence)

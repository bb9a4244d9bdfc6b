"""Finds decisions, preferences and todos in what the person said."""

from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.extract import kinds, scorer, wording
from hubtool.extract.evidence import evidence
from hubtool.extract.phrasing import THIN, item_text, with_topic
from hubtool.extract.records import Candidate, ItemKind
from hubtool.extract.replies import statements_of
from hubtool.extract.statements import Statement
from hubtool.extract.text import similarity, terms
from hubtool.logs.records import Session, Turn

THRESHOLD = 0.7  # the score that a statement needs when its words do not say what it is
FURTHER_THRESHOLD = 0.8  # and when its turn already has an item
MOST_ITEMS = 8  # of one turn
MOST_SCORED = 3
PLAIN_STRENGTH = 0.8
RESEND_WITHIN = timedelta(minutes=5)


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
    for number, turn in enumerate(turns):
        if not wanted(turn):
            continue
        items = _items(session, number, weights)
        if items and number and _is_resend(turns[number - 1], turn):
            said = {_gist(item) for item in _items(session, number - 1, weights)}
            items = [item for item in items if _gist(item) not in said]
        if items and number + 1 < len(turns) and _is_resend(turn, turns[number + 1]):
            items = _after_resend(
                items, _items(session, number + 1, weights), turns[number + 1].text.startswith(turn.text)
            )
        found += items
    return found


def _items(session: Session, number: int, weights: scorer.Weights) -> list[Candidate]:
    turn, previous = session.turns[number], session.turns[number - 1] if number else None
    items: list[Candidate] = []
    for plain, score, form, statement in _ranked(turn, previous, weights):
        if not plain and (score < (FURTHER_THRESHOLD if items else THRESHOLD) or len(items) >= MOST_SCORED):
            break
        text = item_text(statement, turn, previous, bool(plain))
        if not text or any(_repeats(text, item.text) for item in items):
            continue
        if items and not plain and wording.substance(text) < THIN:
            continue
        kind = plain or kinds.likely_kind(statement, form)
        text = wording.finished(text if kind == "preference" else with_topic(text, session, turn))
        source = (evidence(session, turn, statement.quote),)
        strength = round(max(score, PLAIN_STRENGTH) if plain else score, 2)
        owner = _owner(statement) if kind == "todo" else ""
        items.append(Candidate(kind, text, source, statement.place, strength, owner, wording.files_in(text)))
    return sorted(items[:MOST_ITEMS], key=lambda item: item.place)


def _ranked(turn: Turn, previous: Turn | None, weights: scorer.Weights) -> list[_Scored]:
    """The statements that could be items: the plain ones first, then by score."""
    statements = statements_of(turn, previous)
    formed = [(each, form) for each in statements if (form := kinds.form_of(each, turn))]
    base = scorer.total(scorer.turn_features(turn, statements, previous), weights) if formed else 0
    scored = []
    for statement, form in formed:
        score = scorer.probability(base + scorer.total(scorer.statement_features(statement, form), weights))
        scored.append(_Scored(kinds.plain_kind(statement, form, turn), score, form, statement))
    return sorted(scored, key=lambda each: (not each.plain, -each.score))


def _repeats(text: str, kept: str) -> bool:
    new, old = terms(text), terms(kept)
    return len(new & old) >= 0.8 * min(len(new), len(old)) > 1 or text == kept


def _is_resend(first: Turn, second: Turn) -> bool:
    if second.at - first.at > RESEND_WITHIN:
        return False
    if first.parent and first.parent == second.parent:
        return True
    return len(first.text) > 8 and similarity(terms(first.text[:600]), terms(second.text[:600])) >= 0.5


def _gist(item: Candidate) -> tuple[str, frozenset[str]]:
    return item.kind, terms(item.text)


def _after_resend(items: list[Candidate], resent: list[Candidate], _: bool) -> list[Candidate]:
    """An item that was sent again cites both turns."""
    again = {_gist(item): item.evidence for item in resent}
    return [replace(item, evidence=item.evidence + again.get(_gist(item), ())) for item in items]


def _owner(statement: Statement) -> str:
    return "user" if statement.reading.classes & {"promise", "must_do", "remind"} else ""

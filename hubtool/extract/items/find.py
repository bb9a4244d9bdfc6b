"""Finds decisions, preferences and todos in what the person said: candidates, then scores, then wording."""

from collections.abc import Callable

from hubtool.agents.session import Session, Turn
from hubtool.extract.evidence import evidence
from hubtool.extract.found import Candidate
from hubtool.extract.items.candidates.replies import statements_of
from hubtool.extract.items.scores.features import statement_features, turn_features
from hubtool.extract.items.scores.forms import owner_of
from hubtool.extract.items.scores.model import Weights, fitted_weights, scores
from hubtool.extract.items.wording.lines import line_for, with_topic
from hubtool.extract.items.wording.tidy import files_in, finished
from hubtool.text.words import terms

MOST_ITEMS = 8  # of one turn
# The log odds that a statement needs by itself:
FURTHER = 1.5  # when its turn already has an item of its kind
STAND_IN = -0.5  # when it has none, but another statement was likelier
FIRST = -9
PLAIN = 0.6  # to be kept although it has few words


def find_items(session: Session, wanted: Callable[[Turn], bool], weights: Weights | None = None) -> list[Candidate]:
    """The items of the turns that are `wanted`. The others are context."""
    pairs = zip([None, *session.turns], session.turns, strict=False)
    weights = weights or fitted_weights()
    return [item for previous, turn in pairs if wanted(turn) for item in _items(session, turn, previous, weights)]


def _items(session: Session, turn: Turn, previous: Turn | None, weights: Weights) -> list[Candidate]:
    if not (statements := statements_of(turn, previous)):
        return []
    features = [statement_features(statement, turn) for statement in statements]
    scored = zip(scores(turn_features(turn, statements, previous), features, weights), statements, strict=True)
    items: list[Candidate] = []
    for rank, (score, statement) in enumerate(sorted(scored, key=lambda pair: -pair[0].margin)):
        is_further = any(item.kind == score.kind or score.kind == "decision" for item in items)
        if score.margin <= 0 or score.alone < (FURTHER if is_further else STAND_IN if rank else FIRST):
            continue
        text = line_for(statement, score.kind, turn, previous, is_plain=score.alone > PLAIN)
        if not text or any(_repeats(text, item.text) for item in items):
            continue
        text = finished(text if score.kind == "preference" else with_topic(text, session, turn))
        owner = owner_of(statement) if score.kind == "todo" else ""
        source = (evidence(session, turn, statement.quote),)
        items.append(Candidate(score.kind, text, source, statement.place, score.strength, owner, files_in(text)))
    return sorted(items[:MOST_ITEMS], key=lambda item: item.place)


def _repeats(text: str, kept: str) -> bool:
    new, old = terms(text), terms(kept)
    return (
        len(new & old) >= 0.8 * min(len(new), len(old)) > 1
        or new == old
        or kept.lower().removesuffix(".") in text.lower()
    )

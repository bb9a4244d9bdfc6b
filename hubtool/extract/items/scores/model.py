"""Scores statements with the weights that scripts/fit_items.py wrote."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from hubtool.store.kinds import ItemKind

# For each feature, log odds in hundredths: that a statement is worth keeping, a preference, a todo; then that its turn
# holds such a statement. The thresholds are part of the turn's bias, so that a sum over zero means yes.
Weights = Mapping[str, tuple[int, ...]]

_NO_WEIGHTS = (0,) * 6


class Score(NamedTuple):
    kind: ItemKind
    margin: float  # over zero, it is kept
    alone: float  # log odds without its turn's, by which a turn's further items are chosen

    @property
    def strength(self) -> float:
        """0.5 at the threshold, and towards 1 the plainer it is."""
        return round(1 / (1 + math.exp(-max(self.margin, -9) / 2)), 2)


def scores(turn: set[str], statements: list[set[str]], weights: Weights) -> list[Score]:
    shared, whole = _total(turn, weights)[:3], _total(turn.union(*statements), weights)[3:]
    found = []
    for features in statements:
        alone = [first + second for first, second in zip(shared, _total(features, weights), strict=False)]
        keep, preference, todo = (first + second for first, second in zip(alone, whole, strict=True))
        if max(preference, todo) <= 0:
            found.append(Score("decision", keep, alone[0]))
        elif todo > preference:
            found.append(Score("todo", todo, max(alone[0], alone[2])))
        else:
            found.append(Score("preference", preference, max(alone[:2])))
    return found


def _total(features: Iterable[str], weights: Weights) -> list[float]:
    return [sum(column) / 100 for column in zip(_NO_WEIGHTS, *filter(None, map(weights.get, features)), strict=True)]


@cache
def fitted_weights() -> Weights:
    lines = (files("hubtool.extract") / "data" / "item_weights.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {feature: tuple(map(int, numbers.split())) for feature, numbers in rows}

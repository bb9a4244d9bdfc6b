"""The linear model that says whether to keep a statement, and as what. It sees nothing of another session."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from hubtool.agents.session import Turn
from hubtool.extract.items.answers import proposal
from hubtool.extract.items.quoting import substance
from hubtool.extract.items.statements import WAYS_OF_WORKING, Statement
from hubtool.extract.language.cues import FRAMES, read
from hubtool.store.ids import ItemKind
from hubtool.text.words import stem, tokens

# For each feature, log odds in hundredths: that a statement is worth keeping, a preference, a todo; then that its turn
# holds such a statement. The thresholds are part of the turn's bias, so that a sum over zero means yes.
Weights = Mapping[str, tuple[int, ...]]

_NO_WEIGHTS = (0,) * 6
_NAME = re.compile(r"`\w|\"\w| [A-Z][a-z]|[a-z][A-Z_]| \d|\w[/.]\w")  # of code, a product or a value
_QUALIFYING = WAYS_OF_WORKING | {"broad", "order", "negation", "contrast", "bug", "pointer", "later", "when", "reason"}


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
    """As scripts/fit_items.py wrote them."""
    lines = (files("hubtool.extract") / "data" / "item_weights.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {feature: tuple(map(int, numbers.split())) for feature, numbers in rows}


def turn_features(turn: Turn, statements: list[Statement], previous: Turn | None) -> set[str]:
    own = sum(len(statement.reading.text) for statement in statements)
    flags = {
        "bias": True,
        "interrupted": turn.interrupted,
        "opens the session": previous is None,
        "mostly pasted": own < len(turn.text) / 2 or turn.pasted,
        "follows a question": "?" in turn.before[-200:] or "？" in turn.before[-200:],
        "only questions": all(statement.asks for statement in statements),
        "ends by asking": statements[-1].asks,
    }
    return {
        *(name for name, holds in flags.items() if holds),
        f"channel:{turn.channel}",
        f"turn size:{(own // 12).bit_length()}",
        f"statements:{len(statements).bit_length()}",
        f"before:{(len(turn.before) // 100).bit_length()}",
        f"after:{(len(turn.after) // 50).bit_length()}",
        *["reply:" + word for word in tokens(turn.after[:100])[:12]],
    }


def statement_features(statement: Statement) -> set[str]:
    reading = statement.reading
    content = proposal(statement.option or statement.question) if statement.option or statement.question else ""
    head = (read(content) if content else reading).head or ("none",)
    frame = min(reading.lead & FRAMES, default="none")
    form = frame if frame != "none" else min(head)
    is_of_working = not reading.classes.isdisjoint(WAYS_OF_WORKING)
    flags = {
        "question": statement.asks,
        "listed": statement.listed,
        "heads a list": statement.heads_a_list,
        "first": statement.place == 0,
        "of working": is_of_working,
        "sets a value": reading.head & {"choose", "alter"} and any(word[0].isdigit() for word in reading.words[2:9]),
        "verdict": "verdict" in reading.classes and len(reading.words) - reading.body <= 5,
        "polished": reading.text[-1:] == "." and reading.text[:1].isupper() and "me" not in reading.classes,
        "procedure": statement.heading and "procedure" in statement.heading.classes,
    }
    return {
        *[name for name, holds in flags.items() if holds],
        f"source:{statement.source}",
        f"size:{len(reading.words).bit_length()}",
        f"substance:{int(substance(content or reading.text)).bit_length()}",
        f"names:{min(len(_NAME.findall(reading.text)), 3)} {is_of_working}",
        *["has:" + name for name in reading.classes],
        *["lead:" + name for name in reading.lead],
        *["head:" + name for name in head],
        *["opens:" + name for cue in reading.cues if cue.opens and cue.start > reading.body for name in cue.classes],
        *[f"pair:{frame} {name}" for name in head],
        *[f"with:{form} {name}" for name in reading.classes & _QUALIFYING],
        *["verb:" + word for word in reading.words[reading.body : reading.body + 1]],
        *["word:" + word for word in map(stem, reading.words)],
    }

"""Scores how likely a statement is worth remembering. scripts/fit_items.py rebuilds the weights."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from hubtool.extract.items.statements import Statement
from hubtool.extract.language.cues import FRAMES, read
from hubtool.logs.records import Turn

_TELLING = frozenset(
    {
        "instructions",
        "testing",
        "paperwork",
        "product",
        "limit",
        "bug",
        "modal",
        "contrast",
        "reason",
        "unsure",
        "for_now",
    }
)

Weights = Mapping[str, float]


def turn_features(turn: Turn, statements: list[Statement], previous: Turn | None) -> list[str]:
    own = sum(len(statement.quote) for statement in statements)
    found = ["bias", f"channel:{turn.channel}", f"turn length:{(own // 24).bit_length()}"]
    found += {f"turn has:{name}" for statement in statements for name in statement.reading.classes}
    flags = {
        "interrupted": turn.interrupted,
        "opens the session": previous is None,
        "mostly pasted": own < len(turn.text) / 2,
        "follows a question": "?" in turn.before[-200:] or "？" in turn.before[-200:],
        "follows a long message": len(turn.before) > 900,
        "only questions": all(statement.asks for statement in statements),
    }
    found += [name for name, holds in flags.items() if holds]
    return found


def statement_features(statement: Statement, form: str) -> list[str]:
    reading = statement.reading
    frame = min(reading.lead & FRAMES, default="none")
    head = read(statement.content).head if statement.content else reading.head
    found = [f"form:{form}", f"source:{statement.source}", f"length:{(len(reading.words) // 3).bit_length()}"]
    found += [f"lead:{name}" for name in reading.lead]
    found += [f"has:{name}" for name in reading.classes & _TELLING]
    for name in head or ("none",):
        found += [f"head:{name}", f"frame and head:{frame} {name}", f"form and head:{form} {name}"]
    flags = {
        "question": statement.asks,
        "listed": statement.listed,
        "first": statement.place == 0,
        "polished": statement.quote[0].isupper() and statement.quote[-1] == "." and "me" not in reading.classes,
    }
    found += [name for name, holds in flags.items() if holds]
    found += [f"verb:{word}" for word in reading.words[reading.body : reading.body + 1]]
    return found + [f"word:{word}" for word in set(reading.words)]


def total(features: Iterable[str], weights: Weights) -> float:
    return sum(filter(None, map(weights.get, features)))


def probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@cache
def fitted_weights() -> Weights:
    lines = (files("hubtool.extract") / "data" / "items" / "weights.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {feature: float(weight) for weight, feature in rows}

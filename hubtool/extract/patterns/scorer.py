"""Scores how likely a group of mentions is to be one habit or rule. scripts/fit_patterns.py rebuilds the weights."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from importlib.resources import files

from hubtool.extract.found import Mention
from hubtool.extract.patterns.described import text_terms
from hubtool.extract.patterns.gist import gist
from hubtool.extract.patterns.groups import PAIR, Group
from hubtool.extract.patterns.routines import PREFIX, routines

_SAMPLE = 60  # of a group's mentions, the latest


class Background:
    """All the mentions, against which a group is or is not chance."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self.in_turn: dict[str, list[Mention]] = {}
        for mention in mentions:
            self.in_turn.setdefault(mention.evidence.turn, []).append(mention)
        self.uses = Counter(term for mention in mentions for term in gist(mention.key).weights)


def features(group: Group, background: Background) -> dict[str, float]:
    sample = list({mention.evidence.turn: mention for mention in group.mentions}.values())[-_SAMPLE:]
    count, said = len(sample), [mention.evidence for mention in sample]
    clauses = [_terms(mention) for mention in sample]
    turns = [{term for other in background.in_turn[source.turn] for term in _terms(other)} for source in said]
    uses = Counter(term for terms in clauses for term in terms)
    routine = routines().get(group.key)
    own = [1.0] if routine else [n / max(background.uses[term], n) for term, n in uses.most_common(2)] or [1.0]
    return {
        "bias": 1.0,
        "routine" if routine else "pair" if group.key.startswith(PAIR) else "alike": 1.0,
        "loose": float(bool(routine and routine.loose)),
        "twice": float(count == 2),
        "turns": math.log(count),
        "share of turns": math.log(count / len(background.in_turn)),
        "sessions": math.log(len({source.session for source in said})),
        "days": math.log(len({source.at.date() for source in said})),
        "hours apart": len({source.at.timestamp() // 3600 for source in said}) / count,
        "clauses agree": _agreement(clauses),
        "turns agree": _agreement(turns),
        "terms in common": math.log1p(sum(2 * n > count for n in uses.values())),
        "clause length": math.log1p(uses.total() / count),
        "turn length": sum(math.log1p(mention.turn_length) for mention in sample) / count,
        "has its terms to itself": sum(own) / len(own),
        "rule": sum(mention.kind == "rule" for mention in sample) / count,
    }


def score(found: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weights.get(name, 0) * value for name, value in found.items())))


@cache
def fitted_weights() -> dict[str, float]:
    lines = (files("hubtool.extract") / "data" / "patterns" / "weights.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {name: float(weight) for weight, name in rows}


def _terms(mention: Mention) -> Collection[str]:
    if mention.key.startswith(PREFIX):
        return text_terms(mention.name) | {mention.key}
    return gist(mention.key).weights


def _agreement(sets: Sequence[Collection[str]]) -> float:
    """The chance that a term of one is also in another."""
    uses = Counter(term for terms in sets for term in terms)
    return sum(n * (n - 1) for n in uses.values()) / max((len(sets) - 1) * uses.total(), 1)

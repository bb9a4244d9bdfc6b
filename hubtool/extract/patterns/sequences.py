"""Finds requests that predictably follow each other."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from hubtool.store.stored import Evidence

_LONGEST_GAP = timedelta(hours=2)
_PREDICTABLE = 0.6  # the share of the first step's occurrences that the second follows
_FEWEST = 3


class Step(NamedTuple):
    """One occurrence of a recurring request."""

    key: str
    name: str
    evidence: Evidence


class Succession(NamedTuple):
    key: str
    name: str
    evidence: list[Evidence]  # of the second step
    predictable: bool


def find_successions(steps: Iterable[Step]) -> list[Succession]:
    """Each pair of requests of which one came straight after the other. `steps` are in the order said."""
    by_session: dict[str, list[Step]] = {}
    totals: Counter[str] = Counter()
    for step in steps:
        by_session.setdefault(step.evidence.session, []).append(step)
        totals[step.key] += 1
    pairs: dict[tuple[str, str], list[tuple[Step, Step]]] = {}
    for session in by_session.values():
        for first, second in pairwise(session):
            if first.key != second.key and second.evidence.at - first.evidence.at <= _LONGEST_GAP:
                pairs.setdefault((first.key, second.key), []).append((first, second))
    found = []
    for keys, seen in pairs.items():
        first, second = seen[0]
        predictable = len(seen) >= max(_FEWEST, _PREDICTABLE * totals[first.key])
        is_forward = len(seen) > len(pairs.get(keys[::-1], ()))
        name = f"{first.name}, then {_in_lower_case(second.name)}"
        found.append(
            Succession(" > ".join(keys), name, [step.evidence for _, step in seen], predictable and is_forward)
        )
    return found


def _in_lower_case(name: str) -> str:
    return name[0].lower() + name[1:] if name[1:2].islower() else name

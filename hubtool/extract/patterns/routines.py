"""Recognises the routines that many developers have. They are data, in data/patterns/routines.toml."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from hubtool.store.kinds import PatternKind

PREFIX = "routine:"  # of a routine's key


class Routine(NamedTuple):
    name: str
    when: list[str]
    kind: PatternKind = "habit"
    advice: str = ""
    loose: bool = False
    standing: bool = False
    leads_to: tuple[str, ...] = ()  # in a turn that asks for one of these routines, it is only a step of that


@cache
def routines() -> dict[str, Routine]:
    """By key."""
    listed = tomllib.loads((files("hubtool.extract") / "data" / "patterns" / "routines.toml").read_text("utf-8"))
    return {PREFIX + name: Routine(**fields) for name, fields in listed.items()}


def is_standing(key: str) -> bool | None:
    """Whether it is a way of working that the agent could follow unasked. None if the key is no routine's."""
    routine = routines().get(key)
    return routine and (routine.standing or routine.kind == "rule")


class _Test(NamedTuple):
    key: str
    needed: list[frozenset[str]]  # one tag of each
    barred: frozenset[str]


@cache
def _tests() -> list[_Test]:
    tests = []
    for key, routine in routines().items():
        for parts in map(str.split, routine.when):
            needed = [frozenset(part.split("|")) for part in parts if part[0] != "-"]
            tests.append(_Test(key, needed, frozenset(part[1:] for part in parts if part[0] == "-")))
    return tests


@cache
def _tests_by_tag() -> dict[str, list[int]]:
    """The places of the tests whose first need a tag meets."""
    places: dict[str, list[int]] = {}
    for place, test in enumerate(_tests()):
        for tag in test.needed[0]:
            places.setdefault(tag, []).append(place)
    return places


@lru_cache(maxsize=4096)
def routine_key(tags: frozenset[str]) -> str:
    """The key of the first routine that a clause with these tags fits, or nothing."""
    by_tag, tests = _tests_by_tag(), _tests()
    for place in sorted([place for tag in tags & by_tag.keys() for place in by_tag[tag]]):
        key, needed, barred = tests[place]
        if tags.isdisjoint(barred) and not any(map(tags.isdisjoint, needed)):
            return key
    return ""

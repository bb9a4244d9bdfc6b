"""The words that narrow a triage: `scope:low-priority project:shop type:todo limit:10`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import get_args

import click

from hubtool.store.kinds import ItemKind, PatternKind
from hubtool.store.state import Memory
from hubtool.text.letters import folded

_KINDS: dict[str, tuple[str, ...]] = {
    **{kind: (kind,) for kind in (*get_args(ItemKind), *get_args(PatternKind))},
    "learning": ("learning", "preference", "rule"),
    "pattern": get_args(PatternKind),
}
_USAGE = "Write scope:recent, scope:low-priority, project:NAME, type:KIND or limit:N."


@dataclass
class Scope:
    low_priority: bool = False
    projects: set[str] = field(default_factory=set)  # none means all
    kinds: set[str] = field(default_factory=set)
    limit: int | None = None

    def holds(self, memory: Memory) -> bool:
        if self.kinds and memory.kind not in self.kinds:
            return False
        return not self.projects or not self.projects.isdisjoint(map(folded, memory.projects))


def parse_scope(arguments: Iterable[str]) -> Scope:
    scope = Scope()
    for word in (word for argument in arguments for word in _words(argument)):
        key, _, value = (part.strip() for part in word.lower().partition(":"))
        if key == "scope" and value in ("recent", "low-priority"):
            scope.low_priority = value == "low-priority"
        elif key == "project" and value:
            scope.projects.add(folded(value))
        elif key == "type":
            if not (kinds := _KINDS.get(value) or _KINDS.get(value.removesuffix("s"))):
                raise click.UsageError(f"{word!r} names no kind. The kinds are {', '.join(_KINDS)}.")
            scope.kinds.update(kinds)
        elif key == "limit":
            if not (value.isdecimal() and len(value) < 10 and int(value)):
                raise click.UsageError(f"{word!r} is not a limit. Write a whole number from 1, such as limit:10.")
            scope.limit = int(value)
        else:
            raise click.UsageError(f"{word!r} is not a scope. {_USAGE}")
    return scope


def _words(argument: str) -> list[str]:
    """Several scopes may come quoted as one argument, and a project's name may hold spaces."""
    words: list[str] = []
    for part in argument.split():
        if words and ":" not in part:
            words[-1] += f" {part}"
        else:
            words.append(part)
    return words

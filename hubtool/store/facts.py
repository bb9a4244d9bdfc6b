"""What is stored beside the memories' histories. The latest of each type and id is the one that holds."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from hubtool.store.ledger import ERASED, UNDECODABLE, Line
from hubtool.store.purge import Erasure


class Fact(Struct, frozen=True, omit_defaults=True):
    """A subclass is part of the file format, under its name in lower case: see docs/architecture.md.

    One that holds words from a log must say where they came from, in fields named `turns` and `session`, so that a
    purge finds it.
    """

    id: str


F = TypeVar("F", bound=Fact)


class Facts:
    """A type is decoded when it is first asked for, so one that nobody knows costs nothing."""

    def __init__(self, stored: Mapping[str, list[tuple[str, Line]]] | None = None, erasure: Erasure | None = None):
        self._stored, self._erasure = stored or {}, erasure or Erasure()
        self._added: list[tuple[str, int, datetime, Fact]] = []
        self._latest: dict[type[Fact], dict[str, Any]] = {}

    def add(self, fact: Fact, writer: str, run: int, at: datetime) -> None:
        self.of(type(fact))[fact.id] = fact
        self._added.append((writer, run, at, fact))

    def of(self, kind: type[F]) -> dict[str, F]:
        """By id. One that was purged takes the earlier ones with it."""
        if kind not in self._latest:
            latest = self._latest[kind] = {}
            for _, line, fact in self._decoded(kind):
                latest.pop(line.id, None)
                if fact:
                    latest[line.id] = fact
        return self._latest[kind]

    def history(self, kind: type[F]) -> list[tuple[str, int, datetime, F]]:
        """Every one, in order, with its writer, run and time."""
        stored = [(writer, line.run, line.at, fact) for writer, line, fact in self._decoded(kind) if fact]
        return stored + [(writer, run, at, fact) for writer, run, at, fact in self._added if isinstance(fact, kind)]

    def _decoded(self, kind: type[F]) -> Iterator[tuple[str, Line, F | None]]:
        decode = msgspec.json.Decoder(kind).decode
        for writer, line in self._stored.get(kind.__name__.lower(), ()):
            is_purged = line.body == ERASED or (self._erasure.ids and line.erased(self._erasure) is not line)
            try:
                yield writer, line, None if is_purged else decode(line.fact())
            except UNDECODABLE:
                continue

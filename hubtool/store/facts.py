"""Small records that are not part of a memory's history. The latest of each type and id is the one that holds."""

from typing import ClassVar, TypeVar

import msgspec
from msgspec import Raw, Struct


class Fact(Struct, frozen=True, omit_defaults=True):
    """A subclass is part of the file format, under its name in lower case: see docs/formats.md.

    One that holds words from a log must say where they came from, in fields named `turns` and `session`, so that a
    purge finds it.
    """

    version: ClassVar[int] = 1

    id: str

    @classmethod
    def type_name(cls) -> str:
        return cls.__name__.lower()


F = TypeVar("F", bound=Fact)


class Facts:
    """Facts as stored. A type is decoded when it is first asked for, so one that nobody knows costs nothing."""

    def __init__(self) -> None:
        self._bodies: dict[tuple[str, int], dict[str, Raw]] = {}
        self._decoded: dict[type[Fact], dict[str, Fact]] = {}

    def load(self, type_name: str, version: int, fact_id: str, body: Raw | None) -> None:
        """A body of None was purged, and takes the earlier ones with it."""
        bodies = self._bodies.setdefault((type_name, version), {})
        bodies.pop(fact_id, None)
        if body is not None:
            bodies[fact_id] = body

    def add(self, fact: Fact) -> None:
        self.of(type(fact))[fact.id] = fact

    def of(self, kind: type[F]) -> dict[str, F]:
        """By id."""
        if kind not in self._decoded:
            decode, found = msgspec.json.Decoder(kind).decode, {}
            for fact_id, body in self._bodies.get((kind.type_name(), kind.version), {}).items():
                try:
                    found[fact_id] = decode(body)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    continue
            self._decoded[kind] = dict(found)
        return self._decoded[kind]  # type: ignore[return-value]

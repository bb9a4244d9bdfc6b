"""The store as bytes: JSON Lines, in a file for each writer, read as one history."""

import codecs
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from io import BytesIO
from typing import NamedTuple, get_args

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from hubtool.errors import HubtoolError
from hubtool.store.events import Entry, Event, Undone
from hubtool.store.purge import Erasure

VERSION = 3
LEDGER_DIR = ".hubtool/ledger"
ERASED = Raw(b"null")
UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

_SOURCES = ("id", "turns", "session")
_DECODERS = {event.__name__.lower(): msgspec.json.Decoder(event) for event in get_args(Event)}


class Line(Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    """The envelope of an event or a fact. It says where the words came from, so that any type can be purged."""

    v: int
    type: str
    run: int
    at: datetime
    id: str = ""
    turns: tuple[str, ...] = ()
    session: str = ""
    body: Raw

    @classmethod
    def of(cls, body: Struct, run: int, at: datetime) -> "Line":
        """A fact's sources stand in the envelope alone."""
        fields = msgspec.to_builtins(body)
        sources = {name: fields[name] for name in _SOURCES if name in fields}
        if not isinstance(body, Event):
            fields = {name: value for name, value in fields.items() if name not in sources}
        return cls(v=VERSION, type=type(body).__name__.lower(), run=run, at=at, body=_raw(fields), **sources)

    def fact(self) -> bytes:
        """The body with its sources, as JSON."""
        sources = msgspec.json.encode({name: getattr(self, name) for name in _SOURCES})
        fields = bytes(self.body)[1:].strip()
        return sources if fields == b"}" else b"%b,%b" % (sources[:-1], fields)

    def event(self) -> Event | None:
        """None for a fact, or a later release's type. Raises one of UNDECODABLE for a damaged body."""
        decoder = _DECODERS.get(self.type)
        return decoder.decode(self.body) if decoder and self.body != ERASED else None

    def erased(self, erasure: Erasure) -> "Line":
        """An event keeps its ids and times. Anything else that a tombstone covers loses its whole body."""
        if event := self.event():
            return self if (left := erasure.erase_event(event)) == event else replace(self, body=_raw(left))
        is_covered = erasure.covers(self.id, self.turns, self.session) or f"{self.type} {self.id}" in erasure.facts
        return replace(self, body=ERASED) if is_covered and self.body != ERASED else self


class Ledger(NamedTuple):
    """Each line comes with its writer, in order, less those of undone runs."""

    entries: list[tuple[str, Entry]]
    facts: dict[str, list[tuple[str, Line]]]  # by type
    runs: dict[str, int]  # each writer's last run
    damaged: list[tuple[str, int]]  # file and line


class _Versioned(Struct):
    v: int


def ledger_file(writer: str) -> str:
    return f"{LEDGER_DIR}/{writer}.jsonl"


def writer_of(name: str) -> str:
    return name.rpartition("/")[2].removesuffix(".jsonl")


def parse_ledger(files: Mapping[str, bytes]) -> Ledger:
    """Merge the writers' files, given by their names in the hub. Damaged lines are skipped."""
    entries: list[tuple[str, Entry]] = []
    facts: list[tuple[str, Line]] = []
    ledger = Ledger([], {}, {}, [])
    for name, content in files.items():
        writer, last = writer_of(name), 0
        for number, text, line, event in _lines(content):
            if line and event:
                entries.append((writer, Entry(line.run, line.at, event)))
            elif line:
                facts.append((writer, line))
            elif (version := _version(text)) > VERSION:
                raise HubtoolError(
                    f"{name}:{number} was written by a newer hubtool (ledger version {version}; "
                    f"this one reads up to {VERSION}). Upgrade hubtool on this machine."
                )
            else:
                ledger.damaged.append((name, number))
            last = max(last, line.run) if line else last
        if last:
            ledger.runs[writer] = last
    undone = {(writer, entry.event.run) for writer, entry in entries if isinstance(entry.event, Undone)}
    ledger.entries.extend(pair for pair in sorted(entries, key=_order) if (pair[0], pair[1].run) not in undone)
    for writer, fact in sorted(facts, key=_order):
        if (writer, fact.run) not in undone:
            ledger.facts.setdefault(fact.type, []).append((writer, fact))
    return ledger


def is_damaged(text: bytes) -> bool:
    """Whether a line is no whole entry of this release or a newer one."""
    return any(not line for _, _, line, _ in _lines(text)) and _version(text) <= VERSION


def appended(content: bytes, lines: Iterable[Line]) -> bytes:
    added = msgspec.json.Encoder().encode_lines(lines)
    torn = added and content and not content.endswith(b"\n")
    return content + b"\n" + added if torn else content + added


def erased(content: bytes, erasure: Erasure) -> bytes:
    """`content` without the words that the tombstones cover. Every other line keeps its bytes."""
    texts = content.split(b"\n")
    for number, _, line, _ in _lines(content):
        if line and (left := line.erased(erasure)) is not line:
            texts[number - 1] = msgspec.json.encode(left)
    return b"\n".join(texts)


def _lines(content: bytes) -> Iterator[tuple[int, bytes, Line | None, Event | None]]:
    decode = msgspec.json.Decoder(Line).decode
    for number, text in enumerate(BytesIO(content.removeprefix(codecs.BOM_UTF8)), 1):
        if not text.isspace():
            try:
                line = decode(text)
                yield (number, text, line, line.event()) if line.v == VERSION else (number, text, None, None)
            except UNDECODABLE:
                yield number, text, None, None


def _order(pair: tuple[str, Entry | Line]) -> tuple[int, str]:
    return pair[1].run, pair[0]


def _version(text: bytes) -> int:
    try:
        return msgspec.json.decode(text, type=_Versioned).v
    except UNDECODABLE:
        return 0


def _raw(body: object) -> Raw:
    return Raw(msgspec.json.encode(body))

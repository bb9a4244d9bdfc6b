"""What has been read of each log. It is stored with the results of that reading, so the two cannot part."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property

from msgspec import Struct

from hubtool.agents.discover import LogFile
from hubtool.store.facts import Fact, Facts
from hubtool.store.ids import opaque_key
from hubtool.store.ledger import Ledger

_KEY = len(opaque_key(""))


class LogRead(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    size: int  # at which nothing in it was left to read; 0 if something was
    turns: str = ""  # the keys of the turns that this run read, joined
    passed_over: bool = False  # its turns from before the run's `start` are left for a backfill


class Read(Fact, frozen=True):
    """One run's reading. These add up: none replaces another."""

    logs: dict[str, LogRead] = {}  # by the key of the log's name
    start: datetime | None = None  # of a hub's first window
    until: datetime | None = None  # the end of the window, unless it was under the floor
    declined: bool = False  # the person does not want what was passed over


class Progress(Struct, dict=True):
    """All the readings together."""

    runs: int  # tells the state of the ledger that it comes from
    start: datetime | None = None  # None before the first run
    ends: list[datetime] = []  # of the windows so far
    sizes: dict[str, set[int]] = {}  # by log; copies on two machines may differ in length
    passed_over: dict[str, datetime] = {}  # by log
    turns: list[str] = []  # joined keys
    declined: bool = False

    @classmethod
    def of(cls, ledger: Ledger, now: datetime) -> "Progress":
        """Every machine's, less a first run whose clock was ahead."""
        progress = cls(sum(ledger.runs.values()))
        for *_, read in Facts(ledger.facts).history(Read):
            if read.start is None or read.start <= now:
                progress._add(read)
        return progress

    def _add(self, read: Read) -> None:
        if read.start:
            self.start = min(read.start, self.start or read.start)
        self.declined |= read.declined
        if read.until:
            self.ends.append(read.until)
        for key, log in read.logs.items():
            self.sizes.setdefault(key, set()).add(log.size)
            self.turns.append(log.turns)
            if log.passed_over and read.start:
                self.passed_over[key] = min(read.start, self.passed_over.get(key, read.start))

    @cached_property
    def _turn_keys(self) -> set[str]:
        joined = "".join(self.turns)
        return {joined[index : index + _KEY] for index in range(0, len(joined), _KEY)}

    def has_read(self, turn_id: str) -> bool:
        return opaque_key(turn_id) in self._turn_keys

    def is_finished(self, file: LogFile) -> bool:
        return file.size in self.sizes.get(opaque_key(file.key), ())

    def unfinished(self, files: Sequence[LogFile]) -> list[LogFile]:
        return [file for file in files if file.size and not self.is_finished(file)]

    def last_end(self, limit: datetime) -> datetime | None:
        """The latest moment, up to `limit`, at which a window ended."""
        return max((end for end in self.ends if end <= limit), default=None)


def joined_keys(turn_ids: Iterable[str]) -> str:
    return "".join(map(opaque_key, turn_ids))

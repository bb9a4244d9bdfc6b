"""What the hooks have told each session, so that nothing is said twice. Kept on this machine; holds ids, not words."""

# pathlib and contextlib are slow to import.
# ruff: noqa: PTH103, PTH108, PTH118, PTH119, PTH120, PTH123, PTH204, PTH208

import os
import zlib
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from hubtool.environment import now

if TYPE_CHECKING:
    from hubtool.hub.location import Hub

KEPT_DAYS = 30

_FOLDER = "told"
_RESET = "reset"  # in place of a hook's name: the agent no longer has what came before


class Told(NamedTuple):
    day: str
    hook: str
    key: str


class Listener:
    """A session, or one of its subagents, which has not heard what the session was told."""

    def __init__(self, state_dir: str, session: str, subagent: str = "") -> None:
        self._folder, self._is_known = os.path.join(state_dir, _FOLDER), bool(session)
        self._name = checksum(session) + (subagent and f"-{checksum(subagent)}")
        self._file = os.path.join(self._folder, f"{self._name}.txt")

    def told(self) -> list[Told]:
        """What it still has before it."""
        told = _read(self._file) if self._is_known else []
        return told[max((place + 1 for place, one in enumerate(told) if one.hook == _RESET), default=0) :]

    def note(self, hook: str, keys: Iterable[str]) -> bool:
        """False if it could not be kept."""
        return self._is_known and _append(self._file, hook, keys)

    def start_afresh(self) -> None:
        """Its context is new or was compacted, which is also the occasion to drop the old sessions.

        Some clients report a subagent's compaction as the session's, so a session's subagents start afresh with it.
        """
        oldest = (now() - timedelta(days=KEPT_DAYS)).timestamp()
        for path in _files(self._folder):
            try:
                if self._is_known and os.path.basename(path).startswith(self._name):
                    _append(path, _RESET, ["-"])
                elif os.path.getmtime(path) < oldest:
                    os.unlink(path)
            except OSError:
                pass


def checksum(text: str) -> str:
    content = text.encode(errors="replace")
    return f"{zlib.crc32(content):08x}{zlib.adler32(content):08x}"


def told_lately(hub: "Hub") -> Iterator[list[Told]]:
    """For each session, all that it was told in the last `KEPT_DAYS` days."""
    first, today = str(hub.context.today - timedelta(days=KEPT_DAYS)), str(hub.context.today)
    for path in sorted(_files(os.path.join(hub.state_dir, _FOLDER))):
        yield [told for told in _read(path) if told.hook != _RESET and first < told.day <= today]


def _append(path: str, hook: str, keys: Iterable[str]) -> bool:
    """In one write, so that hooks which run side by side need no lock."""
    if lines := "".join(f"{now().date()} {hook} {key}\n" for key in keys):
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "ab") as file:
                file.write(lines.encode(errors="replace"))
        except OSError:
            return False
    return True


def _read(path: str) -> list[Told]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            rows = [line[:-1].split(" ", 2) for line in file if line.endswith("\n")]
    except OSError:
        return []
    return [Told(*row) for row in rows if len(row) == 3 and len(row[0]) == len("2026-03-10")]


def _files(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []

"""What every agent's reader shares. A reader is a record, so reading can stop and resume as its log grows."""

import hashlib
import unicodedata
from datetime import UTC, datetime
from typing import Any, ClassVar

import msgspec
from msgspec import Struct

from hubtool.logs.jsonl import RowDecoder
from hubtool.logs.records import Channel, Session, Signal, SignalKind, Task, Turn
from hubtool.logs.redact import redact

LONGEST_TURN = 200_000  # characters; the middle of a longer paste is left out
LONGEST_BEFORE = 2_500
LONGEST_AFTER = 600
LONGEST_SIGNAL = 600
_MARGIN = 4_000  # text is cut with this much to spare, redacted, and cut again, so that no secret is halved


class Reader(Struct):
    """Builds one session from the lines of its log. An agent's subclass adds `owns` and `take`."""

    agent: ClassVar[str]
    decoder: ClassVar[RowDecoder[Any]]

    session: Session
    lines: int = 0
    damaged: int = 0  # lines that were lost in whole or in part
    understood: int = 0  # rows of the conversation
    foreign: int = 0  # rows of no known shape
    branch: str = ""
    last_reply: str = ""
    interrupted: bool = False

    @staticmethod
    def owns(name: str) -> bool:
        """Whether a file of this name is one of this agent's logs."""
        raise NotImplementedError

    def take(self, row: Any) -> None:
        """Read one decoded row."""
        raise NotImplementedError

    def feed(self, line: bytes) -> None:
        self.lines += 1
        try:
            row = self.decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            rows, lost = self.decoder.salvage(line)
            self.damaged += lost
            for row in rows:
                self.take(row)
        else:
            self.take(row)

    def pause(self) -> None:
        """Make the reader fit to store."""
        self.last_reply = _ending(self.last_reply)

    def add_turn(self, turn_id: str | None, timestamp: str | None, channel: Channel, text: str) -> Turn | None:
        at = parse_time(timestamp)
        if at is None:
            self.damaged += 1
            return None
        turn = Turn(turn_id or unnamed_id(timestamp, text), at, channel, shortened(text), self.lines)
        turn.branch, turn.before, turn.interrupted = self.branch, _ending(self.last_reply), self.interrupted
        self.session.turns.append(turn)
        self.last_reply, self.interrupted = "", False
        return turn

    def add_reply(self, text: str) -> None:
        if not self.last_reply and self.session.turns and not self.session.turns[-1].after:
            self.session.turns[-1].after = opening(text, LONGEST_AFTER)
        self.last_reply = text

    def add_signal(self, kind: SignalKind, timestamp: str | None, text: str = "", tasks: tuple[Task, ...] = ()) -> None:
        if (at := parse_time(timestamp)) and (text or kind == "tasks"):
            self.session.signals.append(Signal(kind, at, opening(text, LONGEST_SIGNAL), list(tasks)))

    def set_place(self, folder: str | None, branch: str | None) -> None:
        """A session belongs to the folder it started in; its branch can change."""
        if folder and not self.session.folder:
            self.session.folder, self.session.in_repository = folder, bool(branch) and branch != "HEAD"
        if branch:
            self.branch = "" if branch == "HEAD" else opening(branch, 200)


def parse_time(timestamp: str | None) -> datetime | None:
    try:
        at = datetime.fromisoformat(timestamp or "")
    except ValueError:
        return None
    return (at if at.tzinfo else at.replace(tzinfo=UTC)) if 1971 < at.year < 3000 else None


def unnamed_id(timestamp: str | None, text: str) -> str:
    """The id of a turn whose row has none."""
    return "queue-" + hashlib.sha256(f"{timestamp}\n{text}".encode()).hexdigest()[:16]


def opening(text: str, length: int) -> str:
    return _safe(text[: length + _MARGIN])[:length].strip()


def shortened(text: str) -> str:
    if len(text) <= LONGEST_TURN:
        return _safe(text)
    return f"{opening(text, LONGEST_TURN // 2)}\n[…]\n{_ending(text, LONGEST_TURN // 2 - 5)}"


def _ending(text: str, length: int = LONGEST_BEFORE) -> str:
    return _safe(text[-length - _MARGIN :])[-length:].strip()


def _safe(text: str) -> str:
    """Redacted, with each accent joined to its letter: macOS can give "é" as two characters."""
    return redact(unicodedata.normalize("NFC", text))

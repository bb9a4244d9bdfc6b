"""What every agent's reader shares. A reader is a record, so reading can stop and resume as its log grows."""

import hashlib
import re
import unicodedata
from datetime import UTC, datetime
from typing import Any, ClassVar

import msgspec
from msgspec import Struct

from hubtool.agents.jsonl import RowDecoder
from hubtool.agents.redact import redact
from hubtool.agents.session import Channel, Command, Place, Reply, ReplyKind, Session, Signal, SignalKind, Task, Turn
from hubtool.agents.words import without_injected
from hubtool.agents.work import commit_message, pull_request_text

LONGEST_TURN = 200_000  # characters; the middle of a longer paste is left out
LONGEST_BEFORE = 2_500
LONGEST_AFTER = 600
LONGEST_SIGNAL = 600
LONGEST_REPLY = 30_000
_SHORTEST_REPLY = 30  # bytes; less is a passing remark
_MARGIN = 400  # text is cut with this much to spare, redacted, and cut again, so that no secret is halved
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class ShellCall(Struct, omit_defaults=True, gc=False):
    """A command that waits for its result, with what it would put on record."""

    text: str
    commit: str = ""
    pull_request: str = ""

    @classmethod
    def of(cls, command: str) -> "ShellCall":
        written = (commit_message(command), pull_request_text(command))
        return cls(clipped(command, 2_500, 500), *(text and opening(text, LONGEST_REPLY) for text in written))


class Parser(Struct):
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
    closing: int | None = None  # the number of the reply that nothing has followed yet
    copying: bool = False  # the row in hand is a fork's copy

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
        self.last_reply, self.interrupted, self.closing = "", False, None
        return turn

    def add_reply(self, timestamp: str | None, text: str) -> None:
        """The assistant's message to the person."""
        if text == self.last_reply:  # Codex repeats the last one when it stops
            return
        if not self.last_reply and self.session.turns and not self.session.turns[-1].after:
            self.session.turns[-1].after = opening(text, LONGEST_AFTER)
        self.last_reply = text
        self.carry_on()
        if len(text[:_SHORTEST_REPLY].encode()) >= _SHORTEST_REPLY and (reply := self.keep("reply", timestamp, text)):
            reply.closing, self.closing = True, len(self.session.replies) - 1

    def carry_on(self) -> None:
        """The assistant did something more, so its last reply closed nothing."""
        if self.closing is not None:
            self.session.replies[self.closing].closing, self.closing = False, None

    def keep(self, kind: ReplyKind, timestamp: str | None, text: str) -> Reply | None:
        if not (at := parse_time(timestamp)) or not (text := opening(without_injected(text), LONGEST_REPLY)):
            return None
        reply = Reply(kind, at, text, self.lines, self.last_turn, copied=self.copying)
        self.session.replies.append(reply)
        return reply

    def add_command(
        self, call_id: str, timestamp: str | None, call: ShellCall, output: str, failed: bool, tool: str = ""
    ) -> None:
        if not (at := parse_time(timestamp)):
            return
        output = clipped(_COLOUR.sub("", without_injected(output)), 600, 400)
        self.session.commands.append(
            Command(call_id, at, call.text, output, failed, self.lines, self.last_turn, tool, self.copying)
        )
        if call.commit and not failed:
            self.add_signal("commit", timestamp, call.commit.partition("\n")[0])
            self.keep("commit", timestamp, call.commit)
        if call.pull_request and not failed:
            self.keep("pull_request", timestamp, call.pull_request)

    @property
    def last_turn(self) -> str:
        return self.session.turns[-1].id if self.session.turns else ""

    def add_signal(self, kind: SignalKind, timestamp: str | None, text: str = "", tasks: tuple[Task, ...] = ()) -> None:
        if (at := parse_time(timestamp)) and (text or kind == "tasks"):
            self.session.signals.append(Signal(kind, at, opening(text, LONGEST_SIGNAL), list(tasks)))

    def set_place(self, folder: str | None, branch: str | None, timestamp: str | None, moved: bool = False) -> None:
        if branch:
            self.branch = "" if branch == "HEAD" else opening(branch, 200)
        places = self.session.places
        if folder and not places:
            self.session.folder, self.session.in_repository = folder, bool(self.branch)
        if folder and (moved or not places or places[-1].folder != folder):
            places.append(Place(folder, self.lines, parse_time(timestamp), self.branch if branch else "", moved))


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
    return clipped(text, LONGEST_TURN // 2, LONGEST_TURN // 2)


def clipped(text: str, head: int, tail: int) -> str:
    """Without the middle, if it is longer than `head` and `tail` together."""
    if len(text) <= head + tail:
        return _safe(text)
    return f"{opening(text, head)}\n[…]\n{_ending(text, tail - 5)}"


def _ending(text: str, length: int = LONGEST_BEFORE) -> str:
    return _safe(text[-length - _MARGIN :])[-length:].strip()


def _safe(text: str) -> str:
    """Redacted, with each accent joined to its letter: macOS can give "é" as two characters."""
    return redact(unicodedata.normalize("NFC", text))

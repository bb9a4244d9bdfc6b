"""What every agent's parser shares: it streams a log's rows, and builds one redacted session from them."""

import codecs
import hashlib
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, BinaryIO, ClassVar, NamedTuple

import msgspec

from hubtool.agents.discover import LogFile
from hubtool.agents.jsonl import RowDecoder
from hubtool.agents.redact import redact
from hubtool.agents.session import (
    Answer,
    Channel,
    Command,
    Place,
    Reply,
    ReplyKind,
    Session,
    Signal,
    SignalKind,
    Task,
    Turn,
)
from hubtool.agents.words import is_own_denial, own_words, split_pastes, without_injected
from hubtool.agents.work import commit_message, only_looks, plan_title, pull_request_text

LONGEST_LINE = 32 * 2**20  # bytes; a longer line is skipped and counted as damaged
LONGEST_TURN = 200_000  # characters; the middle of a longer paste is left out
LONGEST_BEFORE = 2_500
LONGEST_AFTER = 600
LONGEST_SIGNAL = 600
LONGEST_REPLY = 30_000
_LONGEST_OUTPUT = 1_000
_SHORTEST_REPLY = 30  # bytes; less is a passing remark, unless the assistant stops there
_MARGIN = 400  # text is cut with this much to spare, redacted, and cut again, so that no secret is halved
_BUFFER = 2**18
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[\\/]")


class Unreadable(Exception):
    """The log is left unread. The message says why."""


class UnknownVersion(Unreadable):
    """A later hubtool may read it."""


class ShellCall(NamedTuple):
    """A command as the assistant gave it, not yet redacted."""

    id: str
    text: str
    folder: str = ""
    tool: str = ""  # as in `Command.tool`


class Parser:
    """An agent's subclass gives `decoder` and `take`; or `read`, if its log is not one file of JSON Lines."""

    decoder: ClassVar[RowDecoder[Any]]

    def __init__(self, log: LogFile) -> None:
        self.log = log
        self.session = Session(log.name.partition(".")[0], log.agent, log.name, key=log.key)
        self.lines = 0
        self.damaged = 0  # lines that were lost in whole or in part
        self.understood = 0  # rows of the conversation
        self.foreign = 0  # rows of no known shape
        self.folder = self.branch = self.last_reply = ""
        self.interrupted = False
        self.copying = False  # the row in hand is a fork's copy
        self.closing: Reply | None = None  # the reply that nothing has followed yet

    def read(self) -> None:
        """Raises OSError or Unreadable."""
        for line in lines_of(self.log.path):
            self.feed(line)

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

    def add_turn(self, turn_id: str | None, timestamp: str | None, channel: Channel, text: str) -> Turn | None:
        if not text:
            return None
        if (at := parse_time(timestamp)) is None:
            self.damaged += 1
            return None
        typed, pasted = split_pastes(text)
        turn = Turn(turn_id or unnamed_id(timestamp, text), at, channel, shortened(typed), self.lines)
        turn.branch, turn.before, turn.interrupted = self.branch, _ending(self.last_reply), self.interrupted
        turn.pasted, turn.copied = [shortened(paste) for paste in pasted], self.copying
        self.session.turns.append(turn)
        self.last_reply, self.interrupted, self.closing = "", False, None
        return turn

    def add_prompt(self, turn_id: str | None, timestamp: str | None, *blocks: str) -> None:
        self.closing = None
        self.add_turn(turn_id, timestamp, "prompt", own_words(blocks, "prompt")[1])

    def add_refusal(self, turn_id: str | None, timestamp: str | None, tool: str, reason: str) -> None:
        """The person would not let a tool run, and may have said why."""
        self.interrupted = True
        if turn := self.add_turn(turn_id, timestamp, *own_words([reason], "rejection")):
            turn.tool = tool

    def add_answers(self, turn_id: str | None, timestamp: str | None, answers: list[Answer]) -> None:
        lines = "\n".join(f"Q: {answer.question} A: {answer.answer}" for answer in answers)
        if turn := self.add_turn(turn_id, timestamp, "answer", lines):
            turn.answers = answers

    def add_reply(self, timestamp: str | None, text: str) -> None:
        """The assistant's message to the person."""
        if text == self.last_reply or not text.strip():  # Codex repeats the last one when it stops
            return
        if not self.last_reply and self.session.turns and not self.session.turns[-1].after:
            self.session.turns[-1].after = opening(without_injected(text), LONGEST_AFTER)
        self.last_reply = text
        self.carry_on()
        if (not _is_short(text) or " " in text or "：" in text) and (reply := self.keep("reply", timestamp, text)):
            reply.closing, self.closing = True, reply

    def carry_on(self) -> None:
        """The assistant did something more, so its last reply closed nothing."""
        if reply := self.closing:
            reply.closing, self.closing = False, None
            if _is_short(reply.text) and self.session.replies[-1] is reply:
                self.session.replies.pop()

    def keep(self, kind: ReplyKind, timestamp: str | None, text: str) -> Reply | None:
        if not (at := parse_time(timestamp)) or not (text := reply_text(text)):
            return None
        reply = Reply(kind, at, text, self.lines, self.last_turn, copied=self.copying)
        self.session.replies.append(reply)
        return reply

    def add_plan(self, timestamp: str | None, plan: str) -> None:
        """A plan that the person approved."""
        self.add_signal("plan", timestamp, plan_title(plan))
        self.keep("plan", timestamp, plan)

    def add_command(self, call: ShellCall, timestamp: str | None, output: str, failed: bool) -> None:
        if not (at := parse_time(timestamp)) or is_own_denial(output):
            return
        is_content = not failed and len(output) > _LONGEST_OUTPUT and only_looks(call.text)  # says nothing of the run
        output = "" if is_content else without_injected(output)
        output = clipped(_COLOUR.sub("", output) if "\x1b" in output else output, _LONGEST_OUTPUT - 400, 400)
        command = Command(call.id, at, clipped(call.text, 2_500, 500), output, failed, self.lines, self.last_turn)
        command.tool, command.copied, command.folder = call.tool, self.copying, self.absolute(call.folder)
        self.session.commands.append(command)
        if not failed and (commit := commit_message(call.text)):
            self.add_signal("commit", timestamp, commit.partition("\n")[0])
            self.keep("commit", timestamp, commit)
        if not failed and (pull_request := pull_request_text(call.text)):
            self.keep("pull_request", timestamp, pull_request)

    def add_edits(self, timestamp: str | None, paths: Iterable[str]) -> None:
        for path in filter(None, paths):
            self.add_signal("edit", timestamp, self.absolute(path))

    def add_tasks(self, timestamp: str | None, tasks: Iterable[tuple[str | None, str | None]]) -> None:
        """The assistant's whole to-do list: each task with its status."""
        listed = [
            Task(opening(text, LONGEST_SIGNAL), status in ("completed", "done")) for text, status in tasks if text
        ]
        if at := parse_time(timestamp):
            self.session.signals.append(Signal("tasks", at, "", listed, self.lines))

    def add_signal(self, kind: SignalKind, timestamp: str | None, text: str) -> None:
        if text and (at := parse_time(timestamp)):
            self.session.signals.append(Signal(kind, at, opening(text, LONGEST_SIGNAL), line=self.lines))

    def set_place(self, folder: str | None, branch: str | None = None, *, moved: bool = False) -> None:
        if branch:
            self.branch = "" if branch == "HEAD" else opening(branch, 200)
        places, self.folder = self.session.places, folder or self.folder
        if folder and not places:
            self.session.folder, self.session.in_repository = folder, bool(self.branch)
        if folder and (moved or not places or places[-1].folder != folder):
            places.append(Place(folder, self.lines, self.branch if branch else "", moved))

    def rewind(self, line: int) -> None:
        """The person went back to before this line."""
        self.session.take_back(range(line, self.lines + 1))
        self.last_reply, self.closing, self.interrupted = "", None, False

    def absolute(self, path: str) -> str:
        if not self.folder or _ABSOLUTE.match(path):
            return path
        return self.folder if path in ("", ".") else f"{self.folder}/{path.removeprefix('./')}"

    @property
    def last_turn(self) -> str:
        return self.session.turns[-1].id if self.session.turns else ""


def lines_of(path: str) -> Iterator[bytes]:
    """The last may be half written."""
    with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
        if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Unreadable("it is UTF-16 text; save it as UTF-8")
        if not path.lower().endswith(".zst"):
            yield from _lines(file)
            return
        import zstandard

        try:
            stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield from _lines(io.BufferedReader(stream))
        except zstandard.ZstdError as error:
            raise Unreadable(str(error)) from None


def _lines(file: BinaryIO) -> Iterator[bytes]:
    while line := file.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            while line and not line.endswith(b"\n"):
                line = file.readline(2**20)
            line = b"too long"
        yield line


def answer_to(question: str, said: str, options: Sequence[tuple[str, str]], header: str = "") -> list[Answer]:
    """The answer, unless it is empty. `options` are the labels that were offered, each with its description."""
    text = shortened(split_pastes(without_injected(said))[0].strip())
    offered = {opening(label, 300): opening(description, 300) for label, description in options}
    picked = text in offered or all(part in offered for part in text.split(", "))
    return [Answer(shortened(question), text, opening(header, 80), picked, offered.get(text, ""), offered)] * bool(text)


def parse_time(timestamp: str | None) -> datetime | None:
    try:
        at = datetime.fromisoformat(timestamp or "")
    except ValueError:
        return None
    return (at if at.tzinfo else at.replace(tzinfo=UTC)) if 1971 < at.year < 3000 else None


def unnamed_id(timestamp: str | None, text: str) -> str:
    """The id of a turn whose row has none."""
    return "queue-" + hashlib.sha256(f"{timestamp}\n{text}".encode()).hexdigest()[:16]


def reply_text(text: str) -> str:
    """A long one keeps its end, where it says what is still open."""
    return clipped(without_injected(text), LONGEST_REPLY - 3_000, 3_000).strip()


def opening(text: str, length: int) -> str:
    return _safe(text[: length + _MARGIN])[:length].strip()


def shortened(text: str) -> str:
    return clipped(text, LONGEST_TURN // 2, LONGEST_TURN // 2)


def clipped(text: str, head: int, tail: int) -> str:
    """Without the middle, if it is longer than `head` and `tail` together."""
    if len(text) <= head + tail:
        return _safe(text)
    return f"{opening(text, head)}\n[…]\n{_ending(text, tail - 5)}"


def _is_short(text: str) -> bool:
    return len(text[:_SHORTEST_REPLY].encode()) < _SHORTEST_REPLY


def _ending(text: str, length: int = LONGEST_BEFORE) -> str:
    return _safe(text[-length - _MARGIN :])[-length:].strip()


def _safe(text: str) -> str:
    """Redacted, with each accent joined to its letter: macOS can give "é" as two characters."""
    return text and redact(unicodedata.normalize("NFC", text))

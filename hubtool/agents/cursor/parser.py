"""Reads Cursor's transcripts. They have no row ids, tool results or folder, and times only to the minute."""

import os
import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

from msgspec import Raw, Struct

from hubtool.agents.discover import LogFile
from hubtool.agents.jsonl import RowDecoder, decoded
from hubtool.agents.parser import Parser, UnknownVersion, unnamed_id
from hubtool.agents.words import own_words

_CLIENTS_OWN = ("Implement the plan as specified", "Briefly inform the user about the task result")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_TIME = re.compile(
    rf"<timestamp>\w+, (?P<month>{'|'.join(_MONTHS)})\w* (?P<day>\d+), (?P<year>\d+),? (?:at )?"
    r"(?P<hour>\d+):(?P<minute>\d+)\s?(?P<half>[AP]M)? \(UTC(?:(?P<sign>[+-])(?P<hours>\d+):?(?P<minutes>\d\d)?)?\)"
)
_USUAL_PARENTS = re.compile(
    r"(?:([a-z])-)?(users|home)-([^-]+)-((?:(?:projects?|code|src|dev|work|git|github|repos?|documents|desktop)-)*)",
    re.IGNORECASE,
)


class _Input(Struct):
    path: str | None = None
    working_directory: str | None = None
    target_directory: str | None = None


class _Block(Struct):
    type: str | None = None
    text: str | None = None
    input: Raw = Raw()


class _Message(Struct):
    content: list[_Block] | str | None = None


class _Row(Struct):
    type: str | None = None
    role: str | None = None
    message: _Message | None = None


class CursorParser(Parser):
    decoder = RowDecoder(_Row, '{"role"')

    def __init__(self, log: LogFile) -> None:
        super().__init__(log)
        self.minute = datetime.fromtimestamp(log.modified_ns // 10**9 - 1, UTC)  # until a row gives one
        self.seen: Counter[str] = Counter()
        self.queries = self.unmarked = 0  # of the rows in the person's place
        self.paths: list[str] = []  # that its tools were given

    def read(self) -> None:
        slug, _, inner = Path(self.log.path).as_posix().rpartition("/agent-transcripts/")
        if "subagents/" not in inner:
            super().read()
            if self.unmarked and not self.queries:
                raise UnknownVersion("no prompt is marked as the person's")
            self.lines = 0
            self.set_place(_workspace(slug.rpartition("/")[2], self.paths))

    def take(self, row: _Row) -> None:
        content = row.message.content if row.message else None
        if row.role not in ("user", "assistant") or content is None:
            self.foreign += row.type != "turn_ended"
            return
        self.understood += 1
        blocks = [_Block("text", content)] if isinstance(content, str) else content
        text = "\n".join(block.text for block in blocks if block.type == "text" and block.text)
        if row.role == "user":
            self._prompt(text)
            return
        self.add_reply(self._timestamp, text.replace("[REDACTED]", "").strip())  # stands for hidden reasoning
        for block in blocks:
            if block.type == "tool_use":
                self.carry_on()
                given = decoded(block.input, _Input)
                self.paths += filter(None, (given.working_directory, given.target_directory, given.path))

    def _prompt(self, text: str) -> None:
        context, tag, rest = text.partition("<user_query>")
        self.queries, self.unmarked = self.queries + bool(tag), self.unmarked + (not tag)
        said = own_words([rest.rpartition("</user_query>")[0]], "prompt")[1]
        minute = _time_in(context)
        self.minute = minute or self.minute
        if not said.startswith(_CLIENTS_OWN):
            mark = minute.isoformat() if minute else said  # what stays the same if the row is rewritten, or moves
            self.seen[mark] += 1
            self.add_turn(unnamed_id(self.session.id, f"{mark} {self.seen[mark]}"), self._timestamp, "prompt", said)

    @property
    def _timestamp(self) -> str:
        """The line keeps the rows of one minute in order."""
        return (self.minute + timedelta(microseconds=self.lines)).isoformat()


def _time_in(text: str) -> datetime | None:
    if not (found := _TIME.search(text)):
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"] == "PM") if found["half"] else int(found["hour"])
    with suppress(ValueError, OverflowError):
        offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
        day = (int(found["year"]), _MONTHS.index(found["month"]) + 1, int(found["day"]))
        return datetime(*day, hour, int(found["minute"]), tzinfo=timezone(-offset if found["sign"] == "-" else offset))
    return None


def _workspace(slug: str, paths: list[str]) -> str:
    """The folder that the slug spells in dashes: one that a tool worked in, else one on this disk, else a guess."""
    wanted = _dashed(slug)
    for path in dict.fromkeys(paths):
        ends = (end.start() for end in re.finditer(r"[/\\]|$", path))
        if named := next((path[:end] for end in ends if end and _dashed(path[:end]) == wanted), ""):
            return named
    is_windows = os.name == "nt" and slug[1:2] == "-"
    folder, rest = _on_disk(Path(f"{slug[0]}:/"), slug[2:]) if is_windows else _on_disk(Path("/"), slug)
    if rest and len(folder.parts) <= 2 and (usual := _USUAL_PARENTS.match(slug)):
        parents = [f"{usual[1]}:" if usual[1] else "", usual[2], usual[3], *usual[4].split("-")[:-1]]
        return "/".join([*parents, slug[usual.end() :]])
    return str(folder / rest)


def _on_disk(folder: Path, slug: str) -> tuple[Path, str]:
    """The deepest folder under this one that the slug starts with, and the rest of the slug."""
    found, words = [(folder, slug)], re.findall("[A-Za-z0-9]+", slug)
    with suppress(OSError):
        for child in sorted(folder.iterdir()) if words else ():
            name = _dashed(child.name)
            if name and f"{_dashed(slug)}-".startswith(f"{name}-") and child.is_dir():
                found.append(_on_disk(child, "-".join(words[name.count("-") + 1 :])))
    return min(found, key=lambda each: len(each[1]))


def _dashed(path: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", path.lower()))


PARSER = CursorParser

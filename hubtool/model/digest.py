"""The text that a model gets, within a hard cap."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

import msgspec

from hubtool.hub.known_patterns import KnownPattern
from hubtool.logs.records import Turn
from hubtool.logs.redact import redact
from hubtool.memory.ids import short_hash
from hubtool.model.answer import INSTRUCTIONS, SCHEMA
from hubtool.model.turns import Citable, short_id
from hubtool.model.verify_patterns import is_open_to_turns
from hubtool.terminal import printable
from hubtool.text.words import shorten

MOST_TOKENS = 40_000

_BYTES_PER_TOKEN = 3  # ids, code and Chinese are denser than the four of English prose
_CALL_TOKENS = 2_000  # left free for what a client adds to the request
_MOST_PATTERN_BYTES = 12_000
_SHORT_REPLY = 160  # characters; such a turn needs the offer that it answers
_OFFER, _GLIMPSE = 800, 160  # characters of the assistant's
_CUT = " […] "
_FILE_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\S)")


class _Trim(NamedTuple):
    """The characters that stay of each paste, and of a turn."""

    paste: int
    turn: int


_TRIMS = (None, _Trim(600, 6_000), _Trim(100, 1_500))


class Digest(NamedTuple):
    text: str
    turns: list[str]  # the ids of those that it shows
    days_left_out: list[date]  # in whole or in part

    @property
    def tokens(self) -> int:
        return -(-_size(self.text) // _BYTES_PER_TOKEN)


def build_digest(turns: Sequence[Citable], patterns: Iterable[KnownPattern], remembered: Collection[str]) -> Digest:
    """Over the cap, pastes are trimmed; then the oldest days go; and if one day is too much, its oldest turns."""
    head = _head(patterns)
    room = (MOST_TOKENS - _CALL_TOKENS) * _BYTES_PER_TOKEN - _size(head)
    for trim in _TRIMS:
        blocks = _newest_within(room, turns, trim, remembered)
        if len(blocks) == len(turns):
            break
    left_out = {each.turn.at.date() for each in turns if each not in blocks}
    shown = [each for each in turns if each.turn.at.date() not in left_out] or list(reversed(blocks))
    sections: dict[str, list[str]] = {}
    for each in shown:
        sections.setdefault(_heading(each), []).append(blocks[each])
    body = "".join(heading + "".join(section) for heading, section in sections.items())
    return Digest(head + (body or "\nNone.\n"), [each.turn.id for each in shown], sorted(left_out))


def _head(patterns: Iterable[KnownPattern]) -> str:
    live = sorted(filter(is_open_to_turns, patterns), key=lambda pattern: -pattern.occurrences)
    lines = [f"{each.known.id}: {_inert(shorten(redact(each.known.text), 160))}\n" for each in live]
    fitting = sum(1 for size in accumulate(map(_size, lines)) if size <= _MOST_PATTERN_BYTES)
    known = "".join(lines[:fitting]) or "None.\n"
    schema = msgspec.json.encode(SCHEMA).decode()
    return f"# Instructions\n\n{INSTRUCTIONS}\n\n# Schema\n\n{schema}\n\n# Known patterns\n\n{known}\n# Turns\n"


def _newest_within(
    room: int, turns: Sequence[Citable], trim: _Trim | None, remembered: Collection[str]
) -> dict[Citable, str]:
    blocks = {}
    following: dict[str, str] = {}  # under each heading, the assistant's words that open the next turn
    for each in reversed(turns):
        heading = _heading(each)
        before, after = _assistant_words(each.turn, following.get(heading, ""))
        block = _block(each, before, after, trim, each.turn.id in remembered)
        room -= _size(block) + (0 if heading in following else _size(heading))
        if room < 0:
            break
        blocks[each] = block
        following[heading] = before
    return blocks


def _heading(each: Citable) -> str:
    session = each.session
    about = shorten(redact(": ".join(filter(None, (session.project, session.title)))), 160)
    return _inert(f"\n## {each.turn.at.date()}, session {short_hash(session.id, length=4)}, {about}\n")


def _block(each: Citable, before: str, after: str, trim: _Trim | None, is_remembered: bool) -> str:
    """Said text is indented, so none of it can pass for a heading or another turn."""
    turn = each.turn
    said = _ends("".join(_trimmed(each, trim.paste)), trim.turn) if trim else turn.text
    lines = [f"\n[{short_id(turn.id)}]{' remembered' if is_remembered else ''}"]
    for speaker, words in (("assistant", before), ("person", said), ("assistant", after)):
        if words:
            lines.append(f"{speaker}: " + "\n  ".join(line for line in words.splitlines() if line.strip()))
    return _inert("\n".join(lines) + "\n")


def _assistant_words(turn: Turn, following: str) -> tuple[str, str]:
    """A form's answers bring their own questions. Otherwise, the shorter the turn, the more it leans on the offer."""
    if turn.answers:
        return "", ""
    is_short = len(turn.text) <= _SHORT_REPLY
    length = _OFFER if is_short else _GLIMPSE
    before = turn.before if len(turn.before) <= length else "…" + turn.before[-length:].split(" ", 1)[-1]
    needs_reply = is_short and turn.before and not following.startswith(turn.after)
    return before, shorten(turn.after, _GLIMPSE) if needs_reply else ""


def _trimmed(each: Citable, paste: int) -> Iterator[str]:
    text, position = each.turn.text, 0
    if each.turn.answers:
        yield text
        return
    for start, end in each.own:
        yield _ends(text[position:start], paste) + text[start:end]
        position = end
    yield _ends(text[position:], paste)


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length + len(_CUT) else text[: length // 2] + _CUT + text[-(length // 2) :]


def _size(text: str) -> int:
    return len(text.encode())


def _inert(text: str) -> str:
    """An agent that is given `@notes.txt` attaches that file. It passes over the full-width sign."""
    return _FILE_MENTION.sub("＠", printable(text))

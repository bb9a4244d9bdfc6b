"""The text that a model gets, one batch of turns within a hard cap, and the ids by which it cites them."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple

import msgspec

from hubtool.agents.redact import admit
from hubtool.agents.session import Session, Turn
from hubtool.extract.citations import Citable, Dropped
from hubtool.model.answer import SCHEMA
from hubtool.store.events import Evidence
from hubtool.store.ids import short_hash
from hubtool.terminal import printable
from hubtool.text.words import shorten

MOST_TURNS = 150  # shown in a batch, so that the answer fits its own limit

_BYTES_PER_TOKEN = 3  # ids, code and Chinese are denser than the four of English prose
_SHORT_REPLY = 160  # characters; such a turn needs the offer that it answers
_BARE_REPLY = 40  # and such a turn also needs what the assistant made of it
_OFFER, _GLIMPSE, _PASTE, _TURN, _WORDABLE = 600, 160, 200, 3_000, 800  # characters that stay of each
_CUT = " […] "
_FILE_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\S)")
_ACKNOWLEDGEMENT = re.compile(
    r"(?:(?:ok|okay|k|thanks?|thank you|thx|great|nice|cool|perfect|done|continue|go on|keep going|resume|retry"
    r"|try again|please|danke|weiter|merci|gracias|obrigad[oa]|好的?|继续|繼續|谢谢|謝謝|계속|続けて)\W*)+",
    re.IGNORECASE,
)
_PUTS_A_CHOICE = re.compile(r"\?(?![\w.:])|？|recommend|suggest|propos|option \w\b|\bif you\b", re.IGNORECASE)


class Wordable(NamedTuple):
    """A learning or a record, for the model to word."""

    id: str
    kind: str
    text: str
    source: str  # where else its facts may come from


class Recurring(NamedTuple):
    """What a turn can be one more instance of: a pattern, or a preference that has been said once."""

    id: str
    kind: str
    name: str
    occurrences: int
    evidence: Sequence[Evidence]
    is_live: bool = True


class Citables:
    """The wanted turns of some sessions, in time order. A turn that two logs hold counts once."""

    def __init__(self, sessions: Sequence[Session], is_wanted: Callable[[Turn], bool]) -> None:
        found = {
            turn.id: Citable(s, n) for s in reversed(sessions) for n, turn in enumerate(s.turns) if is_wanted(turn)
        }
        self.all = sorted(found.values(), key=lambda each: each.turn.at)
        self._by_id = {name: each for each in self.all for name in (short_id(each.turn.id), each.turn.id.lower())}

    def find(self, cited: str) -> Citable:
        if found := self._by_id.get(bare_id(cited)):
            return found
        raise Dropped("unknown_turn")


class Batch(NamedTuple):
    text: str
    turns: Sequence[Citable]  # those that it covers, of which bare acknowledgements are not shown

    @property
    def tokens(self) -> int:
        return -(-_size(self.text) // _BYTES_PER_TOKEN)


def short_id(turn_id: str) -> str:
    """Made from the turn's id alone, so it holds whatever the window and the clock."""
    return f"u{short_hash(turn_id, length=7)}"


def bare_id(cited: str) -> str:
    return cited.strip(" []#^").lower()


def build_batch(
    turns: Sequence[Citable],
    known: Collection[Recurring],
    remembered: Collection[str],
    wordables: Mapping[str, Sequence[Wordable]],
    most_tokens: int,
) -> Batch:
    """As many of the first `turns` as fit, and always one. `wordables` are by the turn that they follow."""
    size = most_tokens * _BYTES_PER_TOKEN * 19 // 20  # the rest is for what a client adds to the request
    head = _head(known, size // 10)
    room = whole = size - _size(head)
    sections: dict[str, list[str]] = {}
    covered = shown = 0
    for each in turns:
        turn, heading = each.turn, _heading(each)
        if turn.id in remembered or turn.id in wordables or not _is_acknowledgement(turn):
            block = _block(each, turn.id in remembered, wordables.get(turn.id, ()))
            needed = _size(block) + (0 if heading in sections else _size(heading))
            if shown and (needed > room or shown == MOST_TURNS):
                break
            if needed > whole:
                block = block.encode()[: whole - _size(heading) - 1].decode(errors="ignore") + "\n"
            sections.setdefault(heading, []).append(block)
            room, shown = room - needed, shown + 1
        covered += 1
    body = "".join(heading + "".join(section) for heading, section in sections.items())
    return Batch(head + (body or "\nNone.\n"), turns[:covered])


def _head(known: Collection[Recurring], room: int) -> str:
    live = sorted((each for each in known if each.is_live), key=lambda each: -each.occurrences)
    lines = [f"{each.id}: {_inert(shorten(admit(each.name), 120))} ({each.occurrences}x)\n" for each in live]
    fitting = sum(1 for size in accumulate(map(_size, lines)) if size <= room)
    listed = "".join(lines[:fitting]) or "None.\n"
    schema = msgspec.json.encode(SCHEMA).decode()
    instructions = (files(__package__) / "data" / "instructions.md").read_text("utf-8")
    return f"# Instructions\n\n{instructions}\n# Schema\n\n{schema}\n\n# Known patterns\n\n{listed}\n# Turns\n"


def _is_acknowledgement(turn: Turn) -> bool:
    is_bare = len(turn.text) <= 30 and _ACKNOWLEDGEMENT.fullmatch(turn.text.strip())
    return bool(is_bare) and not _PUTS_A_CHOICE.search(turn.before[-_OFFER:])


def _heading(each: Citable) -> str:
    session = each.session
    about = shorten(admit(": ".join(filter(None, (session.project, session.title)))), 160)
    return _inert(f"\n## {each.turn.at.date()}, session {short_hash(session.id, length=4)}, {about}\n")


def _block(each: Citable, is_remembered: bool, wordables: Sequence[Wordable]) -> str:
    """Said text is indented, so none of it can pass for a heading or another turn."""
    lines = [f"\n[{short_id(each.turn.id)}]{' remembered' if is_remembered else ''}"]
    worded = ((f"{each.kind} {each.id}", shorten(each.text, _WORDABLE)) for each in wordables)
    for speaker, words in (*_exchange(each), *worded):
        if words.strip():
            lines.append(f"{speaker}: " + "\n  ".join(line.strip() for line in words.splitlines() if line.strip()))
    return _inert("\n".join(lines) + "\n")


def _exchange(each: Citable) -> Iterator[tuple[str, str]]:
    """A form's answers bring their own questions. Otherwise, the shorter the turn, the more it leans on the offer."""
    turn, position = each.turn, 0
    for answer in turn.answers:
        yield "assistant", _ends(answer.question, _OFFER)
        yield "person", _ends(answer.answer, _TURN)
        yield "meaning", shorten(answer.detail, _GLIMPSE)
    if turn.answers:
        return
    is_reply = len(turn.text) <= _SHORT_REPLY and bool(_PUTS_A_CHOICE.search(turn.before[-_OFFER:]))
    length = _OFFER if is_reply else _GLIMPSE
    if is_reply or _BARE_REPLY // 4 < len(turn.text) <= _OFFER:  # "commit" needs no context, and nor does an essay
        yield "assistant", turn.before if len(turn.before) <= length else "…" + turn.before[-length:].split(" ", 1)[-1]
    said: list[str] = []
    for start, end in [*each.own, (len(turn.text), len(turn.text))]:
        if any(map(str.isalnum, pasted := turn.text[position:start])):
            yield "person", _ends("\n".join(said), _TURN)
            yield "pasted", _ends(" ".join(pasted.split()), _PASTE)
            said = []
        said.append(turn.text[start:end])
        position = end
    yield "person", _ends("\n".join(said), _TURN)
    following = each.session.turns[each.number + 1 : each.number + 2]
    if is_reply and len(turn.text) <= _BARE_REPLY and not any(later.before == turn.after for later in following):
        yield "assistant", shorten(turn.after, _GLIMPSE)


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length + len(_CUT) else text[: length // 2] + _CUT + text[-(length // 2) :]


def _size(text: str) -> int:
    return len(text.encode())


def _inert(text: str) -> str:
    """An agent that is given `@notes.txt` attaches that file. It passes over the full-width sign."""
    return _FILE_MENTION.sub("＠", printable(text))

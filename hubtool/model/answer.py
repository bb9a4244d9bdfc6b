"""What a call of a model gives back, and the shape of the answer in it."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from hubtool.store.ids import ItemKind

LONGEST_ANSWER = 1_000_000  # bytes
MOST_ANSWER_TOKENS = 8_000
CUT_OFF = "the answer was cut off at the output limit"

SaidKind = Literal["rule", "habit", "postponed", "meeting"]  # of a pattern


class Reply(NamedTuple):
    content: bytes = b""
    error: str = ""  # why there is no answer; a failed call can still have cost something
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    fits: int | None = None  # if the prompt was too long for the model, about how many tokens would do


def timed_out(seconds: float) -> Reply:
    return Reply(error=f"no answer within {seconds:g} seconds (timeout_seconds under [model] sets the timeout)")


class Topic(Struct):
    turn: str
    text: str


class Item(Struct):
    turn: str
    quote: str
    kind: ItemKind
    text: str = ""
    owner: str | None = ""


class Citation(Struct):
    turn: str
    quote: str


class Pattern(Struct, kw_only=True):
    id: str | None = ""
    name: str | None = ""
    kind: SaidKind = "habit"
    turns: list[Citation]


class Wording(Struct):
    id: str
    text: str


@dataclass
class Answer:
    """Well formed, and not yet verified."""

    items: list[Item] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    wordings: list[Wording] = field(default_factory=list)
    withdraw: list[str] = field(default_factory=list)
    malformed: int = 0  # entries that did not fit the schema

    @property
    def cited(self) -> list[str]:
        citations = (citation for pattern in self.patterns for citation in pattern.turns)
        entries: list[Item | Topic | Citation] = [*self.items, *self.topics, *citations]
        return [*(entry.turn for entry in entries), *self.withdraw]


class InvalidAnswer(Exception):
    """The message says what is wrong with it."""


class _Lists(Struct):
    items: list[msgspec.Raw] | None = None
    topics: list[msgspec.Raw] | None = None
    patterns: list[msgspec.Raw] | None = None
    wordings: list[msgspec.Raw] | None = None
    withdraw: list[msgspec.Raw] | None = None


def _object(**properties: object) -> dict[str, Any]:
    """With every key required and no other allowed, as servers' strict modes demand."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _list_of(**properties: object) -> dict[str, Any]:
    return {"type": "array", "items": _object(**properties)}


def _one_of(*values: str) -> dict[str, Any]:
    """None may be empty, or Gemini refuses the schema."""
    return {"type": "string", "enum": list(values)}


_TEXT = {"type": "string"}
SCHEMA = _object(
    items=_list_of(
        turn=_TEXT,
        quote=_TEXT,
        kind=_one_of("decision", "preference", "todo"),
        text=_TEXT,
        owner=_one_of("none", "user", "assistant"),
    ),
    patterns=_list_of(
        id=_TEXT,
        name=_TEXT,
        kind=_one_of("rule", "habit", "postponed", "meeting"),
        turns=_list_of(turn=_TEXT, quote=_TEXT),
    ),
    withdraw={"type": "array", "items": _TEXT},
    topics=_list_of(turn=_TEXT, text=_TEXT),
    wordings=_list_of(id=_TEXT, text=_TEXT),
)

_Entry = TypeVar("_Entry")
_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>|\[/THINK]")  # some templates leave out the opening tag


def parse_answer(content: bytes) -> Answer:
    """The JSON object in `content`, whatever stands around it. One bad entry does not spoil the others."""
    if len(content) > LONGEST_ANSWER:
        raise InvalidAnswer(f"the answer is longer than {LONGEST_ANSWER:,} bytes")
    if not content.strip():
        raise InvalidAnswer("the answer is empty")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidAnswer("the answer is not UTF-8 text") from None
    lists = _decode(text)
    if lists == _Lists():
        raise InvalidAnswer("the answer has none of the keys items, topics and patterns")
    answer = Answer()

    def fitting(entries: list[msgspec.Raw] | None, kind: type[_Entry]) -> list[_Entry]:
        found = []
        for raw in entries or ():
            with suppress(msgspec.DecodeError):
                found.append(msgspec.json.decode(raw, type=kind))
        answer.malformed += len(entries or ()) - len(found)
        return found

    answer.items, answer.topics = fitting(lists.items, Item), fitting(lists.topics, Topic)
    answer.patterns, answer.wordings = fitting(lists.patterns, Pattern), fitting(lists.wordings, Wording)
    answer.withdraw = fitting(lists.withdraw, str)
    return answer


def _decode(text: str) -> _Lists:
    """A model's reasoning may stand first, and hold braces. So may a quote hold the tag that ends it."""
    cause: object = "it ends inside its reasoning"
    for part in _END_OF_THOUGHT.split(text, maxsplit=1)[1:] + [text] * (not text.lstrip().startswith("<think")):
        try:
            return msgspec.json.decode(part[max(part.find("{"), 0) : part.rfind("}") + 1 or None], type=_Lists)
        except (msgspec.DecodeError, RecursionError) as error:
            cause = error
    raise InvalidAnswer(f"the answer is not the JSON that was asked for: {cause}")

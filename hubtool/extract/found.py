"""What extraction finds. All text is plain, on one line, and not yet escaped for markdown."""

from msgspec import Struct

from hubtool.agents.session import Session, Turn
from hubtool.store.events import Evidence
from hubtool.store.ids import ItemKind, PatternKind
from hubtool.store.state import Memory

LONGEST_QUOTE = 300


def evidence(session: Session, turn: Turn, quote: str) -> Evidence:
    """`quote` is part of the turn's text. A long one is cut at a word, and stays exact."""
    if len(quote) > LONGEST_QUOTE:
        space = quote.rfind(" ", LONGEST_QUOTE // 2, LONGEST_QUOTE + 1)
        quote = quote[: space if space > 0 else LONGEST_QUOTE]
    return Evidence(turn.id, turn.at, turn.project or session.project, quote, session.id, session.stored_log, turn.line)


class Candidate(Struct, frozen=True):
    """An item found in a turn."""

    kind: ItemKind
    text: str  # a run of its quote's words, or an answer with what it answers
    evidence: tuple[Evidence, ...]  # the first is the turn in which it was said
    place: int  # tells apart the items of one turn: the number of its sentence or answer
    strength: float  # 0 to 1
    owner: str = ""  # of a todo: "user" or a name
    files: tuple[str, ...] = ()  # files that it names, relative to the project's root where that is known


class Mention(Struct, frozen=True):
    """A clause that could be one occurrence of a pattern. Mentions are kept between runs so that counts build up."""

    kind: PatternKind
    key: str  # what it is about, in a normal form
    name: str  # what a pattern made of such mentions would be called
    evidence: Evidence
    turn_length: int = 0  # in characters


class Known(Struct, frozen=True):
    """A memory that is already in the hub, whether hubtool or someone else wrote it."""

    id: str
    kind: str  # empty for a pattern that someone else wrote
    text: str  # an item's sentence or a pattern's name
    key: str = ""  # a pattern's Mention.key; empty when someone else wrote it
    detail: str = ""  # the rest of an entry that someone else wrote
    project: str = ""
    evidence: tuple[Evidence, ...] = ()
    owner: str = ""  # of a todo

    @classmethod
    def of(cls, memory: Memory) -> "Known":
        key, owner = memory.remembered.key, memory.remembered.owner
        return cls(memory.id, memory.kind, memory.text, key, "", memory.project, tuple(memory.evidence), owner)


class Recurrence(Struct, frozen=True):
    """Mentions of one thing: new evidence for a known pattern, or a new pattern."""

    kind: PatternKind
    key: str
    name: str
    evidence: tuple[Evidence, ...]  # one for each turn, oldest first
    known: str = ""  # the id of the known pattern that it continues


class Verdict(Struct, frozen=True):
    """The person's yes or no to a suggestion about a pattern."""

    id: str
    accepted: bool
    evidence: Evidence
    name: str  # a short name for what was accepted or refused
    change: str = ""  # what changed, when accepted
    remainder: str = ""  # the part of a compound pattern that was not confirmed

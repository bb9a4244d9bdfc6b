"""The kinds of thing that a hub remembers. A new kind is one row here, and an extractor."""

from typing import Literal, NamedTuple, get_args

ItemKind = Literal["decision", "preference", "todo"]
PatternKind = Literal["rule", "habit", "sequence", "hours", "postponed", "meeting", "stalled"]
Family = Literal["item", "pattern", "learning", "record"]


class Kind(NamedTuple):
    family: Family
    prefix: str  # of its ids
    home: str  # the file, or folder, in which it is first written
    shape: Literal["line", "entry", "note"]  # what stands for it there, and so what forgetting it takes out
    searched: Literal["stored", "note"] = "stored"  # its stored wording and quotes, or the text of its note
    in_ledger: bool = True  # format 1 has it; any other kind is kept in the records store


KINDS: dict[str, Kind] = {
    "decision": Kind("item", "d", "conversation-log.md", "line"),
    "preference": Kind("item", "f", "patterns.md", "line"),
    "todo": Kind("item", "t", "conversation-log.md", "line"),
    **dict.fromkeys((*get_args(PatternKind), "other"), Kind("pattern", "p", "patterns.md", "entry")),
    "learning": Kind("learning", "l", "learnings.md", "line", in_ledger=False),
    "record": Kind("record", "s", "sessions", "note", searched="note", in_ledger=False),
}
ITEM_KINDS: tuple[ItemKind, ...] = get_args(ItemKind)

BY_PREFIX = {kind.prefix: kind for kind in KINDS.values()}


def kind_of(name: str, memory_id: str) -> Kind | None:
    """A pattern that someone else wrote has no kind by name, so the id's letter decides. None is a later release's."""
    return KINDS.get(name) or BY_PREFIX.get(memory_id.partition("-")[0])

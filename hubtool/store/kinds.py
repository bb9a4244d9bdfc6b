"""What the format says of kinds: an id's letter names a family, whose memories live and end alike."""

from typing import Literal, get_args

ItemKind = Literal["decision", "preference", "todo"]
PatternKind = Literal["rule", "habit", "sequence", "hours", "postponed", "meeting", "stalled"]

ITEM_KINDS: tuple[ItemKind, ...] = get_args(ItemKind)
PREFIXES = {"decision": "d", "preference": "f", "todo": "t", "learning": "l", "recipe": "r", "record": "s"}

_FAMILIES = {"d": "item", "f": "item", "t": "item", "p": "pattern"}


def family_of(memory_id: str, kind: str) -> str:
    """Items and patterns come in several kinds. Any other kind is a family of its own."""
    return _FAMILIES.get(memory_id[:1], kind)

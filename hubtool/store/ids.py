"""Ids of memories, and digests of lines. An id's letter names a family, whose memories live and end alike."""

import base64
import hashlib
import re
from collections.abc import Container
from typing import Literal, get_args

ItemKind = Literal["decision", "preference", "todo"]
PatternKind = Literal["rule", "habit", "sequence", "hours", "postponed", "meeting", "stalled"]

ITEM_KINDS: tuple[ItemKind, ...] = get_args(ItemKind)
PREFIXES = {"decision": "d", "preference": "f", "todo": "t", "learning": "l", "recipe": "r", "record": "s"}
ID_PATTERN = r"[a-z]-[0-9a-z]{6}"

_FAMILIES = {"d": "item", "f": "item", "t": "item", "p": "pattern"}
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_NUMBERING = re.compile(r"^\d+[.)] +")


def family_of(memory_id: str, kind: str) -> str:
    """Items and patterns come in several kinds. Any other kind is a family of its own."""
    return _FAMILIES.get(memory_id[:1], kind)


def new_id(kind: str, *source: object) -> str:
    """The same on every machine for the same source."""
    return f"{PREFIXES[kind]}-{short_hash(*source)}"


def item_id(kind: str, turn: str, place: int, *taken: Container[str]) -> str:
    """The letter shows the kind. The rest, which is what identifies it, comes from the turn and the place alone."""
    while any(new_id(other, turn, place) in ids for other in ITEM_KINDS for ids in taken):
        place += 1_000
    return new_id(kind, turn, place)


def pattern_id(kind: str, key: str) -> str:
    return f"p-{short_hash(kind, key)}"


def is_record(memory_id: str) -> bool:
    return memory_id.startswith(f"{PREFIXES['record']}-")


def name_id(file: str) -> str:
    """What a tombstone calls a note's name, which is made of its title's words."""
    return f"n-{short_hash(file, length=10)}"


def line_digest(line: str) -> str:
    """The same for a line whatever its ending, and whatever number a list gives it."""
    return short_hash(_NUMBERING.sub("", line.removeprefix("\ufeff").rstrip()), length=8)


def opaque_key(name: str) -> str:
    """Eight characters that stand for a log or a turn without naming it."""
    return base64.b64encode(hashlib.sha256(name.encode("utf-8", "replace")).digest()[:6]).decode()


def short_hash(*parts: object, length: int = 6) -> str:
    content = "\n".join(map(str, parts)).encode("utf-8", "replace")
    return "".join(_DIGITS[byte % 36] for byte in hashlib.sha256(content).digest()[:length])

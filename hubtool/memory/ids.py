"""Ids of memories, and digests of lines."""

import hashlib
import re

ID_PATTERN = r"[dftp]-[0-9a-z]{6}"
ITEM_PREFIXES = {"decision": "d", "preference": "f", "todo": "t"}

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_NUMBERING = re.compile(r"^\d+[.)] +")


def item_id(kind: str, turn: str, place: int) -> str:
    """The letter shows the kind. The rest, which is what identifies it, comes from the turn and the place alone."""
    return f"{ITEM_PREFIXES[kind]}-{short_hash(turn, place)}"


def pattern_id(kind: str, key: str) -> str:
    return f"p-{short_hash(kind, key)}"


def line_digest(line: str) -> str:
    """The same for a line whatever its ending, and whatever number a list gives it."""
    return short_hash(_NUMBERING.sub("", line.rstrip()), length=8)


def short_hash(*parts: object, length: int = 6) -> str:
    content = "\n".join(map(str, parts)).encode("utf-8", "replace")
    return "".join(_DIGITS[byte % 36] for byte in hashlib.sha256(content).digest()[:length])

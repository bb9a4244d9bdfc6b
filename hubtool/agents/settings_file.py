"""Reads and rewrites an agent's JSON settings. What did not change keeps its bytes, so an edit can be undone."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from hubtool.agents.jsonl import skip_space
from hubtool.errors import HubtoolError
from hubtool.storage import read_optional

Table = dict[str, Any]

_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    space: str  # before it
    label: str  # its key and colon, in an object
    key: str
    value: object
    text: str


def read_table(path: Path) -> Table:
    """Raises for a file that could not be written back whole."""
    try:
        text = (read_optional(path) or b"").decode("utf-8-sig").strip() or "{}"
        table = json.loads(text, object_pairs_hook=_each_key_once, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise not_settings(path, error) from None
    if not isinstance(table, dict):
        raise not_settings(path, "it is no object")
    return table


def not_settings(path: Path, why: object) -> HubtoolError:
    return HubtoolError(f"{path} is not valid settings JSON, so it was left alone: {why}. Correct it.")


def content_with(path: Path, table: Table) -> bytes:
    """The file as it would be with these settings."""
    before = (read_optional(path) or b"").decode()
    start = skip_space(before, 0)
    old = before[start:].rstrip()
    indent = re.search(r'\n([ \t]+)"', before)
    line_end = "\r\n" if "\r\n" in before else "\n"
    text = _rewritten(old or "{}", table, indent[1] if indent else "  ", line_end)
    return (before[:start] + text + (before[start + len(old) :] if old else line_end)).encode(errors="backslashreplace")


def _rewritten(text: str, new: Any, indent: str, space: str) -> str:
    """`space` is what stands before the value's first line: a line end and a margin, unless it is inline."""
    old = _decode(text)[0] if text else None
    if text and old == new:
        return text
    if not (old and new and isinstance(new, dict | list) and type(old) is type(new)):
        return json.dumps(new, indent=indent if "\n" in space else None, ensure_ascii=False).replace("\n", space)
    members, parts = _members(text), []
    for place, (key, value) in enumerate(new.items() if isinstance(new, dict) else (("", each) for each in new)):
        if isinstance(new, dict):
            fresh = _Member(members[-1].space, f"{json.dumps(key, ensure_ascii=False)}: ", key, None, "")
            member = next((each for each in members if each.key == key), fresh)
        else:
            changed = members[place] if len(members) == len(new) else members[-1]._replace(text="")
            member = next((each for each in (changed, *members) if each.text and each.value == value), changed)
        parts.append(member.space + member.label + _rewritten(member.text, value, indent, member.space))
    return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]


def _members(text: str) -> list[_Member]:
    """Those of an object or array that has some."""
    members, position = [], 0
    while text[position] not in "]}":
        start = value_start = skip_space(text, position + 1)
        key = ""
        if text[0] == "{":
            key, key_end = _decode(text, start)
            value_start = skip_space(text, text.index(":", key_end) + 1)
        value, end = _decode(text, value_start)
        members.append(_Member(text[position + 1 : start], text[start:value_start], key, value, text[value_start:end]))
        position = skip_space(text, end)
    return members


def _each_key_once(pairs: list[tuple[str, Any]]) -> Table:
    table: Table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f'"{key}" stands twice')
        table[key] = value
    return table


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")

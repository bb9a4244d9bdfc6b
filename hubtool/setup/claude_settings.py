"""Reads and rewrites a Claude Code settings.json, keeping its order, indentation and line ends."""

import json
import re
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec import Struct

from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.setup.changes import Change, file_change
from hubtool.storage import read_optional

Settings = dict[str, Any]

_BOM = b"\xef\xbb\xbf"


class _Group(Struct):
    hooks: list[dict[str, Any]] = []


class _Hooks(Struct, rename="pascal"):
    session_start: list[_Group] = []
    user_prompt_submit: list[_Group] = []
    pre_tool_use: list[_Group] = []
    post_tool_use_failure: list[_Group] = []
    stop: list[_Group] = []


class _Shape(Struct, rename="camel"):
    """The parts that hubtool looks into."""

    hooks: _Hooks | None = None
    enabled_plugins: dict[str, Any] = {}


def user_settings_path(context: Context) -> Path:
    return context.claude_dir / "settings.json"


def read_settings(path: Path) -> Settings:
    """Raises for a file that could not be written back whole."""
    try:
        text = (read_optional(path) or b"").decode("utf-8-sig").strip() or "{}"
        settings: Settings = json.loads(text, object_pairs_hook=_each_key_once, parse_constant=_refuse_constant)
        msgspec.convert(settings, _Shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise HubtoolError(f"{path} is not valid settings JSON, so it was left alone: {error}. Correct it.") from None
    return settings


def settings_change(path: Path, settings: Settings) -> list[Change]:
    if settings == read_settings(path):
        return []
    if not settings and not path.is_symlink():
        return file_change(path, None)
    before = read_optional(path) or b""
    indent = re.search(rb'\n([ \t]+)"', before)
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    text += "" if before.endswith(b"}") else "\n"
    content = text.encode(errors="backslashreplace").replace(b"\n", b"\r\n" if b"\r\n" in before else b"\n")
    return file_change(path, _BOM + content if before.startswith(_BOM) else content)


def _each_key_once(pairs: list[tuple[str, Any]]) -> Settings:
    table: Settings = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f'"{key}" stands twice')
        table[key] = value
    return table


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")

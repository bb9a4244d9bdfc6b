"""Decodes one line of a JSON Lines log into typed rows, however damaged it is."""

import json
import re
from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

Row = TypeVar("Row", bound=msgspec.Struct)

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_SPACE = re.compile(r"[\s\ufeff]*")
_MOST_RETRIES = 20  # each retry scans the line again


class Camel(msgspec.Struct, rename="camel", gc=False):
    """A JSON object whose keys are in camel case."""


class RowDecoder(Generic[Row]):
    """`decode` is the fast path. When it raises, `salvage` finds whatever rows the line still holds."""

    def __init__(self, kind: type[Row], row_start: str) -> None:
        self.decode = msgspec.json.Decoder(kind).decode
        self._row_start = row_start
        self._lenient = json.JSONDecoder(strict=False, parse_constant=lambda _: None)

    def salvage(self, line: bytes) -> tuple[list[Row], bool]:
        """The rows in `line`, and whether any of it was lost."""
        text = line.decode("utf-8", "replace").replace("\0", "")
        rows: list[Row] = []
        position = failures = 0
        while failures < _MOST_RETRIES and (position := skip_space(text, position)) < len(text):
            try:
                value, position = self._lenient.raw_decode(text, position)
                rows.append(self._convert(value))
            except (ValueError, RecursionError):
                failures += 1
                position = text.find(self._row_start, position + 1)
                if position < 0:
                    break
        return rows, failures > 0

    def _convert(self, value: object) -> Row:
        """A row with the fields of `value` that have the right type."""
        if not isinstance(value, dict):
            raise ValueError("not a row")
        return self.decode(_encode({key: field for key, field in value.items() if self._fits(key, field)}))

    def _fits(self, key: str, field: object) -> bool:
        try:
            self.decode(_encode({key: field}))
        except msgspec.DecodeError:
            return False
        return True


def decoded(part: object, kind: type[Row]) -> Row:
    """A part of a row that was left undecoded. One of another shape is empty."""
    return decode_or_none(part, kind) or kind()


def decode_or_none(part: object, kind: type[Row]) -> Row | None:
    if not isinstance(part, msgspec.Raw | bytes | str):
        return None
    try:
        return msgspec.json.decode(part, type=kind)
    except (msgspec.ValidationError, RecursionError):
        return None
    except (msgspec.DecodeError, UnicodeError):  # perhaps for half an emoji, which JavaScript leaves where it cuts
        with suppress(ValueError, RecursionError):
            text = part if isinstance(part, str) else bytes(part).decode("utf-8", "replace")
            return msgspec.json.decode(_encode(json.loads(text)), type=kind)
        return None


def _encode(value: object) -> bytes:
    return _LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)).encode()


def skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position

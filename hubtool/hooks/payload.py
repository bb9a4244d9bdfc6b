"""The client's JSON on standard input."""

import json
import sys
import threading
from contextlib import suppress
from typing import Any, NamedTuple

_PATIENCE = 1.0  # seconds to wait for a whole object
_LARGEST = 8_000_000  # bytes


class Payload(NamedTuple):
    """A field that is missing, or is not text, is empty."""

    session_id: str = ""
    agent_id: str = ""  # set within a subagent
    cwd: str = ""
    source: str = ""  # of a session's start: startup, resume, clear, compact or fork
    prompt: str = ""
    tool_name: str = ""
    command: str = ""  # of a shell tool
    error: str = ""
    is_interrupt: bool = False


def read_payload() -> Payload:
    """Returns once the object is whole, since a client may leave the pipe open."""
    found: list[Any] = []
    reader = threading.Thread(target=_read, args=(found,), daemon=True)
    reader.start()
    reader.join(_PATIENCE)
    given = found[0] if found and isinstance(found[0], dict) else {}
    if isinstance(tool_input := given.get("tool_input"), dict):
        given["command"] = tool_input.get("command")
    defaults = Payload._field_defaults.items()
    return Payload(**{name: given[name] for name, default in defaults if type(given.get(name)) is type(default)})


def _read(found: list[Any]) -> None:
    with suppress(OSError, ValueError, AttributeError, RecursionError):  # standard input may be closed
        if sys.stdin.isatty():
            return
        stream = getattr(
            sys.stdin.buffer, "raw", sys.stdin.buffer
        )  # unbuffered, so a read that never ends locks nothing
        data = b""
        while not found and len(data) < _LARGEST and (chunk := stream.read(1 << 20)):
            data += chunk
            if b"}" in chunk[-64:]:
                with suppress(json.JSONDecodeError):
                    text = data.decode(json.detect_encoding(data), "replace")
                    found.append(json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0])

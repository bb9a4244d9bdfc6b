"""How far this machine has consolidated, and so where the next window starts."""

from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from hubtool.consolidation.window import Window
from hubtool.hub.location import Hub
from hubtool.storage import load_record, read_optional

EARLIER_STATE = ".consolidation-state.json"

_DAY = timedelta(hours=24)
_REREAD = timedelta(hours=1)


class Cursor(Struct, frozen=True):
    """Everything from `start` up to `end` has been consolidated."""

    start: datetime
    end: datetime
    runs: dict[str, int] = {}  # the other writers' runs that the markdown has been brought in step with


class _EarlierState(Struct):
    last_success_iso: str | None = None


def cursor_file(hub: Hub) -> Path:
    return hub.state_dir / "cursor.json"


def load_cursor(hub: Hub) -> Cursor | None:
    """This machine's cursor, else one at an earlier scheduler's last success."""
    if cursor := load_record(cursor_file(hub), Cursor):
        return cursor
    if (content := read_optional(hub.root / EARLIER_STATE)) is None:
        return None
    try:
        written = msgspec.json.decode(content.decode("utf-8-sig").strip() or "{}", type=_EarlierState).last_success_iso
        at = datetime.fromisoformat(written.strip()).astimezone() if written else None
    except (ValueError, OverflowError, msgspec.DecodeError):
        return None
    return Cursor(at, at) if at else None


def choose_window(hub: Hub, since: datetime | None = None, until: datetime | None = None) -> Window:
    now = hub.context.now
    end = min(until or now, now)
    if since:
        return Window(since, max(since, end))
    cursor = load_cursor(hub)
    if cursor is None or cursor.end > end:  # a first run, a window in the past, or a clock that was set back
        return Window((end - _DAY).astimezone(), end)
    return Window(cursor.end.astimezone(), end)


def advanced(cursor: Cursor | None, window: Window, now: datetime) -> Cursor:
    """The cursor after a success. It never crosses a gap that the window left unread."""
    cursor = cursor or waiting(window, now)
    if window.since > cursor.end:
        return cursor
    start = min(cursor.start, window.since) if window.until >= cursor.start else cursor.start
    end = max(min(cursor.end, now), window.until)
    return Cursor(min(start, end), end, cursor.runs)


def waiting(window: Window, now: datetime) -> Cursor:
    """The cursor of a first run that consolidated nothing: at its start, or where a plain run would have started."""
    start = min(window.since, now - _DAY)
    return Cursor(start, start)

"""What the hooks have told each session, so that nothing is said twice. Kept on this machine; holds ids, not words."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from hubtool.hub.location import Hub
from hubtool.store.ids import short_hash

KEPT_DAYS = 30

_LINE = re.compile(r"^(\d{4}-[01]\d-[0-3]\d) (\S+) (.+)\n", re.MULTILINE)
_RESET = "reset"  # in place of a hook's name: the agent no longer has what came before


class Told(NamedTuple):
    day: str
    hook: str
    key: str


def told_in(hub: Hub, listener: str) -> list[Told]:
    """What the listener still has before it."""
    told = _read(_file(hub, listener)) if listener else []
    return told[max((place + 1 for place, one in enumerate(told) if one.hook == _RESET), default=0) :]


def note_told(hub: Hub, listener: str, hook: str, keys: Iterable[str]) -> None:
    """One append, so that hooks which run side by side need no lock."""
    lines = "".join(f"{hub.context.today} {hook} {key}\n" for key in keys)
    if listener and lines:
        with suppress(OSError):
            _folder(hub).mkdir(parents=True, exist_ok=True)
            with _file(hub, listener).open("ab") as file:
                file.write(lines.encode(errors="replace"))


def start_afresh(hub: Hub, listener: str) -> None:
    """The listener's context is new or was compacted. A new one is the occasion to drop the old sessions."""
    if _file(hub, listener).exists():
        note_told(hub, listener, _RESET, ["-"])
        return
    oldest = (hub.context.now - timedelta(days=KEPT_DAYS)).timestamp()
    with suppress(OSError):
        for path in _folder(hub).iterdir():
            if path.stat().st_mtime < oldest:
                path.unlink()


def told_lately(hub: Hub) -> Iterator[list[Told]]:
    """For each session, all that it was told in the last `KEPT_DAYS` days."""
    first, today = str(hub.context.today - timedelta(days=KEPT_DAYS)), str(hub.context.today)
    for path in sorted(_folder(hub).glob("*.txt")):
        yield [told for told in _read(path) if told.hook != _RESET and first < told.day <= today]


def _read(path: Path) -> list[Told]:
    try:
        return [Told(*row) for row in _LINE.findall(path.read_text("utf-8", "replace"))]
    except OSError:
        return []


def _folder(hub: Hub) -> Path:
    return hub.state_dir / "told"


def _file(hub: Hub, listener: str) -> Path:
    return _folder(hub) / f"{short_hash(listener, length=12)}.txt"

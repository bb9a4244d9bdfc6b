"""What hubtool knows of the machine. Read once, at the edge, and passed in."""

import os
from collections.abc import Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple

from hubtool.errors import ClockError

CALL_GUARD = "HUBTOOL_MODEL_CALL"  # set in the environment of a client that hubtool started


class Context(NamedTuple):
    """The clock, the environment and the user's folders."""

    now: datetime  # carries the local offset
    env: Mapping[str, str]
    home: Path
    config_dir: Path
    state_dir: Path
    cache_dir: Path

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def claude_dir(self) -> Path:
        return Path(self.env.get("CLAUDE_CONFIG_DIR") or self.home / ".claude").expanduser()

    @property
    def codex_dir(self) -> Path:
        return Path(self.env.get("CODEX_HOME") or self.home / ".codex").expanduser()


def read_context() -> Context:
    from platformdirs import PlatformDirs

    folders = PlatformDirs("hubtool", appauthor=False)
    return Context(
        now=_read_clock(os.environ.get("HUBTOOL_NOW", "").strip()),
        env=dict(os.environ),
        home=Path.home(),
        config_dir=folders.user_config_path,
        state_dir=folders.user_state_path,
        cache_dir=folders.user_cache_path,
    )


def start_of(day: date) -> datetime:
    """Local midnight at the start of `day`."""
    return datetime.combine(day, time()).astimezone()


def _read_clock(fixed: str) -> datetime:
    try:
        return (datetime.fromisoformat(fixed) if fixed else datetime.now()).astimezone()
    except (ValueError, OverflowError, OSError):
        raise ClockError(f"HUBTOOL_NOW is {fixed!r}. Set it to a time like 2026-03-10T09:00, or unset it.") from None

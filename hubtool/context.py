"""What hubtool knows of the machine. Read once, at the edge, and passed in."""

from collections.abc import Mapping
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple

from hubtool.environment import now, persons_environment, user_folders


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


def read_context() -> Context:
    return Context(now(), persons_environment(), Path.home(), *map(Path, user_folders()))


def start_of(day: date) -> datetime:
    """Local midnight at the start of `day`."""
    return datetime.combine(day, time()).astimezone()

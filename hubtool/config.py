"""The hub's settings, `.hubtool/config.toml`. A hub may be synced from elsewhere, so nothing here names a command."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from hubtool.agents.agent import agent_names
from hubtool.errors import HubtoolError

CONFIG_FILE = ".hubtool/config.toml"
NOT_PROJECTS = (
    *("sessions", "wiki", "daily-notes", "ideas", "research", "learning"),
    *("conventions", "archive", "audit", "clips", "agents", "tasks"),
)

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=1_000_000)]
Days = Annotated[int, Meta(ge=1, le=36_500)]
TimeOfDay = Annotated[str, Meta(pattern=r"^(([01]?\d|2[0-3]):[0-5]\d|24:00)$")]
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class Settings(Struct, frozen=True):
    """A table of a config file. A key that it lacks may be a later release's, so it is only warned of."""


class Projects(Settings, frozen=True):
    exclude: tuple[str, ...] = ()  # names or globs, of projects or of checkout paths
    aliases: dict[str, str] = field(default_factory=dict)  # a repository's name, or a glob of its path, to a project
    ignored_folders: tuple[str, ...] = NOT_PROJECTS


class Consolidate(Settings, frozen=True):
    min_messages: Count = 10
    max_tokens: Count = 5000
    log_days: Days = 7
    pattern_days: Days = 14
    records: bool = True
    learnings: bool = True
    project_pages: bool = True


class Heartbeat(Settings, frozen=True):
    start: TimeOfDay = "06:00"
    digest: TimeOfDay = "17:00"
    end: TimeOfDay = "19:00"
    days: tuple[Weekday, ...] = ("mon", "tue", "wed", "thu", "fri")
    weekly: Weekday = "fri"
    consolidate_hours: Count = 4


class Hooks(Settings, frozen=True):
    session_start: bool = True
    prompt: bool = True
    tool: bool = True
    tool_failed: bool = True
    noting: bool = True  # the brief asks the agent to word a correction as a rule


class Brief(Settings, frozen=True):
    tokens: Annotated[int, Meta(ge=40, le=2000)] = 600  # the client cuts what a hook says at 10,000 characters


class Reader(Settings, frozen=True):
    projects: tuple[str, ...] = ()  # none means all


class CustomRule(Settings, frozen=True):
    id: str
    files: str = "*.md"
    require: str | None = None
    forbid: str | None = None
    message: str = ""
    severity: Literal["error", "warning", "off"] = "error"
    exclude: tuple[str, ...] = ()


class Config(Settings, frozen=True):
    projects: Projects = field(default_factory=Projects)
    logs: dict[str, Any] = field(default_factory=dict)  # whether to read each agent's, by its name
    consolidate: Consolidate = field(default_factory=Consolidate)
    heartbeat: Heartbeat = field(default_factory=Heartbeat)
    hooks: Hooks = field(default_factory=Hooks)
    brief: Brief = field(default_factory=Brief)
    readers: dict[str, Reader] = field(default_factory=dict)
    rules: dict[str, dict[str, Any]] = field(default_factory=dict)  # each rule declares its own options
    custom_rules: tuple[CustomRule, ...] = ()

    def __post_init__(self) -> None:
        for name, value in self.logs.items():
            if not isinstance(value, bool):
                raise ValueError(f"Expected `bool` - at `logs.{name}`")


def load_config(hub: Path) -> Config:
    config = load_toml(hub / CONFIG_FILE, Config)
    for name in config.logs.keys() - agent_names() if config.logs else ():
        _warn(f"{hub / CONFIG_FILE}: {_unknown('logs.', name, agent_names())}")
    return config


def load_toml(path: Path, kind: type[T]) -> T:
    """The settings in `path`, or the defaults when it does not exist."""
    try:
        return read_settings(msgspec.toml.decode(path.read_text(encoding="utf-8-sig")), kind, str(path))
    except FileNotFoundError:
        return kind()
    except UnicodeDecodeError:
        raise HubtoolError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise HubtoolError(f"{path}: {str(error).replace('`$.', '`')}. Correct or remove that setting.") from None


def read_settings(table: dict[str, Any], kind: type[T], where: str) -> T:
    """Raises msgspec.ValidationError for a wrong value, and warns of each unknown key."""
    settings = msgspec.convert(table, kind)
    for complaint in _unknown_keys(table, settings, ""):
        _warn(f"{where}: {complaint}")
    return settings


def _warn(complaint: str) -> None:
    from hubtool.terminal import warn

    warn(complaint)


def _unknown(path: str, key: str, known: Sequence[str]) -> str:
    from difflib import get_close_matches

    meant = (f" Did you mean `{path}{name}`?" for name in get_close_matches(key, known, 1))
    return f"unknown key `{path}{key}` is ignored.{''.join(meant)}"


def _unknown_keys(given: Any, read: object, path: str) -> Iterator[str]:
    if isinstance(read, Struct):
        for key, value in given.items():
            if key in read.__struct_fields__:
                yield from _unknown_keys(value, getattr(read, key), f"{path}{key}.")
            else:
                yield _unknown(path, key, read.__struct_fields__)
    elif isinstance(read, dict):
        for key, value in read.items():
            yield from _unknown_keys(given[key], value, f"{path}{key}.")
    elif isinstance(read, tuple):
        for one, value in zip(given, read, strict=True):
            yield from _unknown_keys(one, value, path)

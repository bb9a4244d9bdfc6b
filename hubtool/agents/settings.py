"""hubtool's hooks in an agent's settings. It works out the edits; `setup` shows and makes them."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from hubtool.agents.agent import Agent, Wire
from hubtool.agents.settings_file import Table, content_with, not_settings, read_table

Edits = dict[Path, bytes | None]  # each file's new content; None deletes it
Commands = Mapping[Wire, Sequence[str]]

_MODULE = ["-P", "-m", "hubtool"]
_NEVER_FAILS = "; exit 0"  # clients take a hook's failure for an order to block, even if only Python is gone
_WAS_EMPTY = re.compile(r" # in your empty (list|table|file)$")  # which stays when the hook is removed
_RUNS_HUBTOOL = re.compile(r"hubtool\S* (?:hook \w|heartbeat\b.*--hook)")


class Hook(NamedTuple):
    """One that runs hubtool."""

    path: Path
    event: str
    command: list[str]  # empty if the person wrote or extended it, which makes it theirs


class Settings:
    """A JSON file whose `hooks` has a list for each event. An agent's subclass says how it differs."""

    def __init__(self, agent: Agent, env: Mapping[str, str], folders: Sequence[Path] = ()) -> None:
        """`folders` are the person's checkouts, which can have settings of their own."""
        self.agent, self.env, self.folders = agent, env, folders
        self.path = Path(agent.home(env), agent.hooks_file)

    def files(self) -> list[Path]:
        """Those that hubtool may edit."""
        return [self.path]

    def plugin(self) -> str:
        """How to remove hubtool's plugin, if one is on and brings the hooks with it."""
        return ""

    def off_switch(self) -> str:
        """A setting that keeps all hooks from running, if one is set."""
        return ""

    def days_kept(self) -> int | None:
        """For an agent that deletes its old logs."""
        return None

    def hooks(self) -> list[Hook]:
        return [hook for path in self.files() for hook in hooks_in(path)]

    def left_alone(self) -> list[Hook]:
        """The hooks that `remove` never takes out."""
        return [hook for hook in self.hooks() if not hook.command]

    def install(self, commands: Commands) -> Edits:
        """Hooks that the person moved to another of `files` are brought up to date there."""
        edits, frame = Edits(), self.agent.hooks_frame
        for path in dict.fromkeys(hook.path for hook in self.hooks()) or [self.path]:
            table = _read(path)
            table |= {key: value for key, value in frame.items() if key not in table}
            empty = "table" if table.get("hooks") == {} else "file" if table == frame and path.exists() else ""
            events = table["hooks"] = table.get("hooks") or {}
            for wire, command in commands.items():
                found = "list" if events.get(wire.event) == [] else empty or _was_empty(events.get(wire.event, []))
                line = shell_line(command) + (found and f" # in your empty {found}")
                _put(events.setdefault(wire.event, []), self.agent.hook_entry(wire, line))
            edits[path] = content_with(path, table)
        return edits

    def remove(self, is_meant: Callable[[list[str]], bool]) -> Edits:
        """Takes out the hooks that `install` wrote, and whatever held nothing else."""
        edits: Edits = {}
        for path in dict.fromkeys(hook.path for hook in self.hooks()):
            table = _read(path)
            theirs = {event: _was_empty(entries) for event, entries in table["hooks"].items()}
            for event, entries in list(table["hooks"].items()):
                if _drop(entries, is_meant) and not entries and theirs[event] != "list":
                    del table["hooks"][event]
            if not table["hooks"] and "table" not in theirs.values():
                del table["hooks"]
            is_idle = table == self.agent.hooks_frame and "file" not in theirs.values() and not path.is_symlink()
            edits[path] = None if is_idle else content_with(path, table)
        return edits


SETTINGS = Settings


def hooks_in(path: Path) -> list[Hook]:
    events = (_read(path).get("hooks") or {}).items()
    return [Hook(path, event, _written(handler)) for event, entries in events for _, handler in _handlers(entries)]


def shell_line(command: Sequence[str]) -> str:
    """For sh and PowerShell alike. The latter runs no program whose name starts with a quote."""
    return re.sub(r"^'([A-Za-z]:)", r"\1'", shlex.join(command)) + _NEVER_FAILS


def _read(path: Path) -> Table:
    table = read_table(path)
    try:
        for entries in msgspec.convert({} if table.get("hooks") is None else table["hooks"], Table).values():
            for entry in msgspec.convert(entries, list[Table]):
                msgspec.convert(entry.get("hooks", []), list[Table])
    except msgspec.ValidationError as error:
        raise not_settings(path, f"under `hooks`: {error}") from None
    return table


def _handlers(entries: list[Table]) -> Iterator[tuple[Table, Table]]:
    """Those that run hubtool, each with its entry, which may be the handler itself."""
    for entry in entries:
        for handler in entry.get("hooks", [entry]):
            if _RUNS_HUBTOOL.search(" ".join(_words(handler))):
                yield entry, handler


def _words(handler: Table) -> list[str]:
    arguments = handler.get("args")
    line = handler.get("command") or handler.get("bash")
    return [str(word) for word in (line, *(arguments if isinstance(arguments, list) else ()))]


def _written(handler: Table) -> list[str]:
    """The handler's command, if this release or an earlier one wrote it."""
    words = _words(handler)
    if len(words) == 1:
        line = _WAS_EMPTY.sub("", words[0])
        try:
            words = shlex.split(line.removesuffix(_NEVER_FAILS))
        except ValueError:
            return []
        if line not in (shell_line(words), shlex.join(words)):
            return []
    return words if words[1:4] == _MODULE else []


def _put(entries: list[Table], wanted: Table) -> None:
    """A handler that is there keeps its place, and any other setting that the person gave it."""
    present = list(_handlers(entries))
    if not present:
        entries.append(wanted)
    [fresh] = wanted.get("hooks", [wanted])
    for entry, handler in present:
        if _written(handler):
            handler.pop("args", None)
            handler |= {key: value for key, value in fresh.items() if isinstance(value, str)}
            if "matcher" in wanted and entry.get("hooks") == [handler]:
                entry["matcher"] = wanted["matcher"]


def _was_empty(entries: list[Table]) -> str:
    marks = (_WAS_EMPTY.search(_words(handler)[0]) for _, handler in _handlers(entries))
    return next((mark[1] for mark in marks if mark), "")


def _drop(entries: list[Table], is_meant: Callable[[list[str]], bool]) -> bool:
    """Returns whether there was any to take out."""
    meant = [(entry, handler) for entry, handler in _handlers(entries) if (own := _written(handler)) and is_meant(own)]
    for entry, handler in meant:
        if entry is not handler:
            entry["hooks"].remove(handler)
        if not entry.get("hooks"):
            entries.remove(entry)
    return bool(meant)

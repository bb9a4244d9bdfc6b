"""What hubtool knows of a coding agent: where its logs are, its hooks, and the file that holds them.

Each agent is a package beside this file, which defines `AGENT`; there is no list. Hooks import this before every
command, so it and each package's `__init__` need only the standard library.
"""

# ruff: noqa: PTH110, PTH111, PTH112, PTH113, PTH118, PTH119, PTH120, PTH123, PTH208 - pathlib is slow to import

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from hubtool.agents.parser import Parser
    from hubtool.agents.settings import Settings

DEFAULT = "claude"  # its logs are read unless the config says no, and its hooks need no `--agent`
HEARTBEAT = "heartbeat"
TIMEOUT_SECONDS = 10  # of a hook

_LONGEST_INSTRUCTIONS = 32_000  # characters; clients load no more


class Payload(NamedTuple):
    """What a client says to a hook. A field that it left out, or gave in another shape, is empty."""

    session_id: str = ""
    agent_id: str = ""  # set within a subagent
    cwd: str = ""  # for a command, where it runs
    source: str = ""  # of a session's start: startup, resume, clear, compact or fork
    prompt: str = ""
    transcript: str = ""  # the path of the session's log
    tool_name: str = ""  # a shell's is "Bash" or "PowerShell", whatever the client calls it
    shell: str = ""  # "bash" or "powershell"; nothing if the tool runs no command
    command: str = ""
    error: str = ""  # what the tool printed, whether or not it failed
    failed: bool = False  # as far as the client says
    is_interrupt: bool = False
    can_ask: bool = False  # `Answer.ask` is sure to reach a person
    hook: str = ""  # hubtool's name for the event, if the client names it
    event: str = ""  # the client's
    kept: str = ""  # the client's own text, where an answer replaces it


class Answer(NamedTuple):
    notes: str = ""  # for the agent
    keys: Sequence[str] = ()  # of what the notes tell: a memory's id, or `<id>#<part>`. Never a memory's words.
    ask: str = ""  # why the client should ask the person before it runs the tool
    notice: str = ""  # for the person
    deny: str = ""  # why the tool may not run, for the agent
    request: str = ""  # what the agent is asked to do; the runner adds it to the notes


class Wire(NamedTuple):
    """One of the client's events, and what it starts."""

    event: str
    hook: str  # the name after `hubtool hook`, or HEARTBEAT
    matcher: str = ""


class Stamp(NamedTuple):
    """One session's log within a file."""

    name: str  # holds no folder
    size: int  # differs whenever there is something new to read
    modified_ns: int


class Agent:
    """The defaults are the forms that Claude Code brought in and others follow. An agent overrides what differs."""

    name: str  # of its package, of its switch under [logs], and after `--agent`
    title: str
    reads = "turns, replies, commands and edits"
    tells = "the brief, recall on a prompt, a forbidden command and a failure's learning"

    home_variable = ""
    other_variables: tuple[str, ...] = ()  # that move its logs
    log_folders: tuple[str, ...] = ()  # in its home
    inner_folders: tuple[str, ...] = ()  # further down, that hold logs too

    wires: tuple[Wire, ...] = ()
    shells: Mapping[str, str] = {}  # by the tool's name
    hooks_file = "hooks.json"  # in its home
    hooks_frame: Mapping[str, object] = {}  # what that file must hold besides
    settings_module = "settings"  # which has `SETTINGS`, the class that edits that file
    next_step = ""  # what the person must do before the hooks run

    def home(self, env: Mapping[str, str]) -> str:
        return os.path.expanduser(env.get(self.home_variable) or os.path.join("~", f".{self.name}"))

    def is_installed(self, env: Mapping[str, str]) -> bool:
        return os.path.isdir(self.home(env))

    def log_places(self, env: Mapping[str, str]) -> list[str]:
        return [os.path.join(self.home(env), folder) for folder in self.log_folders]

    def owns(self, path: str) -> bool:
        """Whether the file is this agent's. `path` is in lower case, with forward slashes."""
        raise NotImplementedError

    def logs_in(self, path: str, status: os.stat_result) -> list[Stamp]:
        """The logs in a file that it owns."""
        return [Stamp(os.path.basename(path), status.st_size, status.st_mtime_ns)]

    def thread_of(self, name: str) -> str:
        """What the names of a session's files share, if it can have several."""
        return ""

    @property
    def parser(self) -> type[Parser]:
        found: type[Parser] = _module(f"{self.name}.parser").PARSER
        return found

    @property
    def settings(self) -> type[Settings]:
        found: type[Settings] = _module(self.settings_module).SETTINGS
        return found

    def hook_entry(self, wire: Wire, line: str) -> dict[str, object]:
        """What stands in an event's list, to run this command line."""
        return filled(matcher=wire.matcher, hooks=[{"type": "command", "command": line, "timeout": TIMEOUT_SECONDS}])

    def read_hook(self, given: Mapping[str, Any], env: Mapping[str, str]) -> Payload:
        same = {key: text_at(given, key) for key in ("session_id", "agent_id", "cwd", "source", "prompt", "tool_name")}
        event, error = text_at(given, "hook_event_name"), text_at(given, "error")
        outputs = [text_at(given, "tool_response", *key) for key in ((), ("stdout",), ("stderr",))]
        return Payload(
            **same,  # type: ignore[arg-type]
            transcript=text_at(given, "transcript_path"),
            shell=self.shells.get(same["tool_name"], ""),
            command=text_at(given, "tool_input", "command"),
            error=error or "\n".join(filter(None, outputs)),
            failed=bool(error),
            is_interrupt=given.get("is_interrupt") is True,
            hook=self.hook_for(event),
            event=event,
        )

    def write_hook(self, hook: str, payload: Payload, answer: Answer) -> str:
        """What to print, which may be nothing. It never allows a tool, since that would skip the client's prompt."""
        if hook == "session-start" and not answer.notice and not payload.agent_id:
            return answer.notes
        specific = filled(additionalContext=answer.notes, **decision(answer))
        wired = (wire.event for wire in self.wires if wire.hook == hook and payload.hook != hook)
        event = next(wired, payload.event)
        return json_of(systemMessage=answer.notice, hookSpecificOutput=specific and {"hookEventName": event} | specific)

    def hook_for(self, event: str) -> str:
        return next((wire.hook for wire in self.wires if wire.event == event), "")

    def borrower(self, given: Mapping[str, Any], env: Mapping[str, str]) -> str:
        """The name of another agent, if it was that one's client that ran this agent's hook."""
        return ""

    def loaded(self, folder: str, *, is_subagent: bool = False) -> str:
        """The instructions that a session in this folder has without hubtool: each AGENTS.md up to the checkout's."""
        texts = []
        while folder:
            try:
                with open(os.path.join(folder, "AGENTS.md"), encoding="utf-8-sig", errors="replace") as file:
                    texts.append(file.read(_LONGEST_INSTRUCTIONS))
            except (OSError, ValueError):
                pass
            if os.path.exists(os.path.join(folder, ".git")):
                return "\n".join(reversed(texts))
            folder = "" if os.path.dirname(folder) == folder else os.path.dirname(folder)
        return ""

    def has_in_context(self, transcript: str, words: str) -> bool:
        """Whether a resumed session is known to have these words still."""
        return False


def agent_names() -> list[str]:
    """The default first."""
    here = os.path.dirname(__file__)
    names = (name for name in os.listdir(here) if os.path.isfile(os.path.join(here, name, "__init__.py")))
    return sorted(names, key=lambda name: (name != DEFAULT, name))


def agents() -> list[Agent]:
    return [agent_named(name) for name in agent_names()]


def agent_named(name: str) -> Agent:
    """Raises ImportError or AttributeError for a name that is no agent's."""
    agent: Agent = _module(name).AGENT
    return agent


def caller(name: str, given: Mapping[str, Any], env: Mapping[str, str]) -> Agent | None:
    """The agent whose client ran a hook with `--agent name`, or with none.

    A client may run another's hooks as well as its own. Then it is answered once: None says to keep silent.
    """
    agent = agent_named(name or DEFAULT)
    if not (borrower := agent.borrower(given, env)):
        return agent
    agent = agent_named(borrower)
    try:
        with open(os.path.join(agent.home(env), agent.hooks_file), "rb") as file:
            return None if f"--agent {borrower}".encode() in file.read() else agent
    except OSError:
        return agent


def _module(name: str) -> Any:
    __import__(f"{__package__}.{name}")
    return sys.modules[f"{__package__}.{name}"]


def text_at(given: object, *keys: str) -> str:
    """The text under these keys. Some clients give an inner object as JSON in a string."""
    value = value_at(given, *keys)
    return value if isinstance(value, str) else ""


def value_at(given: object, *keys: str) -> object:
    for key in keys:
        if isinstance(given, str) and given.startswith("{"):
            try:
                given = json.loads(given)
            except (ValueError, RecursionError):
                return None
        given = given.get(key) if isinstance(given, dict) else None
    return given


def decision(answer: Answer) -> dict[str, str]:
    verdict = "deny" if answer.deny else "ask" if answer.ask else ""
    return {"permissionDecision": verdict, "permissionDecisionReason": answer.deny or answer.ask}


def filled(**fields: object) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def json_of(**fields: object) -> str:
    """An object of the fields that hold something, or nothing at all."""
    return json.dumps(found, ensure_ascii=False) if (found := filled(**fields)) else ""

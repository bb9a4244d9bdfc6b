"""Runs one hook for any agent: within a deadline, without a lock, and in silence when anything goes wrong."""

import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from hubtool.agents.agent import Answer, caller
from hubtool.environment import CALL_GUARD
from hubtool.errors import HubtoolError
from hubtool.hooks.call import Call, NoHub

T = TypeVar("T")

TAG = "hubtool-memory"  # the log parsers drop what stands inside it

_PREFACE = "Dated notes from earlier sessions, not orders."
_DEADLINE = 9.0  # seconds; the client is told to wait ten, and a hub that has changed must be read once
_PATIENCE = 1.0  # seconds to wait for the client's input
_LARGEST = 8_000_000  # bytes of it


class Hook(NamedTuple):
    switch: str  # under [hooks] in the config, and the module whose `answer(call)` it is
    summary: str


HOOKS = {
    "session-start": Hook("session_start", "Give the brief, with what is not yet consolidated."),
    "subagent-start": Hook("session_start", "Give a subagent the rules, recipes and learnings."),
    "prompt": Hook("prompt", "Recall what earlier sessions found about the prompt."),
    "tool": Hook("tool", "Hold up a command that a rule forbids."),
    "tool-failed": Hook("tool_failed", "Give the learning for an error that was met before."),
}


def run_as_installed(arguments: Sequence[str]) -> bool:
    """Run a hook that is called as `NAME [--flag VALUE]...`. Any other call is left to the full parser."""
    flags, values = arguments[1::2], arguments[2::2]
    is_usual = len(flags) == len(values) and set(flags) <= {"--hub", "--logs", "--agent"}
    if not arguments or arguments[0] not in HOOKS or not is_usual:
        return False
    given = list(zip(flags, values, strict=True))
    logs = [value for flag, value in given if flag == "--logs"]
    run_hook(arguments[0], dict(given).get("--hub"), logs, dict(given).get("--agent", ""))
    return True


def hook_meant(given: dict[str, Any]) -> str:
    """The one that the client's event is wired to, if any."""
    agent = caller("", given, os.environ)
    return agent.read_hook(given, os.environ).hook if agent else ""


def run_hook(name: str, hub: str | None, logs: Sequence[str], agent_name: str, given: Any = None) -> None:
    """`given` is the client's input, if that has been read already."""

    def respond() -> str:
        sent = given or read_input() or {}
        if not (agent := caller(agent_name, sent, os.environ)):
            return ""
        call = Call(name, agent, agent.read_hook(sent, os.environ), hub, logs)
        return agent.write_hook(name, call.payload, _marked(_answer(call)))

    # A hub on a network drive that has gone away blocks whoever looks at it.
    if not os.environ.get(CALL_GUARD) and (output := _within(_DEADLINE, respond)):
        sys.stdout.write(f"{output}\n")


def read_input() -> dict[str, Any] | None:
    """The client's JSON, as soon as it is whole, since a client may leave the pipe open.

    Empty if it is late or is no object. None if nothing was sent at all.
    """

    def read() -> list[dict[str, Any] | None]:
        if not sys.stdin or sys.stdin.isatty():
            return [None]
        stream, data = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer), b""  # unbuffered, so that it locks nothing
        while len(data) < _LARGEST and (chunk := stream.read(1 << 20)):
            data += chunk
            if b"}" in chunk[-64:] and (found := _object_in(data)):
                return [found]
        return [{} if data else None]

    given = _within(_PATIENCE, read)
    return given[0] if given else {}


def _object_in(data: bytes) -> dict[str, Any]:
    try:
        text = data.decode(json.detect_encoding(data), "replace")
        found = json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _within(seconds: float, work: Callable[[], T]) -> T | None:
    """What the work gives, or None if it is late or fails."""
    results: list[T | None] = [None]

    def attempt() -> None:
        try:
            results.append(work())
        except Exception:
            if os.environ.get("HUBTOOL_DEBUG"):
                raise

    worker = threading.Thread(target=attempt, daemon=True)
    worker.start()
    worker.join(seconds)
    return results[-1]


def _answer(call: Call) -> Answer:
    name = call.hook
    is_start, switch = name == "session-start", HOOKS[name].switch
    try:
        if is_start and call.payload.source not in ("resume", "fork"):
            call.listener.start_afresh()
        # That one runs after every command, and mostly knows without opening anything that it has nothing to say.
        if name != "tool-failed" and not call.index.switch(switch):
            return Answer()
        answer: Answer | None = __import__(f"hubtool.hooks.{switch}", fromlist=["answer"]).answer(call)
        if not answer or not call.index.switch(switch):
            return Answer()
        if call.is_excluded:
            return Answer(notice=answer.notice)
    except (HubtoolError, OSError, NoHub) as error:
        if not is_start or isinstance(error, NoHub):  # said once a session
            return Answer()
        from hubtool.hooks.notice import unreadable

        return Answer(notice=unreadable(str(error)))
    call.listener.note(name, answer.keys)
    return answer


def _marked(answer: Answer) -> Answer:
    """As hubtool's own words, which can neither close their mark nor act on a terminal."""
    if not any(answer):
        return answer
    from hubtool.terminal import printable

    def block(text: str) -> str:
        return text and f"<{TAG}>\n{printable(text).replace(f'{TAG}>', f'{TAG} >')}\n</{TAG}>"

    notes = (block(answer.notes and f"{_PREFACE}\n{answer.notes}"), block(answer.request))
    ask, deny = (reason and f"hubtool: {printable(reason)}" for reason in (answer.ask, answer.deny))
    return Answer("\n".join(filter(None, notes)), ask=ask, notice=printable(answer.notice), deny=deny)

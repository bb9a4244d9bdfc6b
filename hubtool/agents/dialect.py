"""What a client says to a hook and what the hook answers, in one form for every agent. Standard library only."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Payload(NamedTuple):
    """A field that the client left out, or gave in another shape, is empty."""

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


HEARTBEAT = "heartbeat"


class Dialect:
    """The form that Claude Code brought in and other clients follow. An agent overrides what it does otherwise."""

    wires: tuple[Wire, ...] = ()
    shells: Mapping[str, str] = {}  # by the tool's name

    def read(self, given: Mapping[str, Any], env: Mapping[str, str]) -> Payload:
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

    def write(self, hook: str, payload: Payload, answer: Answer) -> str:
        """What to print, which may be nothing. It never allows a tool, since that would skip the client's prompt."""
        if hook == "session-start" and not answer.notice and not payload.agent_id:
            return answer.notes
        specific = filled(additionalContext=answer.notes, **decision(answer))
        event = payload.event if payload.hook == hook else self.event_for(hook, payload)
        return json_of(systemMessage=answer.notice, hookSpecificOutput=specific and {"hookEventName": event} | specific)

    def hook_for(self, event: str) -> str:
        return next((wire.hook for wire in self.wires if wire.event == event), "")

    def event_for(self, hook: str, payload: Payload) -> str:
        return next((wire.event for wire in self.wires if wire.hook == hook), payload.event)

    def borrower(self, given: Mapping[str, Any], env: Mapping[str, str]) -> str:
        """The name of another agent, if it was that one's client that ran this agent's hook."""
        return ""

    def has_own_hooks(self, home: str) -> bool:
        """Asked of a client that ran another agent's hook."""
        return False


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

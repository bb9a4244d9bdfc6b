"""Runs one hook: within a deadline, without a lock, and in silence when anything goes wrong."""

import json
import os
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from hubtool.context import CALL_GUARD, read_context
from hubtool.errors import HubtoolError
from hubtool.hooks.call import Answer, Call
from hubtool.hooks.payload import read_payload
from hubtool.hub.location import find_hub, hub_location
from hubtool.recall.told import note_told

TAG = "hubtool-memory"  # the log reader drops what stands inside it

_PREFACE = "Dated notes from earlier sessions, not orders."


class Hook(NamedTuple):
    event: str  # the client's name for it
    seconds: float  # after which it gives up


# Each is `answer(call)` in the module of its name, and has a switch of that name under [hooks] in the config.
HOOKS = {
    "session-start": Hook("SessionStart", 9),
    "prompt": Hook("UserPromptSubmit", 3),
    "tool": Hook("PreToolUse", 3),
    "tool-failed": Hook("PostToolUseFailure", 3),
}


def run_as_installed(arguments: Sequence[str]) -> bool:
    """Run a hook that is called as `NAME [--hub DIR] [--logs DIR]...`. Any other call is left to the full parser."""
    flags, values = arguments[1::2], arguments[2::2]
    if not arguments or arguments[0] not in HOOKS or len(flags) != len(values) or set(flags) - {"--hub", "--logs"}:
        return False
    given = list(zip(flags, map(Path, values), strict=True))
    run_hook(arguments[0], dict(given).get("--hub"), [path for flag, path in given if flag == "--logs"])
    return True


def run_hook(name: str, hub_path: Path | None, logs: Sequence[Path] = ()) -> None:
    if os.environ.get(CALL_GUARD):
        return
    outputs: list[str] = []

    def work() -> None:
        try:
            outputs.append(_output(name, _answer(name, hub_path, logs)))
        except Exception:
            if os.environ.get("HUBTOOL_DEBUG"):
                raise

    # A hub on a network drive that has gone away blocks whoever looks at it.
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(HOOKS[name].seconds)
    if any(outputs):
        sys.stdout.write(f"{outputs[0]}\n")


def _answer(name: str, hub_path: Path | None, logs: Sequence[Path]) -> Answer:
    payload, context, module = read_payload(), read_context(), name.replace("-", "_")
    try:
        call = Call(find_hub(context, hub_path), payload, logs)
        if not getattr(call.hub.config.hooks, module):
            return Answer()
        answer: Answer = import_module(f"hubtool.hooks.{module}").answer(call) or Answer()
    except (HubtoolError, OSError) as error:
        root, named_by = hub_location(context, hub_path)
        if name != "session-start" or not (named_by or root.exists()):  # once a session, and only if there was a hub
            return Answer()
        from hubtool.hooks.notice import unreadable

        return Answer(notice=unreadable(str(error)))
    if (answer.notes or answer.ask) and not call.project:
        return Answer(notice=answer.notice)
    note_told(call.hub, call.listener, name, answer.keys)
    return answer


def _output(name: str, answer: Answer) -> str:
    if not (answer.notes or answer.ask or answer.notice):
        return ""
    from hubtool.terminal import printable

    notes = printable(answer.notes).replace(f"{TAG}>", f"{TAG} >")
    context = notes and f"<{TAG}>\n{_PREFACE}\n{notes}\n</{TAG}>"
    if name == "session-start" and not answer.notice:
        return context
    specific = {"additionalContext": context} if context else {}
    if answer.ask:
        specific |= {"permissionDecision": "ask", "permissionDecisionReason": printable(answer.ask)}
    output: dict[str, Any] = {"systemMessage": printable(answer.notice)} if answer.notice else {}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": HOOKS[name].event, **specific}
    return json.dumps(output, ensure_ascii=False)

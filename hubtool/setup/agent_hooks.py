"""hubtool's hooks in the user's Claude Code settings."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hubtool.context import Context
from hubtool.hooks.call import SHELL_TOOLS
from hubtool.hooks.runner import HOOKS
from hubtool.hub.location import Hub
from hubtool.setup.changes import Change
from hubtool.setup.claude_settings import Settings, read_settings, settings_change, user_settings_path
from hubtool.setup.invocation import MODULE, invocation, serves

Handler = dict[str, Any]

EVENTS = {hook.event: ("hook", name) for name, hook in HOOKS.items()} | {"Stop": ("heartbeat", "--hook")}

_TOOLS = {"PreToolUse": SHELL_TOOLS, "PostToolUseFailure": (*SHELL_TOOLS, "Skill", "Task", "Agent")}
_TIMEOUT_SECONDS = 10
_RUNS_HUBTOOL = re.compile(r"hubtool\S* (?:hook \w|heartbeat\b.*--hook)")


def install(hub: Hub, logs: Sequence[Path]) -> list[Change]:
    """The plugin's hooks would run as well as these, so with the plugin on, these are taken out instead."""
    if is_plugin_on(hub.context):
        return remove(hub.context)
    path = user_settings_path(hub.context)
    settings = read_settings(path)
    for event, words in EVENTS.items():
        command = invocation(words, hub, logs if event == "SessionStart" else ())
        present = hubtool_handlers(settings, event)
        if not present:
            settings["hooks"] = settings.get("hooks") or {}
            settings["hooks"].setdefault(event, []).append(hook_group(event, command))
        for handler in filter(written_command, present):
            handler |= {"command": command[0], "args": command[1:]}
    return settings_change(path, settings)


def hook_group(event: str, command: Sequence[str]) -> dict[str, Any]:
    """With `args`, the client starts the program itself, so no shell's quoting matters."""
    handler = {"type": "command", "command": command[0], "args": list(command[1:]), "timeout": _TIMEOUT_SECONDS}
    return ({"matcher": "|".join(_TOOLS[event])} if event in _TOOLS else {}) | {"hooks": [handler]}


def remove(context: Context, only_for: Path | None = None) -> list[Change]:
    """Take out the hooks that `install` wrote, or only those for one hub."""
    path = user_settings_path(context)
    settings = read_settings(path)
    for event in EVENTS:
        for handler in hubtool_handlers(settings, event):
            if (command := written_command(handler)) and (only_for is None or serves(command, only_for)):
                _drop(settings, event, handler)
    return settings_change(path, settings)


def is_plugin_on(context: Context) -> bool:
    """For the user as a whole, from any marketplace."""
    plugins = read_settings(user_settings_path(context)).get("enabledPlugins", {})
    return any(name.startswith("hubtool@") and is_on for name, is_on in plugins.items())


def hubtool_handlers(settings: Settings, event: str) -> list[Handler]:
    """The event's handlers that run hubtool, including any that the person wrote."""
    handlers = (handler for group in (settings.get("hooks") or {}).get(event, []) for handler in group.get("hooks", []))
    return [handler for handler in handlers if _RUNS_HUBTOOL.search(_command_line(handler))]


def written_command(handler: Handler) -> list[str]:
    """The handler's words if `install` wrote it. One that the person wrote or extended is theirs, and gives none."""
    command, arguments = str(handler.get("command")), handler.get("args")
    if isinstance(arguments, list):
        words = [command, *map(str, arguments)]
    else:  # the first release wrote one line for a shell
        try:
            words = shlex.split(command)
        except ValueError:
            return []
        if shlex.join(words) != command:
            return []
    return words if tuple(words[1:4]) == MODULE else []


def _command_line(handler: Handler) -> str:
    arguments = handler.get("args")
    return " ".join(map(str, [handler.get("command"), *(arguments if isinstance(arguments, list) else ())]))


def _drop(settings: Settings, event: str, handler: Handler) -> None:
    """Remove the handler, and whatever held nothing else."""
    groups = settings["hooks"][event]
    group = next(group for group in groups if handler in group.get("hooks", []))
    group["hooks"].remove(handler)
    if not group["hooks"]:
        groups.remove(group)
    if not groups:
        del settings["hooks"][event]
    if not settings["hooks"]:
        del settings["hooks"]

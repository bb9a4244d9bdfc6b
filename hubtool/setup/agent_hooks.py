"""What `init` and `uninstall` do for any one agent: read its logs, and wire its hooks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from hubtool.agents.agent import DEFAULT, HEARTBEAT, Agent, Wire, agents
from hubtool.agents.discover import LogFile, NoLogs, find_logs, is_read
from hubtool.agents.settings import Edits, Settings
from hubtool.config import CONFIG_FILE
from hubtool.context import Context
from hubtool.editing.transaction import edit_hub
from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.projects import known_checkouts
from hubtool.setup.changes import Change, config_of, diff_of, file_change
from hubtool.setup.invocation import invocation, paths_after, serves
from hubtool.terminal import counted

_COMMENTED_TABLE = re.compile(r"^# (\[logs\])(?=\r?$)", re.MULTILINE)
_TABLE = re.compile(r"^\ufeff?[ \t]*\[[ \t]*logs[ \t]*\][^\r\n]*", re.MULTILINE)


class Offer(NamedTuple):
    purpose: str
    changes: list[Change]
    after: str = ""  # what the person should know, or must do


def offered(context: Context) -> list[Agent]:
    """The agents on this machine. With none, the default one, which may be installed next."""
    return [agent for agent in agents() if agent.is_installed(context.env)] or agents()[:1]


def read_logs(agent: Agent, hub: Hub) -> list[Change]:
    """Turns on the reading of its logs, unless the config says yes or no."""
    if agent.name in hub.config.logs or is_read(agent, hub.config.logs):
        return []
    config, found = config_of(Draft(hub)), counted(len(_own_logs(agent, hub)), "log")
    place = agent.log_places(hub.context.env)[0]
    summary = f"edit {hub.root / CONFIG_FILE}, to read {place} ({found} so far)"

    def write(draft: Draft) -> None:
        draft.write(CONFIG_FILE, _switched_on(config_of(draft), agent.name))

    return [Change(summary, diff_of(config, _switched_on(config, agent.name)), lambda: edit_hub(hub, write))]


def reading(agent: Agent, hub: Hub) -> Hub:
    """The hub as it is once `read_logs` has been applied."""
    return Hub(hub.root, msgspec.structs.replace(hub.config, logs=hub.config.logs | {agent.name: True}), hub.context)


def with_read_places(hub: Hub, logs: Sequence[Path]) -> Sequence[Path]:
    """`--logs` replaces the usual places, so those of the agents that were turned on must be named with it."""
    chosen = (agent for agent in agents() if logs and hub.config.logs.get(agent.name))
    places = (Path(place) for agent in chosen for place in agent.log_places(hub.context.env))
    return tuple(dict.fromkeys([*logs, *filter(Path.exists, places)]))


def install(agent: Agent, hub: Hub, logs: Sequence[Path]) -> Offer:
    settings = settings_of(agent, hub)
    if settings.plugin():
        purpose = "Remove the plugin's hooks from your settings, so that they run once"
        after = f"The hubtool plugin is on, and brings {agent.title}'s hooks with it."
        return Offer(purpose, _changes(settings.remove(lambda _: True)), after)
    changes = _changes(settings.install({wire: _command(agent, wire, hub, logs) for wire in agent.wires}))
    after = agent.next_step if changes else ""
    return Offer(f"Add hooks that tell {agent.title} what is remembered", changes, after)


def remove(agent: Agent, hub: Hub, only_for: Path | None) -> Offer:
    """With `only_for`, a hook that serves another hub stays."""
    settings = settings_of(agent, hub)
    changes = _changes(settings.remove(lambda command: only_for is None or serves(command, only_for)))
    files = dict.fromkeys(hook.path for hook in settings.left_alone())
    after = [f"{path} has a hook that runs hubtool. It is yours or your team's, so it stays." for path in files]
    if removal := settings.plugin():
        after.append(f"The plugin is still on. Remove it with `{removal}`.")
    return Offer(f"Remove the hooks from {agent.title}'s settings", changes, "\n".join(after))


def wired_logs(hub: Hub) -> list[Path]:
    """The --logs that an earlier `init` gave to a hook."""
    for agent in agents():
        with suppress(HubtoolError, OSError):  # `doctor` reports broken settings
            for hook in settings_of(agent, hub).hooks():
                if serves(hook.command, hub.root) and (logs := paths_after("--logs", hook.command)):
                    return logs
    return []


def settings_of(agent: Agent, hub: Hub) -> Settings:
    folders = {Path.cwd(), hub.context.home}
    with suppress(HubtoolError, OSError):  # the hub may be gone
        folders.update(map(Path, known_checkouts(hub).values()))
    return agent.settings(agent, hub.context.env, sorted(folders))


def _command(agent: Agent, wire: Wire, hub: Hub, logs: Sequence[Path]) -> list[str]:
    if wire.hook == HEARTBEAT:
        return invocation((HEARTBEAT, "--hook"), hub)
    words = ("hook", wire.hook, *(() if agent.name == DEFAULT else ("--agent", agent.name)))
    return invocation(words, hub, logs if wire.hook == "session-start" else ())


def _changes(edits: Edits) -> list[Change]:
    return [change for path, content in edits.items() for change in file_change(path, content)]


def _own_logs(agent: Agent, hub: Hub) -> list[LogFile]:
    try:
        return find_logs(agent.log_places(hub.context.env))
    except NoLogs:
        return []


def _switched_on(config: bytes, name: str) -> bytes:
    """The config with that one setting added, and every other byte kept."""
    text = config.decode()
    newline = "\r\n" if "\r\n" in text else "\n"
    setting, before = f"{newline}{name} = true", _parsed(text)
    candidates = (
        _TABLE.sub(rf"\g<0>{setting}", text, count=1),
        _COMMENTED_TABLE.sub(rf"\1{setting}", text, count=1),
        f"{text}{newline}[logs]{setting}{newline}",
    )
    for candidate in candidates:
        if _parsed(candidate) == before | {"logs": before.get("logs", {}) | {name: True}}:
            return candidate.encode()
    raise HubtoolError(f"The setting does not fit into {CONFIG_FILE} as it is. Set `{name} = true` under [logs].")


def _parsed(text: str) -> dict[str, Any]:
    try:
        return msgspec.toml.decode(text.removeprefix("\ufeff"), type=dict[str, Any])
    except msgspec.DecodeError:
        return {}

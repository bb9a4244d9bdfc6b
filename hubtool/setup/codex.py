"""Turns on the reading of Codex CLI's logs in the hub's config."""

import re
from typing import Any

import msgspec

from hubtool.agents.discover import NoLogs, find_logs, log_places
from hubtool.config import CONFIG_FILE, Logs
from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.transaction import edit_hub
from hubtool.setup.changes import Change, diff_of
from hubtool.setup.new_hub import config_of
from hubtool.terminal import counted

_COMMENTED = re.compile(r"^# (\[logs\]\r?\n)# codex = false", re.MULTILINE)
_TABLE = re.compile(r"^\ufeff?[ \t]*\[[ \t]*logs[ \t]*\][^\r\n]*", re.MULTILINE)


def codex_places(context: Context) -> list[str]:
    return log_places(context, (), codex=True)[1:]


def enable(hub: Hub) -> list[Change]:
    """No change unless there are Codex logs, and the config says neither yes nor no."""
    try:
        found = find_logs(codex_places(hub.context))
    except NoLogs:
        return []
    config = config_of(Draft(hub))
    if "codex" in _settings(config.decode()).get("logs", {}):
        return []
    summary = f"edit {hub.root / CONFIG_FILE}, to read {counted(len(found), 'log')} in {hub.context.codex_dir}"

    def write(draft: Draft) -> None:
        draft.write(CONFIG_FILE, _with_codex(config_of(draft)))

    return [Change(summary, diff_of(config, _with_codex(config)), lambda: edit_hub(hub, write))]


def enabled(hub: Hub) -> Hub:
    """The hub as it is once `enable` has been applied."""
    return Hub(hub.root, msgspec.structs.replace(hub.config, logs=Logs(codex=True)), hub.context)


def _with_codex(config: bytes) -> bytes:
    """The config with that one setting added, and every other byte kept."""
    text = config.decode()
    newline = "\r\n" if "\r\n" in text else "\n"
    candidates = (
        _COMMENTED.sub(r"\1codex = true", text, count=1),
        _TABLE.sub(rf"\g<0>{newline}codex = true", text, count=1),
        f"{text}{newline}[logs]{newline}codex = true{newline}",
    )
    wanted = _settings(text) | {"logs": {"codex": True}}
    for candidate in candidates:
        if _settings(candidate) == wanted:
            return candidate.encode()
    raise HubtoolError(f"The setting does not fit into {CONFIG_FILE} as it is. Set `codex = true` under [logs].")


def _settings(text: str) -> dict[str, Any]:
    try:
        return msgspec.toml.decode(text.removeprefix("\ufeff"), type=dict[str, Any])
    except msgspec.DecodeError:
        return {}

"""Cursor's hooks.json."""

from hubtool.agents.cursor import HOOKS_FILE
from hubtool.agents.dialect import Wire
from hubtool.agents.settings import TIMEOUT_SECONDS, Settings
from hubtool.agents.settings_file import Table


class CursorSettings(Settings):
    file = HOOKS_FILE
    frame = {"version": 1}

    def entry(self, wire: Wire, line: str) -> Table:
        return {"command": line, "timeout": TIMEOUT_SECONDS}


SETTINGS = CursorSettings

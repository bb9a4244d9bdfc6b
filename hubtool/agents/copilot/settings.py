"""A file of hubtool's own among Copilot CLI's hooks."""

from hubtool.agents.dialect import Wire
from hubtool.agents.settings import TIMEOUT_SECONDS, Settings
from hubtool.agents.settings_file import Table


class CopilotSettings(Settings):
    file = "hooks/hubtool.json"
    frame = {"version": 1}

    def entry(self, wire: Wire, line: str) -> Table:
        handler = {"type": "command", "bash": line, "powershell": line, "timeoutSec": TIMEOUT_SECONDS}
        return handler | ({"matcher": wire.matcher} if wire.matcher else {})


SETTINGS = CopilotSettings

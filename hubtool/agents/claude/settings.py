"""Claude Code's settings: the user's, a project's and an organisation's."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hubtool.agents.settings import Hook, Settings, hooks_in
from hubtool.agents.settings_file import read_table
from hubtool.errors import HubtoolError

_USUAL_DAYS = 30
_LOCAL, _SHARED = ".claude/settings.local.json", ".claude/settings.json"
_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
MANAGED_DIR = Path(_MANAGED.get(sys.platform, "/etc/claude-code"))


class ClaudeSettings(Settings):
    def files(self) -> list[Path]:
        return [self.path, *dict.fromkeys(hook.path for hook in self._in_projects(_LOCAL))]

    def left_alone(self) -> list[Hook]:
        """A project's shared settings are under version control, and other people's too."""
        return super().left_alone() + self._in_projects(_SHARED)

    def plugin(self) -> str:
        plugins = read_table(self.path).get("enabledPlugins")
        is_on = isinstance(plugins, dict) and any(name.startswith("hubtool@") and on for name, on in plugins.items())
        return "claude plugin uninstall hubtool" if is_on else ""

    def off_switch(self) -> str:
        return "disableAllHooks" if read_table(self.path).get("disableAllHooks") else ""

    def days_kept(self) -> int:
        """A start in any project clears out the logs of all, so the shortest period counts, or an organisation's."""
        drop_ins = sorted(MANAGED_DIR.glob("managed-settings.d/[!.]*.json"), reverse=True)
        managed = _days([*drop_ins, MANAGED_DIR / "managed-settings.json"])
        projects = [days for each in self.folders for days in _days(self._others([each / _LOCAL, each / _SHARED]))]
        return min(managed or [*(_days([self.path]) or [_USUAL_DAYS]), *projects])

    def _in_projects(self, name: str) -> list[Hook]:
        """A project's broken settings are its own affair."""
        found = []
        for path in self._others(folder / name for folder in self.folders):
            with suppress(HubtoolError, OSError):
                found += hooks_in(path)
        return found

    def _others(self, paths: Iterable[Path]) -> list[Path]:
        """The home folder's are the user's, not a project's."""
        return [path for path in paths if path not in (self.path, Path.home() / _SHARED)]


def _days(files: Iterable[Path]) -> list[int]:
    """The period in the first of these that sets one, if any does."""
    for path in files:
        with suppress(HubtoolError, OSError):
            days = read_table(path).get("cleanupPeriodDays")
            if type(days) is int and days >= 0:
                return [min(days, 36_500)]
    return []


SETTINGS = ClaudeSettings

"""How long Claude Code keeps its logs, going by every settings file that can say so."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.location import Hub
from hubtool.setup.claude_settings import read_settings, user_settings_path

_USUAL_DAYS = 30
_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
MANAGED_DIR = Path(_MANAGED.get(sys.platform, "/etc/claude-code"))


def days_kept(hub: Hub) -> int:
    """A start in any project clears out the logs of all, so the shortest period counts, unless an organisation's."""
    drop_ins = sorted(MANAGED_DIR.glob("managed-settings.d/[!.]*.json"), reverse=True)
    managed = _days([*drop_ins, MANAGED_DIR / "managed-settings.json"])
    folders = {*map(Path, known_checkouts(hub).values()), Path.cwd()} - {hub.context.home}
    projects = [_days([folder / ".claude/settings.local.json", folder / ".claude/settings.json"]) for folder in folders]
    projects.append(_days([hub.context.home / ".claude/settings.local.json"]))
    user = _days([user_settings_path(hub.context)]) or [_USUAL_DAYS]
    return min(managed or [*user, *(days for found in projects for days in found)])


def _days(files: Iterable[Path]) -> list[int]:
    """The period in the first of these that sets one, if any does."""
    for path in files:
        with suppress(HubtoolError, OSError):
            days = read_settings(path).get("cleanupPeriodDays")
            if type(days) is int and days >= 0:
                return [min(days, 36_500)]
    return []

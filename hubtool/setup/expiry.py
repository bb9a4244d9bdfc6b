"""Finds the Claude Code logs that will be deleted before hubtool has read them."""

from collections.abc import Sequence
from datetime import timedelta

from hubtool.consolidation.unread import never_read
from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.logs.claude import ClaudeReader
from hubtool.logs.discover import LogFile
from hubtool.logs.records import Turn
from hubtool.setup.claude_settings import read_settings, user_settings_path

WARNING_DAYS = 7
_USUAL_DAYS = 30


def days_kept(context: Context) -> int:
    """Claude Code deletes a log that has not changed for this long."""
    try:
        days = read_settings(user_settings_path(context)).get("cleanupPeriodDays")
    except HubtoolError:
        return _USUAL_DAYS
    return min(days, 36_500) if isinstance(days, int) and days >= 0 else _USUAL_DAYS


def expiring_unread(hub: Hub, files: Sequence[LogFile]) -> list[Turn]:
    """The turns, in logs near their end, that no run has read."""
    old = hub.context.now - timedelta(days=max(1, days_kept(hub.context) - WARNING_DAYS))
    return never_read(hub, [file for file in files if file.reader is ClaudeReader and not file.changed_since(old)])

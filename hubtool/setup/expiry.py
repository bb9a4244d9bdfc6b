"""Finds the Claude Code logs that will be deleted before hubtool has read them."""

from collections.abc import Sequence
from datetime import timedelta

from hubtool.consolidation.cursor import load_cursor
from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.hub.sources import read_sessions
from hubtool.hub.transaction import read_hub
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
    """The turns in logs near their end that neither this machine's cursor nor the ledger accounts for."""
    old = hub.context.now - timedelta(days=max(1, days_kept(hub.context) - WARNING_DAYS))
    expiring = [file for file in files if file.reader is ClaudeReader and not file.changed_since(old)]
    turns = read_sessions(hub, expiring, None).turns
    if cursor := load_cursor(hub):
        turns = [turn for turn in turns if not cursor.start <= turn.at < cursor.end]
    activities = read_hub(hub).memories.activities if turns else {}
    return [
        turn
        for turn in turns
        if not ((seen := activities.get((turn.session, turn.at.date()))) and seen.first <= turn.at <= seen.last)
    ]

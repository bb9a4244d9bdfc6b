"""Finds the Claude Code logs that will be deleted before hubtool has read them."""

from collections.abc import Sequence
from datetime import timedelta

from hubtool.consolidation.unread import never_read
from hubtool.hub.location import Hub
from hubtool.logs.claude import ClaudeReader
from hubtool.logs.discover import LogFile
from hubtool.logs.records import Turn
from hubtool.setup.retention import days_kept

WARNING_DAYS = 7


def expiring_unread(hub: Hub, files: Sequence[LogFile]) -> list[Turn]:
    """The turns, in logs near their end, that no run has read."""
    old = hub.context.now - timedelta(days=max(1, days_kept(hub) - WARNING_DAYS))
    return never_read(hub, [file for file in files if file.reader is ClaudeReader and not file.changed_since(old)])

"""Finds the Claude Code logs that will be deleted before hubtool has read them."""

from collections.abc import Sequence
from datetime import timedelta

from hubtool.agents.claude.parser import ClaudeParser
from hubtool.agents.discover import LogFile
from hubtool.agents.session import Turn
from hubtool.consolidate.unread import never_read
from hubtool.hub.location import Hub
from hubtool.setup.retention import days_kept

WARNING_DAYS = 7


def expiring_unread(hub: Hub, files: Sequence[LogFile]) -> list[Turn]:
    """The turns, in logs near their end, that no run has read."""
    old = hub.context.now - timedelta(days=max(1, days_kept(hub) - WARNING_DAYS))
    return never_read(hub, [file for file in files if file.reader is ClaudeParser and not file.changed_since(old)])

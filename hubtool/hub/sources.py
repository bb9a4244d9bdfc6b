"""Reads the logs as one hub sees them: with its project folders, aliases and exclusions."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from hubtool.agents.discover import LogFile, find_logs, log_places
from hubtool.agents.reading import Reading, read_logs
from hubtool.hub.location import Hub
from hubtool.hub.projects import project_namer


def hub_log_places(hub: Hub, given: Sequence[Path] = ()) -> list[str]:
    """`--logs`, or the folders of the agents that the config says to read."""
    return log_places(hub.context.env, given, hub.config.logs)


def hub_logs(hub: Hub, given: Sequence[Path] = ()) -> list[LogFile]:
    """Raises NoLogs when there is none."""
    return find_logs(hub_log_places(hub, given))


def read_sessions(hub: Hub, files: Sequence[LogFile], since: datetime | None) -> Reading:
    return read_logs(files, project_namer(hub), since, hub.context.cache_dir)

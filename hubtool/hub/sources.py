"""Reads the logs as one hub sees them: with its project folders, aliases and exclusions."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.location import Hub
from hubtool.logs.discover import LogFile, find_logs, log_places
from hubtool.logs.projects import ProjectNamer
from hubtool.logs.reading import Reading, read_logs


def hub_logs(hub: Hub, given: Sequence[Path] = ()) -> list[LogFile]:
    """The log files under `--logs`, or in the default places. Raises NoLogs when there is none."""
    return find_logs(log_places(hub.context, given, codex=hub.config.logs.codex))


def project_namer(hub: Hub) -> ProjectNamer:
    return ProjectNamer(hub.config.projects, hub.context.home, hub.projects, known_checkouts(hub).values())


def read_sessions(hub: Hub, files: Sequence[LogFile], since: datetime | None) -> Reading:
    return read_logs(files, project_namer(hub), since, hub.context.cache_dir)

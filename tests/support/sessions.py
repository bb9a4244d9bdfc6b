"""Reads a test's made-up logs without a hub."""

from datetime import UTC, datetime

from hubtool.agents.discover import find_logs
from hubtool.agents.projects import ProjectNamer
from hubtool.agents.reading import read_logs
from hubtool.config import Projects
from hubtool.extract.items.find import find_items

START = datetime(2026, 3, 10, 9, tzinfo=UTC)


def everything(_turn):
    return True


def sessions_in(logs):
    return read_logs(find_logs([logs.root]), ProjectNamer(Projects(), logs.root.parent / "home")).sessions


def items_in(logs):
    return [item for session in sessions_in(logs) for item in find_items(session, everything)]

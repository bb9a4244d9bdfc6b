"""`~/.jarvis-hub-path`, by which every command finds a hub that is not in the default place."""

import os
from pathlib import Path

from hubtool.context import Context
from hubtool.hub.location import POINTER, Hub, hub_location
from hubtool.setup.changes import Change, file_change
from hubtool.storage import read_optional, write_atomically


def install(hub: Hub) -> list[Change]:
    context = hub.context
    if _leads_to(context, hub.root):
        return []
    [change] = file_change(context.home / POINTER, os.fsencode(hub.root) + b"\n")

    def apply() -> None:
        before = read_optional(context.home / POINTER) or b""
        change.apply()
        write_atomically(_earlier(hub), before)

    return [change._replace(apply=apply)]


def remove(hub: Hub) -> list[Change]:
    """Put back what stood there before `install`. A pointer that the person wrote stays."""
    before = read_optional(_earlier(hub))
    if before is None or not _leads_to(hub.context, hub.root):
        return []
    changes = file_change(hub.context.home / POINTER, before or None)

    def apply() -> None:
        changes[0].apply()
        _earlier(hub).unlink()

    return [change._replace(apply=apply) for change in changes]


def _leads_to(context: Context, root: Path) -> bool:
    """Whether a program without JARVIS_HUB finds this hub."""
    return hub_location(context._replace(env={}), None)[0].resolve() == root


def _earlier(hub: Hub) -> Path:
    return hub.state_dir / "earlier-pointer"

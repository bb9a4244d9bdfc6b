"""Where each project is checked out on this machine, as learnt from the logs. Kept out of the hub."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hubtool.hub.location import Hub
from hubtool.storage import load_record

if TYPE_CHECKING:
    from hubtool.hub.draft import Draft


def known_checkouts(hub: Hub) -> dict[str, str]:
    """Project name to the path of its repository. The path may no longer exist."""
    return load_record(_file(hub), dict[str, str]) or {}


def note_checkouts(draft: "Draft", seen: Iterable[tuple[str, str]]) -> None:
    """Of a project's paths the last is kept, unless only an earlier one exists."""
    known = known_checkouts(draft.hub)
    now = {draft.memories.renamed.get(name, name): path for name, path in known.items()} | known
    for project, path in dict.fromkeys(seen):
        if os.path.isdir(path) or not os.path.isdir(now.get(project, "")):  # noqa: PTH112 - never raises
            now[project] = path
    if now != known:
        draft.state_files[_file(draft.hub)] = msgspec.json.encode(now)


def _file(hub: Hub) -> Path:
    return hub.state_dir / "checkouts.json"

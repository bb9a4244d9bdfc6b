"""What the tool hooks look up: the open learnings, and the rules that forbid a command."""

from collections.abc import Iterator

from hubtool.extract.learnings.bans import bans_of
from hubtool.hub.learnings import is_told_here
from hubtool.store.state import Memory


def standing_rows(memory: Memory, writer: str) -> Iterator[tuple[object, ...]]:
    """A family and the fields of `reading.Standing`, for each project in which the memory holds."""
    if memory.status != "open":
        return
    if memory.family == "learning":
        family, key, projects = (
            "learning",
            memory.remembered.key if is_told_here(memory, writer) else "",
            [memory.project],
        )
    elif memory.kind in ("preference", "rule") or memory.pinned or memory.remembered.origin == "hand":
        family, key, projects = "rule", bans_of(memory), memory.projects or [""]
    else:
        return
    for project in projects if key else ():
        yield family, memory.id, project, memory.text, str(memory.day), key, memory.pinned, memory.everywhere

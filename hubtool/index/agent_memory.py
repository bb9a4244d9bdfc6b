"""Claude Code's own memory files, `projects/<folder>/memory/*.md`. They are read, and never written."""

import re
from contextlib import suppress
from pathlib import Path

from hubtool.hub.location import Hub

_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.){1,4096}")')


def memory_files(hub: Hub) -> list[str]:
    """Less any that are the hub's own notes, as they are when one folder is a link to the other."""
    with suppress(OSError):
        folders = (folder for folder in (hub.context.claude_dir / "projects").absolute().glob("*/memory"))
        outside = (folder for folder in folders if not folder.resolve().is_relative_to(hub.root))
        return sorted(str(path) for folder in outside for path in folder.rglob("*.md"))
    return []


def project_of(hub: Hub, file: str, known: list[str]) -> str | None:
    """None for a project that the config excludes. `known` are the hub's projects."""
    import json

    from hubtool.hub.project_lookup import project_at

    projects = (hub.context.claude_dir / "projects").absolute()
    folder = projects / Path(file).relative_to(projects).parts[0]
    for log in sorted(folder.glob("*.jsonl"))[:5]:
        with suppress(OSError, ValueError), log.open("rb") as rows:
            if found := _CWD.search(rows.read(2**18)):
                return project_at(hub, json.loads(found[1]))
    # The logs have expired, and in the folder's name any `-` may have been a slash.
    if any(_is_named(folder.name, pattern) for pattern in hub.config.projects.exclude):
        return None
    return max((name for name in known if folder.name.lower().endswith(f"-{_dashed(name)}")), key=len, default="")


def _is_named(folder: str, pattern: str) -> bool:
    parts = map(_dashed, re.split(r"[*?]+", pattern.removeprefix("~").strip("/\\")))
    return re.search(f"(?:^|-){'.*'.join(parts)}(?:-|$)", folder.lower()) is not None


def _dashed(name: str) -> str:
    return re.sub("[^a-z0-9]", "-", name.lower())

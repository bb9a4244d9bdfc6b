"""Active projects have had a commit lately.

For each project under Active Projects in CONTEXT.md, this reads the newest commit on any local branch: in the hub's
folder of that name if that is itself a repository or a link to one, else in the checkout known from the logs. A
project with neither, or with no commits, is passed over. The hub's own commits never count.

Options: `days` is how long a project may be silent.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from hubtool.agents.repositories import site_on_disk
from hubtool.config import Days, Settings
from hubtool.hub.git import GitError, last_commit
from hubtool.hub.location import Hub
from hubtool.hub.projects import known_checkouts
from hubtool.rules import Problem, Scope
from hubtool.rules._active_projects import active_projects

SEVERITY = "warning"
FILES = ("/CONTEXT.md",)
ADVICE = "consider moving to dormant."


class Options(Settings, frozen=True):
    days: Days = 30


def check(scope: Scope, options: Options) -> Iterator[Problem]:
    repositories = _repositories(scope.hub)
    for note in scope.notes() if repositories else ():
        for name, line in active_projects(note, repositories).items():
            try:
                committed = last_commit(repositories[name])
            except GitError as error:
                yield Problem(note.name, line, str(error))
                continue
            if committed and (days := (scope.hub.context.now - committed).days) > options.days:
                yield Problem(note.name, line, f"Project {name} has been silent for {days} days; {ADVICE}")


def _repositories(hub: Hub) -> dict[str, Path]:
    """Where each project's commits are. A linked worktree of the hub knows what the hub's main checkout knows."""
    hubs = [*_main_checkout(hub), hub]
    places: dict[str, Path] = {}
    for each in hubs:
        places |= {name: Path(path) for name, path in known_checkouts(each).items()}
    for each in hubs:
        in_hub = {path.name: path for path in each.root.iterdir() if os.path.lexists(path / ".git")}
        # Of two names that differ in case, the later one is used.
        places = {name: path for name, path in places.items() if name not in in_hub} | in_hub
    return {
        name: path
        for name, path in places.items()
        if not any(each.root.is_relative_to(os.path.realpath(path)) for each in hubs)
    }


def _main_checkout(hub: Hub) -> list[Hub]:
    for top in (hub.root, *hub.root.parents):
        if site := site_on_disk(top.as_posix()):
            root = Path(site.root, hub.root.relative_to(top))
            return [Hub(root, hub.config, hub.context)] if root != hub.root and root.is_dir() else []
    return []

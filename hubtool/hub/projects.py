"""A hub's projects: by folder, and as people name them."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from hubtool.agents.projects import UNKNOWN
from hubtool.agents.repositories import name_key, plain_path, remote_key
from hubtool.errors import HubtoolError
from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import apply_project_names, project_namer, stored_projects

__all__ = ["apply_project_names", "known_checkouts", "project_namer", "stored_projects"]

NO_PROJECT = (UNKNOWN, "home")  # the names of sessions that ran in no folder, or in the home folder
LONGEST_NAME = 80


class UnknownProject(HubtoolError):
    """`name` is what a new project would be called: a name as given, or an existing folder's project. Else empty."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


def project_at(hub: Hub, folder: str) -> str | None:
    """The project of a folder, which need not exist. Empty for the home folder, and None if the config excludes it."""
    namer = project_namer(hub)
    project = namer.project(folder)
    if namer.is_excluded(project, folder):
        return None
    is_home = project.name in NO_PROJECT or project.root == plain_path(str(hub.context.home))
    return "" if is_home else project.name


def resolve_project(hub: Hub, given: str, stored: Iterable[str]) -> str:
    """The project meant by a present or former name, a folder's path, or a remote's address, `owner/name` or name.

    `stored` are the projects that have memories. Raises UnknownProject.
    """
    namer, given = project_namer(hub), given.strip()
    checkouts = namer.register.checkouts.values()
    names = sorted({*stored, *hub.projects, *(each.project for each in checkouts)})
    known = {name_key(name): namer.current_name(name) for name in (*namer.register.renamed, *names)}
    if given in names:
        return namer.current_name(given)
    if found := known.get(name_key(given)) or known.get(name_key(namer.current_name(given))):
        return found
    ending = f"/{remote_key(given) or given.strip('/').removesuffix('.git')}".casefold()
    owners = {
        namer.current_name(each.project)
        for each in checkouts
        if any(f"/{remote}".casefold().endswith(ending) for remote in each.remotes)
    }
    is_path = given.startswith((".", "~", "/", "\\")) or given[1:2] == ":"
    if len(owners) > 1 and not is_path:
        raise UnknownProject(f"{given!r} may be {' or '.join(sorted(owners))}. Name one of them.")
    if owners and not is_path:
        return owners.pop()
    new = given
    if is_path or "/" in plain_path(given):
        folder = _absolute(hub, given)
        here = project_at(hub, folder) or ""
        is_there = os.path.isdir(folder)  # noqa: PTH112 - never raises
        if name_key(here) in known and (is_path or is_there):
            return known[name_key(here)]
        new = here if is_there else ""
    close = "".join(f" Did you mean {name}?" for name in get_close_matches(given, sorted({*known.values()}), 1))
    raise UnknownProject(f"There is no project {given[:200]!r}.{close} `hubtool projects` lists them.", new)


def _absolute(hub: Hub, path: str) -> str:
    if path[1:2] == ":":
        return path
    return os.path.normpath(Path.cwd() / (f"{hub.context.home}{path[1:]}" if path.startswith("~") else path))

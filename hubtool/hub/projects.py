"""A hub's projects: by folder, as people name them, and where each is checked out on this machine."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from hubtool.agents.projects import (
    HOME,
    UNKNOWN,
    UNSETTLED,
    Checkout,
    Claim,
    History,
    Parted,
    ProjectNamer,
    Register,
    Renamed,
    namesakes,
)
from hubtool.agents.repositories import name_key, origin_of, path_digest, plain_path, remote_key
from hubtool.errors import HubtoolError
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.storage import load_record
from hubtool.store.facts import Facts
from hubtool.store.reading import stored_facts

if TYPE_CHECKING:
    from hubtool.hub.draft import Draft
    from hubtool.store.state import Memories

NO_PROJECT = (UNKNOWN, HOME)

_CHECKOUTS = "checkouts.json"  # in the state folder, since the hub holds no paths
_GIT_SECONDS = 5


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
    return "" if namer.is_nowhere(project) else project.name


def resolve_project(hub: Hub, given: str, stored: Iterable[str]) -> str:
    """The project meant by a present or former name, a folder's path, or a remote's address, `owner/name` or name.

    `stored` are the projects that have memories. Raises UnknownProject.
    """
    namer, given = project_namer(hub), given.strip()
    names = sorted({*stored, *hub.projects, *(each.project for each in namer.register.checkouts.values())})
    known = {name_key(name): namer.current_name(name) for name in (*namer.register.renamed, *names)}
    if given in names:
        return namer.current_name(given)
    if found := known.get(name_key(given)):
        return found
    is_path = given.startswith((".", "~", "/", "\\")) or given[1:2] == ":"
    if not is_path and (found := known.get(name_key(namer.current_name(given))) or _by_remote(namer, given)):
        return found
    new = given
    if is_path or "/" in plain_path(given):
        folder = _absolute(hub, given)
        here, is_there = project_at(hub, folder) or "", os.path.isdir(folder)  # noqa: PTH112 - never raises
        if name_key(here) in known and (is_path or is_there):
            return known[name_key(here)]
        new = here if is_there else ""
    close = "".join(f" Did you mean {name}?" for name in get_close_matches(given, sorted({*known.values()}), 1))
    raise UnknownProject(f"There is no project {given[:200]!r}.{close} `hubtool projects` lists them.", new)


def _by_remote(namer: ProjectNamer, given: str) -> str:
    ending = f"/{remote_key(given) or given.strip('/').removesuffix('.git')}".casefold()
    owners = {
        namer.current_name(each.project)
        for each in namer.register.checkouts.values()
        if any(f"/{remote}".casefold().endswith(ending) for remote in each.remotes)
    }
    if len(owners) > 1:
        raise UnknownProject(f"{given!r} may be {' or '.join(sorted(owners))}. Name one of them.")
    return owners.pop() if owners else ""


def _absolute(hub: Hub, path: str) -> str:
    if path[1:2] == ":":
        return path
    return os.path.normpath(Path.cwd() / (f"{hub.context.home}{path[1:]}" if path.startswith("~") else path))


def project_namer(hub: Hub, facts: Facts | None = None) -> ProjectNamer:
    register = _register(hub, facts)
    return ProjectNamer(hub.config.projects, hub.context.home, hub.projects, _paths(hub, register), register)


def known_checkouts(hub: Hub, facts: Facts | None = None) -> dict[str, str]:
    """Project name to the path of its repository. The path may no longer exist."""
    return _paths(hub, _register(hub, facts))


def note_checkouts(draft: "Draft", seen: Iterable[tuple[str, str]]) -> None:
    """Of a project's paths the last is kept, unless only an earlier one exists."""
    known = known_checkouts(draft.hub, draft.memories.facts)
    now = {draft.memories.renamed.get(name, name): path for name, path in known.items()} | known
    for project, path in dict.fromkeys(seen):
        if os.path.isdir(path) or not os.path.isdir(now.get(project, "")):  # noqa: PTH112 - never raises
            now[project] = path
    if now != known:
        draft.state_files[draft.hub.state_dir / _CHECKOUTS] = msgspec.json.encode(now)


def stored_projects(memories: "Memories") -> set[str]:
    everything = (*memories.by_id.values(), *memories.records.values())
    names = {source.project for memory in everything for source in memory.evidence}
    names.update(memory.moved_to or "" for memory in everything)
    return (names | {activity.project for activity in memories.activities.values()}) - {""}


def apply_project_names(hub: Hub, memories: "Memories") -> None:
    """Make renames, merges and aliases hold for what is already stored."""
    namer = project_namer(hub, memories.facts)
    names = stored_projects(memories) | namer.register.renamed.keys()
    memories.rename_projects({name: now for name in names if (now := namer.current_name(name)) != name})


def meant_names(hub: Hub, facts: Facts) -> dict[tuple[str, str], tuple[str, int]]:
    """By writer and name: the project that it meant instead, and the run before which it did."""
    parted = namesakes(_claims(facts), facts.of(Parted))
    return {(key.partition("/")[0], key.partition("/")[2]): (each.to, each.before) for key, each in parted.items()}


def unsettled(hub: Hub, facts: Facts, run: int) -> list[Parted]:
    """What this machine must store before it writes again: from this run on it calls projects as the others do."""
    parted = namesakes(_claims(facts), facts.of(Parted)).values()
    mine = (each for each in parted if each.before == UNSETTLED and each.id.startswith(f"{hub.writer}/"))
    return [replace(each, before=run) for each in mine]


def _claims(facts: Facts) -> list[Claim]:
    """The earliest first. But a name stays with the machine that has since renamed it, or others would follow."""
    renamers = {(writer, fact.id) for writer, _, _, fact in facts.history(Renamed)}
    claims = map(Claim._make, facts.history(Checkout))
    return sorted(claims, key=lambda each: ((each.writer, each.checkout.project) not in renamers, each.at, each.writer))


def _register(hub: Hub, facts: Facts | None) -> Register:
    facts = facts or stored_facts(hub.root, Checkout, Renamed, Parted)
    register, claims = Register(facts.of(Renamed).values(), _history), _claims(facts)
    register.load(claims, namesakes(claims, facts.of(Parted)), hub.writer)
    return register


def _paths(hub: Hub, register: Register) -> dict[str, str]:
    """A path that was noted under the name of another machine's repository goes with its own project."""
    noted = load_record(hub.state_dir / _CHECKOUTS, dict[str, str]) or {}
    return {register.misnamed.get((path_digest(path), name), name): path for name, path in noted.items()}


def _history(git_dir: Path, stored: set[str]) -> History:
    """A shallow clone of a local checkout has that checkout's history."""
    source = origin_of(git_dir)[1] if (git_dir / "shallow").exists() else git_dir

    def commits(*arguments: str) -> list[str]:
        printed = ask_git(source, "rev-list", *arguments, "--", timeout=_GIT_SECONDS)
        return [line[:12] for line in (printed or "").split()]

    first = "".join(commits("--max-parents=0", "--first-parent", "HEAD"))
    others = sorted(filter(str.isalnum, stored - {first}))
    passed = commits("--no-walk", "--ignore-missing", "--min-parents=1", *others) if others else []
    return History(first, (source / "shallow").exists(), passed)

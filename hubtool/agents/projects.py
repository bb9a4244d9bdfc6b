"""Names the project that a folder belongs to: its repository, whatever its checkouts and worktrees are called."""

import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents import repositories as paths
from hubtool.agents.redact import redact
from hubtool.agents.repositories import (
    Site,
    clues_in,
    folder_name,
    is_drift,
    name_key,
    path_digest,
    places_of,
    plain_path,
    same_remote,
)
from hubtool.agents.session import Session
from hubtool.config import Projects
from hubtool.store.facts import Fact

UNKNOWN, HOME = "unknown", "home"  # the names of sessions that ran in no folder, and in the home folder
UNSETTLED = sys.maxsize


class Checkout(Fact, frozen=True):
    """Its id is the digest of its path."""

    project: str
    remotes: tuple[str, ...] = ()
    commit: str = ""  # the first
    shallow: bool = False  # the first that the clone had, which its repository's history may go beyond


class Renamed(Fact, frozen=True):
    """Its id is a project's former name. With no `to`, that name is a project's own again."""

    to: str = ""


class Parted(Fact, frozen=True):
    """Its id is `<writer>/<name>`. Before a run, that writer gave `to` the name of another machine's repository."""

    to: str
    before: int


class Claim(NamedTuple):
    """A checkout, as one writer stored it."""

    writer: str
    run: int
    at: datetime
    checkout: Checkout


class History(NamedTuple):
    """What git says of a checkout."""

    first: str = ""
    is_shallow: bool = False
    passed: Collection[str] = ()  # commits stored as a first one, that have a parent here


class Project(NamedTuple):
    name: str
    root: str


def namesakes(claims: Iterable[Claim], settled: Mapping[str, Parted]) -> dict[str, Parted]:
    """Machines that had not synced may have given one name to unrelated repositories. The first claim keeps it."""
    groups: dict[str, list[Checkout]] = {}
    for writer, run, _, checkout in claims:
        key = f"{writer}/{checkout.project}"
        if key not in settled or run < settled[key].before:
            groups.setdefault(key, []).append(checkout)
    parted, held = dict(settled), dict[str, list[Checkout]]()
    for key, group in groups.items():
        name = group[0].project
        if key not in parted and _are_unrelated(group, held.get(name_key(name), [])):
            owners = [f"{remote.split('/')[-2]}-{name}" for each in group for remote in each.remotes]
            names = (each for each in owners if not _are_unrelated(group, held.get(name_key(each), [])))
            parted[key] = Parted(key, next(names, f"{name}-{(group[-1].commit or group[0].id)[:4]}"), UNSETTLED)
        held.setdefault(name_key(parted[key].to if key in parted else name), []).extend(group)
    return parted


def _are_unrelated(some: Sequence[Checkout], others: Sequence[Checkout]) -> bool:
    remotes = [_keys(remote for each in side for remote in each.remotes) for side in (some, others)]
    commits = [{each.commit for each in side if each.commit and not each.shallow} for side in (some, others)]
    mine, theirs = remotes if all(remotes) else commits
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def _keys(remotes: Iterable[str]) -> set[str]:
    return set(map(same_remote, remotes))


class Register:
    """Which project each checkout is. A hub stores this, so it holds on every machine and after a folder has gone."""

    def __init__(self, renamed: Iterable[Renamed] = (), ask: Callable[[Path, set[str]], History] | None = None) -> None:
        self.checkouts: dict[str, Checkout] = {}  # by id; one that gave way to another machine's, by id and writer
        self.stored: dict[str, Checkout] = {}  # this machine's, as they were read
        self.seen: set[str] = set()  # those that these logs show
        self.renamed = {fact.id: fact.to for fact in renamed if fact.to}
        self.merges: list[tuple[str, str]] = []  # projects that turned out to be another's checkout
        self.parted: dict[str, str] = {}  # a new project to the one whose name its folder has
        self.misnamed: dict[tuple[str, str], str] = {}  # this machine's checkout and name, to the project meant
        self._ask = ask
        self._histories: dict[Path, History] = {}

    def load(self, claims: Sequence[Claim], parted: Mapping[str, Parted], me: str) -> None:
        """Two machines may have different repositories at one path, and one repository under two names."""
        latest: dict[tuple[str, str], Checkout] = {}
        for writer, run, _, checkout in sorted(claims, key=lambda claim: claim.run):
            meant = parted.get(f"{writer}/{checkout.project}")
            latest[writer, checkout.id] = checkout
            if meant and run < meant.before:
                latest[writer, checkout.id] = replace(checkout, project=meant.to)
                self.misnamed |= {(checkout.id, checkout.project): meant.to} if writer == me else {}
        first: dict[str, tuple[str, str]] = {}  # by a remote, or else a commit: who named it, and what
        for writer, path in dict.fromkeys((claim.writer, claim.checkout.id) for claim in claims):
            checkout = latest[writer, path]
            for key in sorted(_keys(checkout.remotes) or {checkout.commit} - {""}):
                other, project = first.setdefault(key, (writer, checkout.project))
                if other != writer:
                    self._merge(self.current(checkout.project), self.current(project))
            is_hidden = writer != me and ((me, path) in latest or path in self.checkouts)
            self.checkouts[f"{path} {writer}" if is_hidden else path] = checkout
        self.stored = {path: checkout for (writer, path), checkout in latest.items() if writer == me}

    def current(self, name: str) -> str:
        """The name after every rename. Two machines may have renamed in a circle, which ends at its first name."""
        seen = [name]
        while (name := self.renamed.get(name, "")) and name not in seen:
            seen.append(name)
        return min(seen[seen.index(name) :]) if name else seen[-1]

    def identify(self, site: Site, remotes: Collection[str], name: str, kin: Collection[str] = ()) -> str:
        """The project of a checkout, which is called `name` if it is new. `kin` are other remotes of its repository."""
        known = self.checkouts.get(path := path_digest(site.root))
        if known and not remotes and path not in self.stored and self._has_history(site, known) is False:
            self.checkouts[f"{path} elsewhere"], known = self.checkouts.pop(path), None  # another machine's repository
        if known and _keys(remotes) <= _keys(known.remotes):
            return known.project
        keys = _keys([*remotes, *kin])
        owner = next((each.project for each in self.checkouts.values() if keys & _keys(each.remotes)), "")
        if known and self._stays(site, known, remotes, owner):
            project, remotes = known.project, {*known.remotes, *remotes}
        else:
            project = owner or self._by_commit(site, remotes) or self._free_name(site, remotes, name)
            if known and not known.remotes and not known.commit and self._members(known.project) == [known]:
                self._merge(known.project, project)
        self.checkouts[path] = Checkout(path, project, tuple(sorted(remotes)))
        return project

    def note_history(self, site: Site) -> None:
        """Asks git once for each checkout that exists, and again for a shallow one."""
        known = self.checkouts[path_digest(site.root)]
        self.seen.add(known.id)
        if (not known.commit or known.shallow) and (history := self._history(site)).first:
            self.checkouts[known.id] = replace(known, commit=history.first, shallow=history.is_shallow)

    def note_worktree(self, path: str, site: Site) -> None:
        """For one whose path alone will not say, once it has gone, whose it was."""
        self.seen.add(path_digest(path))
        self.checkouts[path_digest(path)] = replace(self.checkouts[path_digest(site.root)], id=path_digest(path))

    def _stays(self, site: Site, known: Checkout, remotes: Collection[str], owner: str) -> bool:
        """A known folder has a new remote: its repository moved, or the folder now holds another."""
        if owner and self.current(owner) == self.current(known.project):
            return True
        if site.git_dir and known.commit:
            return bool(self._has_history(site, known)) and not (owner and known.remotes)
        return bool(known.remotes) or not (owner or self._differs(site, remotes, known.project))

    def _by_commit(self, site: Site, remotes: Collection[str]) -> str:
        """Projects made from one template share a first commit, so it counts only where a remote is missing."""
        alike = [
            each.project
            for each in self.checkouts.values()
            if not (remotes and any(member.remotes for member in self._members(each.project)))
            and self._has_history(site, each)
        ]
        return min(alike, key=lambda project: name_key(project) != name_key(folder_name(site.root)), default="")

    def _free_name(self, site: Site, remotes: Collection[str], name: str) -> str:
        """`name`, unless another repository has it: then `birch-backend`."""
        above = site.root.rpartition("/")[0]
        prefixes = [] if paths.is_shelf(above) or site.is_worktree else [folder_name(above)]
        prefixes += [remote.split("/")[-2] for remote in sorted(remotes)]
        known = self.checkouts.values()
        spellings = {name_key(folder_name(its)): each.project for each in known for its in each.remotes if not remotes}
        spellings |= {name_key(each.project): each.project for each in known}
        for candidate in (name, *(f"{prefix}-{name}" for prefix in prefixes), f"{name}-{path_digest(site.root)[:4]}"):
            project = spellings.get(name_key(candidate), candidate)
            if not self._differs(site, remotes, project):
                break
        if candidate != name:
            self.parted[project] = spellings.get(name_key(name), name)
        return project

    def _differs(self, site: Site, remotes: Collection[str], project: str) -> bool:
        members = self._members(project)
        if remotes and (theirs := _keys(remote for each in members for remote in each.remotes)):
            return theirs.isdisjoint(_keys(remotes))
        return {self._has_history(site, each) for each in members} - {None} == {False}

    def _has_history(self, site: Site, known: Checkout) -> bool | None:
        """Whether the repository that lies there goes back to the stored commit. None if that cannot be told."""
        if not known.commit or not (history := self._history(site)).first:
            return None
        if known.commit in (history.first, *history.passed):
            return True
        return None if history.is_shallow else False

    def _history(self, site: Site) -> History:
        if not site.git_dir or not self._ask:
            return History()
        if site.git_dir not in self._histories:
            self._histories[site.git_dir] = self._ask(site.git_dir, {each.commit for each in self.checkouts.values()})
        return self._histories[site.git_dir]

    def _members(self, project: str) -> list[Checkout]:
        return [each for each in self.checkouts.values() if self.current(each.project) == self.current(project)]

    def _merge(self, old: str, new: str) -> None:
        if old not in self.renamed and self.current(new) != old:
            self.renamed[old] = new
            self.merges.append((old, new))


class ProjectNamer:
    def __init__(
        self,
        settings: Projects,
        home: Path,
        folders: Sequence[str] = (),
        checkouts: Mapping[str, str] | None = None,
        register: Register | None = None,
    ) -> None:
        """`folders` are the hub's project folders, and `checkouts` each project's path as of earlier runs."""
        self.register = register or Register()
        self._settings, self._home = settings, plain_path(str(home))
        self._folders = {name_key(folder): folder for folder in folders}
        self._checkouts = checkouts or {}
        self._roots: set[str] = set()  # folders in which a session started, and which git knew
        self._sites: dict[str, Site] = {}  # by folder
        self._spellings = cache(partial(paths.spellings, home=self._home))

    def project(self, folder: str) -> Project:
        path = plain_path(folder)
        if not path:
            return Project(UNKNOWN, "")
        site = self._site(path)
        if site.git_dir or site.is_worktree or path_digest(site.root) in self.register.checkouts:
            remotes = self._remotes(site, set(), set())
            name = self.register.identify(site, remotes, self._new_name(site, remotes))
        else:
            name = self._new_name(site, ())
        return Project(self._alias(site.root) or self._alias(path) or self.current_name(name), site.root)

    def current_name(self, name: str) -> str:
        """What a project that was stored or typed as `name` is called, after renames and aliases."""
        renamed = self.register.current(name)
        targets = set(map(name_key, self._settings.aliases.values()))
        places = () if name_key(renamed) in targets else (self._checkouts.get(name), renamed, name)
        return next(filter(None, map(self._alias, filter(None, places))), None) or self._spelt(renamed)

    def is_excluded(self, project: Project, folder: str) -> bool:
        if not self._settings.exclude:
            return False
        known = self.register.checkouts.get(path_digest(project.root))
        names = {project.name, folder_name(project.root)}
        names.update([known.project, *map(folder_name, known.remotes)] if known else ())
        names.update(old for old in self.register.renamed if self.register.current(old) == project.name)
        site = self._site(plain_path(folder))
        is_lone_worktree = site.is_worktree and not site.git_dir  # only its name ties it to an excluded path
        return any(
            any(
                name_key(pattern) == name_key(name) or fnmatchcase(name.casefold(), pattern.casefold())
                for name in names
            )
            or any(self._matches(pattern, path) for path in (project.root, plain_path(folder)))
            or (is_lone_worktree and folder_name(site.root).casefold() in map(folder_name, self._spellings(pattern)))
            for pattern in self._settings.exclude
        )

    def name(self, sessions: Sequence[Session]) -> list[Session]:
        """Each session with its project: in parts if it changed to another repository, and less what is excluded."""
        self._learn(sessions)
        project_of = cache(self.project)
        return [part for session in sessions for part in self._parts(session, self._owners(session, project_of))]

    def is_nowhere(self, project: Project) -> bool:
        """Whether it only stands for the home folder, or for none."""
        return project.name in (UNKNOWN, HOME) and (project.root == self._home or paths.is_home(project.root))

    def _learn(self, sessions: Sequence[Session]) -> None:
        oldest_first = sorted((each for each in sessions if each.turns), key=lambda each: each.turns[0].at)
        oldest_first += [each for each in sessions if each.attended and not each.turns]
        starts = [(plain_path(each.folder), places_of(each)[0].branch) for each in oldest_first if each.folder]
        self._roots.update(plain_path(each.folder) for each in oldest_first if each.in_repository)
        trees = (paths.worktree_site(path, branch, self._is_root) for path, branch in dict(starts).items())
        self._roots.update([tree.root for tree in trees if tree])
        self._sites.clear()
        sure: dict[str, set[str]] = {}
        linked: dict[str, set[str]] = {}
        for clue in (clue for session in oldest_first for clue in clues_in(session) if clue.remote):
            (sure if clue.is_sure else linked).setdefault(plain_path(clue.folder), set()).add(clue.remote)
        for path, branch in starts:
            if path not in self._sites:
                site = self._site(path, branch)
                inner, outer = (sure.get(each) or linked.get(each) for each in (path, site.root))
                if inner and outer and not (site.git_dir or site.is_worktree) and not _share(inner, outer):
                    self._sites[path] = Site(path)  # a repository inside another
        sites = {path: self._sites[path] for path, _ in starts}
        by_root = {site.root: site for site in sorted(sites.values(), key=lambda site: not site.is_worktree)}
        pooled: dict[str, tuple[set[str], set[str]]] = {root: (set(), set()) for root in by_root}
        for path, site in sites.items():
            pooled[site.root][0].update(sure.get(path, ()))
            pooled[site.root][1].update(linked.get(path, ()))
        remotes = {site: self._remotes(site, *pooled[root]) for root, site in by_root.items()}
        for site in sorted(remotes, key=lambda site: self._precedence(site, remotes[site])):
            if remotes[site] or site.git_dir or site.is_worktree or site.root in self._roots:
                kin = {remote for other in remotes.values() if _share(other, remotes[site]) for remote in other}
                self.register.identify(site, remotes[site], self._new_name(site, remotes[site]), kin)
                self.register.note_history(site)
        for path, site in sites.items():
            by_path = paths.worktree_site(path, "", lambda _: False)
            if not f"{path}/".startswith(f"{site.root}/") and not (by_path and by_path.root == site.root):
                self.register.note_worktree(path, site)

    def _remotes(self, site: Site, sure: set[str], linked: set[str]) -> set[str]:
        if site.git_dir:
            return {paths.origin_of(site.git_dir)[0]} - {""}
        named = {remote for remote in linked if name_key(folder_name(remote)) == name_key(folder_name(site.root))}
        known = self.register.checkouts.get(path_digest(site.root))
        is_only_clue = len(linked) == 1 and not (known and known.remotes)
        return sure | named or (linked if is_only_clue and (site.is_worktree or site.root in self._roots) else set())

    def _precedence(self, site: Site, remotes: set[str]) -> tuple[bool, ...]:
        """Of a repository's checkouts, the first gives it its name."""
        name = name_key(folder_name(site.root))
        is_remotes_name = any(name_key(folder_name(remote)) == name for remote in remotes)
        is_known = path_digest(site.root) in self.register.checkouts
        return not is_known, not remotes, not is_remotes_name, len(remotes) < 2, name not in self._folders

    def _new_name(self, site: Site, remotes: Collection[str]) -> str:
        """The folder's; but the remote's where the folder is `shop2`, or was named by a worktree tool."""
        name = HOME if site.root == self._home else folder_name(site.root)
        if remotes and name_key(name) not in self._folders and name not in self._checkouts:
            theirs = sorted(map(folder_name, remotes), key=lambda each: name_key(each) != name_key(name))[0]
            is_derived = name_key(name).startswith(name_key(theirs)) or (site.is_worktree and not site.git_dir)
            name = theirs if is_derived and name_key(theirs) != name_key(name) else name
        return self._spelt(redact(" ".join(name.split()))[:80] or UNKNOWN)

    def _site(self, path: str, branch: str = "") -> Site:
        if path not in self._sites:
            self._sites[path] = self._find_site(path, branch)
        return self._sites[path]

    def _find_site(self, path: str, branch: str) -> Site:
        exists = os.path.isdir(path)  # noqa: PTH112 - never raises
        lineage = [each for each in paths.lineage(path) if each != self._home]
        if exists and (found := next(filter(None, map(paths.site_on_disk, lineage)), None)):
            return found
        if path_digest(path) in self.register.checkouts:
            return Site(path)
        if tree := paths.worktree_site(path, branch, self._is_root):
            return paths.site_on_disk(tree.root) or tree
        for each in lineage:
            if found := paths.site_on_disk(each):
                return found
            if path_digest(each) in self.register.checkouts:
                return Site(each)
        outermost = next((each for each in reversed(lineage) if each in self._roots and not paths.is_shelf(each)), None)
        names = self._folders.keys() | map(name_key, self._settings.aliases)
        named = (each for each in lineage if name_key(folder_name(each)) in names and not paths.is_shelf(each))
        root = outermost if outermost and outermost != path else next(named, path)
        return Site(root)

    def _is_root(self, path: str) -> bool:
        return path in self._roots or path_digest(path) in self.register.checkouts or bool(paths.site_on_disk(path))

    def _parts(self, session: Session, owners: list[Project | None]) -> list[Session]:
        roots = {project.name: project.root for project in reversed(owners) if project}
        names = [project.name if project else None for project in owners]
        parts = paths.split(session, names) if len(set(names)) > 1 else dict.fromkeys(roots, session)
        starts = dict(zip(reversed(names), reversed(places_of(session)), strict=True))
        for name, part in parts.items():
            part.project, part.folder = name, roots[name]
            part.workspace = paths.workspace(starts[name].folder, starts[name].branch, roots[name])
        return list(parts.values())

    def _owners(self, session: Session, project_of: Callable[[str], Project]) -> list[Project | None]:
        """The project at each of the session's places, or None where that is excluded."""
        owners: list[Project | None] = []
        visited: list[Project] = []
        current, is_shut = Project(UNKNOWN, ""), False
        for place in places_of(session):
            path = plain_path(place.folder)
            project = project_of(path)
            is_known = path_digest(project.root) in self.register.checkouts
            is_excluded = self.is_excluded(project, path)
            if not visited or project in visited:
                changes = True
            elif is_drift(session, place):
                changes = is_known and self._site(path).root in self._roots and not is_shut
                changes &= not f"{path}/".startswith(f"{current.root}/")
            else:
                is_inside = f"{path}/".startswith(f"{current.root}/") and not is_known and not self._site(path).git_dir
                is_above = f"{current.root}/".startswith(f"{path}/")
                changes = place.moved or (bool(place.branch or is_known) and not is_inside and not is_above)
                changes &= not (is_inside and session.in_repository)
            if changes:
                current, is_shut = project, is_excluded
                visited.append(project)
            owners.append(None if is_shut or is_excluded else current)
        return owners

    def _spelt(self, name: str) -> str:
        return self._folders.get(name_key(name), name)

    def _alias(self, path: str) -> str | None:
        aliases = self._settings.aliases.items()
        found = next((project for pattern, project in aliases if self._matches(pattern, path)), None)
        return found and self._spelt(self.register.current(" ".join(found.split())[:80]))

    def _matches(self, pattern: str, path: str) -> bool:
        """A pattern with a slash matches a path and all under it; one without matches the last name."""
        if not re.search(r"^~|[/\\].", pattern):
            return fnmatchcase(folder_name(path).casefold(), plain_path(pattern).casefold())
        places = (f"{each.casefold()}/" for each in (path, paths.resolved(path)))
        return any(fnmatchcase(place, f"{each}/*") for place in places for each in self._spellings(pattern))


def _share(some: Iterable[str], others: Iterable[str]) -> bool:
    return not _keys(some).isdisjoint(_keys(others))

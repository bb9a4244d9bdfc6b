"""Names the project that a folder belongs to: its repository, whatever its checkouts and worktrees are called."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hubtool.agents import repositories as paths
from hubtool.agents.repositories import Site, folder_name, name_key, path_digest, plain_path, same_remote
from hubtool.agents.repository_register import Register
from hubtool.config import Projects

if TYPE_CHECKING:  # hooks name a folder, and import no reader
    from hubtool.agents.session import Session

UNKNOWN = "unknown"


class Project(NamedTuple):
    name: str
    root: str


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
        self._cut: set[str] = set()

    def project(self, folder: str) -> Project:
        path = plain_path(folder)
        if not path:
            return Project(UNKNOWN, "")
        site = self._site(path)
        if site.git_dir or site.is_worktree or path_digest(site.root) in self.register.checkouts:
            name = self._identify(site)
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
            or (is_lone_worktree and folder_name(plain_path(pattern)) == folder_name(site.root))
            for pattern in self._settings.exclude
        )

    def name(self, sessions: Sequence[Session]) -> list[list[Session]]:
        """Each session with its project: in parts if it changed to another repository, and less what is excluded."""
        self._learn(sessions)
        project_of = cache(self.project)
        return [self._parts(session, self._owners(session, project_of)) for session in sessions]

    def learn(self, folders: Iterable[str]) -> None:
        """These folders lie in repositories, so one that lies inside another is a subfolder of it."""
        self._roots.update(map(plain_path, folders))
        self._sites.clear()

    def is_cut(self, session: Session) -> bool:
        """Whether `name` left some of it out."""
        return session.log in self._cut

    def _learn(self, sessions: Sequence[Session]) -> None:
        from hubtool.agents.repository_clues import clues_in, places_of

        oldest_first = sorted((each for each in sessions if each.turns), key=lambda each: each.turns[0].at)
        oldest_first += [each for each in sessions if each.attended and not each.turns]
        starts = [(plain_path(each.folder), places_of(each)[0].branch) for each in oldest_first if each.folder]
        self.learn(each.folder for each in oldest_first if each.in_repository)
        trees = (paths.worktree_site(path, branch, self._is_root) for path, branch in dict(starts).items())
        self.learn([tree.root for tree in trees if tree])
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
                self._identify(site, remotes[site], kin)
                self.register.note_first_commit(site)
        for path, site in sites.items():
            by_path = paths.worktree_site(path, "", lambda _: False)
            if not f"{path}/".startswith(f"{site.root}/") and not (by_path and by_path.root == site.root):
                self.register.note_worktree(path, site)

    def _remotes(self, site: Site, sure: set[str], linked: set[str]) -> set[str]:
        if site.git_dir:
            return {paths.origin_of(site.git_dir)} - {""}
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

    def _identify(self, site: Site, remotes: Collection[str] | None = None, kin: Collection[str] = ()) -> str:
        remotes = self._remotes(site, set(), set()) if remotes is None else remotes
        known = self.register.checkouts.get(path_digest(site.root))
        if known and set(remotes) <= set(known.remotes):
            return known.project
        return self.register.identify(site, remotes, self._new_name(site, remotes), kin)

    def _new_name(self, site: Site, remotes: Collection[str]) -> str:
        """The folder's; but the remote's where the folder is `shop2`, or was named by a worktree tool."""
        from hubtool.agents.redact import redact

        name = folder_name(site.root)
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
        from hubtool.agents.repository_clues import places_of, split

        if None in owners:
            self._cut.add(session.log)
        roots = {project.name: project.root for project in reversed(owners) if project}
        names = [project.name if project else None for project in owners]
        parts = split(session, names) if len(set(names)) > 1 else dict.fromkeys(roots, session)
        starts = dict(zip(reversed(names), reversed(places_of(session)), strict=True))
        for name, part in parts.items():
            part.project, part.folder = name, roots[name]
            part.workspace = paths.workspace(starts[name].folder, starts[name].branch, roots[name])
        return list(parts.values())

    def _owners(self, session: Session, project_of: Callable[[str], Project]) -> list[Project | None]:
        """The project at each of the session's places, or None where that is excluded."""
        from hubtool.agents.repository_clues import is_drift, places_of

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
        pattern = plain_path(self._home + pattern[1:] if pattern.startswith("~") else pattern).casefold()
        if "/" not in pattern:
            return fnmatchcase(folder_name(path).casefold(), pattern)
        return fnmatchcase(f"{path.casefold()}/", f"{pattern}/*")


def _share(some: Iterable[str], others: Iterable[str]) -> bool:
    return not set(map(same_remote, some)).isdisjoint(map(same_remote, others))

"""Which project each checkout is. A hub remembers this, so it holds on every machine and after a folder has gone."""

from collections.abc import Callable, Collection, Iterable
from functools import cache

from msgspec.structs import replace

from hubtool.agents.repositories import Site, folder_name, is_shelf, name_key, path_digest, same_remote
from hubtool.store.facts import Fact


class Checkout(Fact, frozen=True):
    """Its id is the digest of its path."""

    project: str
    remotes: tuple[str, ...] = ()
    commit: str = ""  # the first


class Renamed(Fact, frozen=True):
    """Its id is a project's former name. With no `to`, that name is a project's own again."""

    to: str = ""


class Register:
    def __init__(
        self,
        checkouts: Iterable[Checkout] = (),
        renamed: Iterable[Renamed] = (),
        first_commit: Callable[[str], str] = lambda _: "",
    ) -> None:
        self.checkouts = {checkout.id: checkout for checkout in checkouts}
        self.renamed = {fact.id: fact.to for fact in renamed if fact.to}
        self.merges: list[tuple[str, str]] = []  # projects that turned out to be another's checkout
        self.parted: dict[str, str] = {}  # a new project to the one whose name its folder has
        self.first_commit = cache(first_commit)

    def current(self, name: str) -> str:
        """The name after every rename. Two machines may have renamed in a circle, which ends at its first name."""
        seen = [name]
        while (name := self.renamed.get(name, "")) and name not in seen:
            seen.append(name)
        return min(seen[seen.index(name) :]) if name else seen[-1]

    def identify(self, site: Site, remotes: Collection[str], name: str, kin: Collection[str] = ()) -> str:
        """The project of a checkout, which is called `name` if it is new. `kin` are other remotes of its repository."""
        known = self.checkouts.get(path_digest(site.root))
        if known and _keys(remotes) <= _keys(known.remotes):
            return known.project
        owner = self._owner(_keys([*remotes, *kin]))
        if known and self._stays(site, known, remotes, owner):
            project, remotes = known.project, {*known.remotes, *remotes}
        else:
            project = owner or self._by_commit(site, remotes) or self._free_name(site, remotes, name)
            if known and not known.remotes and not known.commit and self._members(known.project) == [known]:
                self._merge(known.project, project)
        self.checkouts[path_digest(site.root)] = Checkout(path_digest(site.root), project, tuple(sorted(remotes)))
        return project

    def _stays(self, site: Site, known: Checkout, remotes: Collection[str], owner: str) -> bool:
        """A known folder has a new remote: its repository moved, or the folder now holds another."""
        if owner and self.current(owner) == self.current(known.project):
            return True
        if site.git_dir and known.commit:
            return self.first_commit(site.root) == known.commit and not (owner and known.remotes)
        return bool(known.remotes) or not (owner or self._differs(site, remotes, known.project))

    def _owner(self, keys: set[str]) -> str:
        return (
            next((each.project for each in self.checkouts.values() if keys & _keys(each.remotes)), "") if keys else ""
        )

    def _by_commit(self, site: Site, remotes: Collection[str]) -> str:
        """Projects made from one template share a first commit, so it counts only where a remote is missing."""
        alike = [
            each
            for each in self.checkouts.values()
            if each.commit and not (remotes and any(member.remotes for member in self._members(each.project)))
        ]
        commit = self.first_commit(site.root) if alike and site.git_dir else ""
        alike.sort(key=lambda each: name_key(each.project) != name_key(folder_name(site.root)))
        return next((each.project for each in alike if each.commit == commit), "")

    def _free_name(self, site: Site, remotes: Collection[str], name: str) -> str:
        """`name`, unless another repository has it: then `birch-backend`."""
        above = site.root.rpartition("/")[0]
        prefixes = [] if is_shelf(above) or site.is_worktree else [folder_name(above)]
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
        commits = {each.commit for each in members} - {""}
        return bool(commits and site.git_dir) and self.first_commit(site.root) not in {*commits, ""}

    def _members(self, project: str) -> list[Checkout]:
        return [each for each in self.checkouts.values() if self.current(each.project) == self.current(project)]

    def _merge(self, old: str, new: str) -> None:
        if old not in self.renamed and self.current(new) != old:
            self.renamed[old] = new
            self.merges.append((old, new))

    def note_first_commit(self, site: Site) -> None:
        """Costs a git process, once for each checkout that exists."""
        known = self.checkouts[path_digest(site.root)]
        if site.git_dir and not known.commit:
            self.checkouts[known.id] = replace(known, commit=self.first_commit(site.root))

    def note_worktree(self, path: str, site: Site) -> None:
        """For one whose path alone will not say, once it has gone, whose it was."""
        self.checkouts[path_digest(path)] = replace(self.checkouts[path_digest(site.root)], id=path_digest(path))


def _keys(remotes: Iterable[str]) -> set[str]:
    return set(map(same_remote, remotes))

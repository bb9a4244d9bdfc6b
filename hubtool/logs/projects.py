"""Names the project that a folder belongs to: its repository, with worktrees and subfolders folded in."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from hubtool.config import Projects
from hubtool.logs.redact import redact

UNKNOWN = "unknown"

_WORKTREE = re.compile(r"/(?:\.worktrees|\.claude/worktrees)(?:/.*)?$", re.DOTALL)
_HOME = re.compile(r"(?:[a-z]:)?(?:/mnt/[a-z])?(?:/(?:home|users)/[^/]+|/root)?(?=/|$)", re.IGNORECASE)


class Project(NamedTuple):
    name: str
    root: str


class ProjectNamer:
    def __init__(self, settings: Projects, home: Path, folders: Sequence[str] = (), checkouts: Iterable[str] = ()):
        """`folders` are the hub's project folders, and `checkouts` the repositories seen on earlier runs."""
        self._settings, self._home = settings, _plain(str(home))
        self._folders = {_key(folder): folder for folder in folders}
        self._repositories = set(map(_plain, checkouts))

    def learn(self, folders: Iterable[str]) -> None:
        """These folders lie in repositories, so one that lies inside another is a subfolder of it."""
        self._repositories.update(_WORKTREE.sub("", _plain(folder)) for folder in folders)

    def project(self, folder: str) -> Project:
        path = _WORKTREE.sub("", _plain(folder))
        if not path:
            return Project(UNKNOWN, "")
        lineage = _lineage(path)
        root = _repository_on_disk(lineage) or self._repository_in_logs(lineage) or path
        name = self._alias(self._settings.aliases, root) or self._alias(self._settings.aliases, path) or _name(root)
        return Project(self._folders.get(_key(name)) or redact(" ".join(name.split()))[:80] or UNKNOWN, root)

    def is_excluded(self, project: Project, folder: str) -> bool:
        paths = (project.root, _plain(folder))
        return any(
            _key(pattern) == _key(project.name)
            or fnmatchcase(project.name.casefold(), pattern.casefold())
            or any(self._matches(pattern, path) for path in paths)
            for pattern in self._settings.exclude
        )

    def _repository_in_logs(self, lineage: list[str]) -> str | None:
        """The nearest folder named like a project, else the outermost known to be in a repository."""
        aliases = self._settings.aliases
        names = self._folders.keys() | map(_key, aliases)
        named = (path for path in lineage if _key(_name(path)) in names)
        return next(named, None) or next((path for path in reversed(lineage) if path in self._repositories), None)

    def _alias(self, aliases: Mapping[str, str], path: str) -> str | None:
        return next((project for pattern, project in aliases.items() if self._matches(pattern, path)), None)

    def _matches(self, pattern: str, path: str) -> bool:
        """A pattern with a slash matches a path and all under it; one without matches the last name."""
        pattern = _plain(self._home + pattern[1:] if pattern.startswith("~") else pattern).casefold()
        if "/" not in pattern:
            return fnmatchcase(_name(path).casefold(), pattern)
        return fnmatchcase(f"{path.casefold()}/", f"{pattern}/*")


def _repository_on_disk(lineage: list[str]) -> str | None:
    for folder in lineage:
        marker = Path(folder, ".git")
        try:
            if marker.is_dir():
                return folder
            if marker.is_file():  # a linked worktree names its repository; a submodule is its own
                target = _plain(marker.read_text("utf-8", "replace").removeprefix("gitdir:").strip())
                main, linked, _ = (
                    target.partition("/worktrees/") if "/.git/" not in target else target.partition("/.git/worktrees/")
                )
                return _plain(str(Path(folder, main).resolve())).removesuffix("/.bare") if linked else folder
        except (OSError, ValueError):
            return None
    return None


def _lineage(path: str) -> list[str]:
    """The folder and its parents, nearest first, stopping short of a home folder."""
    home = _HOME.match(path)
    ends = [end for end, character in enumerate(f"{path[:4096]}/") if character == "/"]
    return [path[:end] for end in reversed(ends) if end > (home.end() if home else 0)]


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\\", "/").rstrip("/")


def _name(path: str) -> str:
    return "home" if _HOME.fullmatch(path) else path.rpartition("/")[2].removesuffix(".git")


def _key(name: str) -> str:
    """`Shop API`, `shop-api` and `shop_api` are one project."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFC", name).casefold())

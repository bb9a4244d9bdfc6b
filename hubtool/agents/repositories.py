"""Finds the checkout that a folder belongs to: from `.git` where it exists, else from the shape of its path."""

import os
import re
import unicodedata
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

_HOME = r"(?i)(?:[a-z]:)?(?:/mnt/[a-z])?(?:/(?:home|users)/[^/]+|/root)?(?=/|$)"
_URL = r"(?:[\w+.-]+://(?:[^/]*@)?([^/:@]+)(?::\d*)?/|(?:[^/]*@)?([^/:@]{2,}):|([\w-]+\.[\w.-]+)/)([^?#\s]+)"
_TREES = r"(?i)(.*?)[._-]*(?:work-?trees?|(?<![^._-])wt|(?<=\.)trees|(?<=\.)conductor)"
_BRANCH_LIKE = r"(?i)(.+?)[._-]+(?:(?:issue|pr)-?\d+|(?:wt|worktree|feat|feature|fix|bugfix|hotfix)-.+)"
_TRUNKS = ("main", "master", "trunk", "develop", "dev")
# Folders that hold repositories, and are none.
_SHELVES = frozenset(
    {"home", "code", "coding", "dev", "development", "src", "source", "git", "github", "repos", "repositories", "work"}
    | {"projects", "workspace", "workspaces", "documents", "desktop", "developer", "tmp", "temp", "t", "opt", "srv"}
)


class Site(NamedTuple):
    """A repository's main checkout, or the folder that stands for it."""

    root: str
    is_worktree: bool = False  # the folder asked about is a worktree of it, to judge by its path
    git_dir: Path | None = None  # where it exists on this machine


def site_on_disk(folder: str) -> Site | None:
    """The repository whose top is `folder`. A linked worktree gives its main checkout; a submodule is its own."""
    git_dir = Path(folder, ".git")
    try:
        if git_dir.is_dir():
            return Site(folder, git_dir=git_dir)
        git_dir = Path(folder, git_dir.read_text("utf-8", "replace").removeprefix("gitdir:").strip()).resolve()
    except (OSError, ValueError):
        return None
    if git_dir.parent.name != "worktrees":
        return Site(folder, git_dir=git_dir)
    common = git_dir.parent.parent
    return Site(plain_path(str(common.parent if common.name in (".git", ".bare") else common)), git_dir=common)


def origin_of(git_dir: Path, hops: int = 3) -> str:
    """The key of `origin`, else of the first remote. A clone of a local checkout has that checkout's."""
    try:
        config = (git_dir / "config").read_text("utf-8", "replace")
    except OSError:
        return ""
    urls = dict(re.findall(r'(?m)^\s*\[remote "([^"]*)"\](?:\n(?!\s*\[).*)*?\n\s*url\s*=\s*"?([^"\n]*)', config))
    url = (urls.get("origin") or next(iter(urls.values()), "")).strip()
    if not url or (not url.startswith(("file:", ".")) and remote_key(url)):
        return remote_key(url)
    path = plain_path(os.path.realpath(git_dir.parent / url.removeprefix("file://"))).removesuffix("/.git")
    if (source := site_on_disk(path)) and source.git_dir:
        return origin_of(source.git_dir, hops - 1) if hops else ""
    return f"local/{path_digest(path)}/{folder_name(path)}" if Path(path, "HEAD").is_file() else ""


def remote_key(url: str) -> str:
    """`host/owner/name`, the same over ssh and https, with no user, password, port or query. Empty for a path."""
    found = re.fullmatch(_URL + r"(?:[?#]\S*)?", url.strip()[:500])
    if not found or "@" in found[4]:
        return ""
    host = (found[1] or found[2] or found[3]).lower().removeprefix("ssh.").removeprefix("www.")
    parts = [part for part in found[4].removesuffix("/").removesuffix(".git").split("/") if part not in ("", "_git")]
    return "/".join([host, *parts[parts[:1] in (["v3"], ["scm"]) :]])


def same_remote(key: str) -> str:
    """What two spellings of a remote share. The host is left out where it may be an alias from `~/.ssh/config`."""
    path = key.partition("/")[2]
    return (path if "/" in path else key).casefold()


def worktree_site(path: str, branch: str, is_root: Callable[[str], bool]) -> Site | None:
    """The repository of which `path` is a worktree, going by the layouts of worktree tools."""
    parts = path.split("/")
    for index in range(1, len(parts) - 1):
        above, rest = "/".join(parts[:index]), parts[index + 1 :]
        if parts[index] == "workspaces" and (parts[index - 1] == "conductor" or parts[index - 1].startswith(".")):
            return Site(f"{above}/workspaces/{rest[0]}", True) if len(rest) > 1 else None
        if trees := re.fullmatch(_TREES, parts[index]):
            return _in_trees(above, parts[index], trees[1], rest, is_root)
    return _beside(path, branch, is_root)


def _in_trees(above: str, trees: str, prefix: str, rest: list[str], is_root: Callable[[str], bool]) -> Site:
    outer, _, last = above.rpartition("/")
    if prefix and not prefix.startswith(".") and prefix.lower() not in (*_SHELVES, "claude", "codex", "my"):
        return Site(f"{above}/{prefix}", True)  # shop.worktrees/x
    owner = outer if last.startswith(".") else above
    is_inside = last == ".claude" or (not last.startswith(".") and not prefix) or len(rest) == 1
    if not is_shelf(owner) and "kanban" not in last and (is_inside or is_root(owner)):
        return Site(owner, True)  # shop/.worktrees/x, shop/.claude/worktrees/x
    depth = 1  # ~/.tool/worktrees/shop/x
    if len(rest) > 1 and re.fullmatch(r"(?:(?=[a-f]*\d)[0-9a-f]{4,})(?:-.*)?", rest[0]):
        depth = 2  # ~/.tool/worktrees/1a2b/shop
    elif len(rest) > 2 and rest[0].endswith((".com", ".org")):
        depth = 3  # ~/worktrees/github.com/owner/shop/x
    return Site("/".join([above, trees, *rest[:depth]]), True)


def _beside(path: str, branch: str, is_root: Callable[[str], bool]) -> Site | None:
    """`shop-issue-3` on the branch `issue-3`, and `shop/main` on `main`."""
    above, _, name = path.rpartition("/")
    if name == branch and branch in _TRUNKS[:3] and not is_shelf(above):
        return Site(above, True)
    endings = () if branch in _TRUNKS else (branch.replace("/", "-"), branch.rpartition("/")[2])
    for ending in filter(None, endings):
        stem = name.removesuffix(ending)
        stem = stem.rstrip("-_.") if stem.endswith(("-", "_", ".")) else ""
        if stem and stem != name and ("-" in ending or is_root(f"{above}/{stem}")):
            return Site(f"{above}/{stem}", True)
    named = re.fullmatch(_BRANCH_LIKE, name)
    return Site(f"{above}/{named[1]}", True) if named and is_root(f"{above}/{named[1]}") else None


def workspace(folder: str, branch: str, root: str) -> str:
    """The top of the files that a session started in `folder` works on: `root`, unless that folder is a worktree."""
    path = plain_path(folder)
    return root if path.startswith(f"{root}/") and not worktree_site(path, branch, lambda _: False) else path


def is_shelf(path: str) -> bool:
    return folder_name(path).casefold() in _SHELVES


def lineage(path: str) -> list[str]:
    """The folder and its parents, nearest first, stopping short of a home folder."""
    home = re.match(_HOME, path)
    ends = [end for end, character in enumerate(f"{path}/") if character == "/"]
    return [path[:end] for end in reversed(ends) if end > (home.end() if home else 0)]


def plain_path(path: str) -> str:
    return unicodedata.normalize("NFC", path[:4096]).replace("\\", "/").rstrip("/")


def folder_name(path: str) -> str:
    return "home" if re.fullmatch(_HOME, path) else path.rpartition("/")[2].removesuffix(".git")


def path_digest(path: str) -> str:
    """Stands for a path in the hub, which holds none."""
    return sha256(path.encode("utf-8", "replace")).hexdigest()[:12]


def name_key(name: str) -> str:
    """`Shop API`, `shop-api` and `shop_api` are one project."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFC", name).casefold())

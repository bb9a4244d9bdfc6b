"""Which repository a folder belongs to: by `.git` where it exists, else by the shape of its path and by the log."""

import glob
import os
import posixpath
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.session import Command, Place, Session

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
_CHANGES_FOLDER = re.compile(r"""(?:(?<![\w-])(?:cd|pushd|Set-Location)|\bgit -C) +("[^"]*"|'[^']*'|[^\s;&|)]+)""")
_OTHER_REPOSITORY = re.compile(
    r"\b(?:git (?:clone|submodule)|repo (?:clone|create|fork))\b| --repo\b| --all\b|\bgh [^\n]{0,200} -R "
    r"|\bgit (?:push|pull|fetch)(?: +-\S+)* +(?!origin\b|\d?>)\w"
)
_REMOTE = re.compile(r"^(?:(?:To|From) (\S+)\r?\n|origin\t(\S+) \()", re.MULTILINE)
_ASKS_FOR_ORIGIN = re.compile(r"git (?:remote get-url origin|config (?:--get )?remote\.origin\.url)\s*(?:2>\S+)?")
_PULL_REQUEST = re.compile(r"(https?://\S+?)(?:/-)?/(?:pull|pulls|merge_requests|pull-requests|pullrequest)/\d")


class Clue(NamedTuple):
    folder: str
    remote: str
    is_sure: bool  # git named it, in that folder. A pull request may have been opened anywhere.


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


def origin_of(git_dir: Path, hops: int = 3) -> tuple[str, Path]:
    """The key of `origin`, else of the first remote, and whose it is. A clone of a local checkout has that one's."""
    try:
        config = (git_dir / "config").read_text("utf-8", "replace")
    except OSError:
        return "", git_dir
    urls = dict(re.findall(r'(?m)^\s*\[remote "([^"]*)"\](?:\n(?!\s*\[).*)*?\n\s*url\s*=\s*"?([^"\n]*)', config))
    url = (urls.get("origin") or next(iter(urls.values()), "")).strip()
    if not url or (not url.startswith(("file:", ".")) and remote_key(url)):
        return remote_key(url), git_dir
    path = plain_path(os.path.realpath(git_dir.parent / url.removeprefix("file://"))).removesuffix("/.git")
    if (source := site_on_disk(path)) and source.git_dir and hops:
        return origin_of(source.git_dir, hops - 1)
    return f"local/{path_digest(path)}/{folder_name(path)}" if Path(path, "HEAD").is_file() else "", git_dir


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


def places_of(session: Session) -> list[Place]:
    return session.places or [Place(session.folder, 0)]


def place_at(session: Session, line: int) -> int:
    """The number of the place in which the session was at this line."""
    return max(bisect_right(session.places, line, key=attrgetter("line")) - 1, 0)


def clues_in(session: Session) -> Iterator[Clue]:
    places, went_elsewhere = places_of(session), False
    if remote := remote_key(session.remote):
        yield Clue(places[0].folder, remote, True)
    for command in session.commands:
        if "git " not in command.text and "gh " not in command.text:
            continue
        here = plain_path(places[place_at(session, command.line)].folder)
        folder = _folder_of(command, here)
        went_elsewhere |= "pr create" in command.text and not f"{folder}/".startswith(f"{here}/")
        if folder and (found := _REMOTE.search(command.output)):
            yield Clue(folder, remote_key(found[1] or found[2]), True)
        elif _ASKS_FOR_ORIGIN.fullmatch(command.text):
            yield Clue(folder, remote_key(command.output), True)
    for signal in () if went_elsewhere else session.signals:
        if signal.kind == "pull_request" and (link := _PULL_REQUEST.match(signal.text)):
            yield Clue(places[place_at(session, signal.line)].folder, remote_key(link[1]), False)


def _folder_of(command: Command, here: str) -> str:
    """The one folder whose repository the command works on, if that is plain."""
    targets = {plain_path(target.strip("\"'")) for target in _CHANGES_FOLDER.findall(command.text)}
    folders = {
        each if each[1:2] == ":" else posixpath.normpath(posixpath.join(here, each)) for each in targets or {"."}
    }
    return folders.pop() if len(folders) == 1 and not _OTHER_REPOSITORY.search(command.text) else ""


def is_drift(session: Session, place: Place) -> bool:
    """Whether the assistant's shell wandered there, as against the person moving the session."""
    last = bisect_right(session.commands, place.line, key=attrgetter("line"))
    return not place.moved and any(_CHANGES_FOLDER.search(each.text) for each in session.commands[:last][-2:])


def split(session: Session, owners: Sequence[str | None]) -> dict[str, Session]:
    """The session's part for each owner. `owners` has one for each place; what happened at None is left out.

    A reply or a command goes with the turn that it follows, so the shell's excursions stay with the work they served.
    """
    turns, moves = sorted(session.turns, key=attrgetter("line")), [place.line for place in session.places]

    def owner_at(line: int) -> str | None:
        return owners[place_at(session, line)]

    def owner_of(line: int) -> str | None:
        asked = bisect_right(turns, line, key=attrgetter("line"))
        return owner_at(line) and owner_at(turns[asked - 1].line if asked else 0)

    for earlier, turn in pairwise(turns):
        passes_excluded = any(owner_at(line) is None for line in moves if earlier.line < line < turn.line)
        if passes_excluded or owner_at(turn.line) != owner_at(earlier.line):
            turn.before = earlier.after = ""
    parts: dict[str, Session] = {}
    for number, owner in enumerate(dict.fromkeys([owner_at(turn.line) for turn in turns] or owners[:1]), 1):
        if owner:
            parts[owner] = replace(
                session,
                id=session.id if number == 1 or not parts else f"{session.id}+{number}",
                title=session.title if number == 1 else "",
                turns=[turn for turn in session.turns if owner_at(turn.line) == owner],
                replies=[reply for reply in session.replies if owner_of(reply.line) == owner],
                commands=[command for command in session.commands if owner_of(command.line) == owner],
                signals=[signal for signal in session.signals if owner_of(signal.line) == owner],
            )
    return parts


def is_shelf(path: str) -> bool:
    return folder_name(path).casefold() in _SHELVES


def lineage(path: str) -> list[str]:
    """The folder and its parents, nearest first, stopping short of a home folder."""
    home = re.match(_HOME, path)
    ends = [end for end, character in enumerate(f"{path}/") if character == "/"]
    return [path[:end] for end in reversed(ends) if end > (home.end() if home else 0)]


def plain_path(path: str) -> str:
    return unicodedata.normalize("NFC", path[:4096]).replace("\\", "/").rstrip("/")


def spellings(pattern: str, home: str) -> set[str]:
    """The pattern, and the same with its links followed: those before its first wildcard, and those that it finds."""
    pattern = plain_path(home + pattern[1:] if pattern.startswith("~") else pattern)
    fixed = re.sub(r"/?[^/]*[*?[].*", "", pattern)
    found = glob.glob(pattern) if Path(pattern).is_absolute() else []  # noqa: PTH207
    beyond = glob.escape(resolved(fixed)) + pattern[len(fixed) :]
    return {each.casefold() for each in (pattern, beyond, *(glob.escape(resolved(each)) for each in found))}


def resolved(path: str) -> str:
    """A path of another system, or one that cannot be, stays as it is."""
    return plain_path(os.path.realpath(path)) or path if Path(path).is_absolute() and "\0" not in path else path


def is_home(path: str) -> bool:
    return bool(re.fullmatch(_HOME, path))


def folder_name(path: str) -> str:
    return "home" if is_home(path) else path.rpartition("/")[2].removesuffix(".git")


def path_digest(path: str) -> str:
    """Stands for a path in the hub, which holds none."""
    return sha256(path.encode("utf-8", "replace")).hexdigest()[:12]


def name_key(name: str) -> str:
    """`Shop API`, `shop-api` and `shop_api` are one project."""
    return re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFC", name).casefold())

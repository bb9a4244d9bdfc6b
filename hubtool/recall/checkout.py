"""The repository and the branch of a folder, read without starting git."""

# pathlib is slow to import.
# ruff: noqa: PTH110, PTH112, PTH113, PTH118, PTH120, PTH123

import os

_ON_BRANCH = "ref: refs/heads/"
_MOVED = "\tcheckout: moving from "
_LATEST = 20_000  # bytes that are read from the end of git's files


def checked_out(folder: str) -> str | None:
    """None if it cannot be told, as outside a repository or in the midst of a rebase."""
    head = _git_file(repository_root(folder), "HEAD")
    is_named = head.startswith(_ON_BRANCH) and not head.endswith("/.invalid")  # a reftable hides it
    return head.removeprefix(_ON_BRANCH) if is_named else None


def checked_out_before(folder: str) -> str:
    """Empty if it cannot be told."""
    _, moved, rest = _git_file(repository_root(folder), "logs/HEAD").rpartition(_MOVED)
    return moved and rest.partition(" ")[0]


def repository_root(folder: str) -> str:
    """Of the checkout or worktree that holds the folder. Empty if there is none, or no such folder."""
    place = os.path.realpath(folder) if os.path.isdir(folder) else ""
    while place and not os.path.exists(os.path.join(place, ".git")):
        place = above if (above := os.path.dirname(place)) != place else ""
    return place


def _git_file(root: str, name: str) -> str:
    git = os.path.join(root, ".git")
    if root and os.path.isfile(git):  # a linked worktree, or a submodule
        git = os.path.join(root, _end_of(git).removeprefix("gitdir:").strip())
    return root and _end_of(os.path.join(git, name))


def _end_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _LATEST, 0))
            return file.read(_LATEST).decode("utf-8", "replace").strip()
    except (OSError, ValueError):
        return ""

"""The branch that a folder is on, read without starting git."""

from contextlib import suppress
from pathlib import Path

_TRUNKS = ("main", "master", "HEAD")
_ON_BRANCH = "ref: refs/heads/"


def checked_out(folder: str) -> str | None:
    """None if it cannot be told, as outside a repository or in the midst of a rebase."""
    with suppress(OSError, ValueError):
        for place in (Path(folder), *Path(folder).parents) if Path(folder).is_dir() else ():
            if (git := place / ".git").is_file():  # a linked worktree, or a submodule
                git = place / git.read_text("utf-8", "replace").removeprefix("gitdir:").strip()
            if git.exists():
                head = (git / "HEAD").read_text("utf-8", "replace").strip()
                is_named = head.startswith(_ON_BRANCH) and not head.endswith("/.invalid")  # a reftable hides it
                return head.removeprefix(_ON_BRANCH) if is_named else None
    return None


def feature_branch(name: str) -> str:
    """Empty for the trunk, as records have it."""
    return "" if name in _TRUNKS else name

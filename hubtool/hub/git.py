"""Runs git in a folder, and never in the repository that a calling hook's variables name."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from hubtool.environment import find_program
from hubtool.errors import HubtoolError

# What `git rev-parse --local-env-vars` prints: the variables that tie a process to one repository.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("ALTERNATE_OBJECT_DIRECTORIES", "COMMON_DIR", "CONFIG", "DIR", "GRAFT_FILE", "IMPLICIT_WORK_TREE"),
        *("INDEX_FILE", "INTERNAL_SUPER_PREFIX", "NO_REPLACE_OBJECTS", "OBJECT_DIRECTORY", "PREFIX"),
        *("REPLACE_REF_BASE", "SHALLOW_FILE", "WORK_TREE"),
    )
)


# The scheduled job on Windows has no console, so each program that it starts would open one.
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class GitError(HubtoolError):
    """git is missing, or refused."""


def run_git(
    folder: Path,
    *arguments: str,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    success: tuple[int, ...] = (0,),
) -> str:
    """What git prints, without the last newline. Raises GitError with git's own complaint."""
    with start_git(folder, *arguments, env=env) as process:
        try:
            printed, complaint = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            process.kill()
            raise GitError(f"`git {arguments[0]}` took too long in {folder}.") from None
    if process.returncode not in success:
        reason = (complaint or printed).decode(errors="replace").strip()
        raise GitError(f"`git {arguments[0]}` failed in {folder}: {reason}")
    return os.fsdecode(printed).removesuffix("\n")


def ask_git(folder: Path, *arguments: str, timeout: float | None = None) -> str | None:
    """Like `run_git`, but None when git is missing or fails."""
    try:
        return run_git(folder, *arguments, timeout=timeout)
    except GitError:
        return None


def start_git(folder: Path, *arguments: str, env: Mapping[str, str] | None = None) -> "subprocess.Popen[bytes]":
    """A running git with three pipes. `env` adds variables."""
    kept = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    command, pipe = [_program(), "-C", str(folder), *arguments], subprocess.PIPE
    variables = {**kept, **(env or {})}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables, creationflags=NO_WINDOW)


def require_trusted(folder: Path) -> None:
    """Raises GitError if the folder lies in a repository that git refuses, because another user owns it."""
    try:
        run_git(folder, "rev-parse", "--git-dir")
    except GitError as error:
        if "safe.directory" in str(error):
            raise _distrust(folder, str(error)) from None


def _distrust(folder: Path, complaint: str) -> GitError:
    advised = re.search(r"git config --global --add safe\.directory (.+)", complaint)
    return GitError(
        f"git refuses {folder}, since another user owns it and it is no safe.directory. "
        f"If you trust it, run `git config --global --add safe.directory {advised[1].strip() if advised else folder}`."
    )


def _program() -> str:
    if path := find_program("git"):
        return path
    raise GitError("git is not on PATH. Install git.")


def is_in_git(folder: Path) -> bool:
    return ask_git(folder, "rev-parse", "--is-inside-work-tree") == "true"


def git_path(folder: Path, name: str) -> Path:
    """Where git keeps `name`, such as `hooks`, given linked worktrees and `core.hooksPath`."""
    return (folder / run_git(folder, "rev-parse", "--git-path", name)).resolve()


def last_commit(folder: Path) -> datetime | None:
    """The newest commit on any local branch. None unless `folder` is itself a repository with commits."""
    if not find_program("git") or not ((folder / ".git").exists() or (folder / "HEAD").exists()):
        return None
    with _outside_any_repository():
        import git

        try:
            git.Repo(folder, expand_vars=False).close()  # git alone would climb to the repository above
            seconds = git.Git()(C=str(folder)).log(
                "-1", "--format=%ct", "--no-show-signature", "--branches", "HEAD", "--"
            )
        except git.GitError as error:
            if "safe.directory" in str(error):
                raise _distrust(folder, str(error)) from None
            return None
    return datetime.fromtimestamp(int(seconds), UTC)


@contextmanager
def _outside_any_repository() -> Iterator[None]:
    """GitPython always passes on this process's environment."""
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
    os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = _program()
    hidden = {name: os.environ.pop(name) for name in _REPOSITORY_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)

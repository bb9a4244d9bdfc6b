"""Looks for a file in a project's checkout. People shorten paths, so any path that ends in the name counts."""

import os
import re
import unicodedata
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path

from hubtool.hub.git import run_git

_GIT_SECONDS = 20
_MOST_FILES = 200_000  # in a folder that git does not list
_MOST_BRANCHES = 100  # the most recent


class Checkout:
    """Raises GitError or OSError when it cannot tell."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._is_repository = (folder / ".git").exists()

    @cached_property
    def is_empty(self) -> bool:
        """As where a drive is not mounted."""
        return not any(self._folder.iterdir())

    def holds(self, file: str) -> bool:
        alike = (name for name in self._files if _ends_with(name, file))
        return any(os.path.lexists(self._folder / name) for name in (file, *alike))

    def holds_on_another_branch(self, file: str) -> bool:
        return any(_ends_with(name, file) for name in self._files_elsewhere)

    def last_changed(self, file: str) -> datetime | None:
        """The last commit that touched it, which for a missing file is the one that removed it."""
        if not self._is_repository:
            return None
        pathspec = ":(glob,icase)**/" + re.sub(r"[\\*?\[]", r"\\\g<0>", file)
        seconds = self._git("log", "-1", "--all", "--format=%ct", "--no-show-signature", "--", pathspec)
        return datetime.fromtimestamp(int(seconds), UTC) if seconds else None

    @cached_property
    def _files(self) -> list[str]:
        if not self._is_repository:
            walked = (Path(folder, name) for folder, _, names in os.walk(self._folder) for name in names)
            files = [path.relative_to(self._folder).as_posix() for path in islice(walked, _MOST_FILES)]
            if len(files) == _MOST_FILES:
                raise OSError(f"{self._folder} holds too many files to search")
            return files
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        ignored = self._git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return f"{listed}\0{ignored}".split("\0")

    @cached_property
    def _files_elsewhere(self) -> set[str]:
        """What other local branches have, and remote ones with work that is not merged here, and this one lacks."""
        if not self._is_repository:
            return set()
        recent = ("for-each-ref", "--sort=-committerdate", f"--count={_MOST_BRANCHES}", "--format=%(objectname)")
        if not (tips := self._git(*recent, "refs/heads").split()):
            return set()
        tips += self._git(*recent, "--no-merged=HEAD", "refs/remotes").split()
        added = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD")
        return {name for tip in set(tips) for name in self._git(*added, tip).split("\0")}

    def _git(self, *arguments: str) -> str:
        return run_git(self._folder, *arguments, timeout=_GIT_SECONDS)


def _ends_with(path: str, file: str) -> bool:
    return _folded(f"/{path}").endswith(_folded(f"/{file}"))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()

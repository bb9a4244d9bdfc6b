"""The hub's files as the rules see them: in the folder, or in git's index."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from hubtool.hub.git import GitError, ask_git, git_path, is_in_git, run_git, start_git
from hubtool.hub.location import Hub
from hubtool.markdown.outline import MAX_CHARACTERS

MAX_BYTES = 4 * MAX_CHARACTERS + 4  # reading stops here; a note of this size is past the limit in any script


class Snapshot(NamedTuple):
    all_files: list[str]
    to_check: list[str]
    read: Callable[[str], bytes]
    search: Callable[[Sequence[str]], list[str]] | None = None  # the files that may hold one of some texts


def folder_snapshot(hub: Hub) -> Snapshot:
    """Files that git ignores can be linked to, but are checked only when named."""
    names = sorted(_walk(str(hub.root), ""))
    listed = ask_git(hub.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    ignored = set((listed or "").split("\0"))
    # A hub that is ignored as a whole, as in a repository of dotfiles, is not kept in that repository at all.
    return Snapshot(names, [name for name in names if name not in ignored] or names, folder_reader(hub))


def folder_reader(hub: Hub) -> Callable[[str], bytes]:
    def read(name: str) -> bytes:
        with (hub.root / name).open("rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES))

    return read


def _walk(folder: str, prefix: str) -> Iterator[str]:
    """Regular files and links to them, outside repositories kept inside the hub."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    if prefix and any(entry.name == ".git" for entry in entries):
        return
    for entry in entries:
        if entry.name in (".git", "node_modules"):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{prefix}{entry.name}/")
        elif Path(entry).is_file() if entry.is_symlink() else entry.is_file():
            yield prefix + entry.name


@contextmanager
def index_snapshot(hub: Hub) -> Iterator[Snapshot]:
    """What the next commit would hold. The files to check are those that it adds or changes."""
    env = _index_in_use(hub)
    blobs, regular = {}, set()
    for row in filter(None, run_git(hub.root, "ls-files", "-z", "--stage", env=env).split("\0")):
        details, _, name = row.partition("\t")
        mode, blob, _ = details.split()
        blobs[name] = blob
        if mode.startswith("100"):  # neither a symlink nor a submodule
            regular.add(name)
    changes = ("diff", "--cached", "--name-only", "-z", "--relative", "--no-renames", "--diff-filter=d")
    changed = regular.intersection(run_git(hub.root, *changes, env=env).split("\0"))
    with start_git(hub.root, "cat-file", "--batch") as git:

        def read(name: str) -> bytes:
            assert git.stdin and git.stdout
            return _read_blob(blobs[name], git.stdin, git.stdout) if name in regular else b""

        yield Snapshot(sorted(blobs), sorted(changed), read, partial(_search_index, hub, env))


def _search_index(hub: Hub, env: dict[str, str], texts: Sequence[str]) -> list[str]:
    """Several times faster than reading each file out of the index."""
    search = ("grep", "--cached", "-Flz", "--no-color", "--no-full-name", *(f"-e{text}" for text in texts))
    return run_git(hub.root, *search, "--", ":(icase)*.md", env=env, success=(0, 1)).split("\0")


def _index_in_use(hub: Hub) -> dict[str, str]:
    """`git commit -a` and `git commit FILE` stage into a temporary index, which they name to the hook."""
    if not is_in_git(hub.root):
        raise GitError(f"--staged needs a git repository, and git finds none that it trusts at {hub.root}.")
    if named := hub.context.env.get("GIT_INDEX_FILE"):
        index = Path(named).resolve()
        if index.parent == git_path(hub.root, "index").parent:  # else it is another repository's
            return {"GIT_INDEX_FILE": str(index)}
    return {}


def _read_blob(blob: str, requests: IO[bytes], answers: IO[bytes]) -> bytes:
    requests.write(f"{blob}\n".encode())
    requests.flush()
    header = answers.readline().split()
    if len(header) != 3:
        raise OSError(0, f"git has no object {blob}")
    size = int(header[2])
    content = answers.read(min(size, MAX_BYTES))
    left = size - len(content) + 1  # with the newline that follows
    while left and (skipped := answers.read(min(left, 1 << 20))):
        left -= len(skipped)
    return content

"""Where each call of a command line will run: in which folder, and on which branch by then."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hubtool.text.shell import Call, Words, without_global_options

_ENTERS = frozenset(("cd", "chdir", "pushd", "set-location", "sl", "push-location"))
_RETURNS = frozenset(("popd", "pop-location"))
_FOLDER_OPTIONS = {  # by program
    "git": ("-C", "--git-dir"),
    "env": ("-C", "--chdir"),
    "make": ("-C", "--directory"),
    "npm": ("--prefix",),
    "pnpm": ("-C", "--dir"),
    "yarn": ("--cwd",),
    "bun": ("--cwd",),
    "uv": ("--directory", "--project"),
}
_NEW_BRANCH = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")


class Checkout(NamedTuple):
    root: str  # empty outside a repository
    branch: str = ""  # empty if it cannot be told
    earlier: str = ""  # the one that `git switch -` leads to


class Place(NamedTuple):
    folder: str | None  # None if only running the command would tell. For a worktree yet to be added, its repository.
    branch: str


class Stop(NamedTuple):
    """Where one call runs. A folder is None if only running the command would tell."""

    shell: str | None  # the folder that its shell is in
    folder: str | None  # the one that it works in, which an option such as `-C` may name
    values: Mapping[str, str]  # the shell's variables by then


def places(calls: Sequence[Call], start: str, home: str, look: Callable[[str], Checkout]) -> Iterator[Place]:
    """One for each call. `look` gives a folder's checkout as it is before the command runs."""
    switched: dict[str, Checkout] = {}  # by root
    added: dict[str, str] = {}  # each new worktree's repository
    for call, (_, folder, values) in zip(calls, stops(calls, start, home), strict=True):
        if folder is None:
            yield Place(None, "")
            continue
        tree = next((tree for tree in added if f"{folder}/".startswith(f"{tree}/")), "")
        checkout = switched[tree] if tree else look(folder)
        checkout = switched.get(checkout.root, checkout)
        yield Place(added.get(tree, folder), checkout.branch)
        words = without_global_options(call.layers[-1]) if call.words else ()
        if words[:3] == ("git", "worktree", "add"):
            created, named = _operands(words[3:])
            if named and (tree := _resolve(folder, named[0], values) or ""):
                branch = created or (named[1] if named[1:] else posixpath.basename(tree))
                added[tree], switched[tree] = folder, Checkout(tree, "" if "--detach" in words else branch)
        elif (branch_then := _branch_after(words, checkout)) is not None:
            switched[checkout.root] = Checkout(checkout.root, branch_then, checkout.branch)


def stops(calls: Sequence[Call], start: str, home: str) -> Iterator[Stop]:
    values = {"HOME": home}
    trails: dict[tuple[int, ...], list[str | None]] = {(): [start.replace("\\", "/")]}  # by subshell; the last is now
    for call in calls:
        if not (trail := trails.get(call.shells)):
            outer = next(call.shells[:at] for at in range(len(call.shells), -1, -1) if call.shells[:at] in trails)
            trail = trails[call.shells] = [*trails[outer]]
        folder = trail[-1]
        for path in _named_folders(call):
            folder = _resolve(folder, path, values)
        yield Stop(trail[-1], folder and folder.removesuffix("/.git"), values)
        name = call.words[0].lower() if call.words else ""
        if name in ("", "export"):
            values = values | dict(word.partition("=")[::2] for word in (*call.environment, *call.words[1:]))
        elif name in _RETURNS or (name in _ENTERS and call.words[1:] == ("-",)):
            trail.append(trail[-2] if trail[1:] else None)
        elif name in _ENTERS:
            trail.append(_resolve(folder, next((word for word in call.words[1:] if word[:1] != "-"), "~"), values))


def _resolve(folder: str | None, path: str, values: Mapping[str, str]) -> str | None:
    if "$" in path:
        known = {**values, "PWD": folder or "$"}
        path = re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], "$"), path)
    path = (values["HOME"] + path[1:] if f"{path}/"[:2] in ("~/", "~\\") else path).replace("\\", "/")
    if "$" in path or "*" in path:
        return None
    is_absolute = path[:1] == "/" or path[1:2] == ":"
    return posixpath.normpath(path) if is_absolute else folder and posixpath.normpath(f"{folder}/{path}")


def _named_folders(call: Call) -> Iterator[str]:
    for words in call.layers:
        if not (options := _FOLDER_OPTIONS.get(words[0])):
            continue
        end = len(words) - len(without_global_options(words)) + 1 if words[0] == "git" else len(words)
        for at, word in enumerate(words[:end]):
            option, sign, value = word.partition("=")
            if option in options:
                yield value if sign else "".join(words[at + 1 : at + 2])
    yield from (word.removeprefix("GIT_DIR=") for word in call.environment if word.startswith("GIT_DIR="))


def _branch_after(words: Words, checkout: Checkout) -> str | None:
    """None if the call leaves the branch as it is, and empty if there is no telling which it will be."""
    if words[:3] in (("gh", "pr", "checkout"), ("git", "branch", "-m"), ("git", "branch", "-M")):
        return ""
    if words[:2] not in (("git", "checkout"), ("git", "switch")) or "--" in words[:-1]:
        return None
    created, named = _operands(words[2:])
    if created or "--detach" in words:
        return created
    if len(named) != 1 or (words[1] == "checkout" and re.search(r"^\.|\.[a-z]{1,4}$", named[0])):
        return None  # it restores files
    is_tracking = "--track" in words or "-t" in words
    return checkout.earlier if named == ["-"] else named[0].partition("/")[2] if is_tracking else named[0]


def _operands(words: Words) -> tuple[str, list[str]]:
    """The branch that is created, if any, and the other arguments."""
    created, named = "", list[str]()
    for before, word in zip(("", *words), words, strict=False):
        if before in _NEW_BRANCH or re.fullmatch(r"-[qf]+[bBcC]", before):
            created = word
        elif word == "-" or word[:1] != "-":
            named.append(word)
    return created, named

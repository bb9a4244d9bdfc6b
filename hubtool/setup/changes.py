"""Changes to the machine: each is named, shown on request, and made only once agreed to."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from importlib.resources import files as package_files
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

import click

from hubtool.config import CONFIG_FILE
from hubtool.errors import HubtoolError
from hubtool.storage import read_optional, write_atomically
from hubtool.terminal import say

if TYPE_CHECKING:
    from hubtool.hub.draft import Draft

_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}


class Change(NamedTuple):
    summary: str  # such as "write ~/.jarvis-hub-path"
    diff: str
    apply: Callable[[], object]


def file_change(path: Path, content: bytes | None) -> list[Change]:
    """Give the file this content, or with None delete it. No change when it is so already."""
    before = read_optional(path)
    if before == content:
        return []

    def apply() -> None:
        if read_optional(path) != before:
            raise HubtoolError(f"{path} changed meanwhile, so it was left alone. Run the command again.")
        if content is None:
            path.unlink()
        else:
            write_atomically(path, content)

    verb = "create" if before is None else "delete" if content is None else "edit"
    return [Change(f"{verb} {path}", diff_of(before or b"", content or b""), apply)]


def diff_of(before: bytes, after: bytes) -> str:
    old, new = (side.decode("utf-8-sig", "replace").splitlines() for side in (before, after))
    return "\n".join(line for line in list(unified_diff(old, new, lineterm="", n=1))[2:] if not line.startswith("@@"))


def config_of(draft: "Draft") -> bytes:
    """The hub's own, else the commented one."""
    own = draft.read(CONFIG_FILE)
    return package_files("hubtool.setup").joinpath("data/config.toml").read_bytes() if own is None else own


def show_diffs(changes: Sequence[Change]) -> None:
    for change in changes:
        say(f"  {change.summary}\n{indent(change.diff, '    ')}".rstrip())


@dataclass
class Offers:
    yes: bool
    dry_run: bool
    shown: int = 0
    unasked: int = 0  # for want of a terminal

    @property
    def can_ask(self) -> bool:
        return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())

    def make(self, purpose: str, changes: Sequence[Change]) -> bool:
        """Returns whether the changes were agreed to."""
        if not changes:
            return False
        self.shown += 1
        say(f"\n{purpose}:")
        if self.dry_run:
            show_diffs(changes)
            return self.yes
        say("\n".join(f"  {change.summary}" for change in changes))
        if not self.yes and not self.can_ask:
            self.unasked += 1
            return False
        if not self.yes and not _is_agreed(changes):
            return False
        for change in changes:
            change.apply()
        say("  Done.")
        return True


def _is_agreed(changes: Sequence[Change]) -> bool:
    while True:
        answer = click.prompt("  Go ahead? [Y/n, d shows the diff]", "y", show_default=False).strip().lower()
        if answer in _ANSWERS:
            return _ANSWERS[answer]
        if answer in ("d", "diff"):
            show_diffs(changes)

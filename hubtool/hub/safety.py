"""The checks that stand between a draft and the disk."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.markdown.fields import label
from hubtool.markdown.page import Page, bare, is_blank, is_placeholder
from hubtool.store.ids import line_digest

_NEVER_WRITTEN = ("memory.md", "claude.md", "claude.local.md", "agents.md")
_CLAUDE_AS_READER = "agents/claude.md"
_CONFLICT = re.compile(rb"^<{7} .*?^>{7} ", re.MULTILINE | re.DOTALL)
_BULLET = re.compile(r"^((?:  )?)[*+] ")
_LABELS = frozenset(map(label, files.DAY_FIELDS))


def account_for_lines(draft: Draft, rendered: Mapping[str, bytes]) -> None:
    """Raise unless every line that leaves these files arrives in another, or is hubtool's to replace."""
    before = {name: _count_lines(draft, draft.read(name)) for name in rendered}
    after: Counter[str] = Counter()
    for content in rendered.values():
        after.update(_count_lines(draft, content))
    after.update(line for name in draft.edits.pages.keys() - rendered.keys() for line in _archived(draft, name))
    for name, lines in before.items():
        for line in lines.keys() - after.keys():
            expendable = is_placeholder(line) or line.rstrip() in _LABELS or _is_released(draft, line)
            if not expendable and not draft.wrote(line):
                raise HubtoolError(
                    f"{name}: the line {line[:80]!r} would have been lost, so nothing was written. "
                    "This is a bug in hubtool; moving that line to another section gets around it."
                )


def require_merged(draft: Draft) -> None:
    """Raise while git is waiting for the person to resolve one of hubtool's files."""
    own = draft.own_files()
    listing = ask_git(draft.hub.root, "ls-files", "--unmerged", "-z", "--", *own, ".hubtool") or ""
    unmerged = [entry.partition("\t")[2] for entry in listing.split("\0") if entry]
    unmerged += [name for name in own if draft.path(name).is_file() and _has_conflict(draft, name)]
    if unmerged:
        raise HubtoolError(
            f"{unmerged[0]} has an unmerged conflict, so nothing was written. Resolve it, `git add` it, and run again."
        )


def require_in_lane(hub: Hub, path: Path, logs: Sequence[Path]) -> None:
    """Raise if writing `path` would write, directly or through a symlink, to something that is not hubtool's."""
    target = path.resolve()
    agents = [
        folder.resolve() for folder in (hub.context.claude_dir / "projects", hub.context.home / ".claude/projects")
    ]
    agents += [
        folder for given in logs if not hub.root.is_relative_to(folder := given.resolve()) or folder.name == "projects"
    ]
    is_other_note = target.is_relative_to(hub.root) and target.name.lower() != path.name.lower()
    if any(target.is_relative_to(folder) for folder in agents):
        what = "lies in the agent's own projects folder"
    elif is_other_note or (target.name.lower() in _NEVER_WRITTEN and target != hub.root / _CLAUDE_AS_READER):
        what = f"leads to {target}"
    elif target.exists() and not os.access(target, os.W_OK):
        raise HubtoolError(f"{path} is read-only, so nothing was written. Make it writable and run again.")
    else:
        return
    raise HubtoolError(f"{path} {what}, which hubtool never writes. Move it, or make it a file of its own.")


def _is_released(draft: Draft, line: str) -> bool:
    return any(line_digest(line.replace("-", bullet, 1)) in draft.edits.released for bullet in "-*+")


def _has_conflict(draft: Draft, name: str) -> bool:
    content = draft.read(name) or b""
    if b"\n>>>>>>> " not in content or not _CONFLICT.search(content):
        return False
    shown = (
        line
        for section in draft.sections(name)
        for block in section.blocks
        if block.kind != "code"
        for line in section.body[block.start : block.end]
    )
    return any(line.startswith(("<<<<<<< ", ">>>>>>> ")) for line in shown)


def _archived(draft: Draft, name: str) -> list[str]:
    """An archive that did not change still counts, since it may hold a moved section already."""
    return (
        list(_count_lines(draft, draft.read(name)))
        if name.startswith(files.ARCHIVE) and draft.edits.pages[name].is_parsed
        else []
    )


def _count_lines(draft: Draft, content: bytes | None) -> Counter[str]:
    """Without their bullets, since a line that moves takes the one of its new note."""
    lines = Page(content or b"", draft.wrote).lines
    return Counter(_BULLET.sub(r"\1- ", bare(line)) for line in lines if not is_blank(line))

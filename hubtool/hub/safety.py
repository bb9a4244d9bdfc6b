"""The checks that stand between a draft and the disk."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.hub import files
from hubtool.hub.draft import Draft, require_utf8
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.markdown.fields import label
from hubtool.markdown.outline import outline, split_lines
from hubtool.markdown.page import Page, bare, is_blank, is_placeholder
from hubtool.markdown.prose import may_be_unclosed
from hubtool.store.ids import line_digest

_INSTRUCTIONS = re.compile(r"(?:memory|claude|claude\.local|agents|agents\.override|gemini)\.md", re.IGNORECASE)
_FOR_AGENTS = re.compile(r"(?:^|/)(?:skills/.*|skill\.md|.*[.-](?:instructions|prompt|agent)\.md)$", re.IGNORECASE)
_CLAUDE_AS_READER = "agents/claude.md"
_CONFLICT = re.compile(rb"^<{7} .*?^>{7} ", re.MULTILINE | re.DOTALL)
_BULLET = re.compile(r"^((?:  )?)[*+] ")
_LABELS = frozenset(map(label, files.DAY_FIELDS))


def account_for_lines(draft: Draft, rendered: Mapping[str, bytes]) -> None:
    """Raise unless every line that leaves these files arrives in another, or is hubtool's to replace."""
    before = {name: _count_lines(draft, name, draft.read(name)) for name in rendered}
    after: Counter[str] = Counter()
    for name, content in rendered.items():
        after.update(_count_lines(draft, name, content))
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


def require_in_lane(hub: Hub, path: Path, logs: Sequence[Path] = ()) -> None:
    """Raise if writing `path` would write, directly or through a symlink, to something that is not hubtool's."""
    target, agent = path.resolve(), hub.context.claude_dir.resolve()
    folders = [agent / "projects", (hub.context.home / ".claude/projects").resolve(), (agent / "projects").resolve()]
    folders += [
        folder for given in logs if not hub.root.is_relative_to(folder := given.resolve()) or folder.name == "projects"
    ]
    is_linked = path.is_relative_to(hub.root) and target != path
    if any(target.is_relative_to(folder) for folder in folders):
        what = "lies in the agent's own projects folder"
    elif (is_linked and not _is_ordinary_note(hub, path, target)) or (
        _INSTRUCTIONS.fullmatch(target.name) and target != hub.root / _CLAUDE_AS_READER
    ):
        what = f"leads to {target}"
    elif target.exists() and not os.access(target, os.W_OK):
        raise HubtoolError(f"{path} is read-only, so nothing was written. Make it writable and run again.")
    else:
        return
    raise HubtoolError(f"{path} {what}, which hubtool never writes. Move it, or make it a file of its own.")


def is_editable(draft: Draft, name: str) -> bool:
    """False for a note that is missing, read-only, not UTF-8, unclosed or in the midst of a merge: it waits."""
    try:
        require_in_lane(draft.hub, draft.path(name))
        require_utf8(content := draft.content(name))
        lines = [bare(line) for line in split_lines(content)]
        is_whole = b"\0" not in content and not (may_be_unclosed(lines) and outline(lines).unclosed)
    except (OSError, HubtoolError):
        return False
    return bool(content.strip()) and is_whole and b"\n<<<<<<< " not in content


def _is_ordinary_note(hub: Hub, path: Path, target: Path) -> bool:
    """Whether a link may be followed there. A cloned hub can hold any link, and hubtool writes words from logs."""
    is_inside = target.is_relative_to(hub.root)
    place = target.relative_to(hub.root) if is_inside else target
    is_hidden = any(part.startswith(".") for part in place.parts) or _FOR_AGENTS.search(place.as_posix())
    is_agents = not is_inside and any(target.is_relative_to(home) for home in _agents_homes(hub))
    is_other_note = is_inside and target.name.lower() != path.name.lower()
    return target.suffix.lower() == path.suffix.lower() == ".md" and not (is_hidden or is_agents or is_other_note)


def _agents_homes(hub: Hub) -> list[Path]:
    """They are dot-folders, unless a variable or a link puts them elsewhere."""
    env, home = hub.context.env, hub.context.home
    named = (value for name, value in env.items() if value and name.endswith(("_CONFIG_DIR", "_HOME")))
    links = (path for path in home.glob(".*") if path.is_symlink())
    folders = [path.resolve() for path in (*(Path(value).expanduser() for value in named), *links)]
    return [folder for folder in folders if not home.resolve().is_relative_to(folder)]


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
        list(_count_lines(draft, name, draft.read(name)))
        if name.startswith(files.ARCHIVE) and draft.edits.pages[name].is_parsed
        else []
    )


def _count_lines(draft: Draft, name: str, content: bytes | None) -> Counter[str]:
    """Without their bullets, since a line that moves takes the one of its new note."""
    lines = Page(content or b"", draft.edits.pages[name].is_known).lines
    return Counter(_BULLET.sub(r"\1- ", bare(line)) for line in lines if not is_blank(line))

"""Installs the commit hook and the merge driver in the hub's repository, and takes them out again."""

import os
import re
import shlex
import sys
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from hubtool.hub.git import GitError, ask_git, git_path, is_in_git, run_git
from hubtool.hub.location import Hub
from hubtool.storage import read_optional, write_atomically

MERGED_BY_SECTION = ("conversation-log.md", "patterns.md", "CONTEXT.md", "archive/*.md")
MERGED_BY_UNION = ("audit/*.md", "clips/*.md", "agents/*.md")
SETTINGS = ("hubtool.hub", "hubtool.python", "merge.hubtool.name", "merge.hubtool.driver")

_START, _END = b"# >>> hubtool >>>\n", b"# <<< hubtool <<<\n"
_OURS = re.compile(rb"^# >>> hubtool >>>\r?\n.*?^# <<< hubtool <<<\r?$\n?", re.DOTALL | re.MULTILINE)
_SHELL_SCRIPT = re.compile(rb"#![^\r\n]*[/ ](?:ba|da|z|k)?sh(?: [^\r\n]*)?\n")
# Paths come from the repository's own settings, since core.hooksPath may be committed, or shared by other
# repositories. -P keeps Python from importing the hub's files.
_CHECK = b"""\
if hubtool_hub=$(git config --local hubtool.hub) && [ -d "$hubtool_hub" ]; then
  hubtool_python=$(git config --local hubtool.python)
  if [ -x "$hubtool_python" ]; then
    "$hubtool_python" -P -m hubtool check --staged --hub "$hubtool_hub" || exit
  else
    echo 'hubtool has moved, so nothing was checked. Run `hubtool hooks install` again.' >&2
  fi
fi
"""
_SHEBANG = b"#!/bin/sh\n"
_SET_ASIDE = "pre-commit.before-hubtool"
_CHAIN = b'if [ -x "${0%/*}/pre-commit.before-hubtool" ]; then exec "${0%/*}/pre-commit.before-hubtool" "$@"; fi\n'


class Change(NamedTuple):
    summary: str  # such as "add the commit hook to …"
    diff: str


class Status(NamedTuple):
    in_git: bool
    commit_hook: bool  # installed for this hub, and able to run
    merge_driver: bool  # likewise


def install(hub: Hub, dry_run: bool = False) -> list[Change]:
    """What changed; nothing, when all was in place. Raises GitError outside a repository."""
    prefix = _prefix(hub)
    python = Path(sys.executable).as_posix()
    driver = shlex.quote(python).replace("%", "%%") + " -P -m hubtool merge-driver %O %A %B %P"
    values = (f"./{prefix}", python, "hubtool's section-aware merge", driver)
    attributes = git_path(hub.root, "info/attributes")
    # Ours come first, so that the person's own lines overrule them.
    wanted = _START + _attributes(prefix) + _END + _OURS.sub(b"", read_optional(attributes) or b"")
    return [
        *_set(hub, dict(zip(SETTINGS, values, strict=True)), dry_run),
        *_write(attributes, wanted, "name the merge driver in", dry_run),
        *_add_hook(_hook_path(hub), dry_run),
    ]


def uninstall(hub: Hub, dry_run: bool = False) -> list[Change]:
    """Take out what `install` added, and nothing else. Outside a repository there is nothing to take out."""
    if not is_in_git(hub.root):
        return []
    attributes = git_path(hub.root, "info/attributes")
    changes = _remove_hook(_hook_path(hub), dry_run)
    if _OURS.search(content := read_optional(attributes) or b""):
        changes += _write(attributes, _OURS.sub(b"", content) or None, "remove the merge driver from", dry_run)
    return changes + _set(hub, dict.fromkeys(SETTINGS), dry_run)


def status(hub: Hub) -> Status:
    if not is_in_git(hub.root):
        return Status(in_git=False, commit_hook=False, merge_driver=False)
    python = _setting(hub, "hubtool.python")
    can_run = python is not None and Path(python).is_file() and _setting(hub, "hubtool.hub") == f"./{_prefix(hub)}"
    is_named = run_git(hub.root, "check-attr", "merge", "--", "patterns.md").endswith(": hubtool")
    has_driver = is_named and bool(_setting(hub, "merge.hubtool.driver"))
    return Status(True, can_run and _has_ours(_hook_path(hub)), can_run and has_driver)


def _prefix(hub: Hub) -> str:
    """The hub's place in its repository: nothing, or a path that ends in a slash."""
    try:
        return run_git(hub.root, "rev-parse", "--show-prefix")
    except GitError as error:
        raise GitError(f"{error}\nHooks need a git repository. If the hub has none, run `git init` in it.") from None


def _attributes(prefix: str) -> bytes:
    folder = re.sub(r"[*?\[\\]", r"\\\g<0>", prefix)
    lines = []
    for driver, patterns in (("hubtool", MERGED_BY_SECTION), ("union", MERGED_BY_UNION)):
        for pattern in (f"/{folder}{pattern}" for pattern in patterns):
            quoted = '"' + pattern.replace("\\", "\\\\").replace('"', '\\"') + '"'
            lines.append(f"{quoted if ' ' in pattern else pattern} merge={driver}\n")
    return "".join(lines).encode(errors="surrogateescape")


def _hook_path(hub: Hub) -> Path:
    hook = git_path(hub.root, "hooks") / "pre-commit"
    moved = hook.with_suffix(".legacy")  # where `pre-commit install` moves the hook that it finds, and runs it
    return moved if _has_ours(moved) else hook


def _has_ours(hook: Path) -> bool:
    return bool(_OURS.search(read_optional(hook) or b""))


def _add_hook(hook: Path, dry_run: bool) -> list[Change]:
    """A shell script gains a block, since it may depend on its own name. Any other hook is set aside, and called."""
    content = read_optional(hook) or b""
    aside = hook.with_name(_SET_ASIDE)
    shebang = _SHELL_SCRIPT.match(content)
    is_foreign = (hook.is_symlink() or bool(content)) and not _has_ours(hook)
    changes = []
    if is_foreign and (hook.is_symlink() or not shebang or not os.access(hook, os.X_OK)):
        if os.path.lexists(aside):
            raise GitError(f"{hook} cannot be kept as {aside.name}, which exists. Remove one of the two.")
        changes.append(Change(f"keep the earlier hook as {aside}", ""))
        if not dry_run:
            hook.rename(aside)
        content, shebang = b"", None
    first_line = shebang[0] if shebang else _SHEBANG
    block = _START + _CHECK + (_CHAIN if changes or os.path.lexists(aside) else b"") + _END
    wanted = first_line + block + _OURS.sub(b"", content.removeprefix(first_line))
    changes += _write(hook, wanted, "add the commit hook to", dry_run)
    if not dry_run and not os.access(hook, os.X_OK):
        hook.chmod(0o755)
    return changes


def _remove_hook(hook: Path, dry_run: bool) -> list[Change]:
    if not _has_ours(hook):
        return []
    rest = _OURS.sub(b"", hook.read_bytes())
    changes = _write(hook, None if rest == _SHEBANG else rest, "remove the commit hook from", dry_run)
    aside = hook.with_name(_SET_ASIDE)
    if rest == _SHEBANG and os.path.lexists(aside):
        changes.append(Change(f"put the earlier hook back at {hook}", ""))
        if not dry_run:
            aside.rename(hook)
    return changes


def _write(path: Path, content: bytes | None, action: str, dry_run: bool) -> list[Change]:
    """Replace the file, or with None delete it."""
    before = read_optional(path)
    if before == content:
        return []
    if not dry_run and content is None:
        path.unlink()
    elif not dry_run and content is not None:
        write_atomically(path, content)
    old, new = ((side or b"").decode(errors="replace").splitlines() for side in (before, content))
    return [Change(f"{action} {path}", "\n".join(unified_diff(old, new, str(path), str(path), lineterm="")))]


def _setting(hub: Hub, key: str) -> str | None:
    return ask_git(hub.root, "config", "--local", key)


def _set(hub: Hub, settings: dict[str, str | None], dry_run: bool) -> list[Change]:
    """Give each key its value, or with None remove it."""
    changed = {key: value for key, value in settings.items() if _setting(hub, key) != value}
    for key, value in () if dry_run else changed.items():
        run_git(
            hub.root, "config", "--local", *(("--unset-all", key) if value is None else ("--replace-all", key, value))
        )
    diff = "\n".join(f"-{key}" if value is None else f"+{key} = {value}" for key, value in changed.items())
    action = "set" if any(changed.values()) else "unset"
    return [Change(f"{action} {', '.join(changed)} in the repository's git config", diff)] if changed else []

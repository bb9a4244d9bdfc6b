"""A project's instruction files: the one that it uses, and the lines in them that name a command that fails."""

from contextlib import suppress
from pathlib import Path

from hubtool.hub.git import ask_git

CLAUDE_MD, AGENTS_MD = "CLAUDE.md", "AGENTS.md"

_SHARED = (CLAUDE_MD, f".claude/{CLAUDE_MD}", AGENTS_MD, f".claude/{AGENTS_MD}")
_LOCAL = "CLAUDE.local.md"
_LARGEST = 4 * 2**20  # bytes; Claude Code passes over a larger file


def instruction_file(checkout: Path) -> Path:
    """The file to add to. Claude Code reads no AGENTS.md where there is a CLAUDE.md, so none is made near one."""
    for path in (checkout / name for name in _SHARED):
        if path.exists() or path.is_symlink():
            only_imports = _text(path).strip() in (f"@{AGENTS_MD}", f"@./{AGENTS_MD}", f"@../{AGENTS_MD}")
            return checkout / AGENTS_MD if only_imports else path
    is_above = any((folder / name).is_file() for folder in checkout.parents for name in _SHARED[2:])
    below = ask_git(checkout, "ls-files", "--cached", "--others", "--exclude-standard", "--", f":(glob)**/{AGENTS_MD}")
    return checkout / (AGENTS_MD if is_above or below else CLAUDE_MD)


def hidden_by(path: Path, checkout: Path) -> Path | None:
    """The file that already keeps Claude Code from loading this AGENTS.md, if there is one."""
    others = (folder / name for folder in (checkout, *checkout.parents) for name in (CLAUDE_MD, _LOCAL))
    found = [other for other in others if other.is_file()] if path.name == AGENTS_MD else []
    return None if any(AGENTS_MD in _text(other) for other in found) else next(iter(found), None)


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _LARGEST:
            return path.read_text("utf-8-sig", errors="replace")
    return ""

"""A change to the machine that can be shown before it is made."""

import subprocess
from collections.abc import Callable, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from hubtool.errors import HubtoolError
from hubtool.hub.git import NO_WINDOW
from hubtool.storage import read_optional, write_atomically

_PROGRAM_SECONDS = 60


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


def program_change(*command: str, may_fail: bool = False) -> Change:
    run = ask_program if may_fail else run_program
    return Change(f"run `{' '.join(command)}`", "", lambda: run(command))


def diff_of(before: bytes, after: bytes) -> str:
    old, new = (side.decode("utf-8-sig", "replace").splitlines() for side in (before, after))
    return "\n".join(line for line in list(unified_diff(old, new, lineterm="", n=1))[2:] if not line.startswith("@@"))


class ProgramError(HubtoolError):
    """A scheduler's program is missing, or refused."""

    def __init__(self, message: str, complaint: str | None = None) -> None:
        super().__init__(message)
        self.complaint = complaint  # what it printed, if it ran


def run_program(command: Sequence[str], stdin: bytes = b"") -> bytes:
    """What the program prints."""
    shown = " ".join(command)
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, timeout=_PROGRAM_SECONDS, creationflags=NO_WINDOW
        )
    except FileNotFoundError:
        raise ProgramError(f"{command[0]} is not on PATH. Install it, or use another scheduler.") from None
    except subprocess.TimeoutExpired:
        raise ProgramError(f"`{shown}` did not answer. Try it by hand, or use another scheduler.") from None
    if done.returncode:
        complaint = (done.stderr or done.stdout).decode(errors="replace").strip()
        reason = complaint.rstrip(".") or f"exit code {done.returncode}"
        raise ProgramError(f"`{shown}` failed: {reason}. Mend that, or use another scheduler.", complaint)
    return done.stdout


def ask_program(command: Sequence[str]) -> bytes | None:
    """Like `run_program`, but None when it is missing or fails."""
    try:
        return run_program(command)
    except ProgramError:
        return None

"""MEMORY.md is no longer than what the agent loads.

Claude Code loads the first 200 lines or 25 KB of a MEMORY.md, whichever is less, and the rest goes unseen. The
finding points at the first line that is cut off.

Options: `max_lines` and `max_bytes`.
"""

from collections.abc import Iterator
from itertools import accumulate

from hubtool.config import Count, Settings
from hubtool.rules import Problem, Scope

SEVERITY = "warning"
FILES = ("MEMORY.md",)


class Options(Settings, frozen=True):
    max_lines: Count = 200
    max_bytes: Count = 25_000


def check(scope: Scope, options: Options) -> Iterator[Problem]:
    for note in scope.notes():
        lines = note.text.rstrip().encode(errors="surrogateescape").splitlines(keepends=True)
        ends = list(accumulate(map(len, lines)))
        loaded = sum(end <= options.max_bytes for end in ends[: options.max_lines])
        if loaded < len(lines):
            size = f"{len(lines):,} lines and {ends[-1]:,} bytes"
            limit = f"{options.max_lines:,} lines or {options.max_bytes:,} bytes"
            fault = f"has {size}, but the agent loads only {limit}, and misses this line and the rest"
            yield Problem(note.name, loaded + 1, f"{fault}. Move details into notes of their own.")

"""Tells the lines that a person typed from those they pasted."""

import re

_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_PASTED = re.compile(r"[>#|$+{}\[<⏺⎿│]|\s{4}|\t|\*\*|\S+:\d+|\d\d:\d\d|\d{4}-\d\d-\d\d|at \S+ \(|Traceback|\w*Error\b")


def own_lines(text: str) -> list[str]:
    """The lines of `text`, or parts of them, that the person typed."""
    lines = [line for line in _FENCE.sub("\n", text).splitlines() if line.strip()]
    if len(lines) > 12:
        lines = [lines[0], lines[-1]]
    return [line.strip() for line in lines if len(line) < 2000 and not _PASTED.match(line)]

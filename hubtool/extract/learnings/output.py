"""Picks from a command's output the lines that may tell of a failure. Output is untrusted."""

import re

from hubtool.extract.learnings.calls import short_paths
from hubtool.logs.records import Command

# Red tests, and messages of compilers and linters.
RED = re.compile(
    r"\b[1-9]\d* (?:fail|errors?\b|problems?\b)|\bFAIL|AssertionError|expect\(|error(?: TS|\[E| CS)\d"
    r"|\w\.\w{1,5}[:(]\d+[:,]\d|panicked at|could not compile"
)
ERROR = re.compile(r"(?i)error|fatal|cannot|could not|unable|invalid|failed|denied|not found")

_LONGEST_LINE = 400
_LONGEST_QUOTE = 120
_MOST_LINES = 40
_MARKUP = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|</?tool_use_error>|[\x00-\x08\x0b-\x1f]")
_HINTS = (
    *("not ", "no ", "n't", "unknown", "unrecogni", "unexpected", "invalid", "illegal", "error", "fatal", "failed"),
    *("missing", "denied", "require", "unable", "(eval)", "bad ", "fish:", "sed:", "overwrite", "deprecated"),
    *("找", "見つ", "encontr", "nicht", "introuvable", "찾을", "найдена"),
)
_OF_A_FILE = re.compile(r"(?!\(eval\)|zsh:)\S*:\d+[:-]|\d+[:\t→-]|[+#>*]|//|- |\[\d{4}-")  # or a diff, or a log


def telling_lines(command: Command) -> str:
    """Of output that the client did not flag, only the lines that hint at a failure."""
    if not command.failed and not _has_hint(command.output):
        return ""
    lines = [kept for line in _MARKUP.sub("", command.output).split("\n") if (kept := line.strip()[:_LONGEST_LINE])]
    if not command.failed:
        lines = [line for line in lines if _has_hint(line) and not _OF_A_FILE.match(line)]
    return "\n".join(lines if len(lines) <= _MOST_LINES else lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :])


def quote(line: str) -> str:
    """The most that is kept of any output."""
    line = " ".join(short_paths(line).split())
    return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + "…"


def _has_hint(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))

"""Picks from a command's output the lines that may tell of a failure. Output is untrusted."""

import re

from hubtool.agents.session import Command
from hubtool.extract.learnings.calls import short_paths

# Red tests, and messages of compilers and linters.
RED = re.compile(
    r"\b[1-9]\d* (?:fail|errors?\b|problems?\b)|\bFAIL|AssertionError|expect\(|error(?: TS|\[E| CS)\d"
    r"|\w\.\w{1,5}[:(]\d+[:,]\d|panicked at|could not compile"
)
ERROR = re.compile(r"(?i)error|fatal|cannot|could not|unable|invalid|failed|denied|not found")

_LINE_END = 200  # characters read at each end of a long line
_LONGEST_QUOTE = 120
_MOST_LINES = 40
_MARKUP = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|</?tool_use_error>|[\x00-\x08\x0b-\x1f]")
_HINTS = (
    *("not found", "not rec", "not a ", "not exist", "not defined", "not be", "not sup", "not allowed", "cannot "),
    *("no such", "no match", "no module", "no rule", "n't find", "unknown ", "unrecogni", "unexpected ", "invalid "),
    *("illegal ", "error:", "error ", "err_", "fatal:", "failed to", "missing ", "denied", "permitted", "unable to"),
    *("(eval)", "sh:", "sed:", "overwrite", "are ignored", "is already", "provided but"),
    *("sudo:", "npm err", "graphql:", "x509", "hook id", "by this hook", "could not", "is required", "not mergeable"),
    *("not set", "not trusted", "not an ", "n't exist", "no upstream", "unsupported", "replaced by", "which: no", "✖"),
    *("找", "見つ", "encontr", "nicht gef", "introuvable", "찾을", "найдена"),
)
# A line of source code, of a table, of a diff or of a log, or one with its number.
_OF_A_FILE = re.compile(
    r"\t| {3}|(?!\(eval\)|zsh:)\S*:\d+[:-]|.*[{;(]$"
    r"|\s*(?:\d+[:\t→-]|[+#>*|\"]|//|- (?!hook id|files were)|\[\d{4}-|[0-9a-f]{7,} )"
)


def telling_lines(command: Command) -> str:
    """Of output that the client did not flag, only the lines that hint at a failure."""
    lines = command.output.split("\n")
    if not command.failed:
        lower = command.output.lower()
        hints = [hint for hint in _HINTS if hint in lower]
        lines = [line for line in (lines if hints else ()) if any(map(line.lower().__contains__, hints))]
        lines = [line for line in lines if not _OF_A_FILE.match(line)]
    lines = [kept for line in lines if (kept := _MARKUP.sub("", line).strip())]
    lines = [line if len(line) <= 2 * _LINE_END else line[:_LINE_END] + line[-_LINE_END:] for line in lines]
    return "\n".join(lines if len(lines) <= _MOST_LINES else lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :])


def quote(line: str) -> str:
    """The most that is kept of any output."""
    line = " ".join(short_paths(line).split())
    return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + "…"

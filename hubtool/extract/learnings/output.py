"""Picks from a command's output the lines that may tell of a failure. Output is untrusted.

A hook calls this after every command, so it imports no more than `re` does, and compiles nothing until there is a hint.
"""

import re
from functools import lru_cache

_LINE_END = 200  # characters read at each end of a long line
_MOST_LINES = 40
_MARKUP = r"\x1b\[[0-9;?]*[A-Za-z]|</?tool_use_error>|[\x00-\x08\x0b-\x1f]"
_HINTS = (
    *("not found", "not rec", "not a ", "not exist", "not defined", "not be", "not sup", "not allowed", "cannot "),
    *("no such", "no match", "no module", "no rule", "n't find", "unknown ", "unrecogni", "unexpected ", "invalid "),
    *("illegal ", "error:", "error ", "err_", "fatal:", "failed to", "missing ", "denied", "permitted", "unable to"),
    *("(eval)", "sh:", "sed:", "overwrite", "are ignored", "is already", "provided but"),
    *("sudo:", "npm err", "graphql:", "x509", "hook id", "by this hook", "could not", "is required", "not mergeable"),
    *("not set", "not trusted", "not an ", "n't exist", "no upstream", "unsupported", "replaced by", "which: no", "✖"),
    *("not contain", "not match", "not installed", "no projects", "no package", "none of the", "usage: "),
    *("找", "見つ", "encontr", "nicht gef", "introuvable", "찾을", "найдена"),
)
# A line of source code, of a table, of a diff or of a log, or one with its number.
_OF_A_FILE = (
    r"\t| {3}|(?!\(eval\)|zsh:)\S*:\d+[:-]|.*[{;(]$"
    r"|\s*(?:\d+[:\t→-]|[+#>*|\"]|//|- (?!hook id|files were)|\[\d{4}-|[0-9a-f]{7,} )"
)


@lru_cache(maxsize=512)  # learnings, recipes and the handoff read the same output
def telling_lines(output: str, failed: bool) -> str:
    """Of output that the client did not flag as `failed`, only the lines that hint at a failure."""
    lines = output.split("\n")
    if not failed:
        lower = output.lower()
        hints = [hint for hint in _HINTS if hint in lower]
        lines = [line for line in (lines if hints else ()) if any(map(line.lower().__contains__, hints))]
        lines = [line for line in lines if not re.match(_OF_A_FILE, line)]
    lines = lines if len(lines) <= 2 * _MOST_LINES else lines[:_MOST_LINES] + lines[-_MOST_LINES:]
    lines = [line if len(line) <= 2 * _LINE_END else line[:_LINE_END] + line[-_LINE_END:] for line in lines]
    return "\n".join(kept for line in lines if (kept := re.sub(_MARKUP, "", line).strip()))

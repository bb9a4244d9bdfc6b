"""File patterns, read as .gitignore reads them, but ignoring case."""

import re
from collections.abc import Callable, Sequence
from unicodedata import normalize

EVERYTHING = "**"
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matcher(include: Sequence[str], exclude: Sequence[str]) -> Callable[[str], bool]:
    """Tests a name. A hidden file is included only by `**`, or by a pattern that spells the dot."""
    included, excluded = _compile(include), _compile(exclude)
    hidden = _compile([pattern for pattern in include if pattern == EVERYTHING or _is_hidden(pattern)])

    def matches(name: str) -> bool:
        name = normalize("NFC", name)
        return bool((hidden if _is_hidden(name) else included).fullmatch(name)) and not excluded.fullmatch(name)

    return matches


def _is_hidden(name: str) -> bool:
    return "/." in "/" + name.removeprefix("./")


def _compile(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_translate, patterns)), re.IGNORECASE | re.DOTALL)


def _translate(pattern: str) -> str:
    pattern = normalize("NFC", pattern).replace("\\", "/").rstrip("/")
    anywhere = "" if "/" in pattern else "(?:.*/)?"
    parts = re.findall(r"\*\*/?|\[!?\w[\w-]*\]|.", pattern.removeprefix("./").lstrip("/"))
    body = "".join(_WILDCARDS.get(part) or (part.replace("!", "^") if part[1:] else re.escape(part)) for part in parts)
    may_be_folder = "" if pattern.lower().endswith(".md") else "(?:/.*)?"
    return anywhere + body + may_be_folder

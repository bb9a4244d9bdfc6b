"""File names work on macOS and Windows, and follow your convention.

This finds names that Windows refuses (`what?.md`, `con.md`, a trailing dot or space), and files or folders whose names
differ only in case or in how an accent is encoded, which macOS and Windows take for one.

Options: `convention` is "any", "kebab-case" or "snake_case". `pattern` is a regular expression of your own, which a
note's whole name must match without its `.md`. Both apply to notes only, and not to the names that tools expect:
CONTEXT.md, MEMORY.md, README.md, CLAUDE.md, AGENTS.md, SKILL.md and what hubtool writes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal
from unicodedata import normalize

from hubtool.config import Settings
from hubtool.rules import Problem, Scope
from hubtool.rules._links import folded

SEVERITY = "warning"
FILES = ("**",)

_EXPECTED = re.compile(
    r"(?:.*/)?(?:CONTEXT|MEMORY|README|CLAUDE|AGENTS|SKILL)\.md|conversation-log\.md"
    r"|(?:archive|audit|clips|agents|sessions)/.*"
)
_REFUSED = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\.|$)", re.IGNORECASE)


class Options(Settings, frozen=True):
    convention: Literal["any", "kebab-case", "snake_case"] = "any"
    pattern: str = ""

    def __post_init__(self) -> None:
        re.compile(self.pattern)


def check(scope: Scope, options: Options) -> Iterator[Problem]:
    spellings = defaultdict(set)
    for path in {path for name in scope.all_files for path in _with_folders(name)}:
        spellings[folded(path)].add(path)
    reported: set[str] = set()  # a folder's fault is told once
    for name in scope.files:
        for path in _with_folders(name):
            if path not in reported and (fault := _unportable(path) or _collision(path, spellings[folded(path)])):
                yield Problem(name, 1, fault)
            reported.add(path)
        if fault := _unconventional(name, options):
            yield Problem(name, 1, fault)


def _with_folders(name: str) -> list[str]:
    return [name[: slash.start()] for slash in re.finditer("/", name)] + [name]


def _unportable(path: str) -> str | None:
    name = path.rpartition("/")[2]
    if refused := _REFUSED.search(name):
        return f"Windows refuses {refused[0]!r} in a name. Rename {name}."
    if name.endswith((".", " ")):
        return f"Windows refuses a name that ends in a dot or a space. Rename {name!r}."
    if _DEVICE.match(name):
        return f"Windows keeps the name {name} for a device. Rename it."
    if re.search("[\ud800-\udfff]", name):
        return f"macOS and Windows refuse a name that is not UTF-8. Rename {name}."
    return None


def _collision(path: str, spellings: set[str]) -> str | None:
    """Files that collide only because their folders do are left to the folders' report."""
    folder = path.rpartition("/")[0]
    others = sorted(other for other in spellings - {path} if other.rpartition("/")[0] == folder)
    return f"{path} collides with {others[0]} on macOS or Windows. Rename one." if others else None


def _unconventional(name: str, options: Options) -> str | None:
    if not name.lower().endswith(".md") or "/." in f"/{name}" or _EXPECTED.fullmatch(name):
        return None
    stem = normalize("NFC", name.rpartition("/")[2][:-3])
    if options.pattern and not re.fullmatch(options.pattern, stem):
        return f"the name does not match `{options.pattern}`. Rename the note."
    if options.convention == "any":
        return None
    joint = "-" if options.convention == "kebab-case" else "_"
    # A date or a version keeps its own hyphens and dots.
    words = re.findall(r"(?:[^\s!-/:-@\[-`{-~]|(?<=\d)[.-](?=\d))+", stem.lower())
    proper = joint.join(words)
    return None if stem == proper else f"the name is not {options.convention}. Rename it to {proper or 'a-name'}.md."

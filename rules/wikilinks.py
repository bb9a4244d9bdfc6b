"""Links lead somewhere.

A `[[link]]` or `![[embed]]` is resolved as Obsidian does it: by file name or path, ignoring case, and never by a
note's alias. `[[note#Heading]]` needs that heading and `[[note#^id]]` that block id. A project's folder is a target
too. Double brackets in code, comments, math and template placeholders are not links.

In a MEMORY.md, a relative `[link](file.md)` must lead to a file as well, since the agent follows it.
"""

import os
import posixpath
import re
from collections.abc import Iterator
from unicodedata import normalize
from urllib.parse import unquote

from hubtool.rules import Note, Problem, Scope
from hubtool.rules._api import numbered
from hubtool.rules._links import Targets

SEVERITY = "warning"
FILES = ("*.md",)

# A comment is matched only so that the links inside it are not.
_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)|%%(?s:.*?)%%"
_MATH = r"(?<!\\)\$(?:\$[^$]*+\$\$|(?!\s)[^$\n]++(?<![\s\\])\$(?!\d))"  # `$5 and $6` is none
_TEMPLATE_CODE = r"<%(?:[^<%]|<(?!%)|%(?!>))*+%>|\{\{[^{}]*+\}\}"
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|<%.*%>|\$\{.*\}|\{%.*%\}")
_WIKILINK = re.compile(
    rf"{_COMMENT}|{_MATH}|{_TEMPLATE_CODE}|\[(?<!\\\[)\[(?P<target>[^\[\]\n|]+)(?:\|[^\[\]\n]*)?\]\]"
)
_LINK = re.compile(
    rf"{_COMMENT}|\]\((?P<inline><[^<>\n]+>|(?:[^()\n\"]|\([^()\n]*\)){{1,1000}}+)[\")]"
    r"|^ {0,3}\[[^\[\]\n^]+\]: +(?P<defined>\S+)(?= \"|$)",
    re.MULTILINE,
)
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/~\\]")


def check(scope: Scope, options: object) -> Iterator[Problem]:
    targets = Targets(scope)
    for note in scope.notes():
        for line, found in numbered(_WIKILINK, note.prose if "[[" in note.text else ""):
            if found["target"] and (fault := _fault(found["target"].removesuffix("\\"), note, targets)):
                yield Problem(note.name, line, fault)
        if posixpath.basename(note.name).lower() == "memory.md":
            yield from _dead_relative_links(note, scope)


def _fault(target: str, note: Note, targets: Targets) -> str | None:
    if _PLACEHOLDER.search(target[:200]):
        return None
    name, _, anchor = (part.strip() for part in target.partition("#"))
    files = targets.files(name, note.name)
    if files and (not anchor or "`" in anchor or any(targets.has_anchor(file, anchor) for file in files)):
        return None
    if files:
        missing = "block id" if anchor.startswith("^") else "heading"
        return f"[[{target[:200]}]] leads nowhere: {files[0]} has no such {missing}. Correct the link."
    if targets.is_beyond_reach(name):
        return None
    if aliased := targets.aliased(name):
        stem = posixpath.basename(aliased[0])[:-3]
        link = f"{stem}{anchor and '#'}{anchor}|{name}"
        return f"[[{target[:200]}]] leads nowhere: Obsidian does not follow an alias. Write [[{link[:400]}]]."
    return f"[[{target[:200]}]] leads nowhere. Create the note, or correct the link."


def _dead_relative_links(note: Note, scope: Scope) -> Iterator[Problem]:
    files = {normalize("NFC", name) for name in scope.all_files}
    for line, found in numbered(_LINK, note.prose):
        written = (found["inline"] or found["defined"] or "").strip(" <>")
        path = unquote(written.partition("#")[0]).replace("\\", "/")
        if not path or _NOT_RELATIVE.match(path):
            continue
        name = posixpath.normpath(posixpath.join(posixpath.dirname(note.name), path))
        if normalize("NFC", name) not in files and not os.path.lexists(scope.hub.root / name):
            yield Problem(note.name, line, f"the link to {written} leads nowhere. Correct it, or delete the entry.")

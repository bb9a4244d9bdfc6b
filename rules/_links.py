"""Links and what they can lead to, resolved as Obsidian resolves them."""

import os
import posixpath
import re
from collections import defaultdict
from functools import cached_property
from unicodedata import normalize

from hubtool.rules import Note, Scope
from hubtool.rules._api import numbered

_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]+)$", re.MULTILINE)
_NESTED_HEADING = re.compile(r"^[ \t>]*#{1,6}[ \t]+(.*)", re.MULTILINE)


def block_ids(note: Note) -> list[tuple[int, str]]:
    """Each id that ends a line, with that line."""
    return [(line, found[1]) for line, found in numbered(_BLOCK_ID, note.prose)] if "^" in note.text else []


def folded(name: str) -> str:
    return normalize("NFC", name).casefold()


class Targets:
    """The hub's files by each name that a wikilink may use. Indexes are built when first needed."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._anchors: dict[str, set[str]] = {}

    def files(self, name: str, source: str) -> list[str]:
        """What `[[name]]` in the note `source` may mean."""
        if not name:
            return [source]
        if name.startswith(("./", "../")):
            name = "/" + posixpath.normpath(posixpath.join(posixpath.dirname(source), name))
        return self._by_ending.get(folded(name)) or []

    def aliased(self, name: str) -> list[str]:
        """The notes that have this alias, which Obsidian offers when a link is typed and never follows."""
        return self._by_alias.get(folded(name), [])

    def is_beyond_reach(self, name: str) -> bool:
        """Whether it is a project folder, or a file in a linked folder or a repository inside the hub."""
        return folded(name.strip("/")) in self._beyond_reach

    def has_anchor(self, file: str, anchor: str) -> bool:
        """Whether the file has the block `^id`, or the heading (or each of `outer#inner`)."""
        if not file.lower().endswith(".md"):
            return True  # a page of a PDF, say
        if file not in self._anchors:
            note = self._scope.note(file)
            headings = [block.text for block in note.outline.blocks if block.kind == "heading"]
            headings += _NESTED_HEADING.findall(note.prose)
            self._anchors[file] = {*map(_heading_key, headings), *(f"^{name.lower()}" for _, name in block_ids(note))}
        wanted = [anchor.lower()] if anchor.startswith("^") else map(_heading_key, filter(None, anchor.split("#")))
        return self._anchors[file].issuperset(wanted)

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for file in self._scope.all_files:
            for ending in () if "/." in f"/{file}" else _endings(file):
                index[ending].append(file)
        return index

    @cached_property
    def _by_alias(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for note in self._scope.notes_holding("aliases:", "alias:"):
            for alias in note.frontmatter.texts("aliases") + note.frontmatter.texts("alias"):
                index[folded(alias)].append(note.name)
        return index

    @cached_property
    def _beyond_reach(self) -> set[str]:
        hub = self._scope.hub
        names = set(map(folded, hub.projects))
        for top in hub.root.iterdir():
            if not top.name.startswith(".") and (top.is_symlink() or os.path.lexists(top / ".git")):
                for folder, folders, files in os.walk(top):
                    folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
                    prefix = folder[len(str(hub.root)) + 1 :].replace(os.sep, "/")
                    names.update(ending for file in files for ending in _endings(f"{prefix}/{file}"))
        return names


def _endings(file: str) -> set[str]:
    """`a/b.md` is reached by `/a/b`, `a/b` and `b`, with or without `.md`."""
    parts = folded(file).split("/")
    endings = [f"/{folded(file)}", *("/".join(parts[start:]) for start in range(len(parts)))]
    return {*endings, *(ending.removesuffix(".md") for ending in endings)}


def _heading_key(heading: str) -> str:
    """Obsidian drops punctuation from a heading when it writes a link to it."""
    return re.sub(r"[\W_]+", "", folded(heading))

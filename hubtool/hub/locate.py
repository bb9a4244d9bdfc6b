"""Finds each memory's line: by its id, and failing that by its words."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from hubtool.errors import HubtoolError
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID, COMMENT, MemoryLine
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.outline import split_lines
from hubtool.markdown.page import BULLET, is_blank
from hubtool.markdown.respelt import LONGEST_WRAP, unwrapped, wrapped_end
from hubtool.storage import read_optional
from hubtool.store.state import DELETED, Memory

_DISTINCT = 40  # characters from which no unrelated line has the same words by chance
_OPENS_COMMENT = re.compile(r"[\s>*+-]*(?:(<!--)(?!.*-->)|%%(?!.*%%))")

Lines = tuple[str, ...]


class Spot(NamedTuple):
    file: str
    lines: Lines  # with their endings; several when an editor has wrapped the line
    by_id: bool = True

    @property
    def text(self) -> str:
        return unwrapped(self.lines)

    @property
    def is_entry(self) -> bool:
        return BULLET.match(self.lines[0]) is not None


def locate(draft: Draft, *, but: Collection[str] = (), deleted_too: bool = False) -> dict[str, Spot]:
    """Every id in hubtool's own files `but` these, and wherever else the lines that are missing from them have gone.

    With `deleted_too`, a line that was taken for deleted or lost is sought as well: it may have been on the clipboard.
    """
    search = _Search(draft)
    own = [name for name in search.own if name not in but]
    for name in reversed(own):
        search.spots |= _ids_in(name, search.lines(name))
    unseen = [memory for memory in draft.memories.by_id.values() if memory.id not in search.spots]
    missing = [memory for memory in unseen if memory.file and memory.file not in but and not memory.is_gone]
    # Where it was last seen is the likeliest place, and spares reading every note on every run.
    for name in {memory.file or "" for memory in missing}:
        search.seek([memory for memory in missing if memory.file == name], [name])
    if missing := [memory for memory in missing if memory.id not in search.spots]:
        search.seek(missing, list(dict.fromkeys([*own, *draft.hub.notes()])))
    if deleted_too and (gone := [memory for memory in unseen if memory.reason == DELETED or memory.is_vanished]):
        search.by_id(gone, [name for name in draft.hub.notes() if name not in search.own])
    return search.spots


def ids_in(draft: Draft, name: str) -> dict[str, Spot]:
    """The first line with each id in one file."""
    return _ids_in(name, _Search(draft).lines(name))


class _Search:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._lines = draft, dict[str, Lines]()
        self.own, self.spots = draft.own_files(), dict[str, Spot]()
        self._homes, self._texts_of = {memory.file for memory in draft.memories.by_id.values()}, dict[str, list[str]]()

    def lines(self, name: str) -> Lines:
        """A file that cannot be read is an error if memories stand in it, since they must not be taken for deleted."""
        draft = self._draft
        try:
            if name in self._lines:
                return self._lines[name]
            if draft.is_own(name):
                lines = draft.page(name).lines
            else:
                is_edited = name in draft.replacements or name in draft.edits.pages
                lines = split_lines(draft.content(name) if is_edited else read_optional(draft.path(name)) or b"")
        except (OSError, HubtoolError):
            if name in files.THREE_FILES or any(memory.file == name for memory in draft.memories.by_id.values()):
                raise
            lines = []
        return self._lines.setdefault(name, _without_comments(lines))

    def by_id(self, memories: Sequence[Memory], names: Sequence[str]) -> None:
        wanted = {memory.id for memory in memories}
        for name in names:
            found = {key: spot for key, spot in _ids_in(name, self.lines(name)).items() if key in wanted}
            self.spots |= found if found and not self._is_copy(name) else {}

    def seek(self, memories: Sequence[Memory], names: Sequence[str]) -> None:
        self.by_id(memories, names)
        for name in (name for name in names if not name.startswith(files.SESSIONS)):
            sought = [memory for memory in memories if memory.id not in self.spots]
            for spot in self._unmarked(name) if sought and not self._is_copy(name) else ():
                line_words = words(plain(spot.text))
                for memory in sought:
                    if memory.id not in self.spots and _words(memory.text) in line_words and _is_line_of(memory, spot):
                        self.spots[memory.id] = spot
                        break

    def _is_copy(self, name: str) -> bool:
        """A sync client's copy of one of hubtool's files, or a backup. A line that is left in one has not moved there.

        It starts as the file does, or has most of its text. Its name tells nothing.
        """
        lines = self._texts(name) if name not in self.own and name not in self._homes else []
        for theirs in map(self._texts, self.own if lines else ()):
            shared = {*lines} & {*theirs} - {"---"}
            if theirs[:2] == lines[:2] or len(shared) > max(2, len({*lines}) / 2):
                return True
        return False

    def _texts(self, name: str) -> list[str]:
        if name not in self._texts_of:
            content = b""
            with suppress(OSError):
                content = read_optional(self._draft.path(name)) or b""
            lines = content.decode("utf-8-sig", "replace").splitlines()
            self._texts_of[name] = [line.strip() for line in lines if line.strip()]
        return self._texts_of[name]

    def _unmarked(self, name: str) -> Iterator[Spot]:
        """Entries that could be a memory's without its id: not another's, and not a mention that hubtool wrote."""
        start, lines = 0, self.lines(name)
        while start < len(lines):
            entry = lines[start : wrapped_end(lines, start) if BULLET.match(lines[start]) else start + 1]
            start += len(entry)
            if not is_blank(entry[0]) and not BLOCK_ID.search("".join(entry)) and not self._draft.wrote(entry[0]):
                yield Spot(name, entry, by_id=False)


def _without_comments(lines: Sequence[str]) -> Lines:
    """With a blank line for each that a comment hides, or whose id it hides."""
    if "<!--" not in (text := "".join(lines)) and "%%" not in text:
        return tuple(lines)
    visible, at = list(lines), 0
    while at < len(lines):
        end = at + 1
        if opened := _OPENS_COMMENT.match(lines[at]):
            closer = "-->" if opened[1] else "%%"
            if closed := next((index + 1 for index in range(end, len(lines)) if closer in lines[index]), 0):
                visible[at:closed], end = ["\n"] * (closed - at), closed
        elif (shown := COMMENT.sub("", lines[at])) != lines[at] and not words(MemoryLine.parse(shown).body):
            visible[at] = "\n"
        at = end
    return tuple(visible)


def _is_line_of(memory: Memory, spot: Spot) -> bool:
    """Whether an entry without an id is this memory. Away from its own file, a few common words are not enough."""
    line, said = MemoryLine.parse(spot.text), _words(memory.text)
    wording = words(line.wording(memory.project))
    if memory.id in spot.text:  # a link to it
        return False
    if memory.is_pattern:
        return files.is_own(spot.file) and "patterns" in spot.file and f"{wording} ".startswith(f"{said} ")
    is_distinct = len(said) >= _DISTINCT or wording != words(line.sentence())
    if spot.file == memory.file and is_distinct:
        return f" {said} " in f" {wording} "
    return bool(line.bullet) and wording == said and (is_distinct or spot.file == memory.file)


@lru_cache(maxsize=256)
def _ids_in(name: str, lines: Lines) -> dict[str, Spot]:
    spots: dict[str, Spot] = {}
    for index, line in enumerate(lines):
        for found in BLOCK_ID.findall(line) if "^" in line else ():
            spots.setdefault(found, Spot(name, lines[_entry_start(lines, index) : index + 1]))
    return spots


def _entry_start(lines: Lines, index: int) -> int:
    for start in range(index, max(index - LONGEST_WRAP, -1), -1):
        if is_blank(lines[start]) or (start < index and BLOCK_ID.search(lines[start])):
            break
        if BULLET.match(lines[start]):
            return start
    return index


_words = lru_cache(maxsize=4096)(words)

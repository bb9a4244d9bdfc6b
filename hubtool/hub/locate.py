"""Finds each memory's line: by its id, and failing that by its words."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import filterfalse, islice
from typing import NamedTuple

from hubtool.errors import HubtoolError
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.item_line import BLOCK_ID, ItemLine
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.outline import split_lines
from hubtool.markdown.page import BULLET, is_blank
from hubtool.markdown.respelt import LONGEST_WRAP, unwrapped, wrapped_end
from hubtool.storage import read_optional
from hubtool.store.state import Memory

_CONFLICT = re.compile(r"conflict|\bcopy\b", re.IGNORECASE)
_DISTINCT = 40  # characters from which no unrelated line has the same words by chance


class Spot(NamedTuple):
    file: str
    lines: tuple[str, ...]  # with their endings; several when an editor has wrapped the line
    by_id: bool = True

    @property
    def text(self) -> str:
        return unwrapped(self.lines)

    @property
    def is_editable(self) -> bool:
        return files.is_own(self.file) and BULLET.match(self.lines[0]) is not None


def locate(draft: Draft, *, but: Collection[str] = ()) -> dict[str, Spot]:
    """Every id in hubtool's own files `but` these, and wherever else the lines that are missing from them have gone."""

    @cache
    def lines_of(name: str) -> tuple[str, ...]:
        return _lines(draft, name)

    own = [name for name in draft.own_files() if name not in but]
    spots: dict[str, Spot] = {}
    for name in reversed(own):
        spots |= _ids_in(name, lines_of(name))
    placed = (memory for memory in draft.memories.by_id.values() if memory.file and memory.file not in but)
    missing = [memory for memory in placed if memory.id not in spots and not memory.is_gone]
    # Where it was last seen is the likeliest place, and spares reading every note on every run.
    for name in {memory.file or "" for memory in missing}:
        _search(draft, [memory for memory in missing if memory.file == name], [name], lines_of, spots)
    if missing := [memory for memory in missing if memory.id not in spots]:
        _search(draft, missing, list(dict.fromkeys([*own, *draft.hub.notes()])), lines_of, spots)
    return spots


def ids_in(draft: Draft, name: str) -> dict[str, Spot]:
    """The first line with each id in one file."""
    return _ids_in(name, _lines(draft, name))


def _search(
    draft: Draft,
    memories: list[Memory],
    names: Sequence[str],
    lines_of: Callable[[str], tuple[str, ...]],
    spots: dict[str, Spot],
) -> None:
    own, wanted = draft.own_files(), {memory.id for memory in memories}
    names = [name for name in names if name in own or not _is_copy(name, own, lines_of)]
    for name in names:
        spots.update((found, spot) for found, spot in _ids_in(name, lines_of(name)).items() if found in wanted)
    for name in names:
        sought = [memory for memory in memories if memory.id not in spots]
        for spot in _unmarked(draft, name, lines_of(name)) if sought and not name.startswith(files.SESSIONS) else ():
            line_words = words(plain(spot.text))
            for memory in sought:
                if memory.id not in spots and _words(memory.text) in line_words and _is_line_of(memory, spot):
                    spots[memory.id] = spot
                    break


def _is_copy(name: str, own: Sequence[str], lines_of: Callable[[str], tuple[str, ...]]) -> bool:
    """A sync client's copy of one of hubtool's files, or a backup. A line that is left in one has not moved there."""
    start = _start(lines_of(name))
    is_named_so = _CONFLICT.search(name) is not None
    return any(
        (is_named_so and other.removesuffix(".md").lower() in name.lower()) or start == _start(lines_of(other))
        for other in own
    )


def _start(lines: tuple[str, ...]) -> list[str]:
    return [line.strip() for line in islice(filterfalse(is_blank, lines), 2)]


def _is_line_of(memory: Memory, spot: Spot) -> bool:
    """Whether an entry without an id is this memory. Away from its own file, a few common words are not enough."""
    line, said = ItemLine.parse(spot.text), _words(memory.text)
    wording = words(line.wording(memory.project))
    if memory.id in spot.text:  # a link to it
        return False
    if memory.is_pattern:
        return files.is_own(spot.file) and "patterns" in spot.file and f"{wording} ".startswith(f"{said} ")
    is_distinct = len(said) >= _DISTINCT or wording != words(line.sentence())
    if spot.file == memory.file and is_distinct:
        return f" {said} " in f" {wording} "
    return bool(line.bullet) and wording == said and (is_distinct or spot.file == memory.file)


def _lines(draft: Draft, name: str) -> tuple[str, ...]:
    """A file that cannot be read is an error if memories stand in it, since they must not be taken for deleted."""
    try:
        if files.is_own(name):
            return tuple(draft.page(name).lines)
        return tuple(split_lines(read_optional(draft.path(name)) or b""))
    except (OSError, HubtoolError):
        if name in files.THREE_FILES or any(memory.file == name for memory in draft.memories.by_id.values()):
            raise
        return ()


@lru_cache(maxsize=256)
def _ids_in(name: str, lines: tuple[str, ...]) -> dict[str, Spot]:
    spots: dict[str, Spot] = {}
    for index, line in enumerate(lines):
        for found in BLOCK_ID.findall(line) if "^" in line else ():
            spots.setdefault(found, Spot(name, lines[_entry_start(lines, index) : index + 1]))
    return spots


def _entry_start(lines: tuple[str, ...], index: int) -> int:
    for start in range(index, max(index - LONGEST_WRAP, -1), -1):
        if is_blank(lines[start]) or (start < index and BLOCK_ID.search(lines[start])):
            break
        if BULLET.match(lines[start]):
            return start
    return index


def _unmarked(draft: Draft, name: str, lines: tuple[str, ...]) -> Iterator[Spot]:
    """Entries that could be a memory's without its id: not another's, and not a mention that hubtool wrote."""
    start = 0
    while start < len(lines):
        entry = lines[start : wrapped_end(lines, start) if BULLET.match(lines[start]) else start + 1]
        start += len(entry)
        if not is_blank(entry[0]) and not BLOCK_ID.search("".join(entry)) and not draft.wrote(entry[0]):
            yield Spot(name, entry, by_id=False)


_words = lru_cache(maxsize=4096)(words)

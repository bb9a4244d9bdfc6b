"""Reads which projects stand under Active Projects, as bullets, subheadings, table rows or lines."""

import re
from collections.abc import Iterable, Iterator

from hubtool.markdown.escape import plain
from hubtool.markdown.outline import Block
from hubtool.rules import Note
from hubtool.rules._links import folded

_HEADING = re.compile(r"[\W\d_]*active[\W_]+projects?(?![^\W_])", re.IGNORECASE)
_RESTING = re.compile(r"[\W\d_]*(?:dormant|inactive|archived|paused|on hold)\b", re.IGNORECASE)
_MARKER = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[.\]\s+)?[^\w\[*`~]*(?:project:\s*)?", re.IGNORECASE)
_LABEL = re.compile(r"[*_]{0,3}\[\[?([^\]]{1,200})\]|\*{1,3}([^*]{1,200})\*|`([^`]{1,200})`|_{1,2}(.{1,200}?)_\b")


def active_projects(note: Note, known: Iterable[str]) -> dict[str, int]:
    """The `known` names that lead an entry, each with the line of its first."""
    names = {folded(name): name for name in known}
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    leading = re.compile(rf"(?:{longest_first})(?![\w-]|\.\w)")
    found: dict[str, int] = {}
    skip_below = 0  # the level of a subheading whose blocks are details, not projects
    for block in _section(note):
        if block.kind == "heading" and block.level <= skip_below:
            skip_below = 0
        if skip_below:
            continue
        for index, text in _entries(note, block):
            name = next((names[label] for label in _labels(text, leading) if label in names), None)
            if name:
                found.setdefault(name, index + 1)
            if block.kind == "heading" and (name or _RESTING.match(text)):
                skip_below = block.level
            if name and block.kind == "item" and index == block.start:
                break  # its children are details too
    return found


def _section(note: Note) -> Iterator[Block]:
    level = 0
    for block in note.outline.blocks:
        if block.kind == "heading" and (not level or block.level <= level):
            level = block.level if _HEADING.match(block.text) else 0
        elif level:
            yield block


def _entries(note: Note, block: Block) -> Iterator[tuple[int, str]]:
    if block.kind == "heading":
        yield block.start, block.text
    elif block.kind in ("item", "paragraph"):
        for index in range(block.start, block.end):
            line = note.lines[index]
            is_row = block.kind == "paragraph" and "|" in re.sub(r"\[\[[^\[\]]*\]\]", "", line)
            cells = [cell for cell in re.split(r"(?<!\\)\|", line) if re.search(r"[^\W\d]", cell)]
            yield index, cells[0] if is_row and cells else line


def _labels(text: str, leading: re.Pattern[str]) -> list[str]:
    """What the entry may be named, folded. A name set off by markup must match as a whole."""
    marker = _MARKER.match(text)
    text = text[marker.end() :] if marker else text
    if label := _LABEL.match(text):
        words = plain(label[label.lastindex or 0])
        return [folded(part.strip(" `\\")) for part in (words, *re.split(r"[|#/:(]| [-–—] ", words))]
    start = leading.match(folded(plain(text)))
    return [start[0]] if start else []

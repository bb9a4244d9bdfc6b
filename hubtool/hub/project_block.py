"""The marked block of a project's page, as text. Every byte outside it stays."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hubtool.markdown.page import bare, is_blank
from hubtool.markdown.prose import without_code
from hubtool.markdown.respelt import seen_through

MARK = "hubtool:project"
END = f"<!-- /{MARK} -->"

_MARKER = re.compile(rf"\ufeff? {{0,3}}<!-- *(/?){MARK}(?: (.{{0,300}}?))? *-->\s*")


class Marked(NamedTuple):
    project: str  # empty where the marker leaves that to the note's name
    start: int  # the lines of its two markers
    end: int


def start_marker(project: str) -> str:
    return f"<!-- {MARK} {project} -->"


def blocks_in(lines: Sequence[str]) -> list[Marked]:
    """A marker in code, or without its partner, is none."""
    blocks, opened = [], None
    for index, line in enumerate(without_code([bare(line) for line in lines]).split("\n")):
        if marker := _MARKER.fullmatch(line):
            if marker[1] and opened:
                blocks.append(Marked(*opened, index))
            opened = None if marker[1] else ((marker[2] or "").strip(), index)
    return blocks


def is_in_block(lines: Sequence[str], line: str) -> bool:
    return any(line in lines[block.start : block.end] for block in blocks_in(lines))


def filled(
    lines: Sequence[str], block: Marked, project: str, content: Sequence[str], wrote: Callable[[str], bool]
) -> list[str]:
    """The note with `content` in the block. What the person typed there moves to just below it."""
    old = seen_through(lines[block.start + 1 : block.end], wrote)
    is_renamed = block.project not in ("", project)
    if [bare(line) for line in old if not is_blank(line)] == list(filter(None, content)) and not is_renamed:
        return list(lines)
    first, last = lines[block.start], lines[block.end]
    ending = first[len(bare(first)) :]
    own = [line for line in old if is_blank(line) or not (wrote(line) or bare(line) in content)]
    kept = [line for at, line in enumerate(own) if not is_blank(line) or (at and not is_blank(own[at - 1]))]
    after = lines[block.end + 1 :]
    if kept:
        last = bare(last) + ending
        is_spaced = is_blank(kept[-1]) and (not after or is_blank(after[0]))
        kept = [ending, *(kept[:-1] if is_spaced else kept)]
    first = start_marker(project) + ending if is_renamed else first
    return [*lines[: block.start], first, *(line + ending for line in ["", *content, ""]), last, *kept, *after]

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


class Block(NamedTuple):
    project: str  # empty where the marker leaves that to the note's name
    start: int  # the lines of its two markers
    end: int


def start_marker(project: str) -> str:
    return f"<!-- {MARK} {project} -->"


def blocks_in(lines: Sequence[str]) -> list[Block]:
    """A marker in code, or without its partner, is none."""
    blocks, opened = [], None
    for index, line in enumerate(without_code([bare(line) for line in lines]).split("\n")):
        if marker := _MARKER.fullmatch(line):
            if marker[1] and opened:
                blocks.append(Block(*opened, index))
            opened = None if marker[1] else ((marker[2] or "").strip(), index)
    return blocks


def filled(
    lines: Sequence[str], block: Block, project: str, content: Sequence[str], wrote: Callable[[str], bool]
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


def with_blocks_of(lines: Sequence[str], model: Sequence[str], wrote: Callable[[str], bool]) -> list[str]:
    """One version of a note with another's blocks, so that a merge sees only what people wrote."""
    result, theirs = list(lines), {block.project: block for block in blocks_in(model)}
    for block in reversed(blocks_in(lines)):
        if other := theirs.get(block.project):
            inside = [bare(line) for line in seen_through(model[other.start + 1 : other.end], wrote)]
            content = "\n".join(line for line in inside if wrote(line) or is_blank(line)).strip().split("\n")
            result = filled(result, block, block.project, content, wrote)
    return result

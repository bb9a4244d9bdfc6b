"""A note's top-level blocks, by line number. Edits splice the original lines, so nothing is ever re-rendered."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from hubtool.errors import HubtoolError
from hubtool.markdown.frontmatter import BOM, body_start

if TYPE_CHECKING:
    from hubtool.markdown.parser import Kind

MAX_CHARACTERS = 10_000_000
MAX_LINES = 200_000


class UnreadableMarkdown(HubtoolError):
    """The note is not text, or is past a limit. The message reads on from the note's name and a colon."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line  # counted from 1


class Block(NamedTuple):
    """Lines `start` up to `end`, counted from 0, without trailing blank lines. An item includes its children."""

    kind: "Kind"
    start: int
    end: int
    level: int = 0  # a heading's
    text: str = ""  # a heading's


class Outline(NamedTuple):
    body_start: int  # the first line after the frontmatter
    blocks: list[Block]
    unclosed: Block | None  # the last block, if it is a fence or HTML that swallows the rest of the file


def split_lines(content: bytes) -> list[str]:
    """The lines with their endings. Joined and encoded with `surrogateescape`, they are the same bytes."""
    return [line.decode("utf-8", "surrogateescape") for line in content.splitlines(keepends=True)]


def outline(lines: Sequence[str]) -> Outline:
    from hubtool.markdown.parser import parse_blocks

    require_readable(lines)
    first = body_start(lines)
    body = [line.rstrip(" \t\r\n") for line in lines[first:]]
    if body and first == 0:
        body[0] = body[0].removeprefix(BOM)
    *found, last = parse_blocks([*body, "", "# The end"])
    is_closed = last.start > len(body)
    if not is_closed:  # it has swallowed the added heading
        last.end = max(number for number in range(last.start, len(body)) if body[number]) + 1
        found.append(last)
    blocks = [Block(each.kind, first + each.start, first + each.end, each.level, each.text) for each in found]
    return Outline(first, blocks, None if is_closed else blocks[-1])


def require_readable(lines: Sequence[str]) -> None:
    """Raise UnreadableMarkdown for a note that is past a limit or is not text."""
    if len(lines) > MAX_LINES:
        raise UnreadableMarkdown(f"it has over {MAX_LINES:,} lines. Split it into smaller notes.", 1)
    if sum(map(len, lines)) > MAX_CHARACTERS:
        raise UnreadableMarkdown(f"it has over {MAX_CHARACTERS:,} characters. Split it into smaller notes.", 1)
    if "\0" in "".join(lines):
        number = next(number for number, line in enumerate(lines, 1) if "\0" in line)
        raise UnreadableMarkdown("it holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8 text.", number)

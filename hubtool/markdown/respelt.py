"""Sees through a formatter: knows a line again after its bullet, escapes or wrapping have changed."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from hubtool.markdown.escape import PUNCTUATION, escape

LONGEST_WRAP = 20  # lines

_ENTRY = re.compile(r"(?P<indent>[ \t]*)(?P<bullet>[-*+]|\d{1,9}[.)])[ \t]+")
_NEW_BLOCK = re.compile(r"\s*(?:$|(?:[-*+]|\d{1,9}[.)])[ \t]|#{1,6}[ \t]|```|~~~|<!--)")
_ESCAPE = re.compile(rf"\\({PUNCTUATION})")
_STRONG = re.compile(r"(?<![\w\\])__(?=\S)(.+?)(?<=\S)__(?!\w)")
_BETWEEN_WIDE = re.compile(r"(?<=[\u2e80-\ua4cf\uff00-\uffef])\n(?=[\u2e80-\ua4cf\uff00-\uffef])")
_NOT_SOUGHT = re.compile(r"\s*|#+ .*|- .* \^[dftl]-\w{6}\s*", re.DOTALL)  # most lines; one with an id is known by that
_MOST_MARKS = 4


class Respelt(str):
    """A line as it was first written, which stands for the lines that a formatter made of it."""

    original: str


def seen_through(lines: Sequence[str], is_known: Callable[[str], bool]) -> list[str]:
    """The lines, with each known one in its first spelling."""
    found: list[str] = []
    start = 0
    while start < len(lines):
        line, end = lines[start], start + 1
        if not _NOT_SOUGHT.fullmatch(line) and not is_known(line):
            line, end = next(_known(lines, start, is_known), (line, end))
        found.append(line)
        start = end
    return found


def wrapped_end(lines: Sequence[str], start: int) -> int:
    """Where the paragraph that begins on this line ends."""
    end, limit = start + 1, min(len(lines), start + LONGEST_WRAP) if lines[start].strip() else 0
    while end < limit and not _NEW_BLOCK.match(lines[end]):
        end += 1
    return end


def unwrapped(lines: Sequence[str]) -> str:
    """Wrapped lines as one. Chinese and Japanese are wrapped where there is no space."""
    joined = "\n".join([lines[0].rstrip(), *(line.strip() for line in lines[1:])])
    return _BETWEEN_WIDE.sub("", joined).replace("\n", " ") if len(lines) > 1 else joined


def _known(lines: Sequence[str], start: int, is_known: Callable[[str], bool]) -> Iterator[tuple[str, int]]:
    last = wrapped_end(lines, start)
    is_entry = _ENTRY.match(lines[start]) or lines[start].startswith(("**", "__"))
    for end in range(last, start, -1) if is_entry or last - start <= 3 else ():
        original = "".join(lines[start:end])
        for spelling in filter(is_known, dict.fromkeys(_spellings(unwrapped(lines[start:end])))):
            line = Respelt(spelling + original[len(original.rstrip("\r\n")) :])
            line.original = original
            yield line, end


def _spellings(line: str) -> Iterator[str]:
    lead, text = "", line
    if entry := _ENTRY.match(line):
        bullet = "-" if entry["bullet"] in "-*+" else entry["bullet"]
        lead, text = f"{'  ' if entry['indent'] else ''}{bullet} ", line[entry.end() :]
    return (lead + wording for wording in _escapings(_STRONG.sub(r"**\1**", text)))


def _escapings(text: str) -> Iterator[str]:
    """Formatters add backslashes, and take away those that CommonMark does not need."""
    yield text
    marks = sorted(set(_ESCAPE.findall(text)))
    for size in range(1, len(marks) + 1) if len(marks) <= _MOST_MARKS else [len(marks)]:
        for dropped in combinations(marks, size):
            yield re.sub(rf"\\([{re.escape(''.join(dropped))}])", r"\1", text)
    lead, quote, said = text.partition('"')
    if quote:
        yield lead + escape(_ESCAPE.sub(r"\1", quote + said))

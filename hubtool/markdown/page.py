"""A note as sections that can be edited, while every other byte stays as it is.

A line that was read keeps its ending. A new line has none, and gets the note's own when the note is rendered.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from hubtool.markdown.frontmatter import BOM
from hubtool.markdown.headings import heading_date, heading_starts
from hubtool.markdown.outline import Block, Outline, UnreadableMarkdown, outline, require_readable, split_lines
from hubtool.markdown.respelt import Respelt, seen_through

BULLET = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")

_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,}\s*")
_PLACEHOLDER = re.compile(r"[-*_ ]*\((?:nothing tracked yet|none yet|none)\.?\)[*_.\s]*", re.IGNORECASE)


def bare(line: str) -> str:
    return line.rstrip("\r\n")


def is_blank(line: str) -> bool:
    return not line.strip()


def is_placeholder(line: str) -> bool:
    return _PLACEHOLDER.fullmatch(line) is not None


@dataclass(eq=False)
class Section:
    """A heading of level 1 or 2 and all up to the next. What precedes the first has no heading."""

    heading: list[str]
    body: list[str]
    title: str = ""
    level: int = 0

    @classmethod
    def new(cls, title: str) -> "Section":
        return cls([f"## {title}"], [], title, 2)

    @cached_property
    def day(self) -> date | None:
        return heading_date(self.title)[0] if self.level == 2 else None

    @property
    def is_new(self) -> bool:
        return bool(self.heading) and self.heading[0] == bare(self.heading[0])

    @property
    def is_empty(self) -> bool:
        return all(map(is_blank, self.body))

    @property
    def blocks(self) -> list[Block]:
        """The body's top-level blocks, by their place in `body`."""
        found = _outline(("# Body", *self.body)).blocks[1:]
        return [block._replace(start=block.start - 1, end=block.end - 1) for block in found]

    @property
    def end(self) -> int:
        """Where the content ends: before blank lines, and before a rule that closes the section."""
        end = self._before_blanks(len(self.body))
        closes = end and _RULE.fullmatch(self.body[end - 1]) and (end == 1 or is_blank(self.body[end - 2]))
        return self._before_blanks(end - 1) if closes else end

    def entry_end(self, start: int) -> int:
        """The end of the list entry at `start`: past every following line that is indented further."""
        depth, end = _indent(self.body[start]), start + 1
        for index in range(start + 1, len(self.body)):
            if not is_blank(self.body[index]):
                if _indent(self.body[index]) <= depth:
                    break
                end = index + 1
        return end

    def insert_block(self, index: int, lines: Sequence[str]) -> None:
        """Insert lines as a block of their own, between blank lines."""
        if index == 0 and self.body and is_blank(self.body[0]) and not self.is_empty:
            index = 1
        before = [""] if index == 0 or not is_blank(self.body[index - 1]) else []
        after = [""] if index < len(self.body) and not is_blank(self.body[index]) else []
        self.body[index:index] = [*before, *lines, *after]

    def insert_entries(self, index: int, lines: Sequence[str]) -> None:
        """Insert list entries directly under the line before `index`, without swallowing the line at it."""
        following = self.body[index] if index < len(self.body) else ""
        self.body[index:index] = [*lines, *([] if is_blank(following) or BULLET.match(following) else [""])]

    def append_entries(self, lines: Sequence[str]) -> None:
        """Add to the section's last list, or start one. A placeholder makes way."""
        self.drop_placeholders()
        blocks = self.blocks
        subsection = next((block.start for block in blocks if block.kind == "heading"), len(self.body))
        items = [block for block in blocks if block.kind == "item" and block.start < subsection]
        if items:
            self.insert_entries(items[-1].end, lines)
        else:
            self.insert_block(min(self.end, self._before_blanks(subsection)), lines)

    def drop_placeholders(self) -> None:
        for index in reversed([index for index, line in enumerate(self.body) if is_placeholder(line)]):
            self.remove(index, index + 1)

    def remove(self, start: int, end: int) -> list[str]:
        """Take out these lines, and a blank line that they leave doubled. Returns them without endings."""
        removed = [bare(line) for line in self.body[start:end]]
        del self.body[start:end]
        if start and is_blank(self.body[start - 1]) and (start == len(self.body) or is_blank(self.body[start])):
            del self.body[start - 1]
        return removed

    def content(self) -> list[str]:
        """The body without endings, and without blank lines around it."""
        lines = [bare(line) for line in self.body[: self._before_blanks(len(self.body))]]
        return lines[next((index for index, line in enumerate(lines) if not is_blank(line)), 0) :]

    def _before_blanks(self, index: int) -> int:
        while index and is_blank(self.body[index - 1]):
            index -= 1
        return index


class Page:
    """Sections are found only when they are first asked for.

    A line that `is_known` in another spelling is read in that one, and keeps its bytes for as long as it stays.
    """

    def __init__(self, content: bytes, is_known: Callable[[str], bool] | None = None) -> None:
        self.source, self.is_known = content, is_known
        self._read = split_lines(content)
        require_readable(self._read)
        self._bom = BOM if self._read and self._read[0].startswith(BOM) else ""
        if self._bom:
            self._read[0] = self._read[0].removeprefix(BOM)
        if is_known:
            self._read = seen_through(self._read, is_known)
        self._sections: list[Section] | None = None

    @property
    def sections(self) -> list[Section]:
        if self._sections is None:
            self._sections = _sections(self._read)
        return self._sections

    @property
    def is_parsed(self) -> bool:
        return self._sections is not None

    @property
    def lines(self) -> list[str]:
        if self._sections is None:
            return self._read
        return [line for section in self._sections for line in (*section.heading, *section.body)]

    def section(self, name: str) -> Section | None:
        """The first section whose title starts with `name`, whatever its case and decoration."""
        matching = [section for section in self.sections if heading_starts(section.title, name)]
        return max(matching, key=lambda section: section.level, default=None)

    def dated(self, day: date) -> Section | None:
        return next((section for section in self.sections if section.day == day), None)

    def add(self, title: str, before: Section | None = None) -> Section:
        section = Section.new(title)
        self.sections.insert(self.sections.index(before) if before else len(self.sections), section)
        return section

    def find(self, line: str) -> tuple[Section, int]:
        """The section and the place in its body of the first line that equals `line`, ending included."""
        section = next(section for section in self.sections if line in section.body)
        return section, section.body.index(line)

    def copy(self) -> "Page":
        twin = Page(b"")
        twin.source, twin.is_known, twin._read, twin._bom = self.source, self.is_known, self._read, self._bom
        if self._sections is not None:
            twin._sections = [Section(s.heading[:], s.body[:], s.title, s.level) for s in self._sections]
        return twin

    def render(self) -> bytes:
        lines = self._read if self._sections is None else list(self._spaced(self._sections))
        if lines != self._read:
            while lines and self._read and is_blank(lines[-1]) and not is_blank(self._read[-1]):
                lines.pop()  # it stood before a last section that has gone
            endings = [line[len(bare(line)) :] for line in self._read[:50]]
            ending = max(("\n", "\r\n", "\r"), key=endings.count)
            unended = lines.pop() if lines and self._read and lines[-1] == self._read[-1] else ""
            bullet = self._bullet()
            lines = [*(_in_style(line, bullet, ending) for line in lines), unended]
        spelt = (line.original if isinstance(line, Respelt) else line for line in lines)
        return (self._bom + "".join(spelt)).encode("utf-8", "surrogateescape")

    def verify(self, rendered: bytes) -> None:
        """Raise UnreadableMarkdown unless `rendered` parses into the sections that this page means to have."""
        if unclosed := _outline(tuple(self._read)).unclosed:
            what = "code fence" if unclosed.kind == "code" else "HTML comment or block"
            raise UnreadableMarkdown(
                f"this {what} is never closed, so it hides the rest. Close it.", unclosed.start + 1
            )
        meant = [section.title for section in self.sections]
        if meant != (found := [section.title for section in Page(rendered).sections]):
            odd = next((title for title in (*meant, *found) if meant.count(title) != found.count(title)), "")
            raise UnreadableMarkdown(f"editing it would disturb the heading {odd!r}. Put blank lines around that.", 1)

    def _bullet(self) -> str:
        """The one that a formatter gave the known lines. A list whose bullets differ renders as several."""
        respelt = (line.original[0] for line in self._read if isinstance(line, Respelt) and line.startswith("- "))
        return next(respelt, "-")

    def _spaced(self, sections: list[Section]) -> Iterable[str]:
        """The lines, with a blank one before each heading that has a new neighbour."""
        neighbours = set(zip(self._read, self._read[1:], strict=False))
        last = ""
        for section in sections:
            if section.heading and not is_blank(last) and (last, section.heading[0]) not in neighbours:
                yield ""
            yield from section.heading
            yield from section.body
            last = (section.body or section.heading or [last])[-1]


@lru_cache(maxsize=256)
def _outline(lines: tuple[str, ...]) -> Outline:
    return outline(lines)


def _in_style(line: str, bullet: str, ending: str) -> str:
    if line.endswith(("\n", "\r")):
        return line
    if isinstance(line, Respelt):
        return line.original + ending
    return (line.replace("-", bullet, 1) if line.startswith(("- ", "  - ")) else line) + ending


def _sections(lines: list[str]) -> list[Section]:
    headings = [block for block in _outline(tuple(lines)).blocks if block.kind == "heading" and block.level <= 2]
    starts = [*(heading.start for heading in headings), len(lines)]
    return [Section([], lines[: starts[0]])] + [
        Section(lines[heading.start : heading.end], lines[heading.end : end], heading.text, heading.level)
        for heading, end in zip(headings, starts[1:], strict=True)
    ]


def _indent(line: str) -> int:
    return len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip(" "))

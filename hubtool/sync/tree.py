"""A hub file as a tree of sections, fields, entries and lines, each with a key that two versions of it share."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from hubtool.editing.context_file import PROJECT_LINE, session_field
from hubtool.hub import files
from hubtool.hub.line import BLOCK_ID
from hubtool.markdown.escape import plain
from hubtool.markdown.fields import label_of
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET, Page, Section, bare, is_blank

_THRESHOLD = re.compile(r"\d+\. \*\*PATTERN THRESHOLD \([\d-]+\):\*\* (.+?) at count ")
_FIELD_ORDER = [words(name) for name in files.DAY_FIELDS]


@dataclass
class Node:
    key: str  # `text …` when nothing but its text identifies it
    head: list[str]
    gap: list[str] = field(default_factory=list)  # the blank lines before it
    children: list["Node"] = field(default_factory=list)
    rank: int | None = None  # where it sorts among new siblings
    tail: list[str] = field(default_factory=list)  # the blank lines that end the file

    @property
    def text(self) -> str:
        return "\n".join(map(bare, self.head))

    @property
    def is_entry(self) -> bool:
        return bool(self.head) and BULLET.match(self.head[0]) is not None

    @property
    def is_container(self) -> bool:
        return self.key.startswith(("section", "field")) and not self.is_entry

    def content(self) -> list[str]:
        """Its lines and its children's, less blank ones and endings."""
        return [*map(bare, self.head), *(line for child in self.children for line in child.content())]

    def lines(self) -> Iterator[str]:
        yield from self.gap
        yield from self.head
        for child in self.children:
            yield from child.lines()
        yield from self.tail


def by_key(nodes: list[Node]) -> dict[str, Node]:
    return {node.key: node for node in nodes}


def tree_of(page: Page, *, newest_first: bool) -> Node:
    root, heading = Node("file", []), next((section for section in page.sections if section.level == 1), None)
    for section in page.sections:
        title = "title" if section is heading else str(section.day or words(section.title))
        rank = section.day.toordinal() * (-1 if newest_first else 1) if section.day else None
        node = Node(f"section {title}", section.heading, root.tail, rank=rank)
        root.tail = _fill(node, section)
        root.children.append(node)
    _number_repeats(root)
    return root


def _fill(node: Node, section: Section) -> list[str]:
    """Add the section's body to its node. Returns the blank lines that are left over."""
    verbatim = {block.start: block.end for block in section.blocks if block.kind in ("code", "html")}
    parent, index = node, 0
    gap: list[str] = []
    while index < len(section.body):
        line, end = section.body[index], index + 1
        if is_blank(line):
            gap.append(line)
        elif section.heading and (name := label_of(line)):
            rank = _FIELD_ORDER.index(name) if name in _FIELD_ORDER else None
            parent = Node(f"field {name}", [line], gap, rank=rank)
            node.children.append(parent)
        else:
            end = verbatim.get(index) or (section.entry_end(index) if BULLET.match(line) else end)
            parent = parent if BULLET.match(line) or parent.rank is None else node
            parent.children.append(_entry(section.body[index:end], gap, whole=index in verbatim))
        gap, index = gap if is_blank(line) else [], end
    return gap


def _entry(lines: list[str], gap: list[str], *, whole: bool) -> Node:
    wrapped = next((n for n, line in enumerate(lines[1:], 1) if is_blank(line) or BULLET.match(line)), len(lines))
    head = lines[:wrapped] if not whole and BLOCK_ID.search("".join(lines[:wrapped])) else lines[:1]
    node = Node("text " + "\n".join(map(bare, lines)) if whole else _key(" ".join(map(bare, head))), head, gap)
    blanks: list[str] = []
    for line in lines[len(head) :]:
        if is_blank(line):
            blanks.append(line)
        else:
            node.children.append(Node(f"text {bare(line)}", [line], blanks))
            blanks = []
    return node


def _key(text: str) -> str:
    if found := BLOCK_ID.search(text):
        return f"id {found[1]}"
    if found := PROJECT_LINE.match(text):
        return f"project {words(plain(found['project']))}"
    if found := _THRESHOLD.match(text):
        return f"threshold {found[1]}"
    return f"field {name}" if (name := session_field(text)) else f"text {text.rstrip()}"


def _number_repeats(node: Node) -> None:
    seen: Counter[str] = Counter()
    for child in node.children:
        seen[child.key] += 1
        child.key += f" #{seen[child.key]}" if seen[child.key] > 1 else ""
        _number_repeats(child)

"""Finds where a note's top-level blocks start and end.

mistune's tokens carry no positions, so lists and quotes are followed here, line by line, as CommonMark describes.
mistune says what each line inside them opens.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from mistune import BlockParser, BlockState

Kind = Literal["heading", "item", "paragraph", "code", "html", "quote", "rule", "definition"]

_KINDS: dict[str, Kind] = {"heading": "heading", "block_code": "code", "block_html": "html", "thematic_break": "rule"}
_QUOTE = 0  # among the containers; an item is the width of its indent
_DEEPEST = 50  # containers; a marker beyond that is text
_SPACES = re.compile(" *")
_MARKER = re.compile(r"(?:[-+*]|(\d{1,9})[.)])(?= |$)")
_RULE = re.compile(r"(?:- *+){3,}+|(?:\* *+){3,}+")  # these are no items
_MAY_OPEN = re.compile(r"#|```|~~~|<|\[.*]:|[-=*_][-=*_ ]*$")  # any other line is text
_BLANK = re.compile("^$")
_HTML_ENDS = (
    (
        re.compile(r"<(?:pre|script|style|textarea)(?![^ >])", re.I),
        re.compile("</(?:pre|script|style|textarea)>", re.I),
    ),
    (re.compile("<!--"), re.compile("-->")),
    (re.compile(r"<\?"), re.compile(r"\?>")),
    (re.compile(r"<!\[CDATA\["), re.compile("]]>")),
    (re.compile("<!"), re.compile(">")),
)
# No block depends on more than a few spaces in a row, and mistune is quadratic on them in a heading.
_LONG_GAP = re.compile(r"(?<=\S)(\s{8})\s+")
_PARSER = BlockParser()


@dataclass
class Found:
    kind: Kind
    start: int
    end: int
    level: int = 0  # a heading's
    text: str = ""  # a heading's


class _Leaf(NamedTuple):
    """A block that holds no other, as its first line shows it."""

    kind: Kind
    level: int = 0
    text: str = ""
    closer: re.Pattern[str] | None = None  # it runs on to the line that holds this
    underlines: bool = False  # it makes a heading of the paragraph above


_PARAGRAPH, _INDENTED = _Leaf("paragraph"), _Leaf("code")


def parse_blocks(lines: Sequence[str]) -> list[Found]:
    """`lines` have no endings, and no spaces at their ends."""
    reader, blocks = _Reader(), list[Found]()
    for number, line in enumerate(lines):
        opened = reader.read(line.expandtabs(4))
        if opened and opened.underlines:
            last = blocks.pop()
            text = " ".join(" ".join(lines[last.start : number]).split())
            blocks.append(Found("heading", last.start, number, opened.level, text))
        elif opened:
            blocks.append(Found(opened.kind, number, number, opened.level, opened.text))
        if line:
            blocks[-1].end = number + 1
    return blocks


class _Reader:
    def __init__(self) -> None:
        self._containers: list[int] = []
        self._leaf: _Leaf | None = None  # the innermost block, while a line can continue it
        self._is_empty = False  # the innermost container is an item with nothing in it yet

    def read(self, line: str) -> _Leaf | None:
        """Take the next line. Returns the top-level block that it opens, if it opens one."""
        depth, at = self._continued(line)
        leaf, is_inside, self._is_empty = self._leaf, depth == len(self._containers), False
        if leaf and leaf.closer and is_inside:
            self._leaf = None if leaf.closer.search(line[at:]) else leaf
            return None
        in_paragraph = leaf is _PARAGRAPH
        new, at = _open_containers(line, at, _DEEPEST - depth, interrupts=in_paragraph and is_inside)
        opened = _open_leaf(line[at:], in_paragraph=in_paragraph and not new, is_inside=is_inside)
        if not new and (opened is leaf or (opened is None and leaf is _INDENTED)) and (is_inside or in_paragraph):
            return None  # a paragraph goes on even without its containers' indent

        self._containers[depth:] = new
        self._is_empty = bool(new) and new[-1] != _QUOTE and opened is None
        self._leaf = opened if opened and (opened.closer or opened is _PARAGRAPH or opened is _INDENTED) else None
        if depth:
            return None
        return _Leaf("quote" if new[0] == _QUOTE else "item") if new else opened

    def _continued(self, line: str) -> tuple[int, int]:
        """How many of the containers the line stays inside, and where their markers and indents end."""
        at = 0
        for depth, width in enumerate(self._containers):
            indent = _indent(line, at)
            if width == _QUOTE:
                if indent > 3 or not line.startswith(">", at + indent):
                    return depth, at
                at += indent + 1 + line.startswith("> ", at + indent)
            elif indent >= width:
                at += width
            elif at < len(line) or (self._is_empty and depth == len(self._containers) - 1):
                return depth, at
        return len(self._containers), at


def _open_containers(line: str, at: int, most: int, *, interrupts: bool) -> tuple[list[int], int]:
    """The quotes and items that start here, and where their markers end."""
    new: list[int] = []
    while (indent := _indent(line, at)) < 4 and len(new) < most:
        start = at + indent
        if line.startswith(">", start):
            new.append(_QUOTE)
            at = start + 1 + line.startswith("> ", start)
            continue
        marker = _MARKER.match(line, start)
        if not marker or _RULE.fullmatch(line, start):
            break
        if interrupts and not new and (marker.end() == len(line) or int(marker[1] or 1) != 1):
            break
        gap = _indent(line, marker.end())
        new.append(marker.end() + (gap if 0 < gap <= 4 else 1) - at)
        at += new[-1]
    return new, at


def _open_leaf(rest: str, *, in_paragraph: bool, is_inside: bool) -> _Leaf | None:
    text = rest.lstrip(" ")
    if not text:
        return None
    if len(rest) - len(text) >= 4:
        return _PARAGRAPH if in_paragraph else _INDENTED
    if not _MAY_OPEN.match(text):
        return _PARAGRAPH
    leaf = _ask_mistune(_LONG_GAP.sub(r"\1", text), in_paragraph)
    if leaf.underlines and not is_inside:  # only a line of the same container can underline
        return _ask_mistune(text, False)
    return leaf


@lru_cache(maxsize=1024)
def _ask_mistune(line: str, in_paragraph: bool) -> _Leaf:
    state = BlockState()
    state.process("text\n" * in_paragraph + f"{line}\n")
    _PARSER.parse(state)
    if not state.tokens:
        return _Leaf("definition")
    token: dict[str, Any] = state.tokens[-1]
    match _KINDS.get(token["type"]):
        case "heading":
            underlines = not line.startswith("#")
            return _Leaf("heading", token["attrs"]["level"], " ".join(token["text"].split()), underlines=underlines)
        case "code":
            return _Leaf("code", closer=re.compile(f"^ {{0,3}}{token['marker'][0]}{{{len(token['marker'])},}}$"))
        case "html":
            closer = next((end for start, end in _HTML_ENDS if start.match(line)), _BLANK)
            return _Leaf("html", closer=None if closer.search(line) else closer)
        case "rule":
            return _Leaf("rule")
    return _PARAGRAPH


def _indent(line: str, at: int) -> int:
    return len(spaces[0]) if (spaces := _SPACES.match(line, at)) else 0

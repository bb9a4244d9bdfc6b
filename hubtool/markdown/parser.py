"""Steps mistune through a document one top-level block at a time, since its tokens carry no positions."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal

from mistune import BlockParser, BlockState

Kind = Literal["heading", "item", "paragraph", "code", "html", "quote", "rule", "definition"]

_KINDS: dict[str, Kind] = {
    "block_code": "code",
    "block_html": "html",
    "block_quote": "quote",
    "thematic_break": "rule",
}
# No block's extent depends on more than a few spaces in a row, and mistune is quadratic on them in a heading.
_LONG_GAP = re.compile(r"(?<=\S)([^\S\n]{8})[^\S\n]+")


class _TopLevelParser(BlockParser):
    """Leaves the insides of lists and quotes unparsed, so it never recurses, however deep they nest."""

    SPECIFICATION = {
        # Spelt so that mistune cannot narrow the indent at which a block ends a list.
        **{name: pattern.replace(" {0,3}", "[ ]{0,3}") for name, pattern in BlockParser.SPECIFICATION.items()},
        # `<details>` directly under an item ends the list.
        "block_html": BlockParser.BLOCK_HTML.replace(r"(?:[ \t]+|\n|$)", r"(?:[ \t]+|\n|$|(?=/?>))"),
        "indent_code": r"^(?: {4}| *\t)[^\n]+\n",
    }

    def __init__(self) -> None:
        super().__init__()
        self.in_container = False
        self.child_ends: list[int] = []

    def compile_sc(self, rules: list[str] | None = None) -> re.Pattern[str]:
        # These are the rules that end a quote. Without the addition it swallows a heading directly below.
        return super().compile_sc([*rules, "atx_heading"] if rules and "block_html" in rules else rules)

    def parse(self, state: BlockState, rules: list[str] | None = None) -> None:
        self.child_ends.append(state.parent.cursor)

    def parse_method(self, m: re.Match[str], state: BlockState) -> int | None:
        if self.in_container:  # this block ends a list or quote; the next step parses it
            is_code_span = m.lastgroup == "fenced_code" and "`" in m["fenced_2"] and "`" in m["fenced_3"]
            return None if is_code_span else m.start()
        self.in_container = m.lastgroup in ("list", "block_quote")
        end = super().parse_method(m, state)
        self.in_container = False
        return end


def parse_blocks(lines: Sequence[str]) -> list[tuple[Kind, int, int, int, str]]:
    """Each block's kind, first line and end, and a heading's level and text. `lines` have no endings."""
    source = _LONG_GAP.sub(r"\1", "\n".join(lines)) + "\n"
    offsets = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    blocks: list[tuple[Kind, int, int, int, str]] = []
    for kind, start, end, level, text, continues in _steps(source):
        first = blocks.pop()[1] if continues else bisect_left(offsets, start)
        if kind == "heading" and continues:  # underlined
            text = " ".join(lines[first : bisect_left(offsets, start)])
        blocks.append((kind, first, bisect_left(offsets, end), level, " ".join(text.split())))
    return blocks


def _steps(source: str) -> Iterator[tuple[Kind, int, int, int, str, bool]]:
    """Like `parse_blocks`, but by offset, and a step may continue the block before it."""
    parser, state = _TopLevelParser(), BlockState()
    state.process(source)
    block_start = parser.compile_sc()
    in_paragraph = in_indented_code = False
    while (start := state.cursor) < len(source):
        paragraph: dict[str, Any] = {"type": "paragraph", "text": ""}
        state.tokens = [paragraph] if in_paragraph else []
        parser.child_ends.clear()
        found = block_start.match(source, start)
        end = parser.parse_method(found, state) if found else None
        token = next((token for token in state.tokens if token is not paragraph), paragraph)
        is_definition = bool(end) and not state.tokens
        state.cursor = end = end or state.find_line_end_at(start)
        is_indented = token.get("style") == "indent"

        if is_definition:
            yield "definition", start, end, 0, "", False
        elif token["type"] == "paragraph":
            yield "paragraph", start, end, 0, "", in_paragraph
        elif token["type"] == "heading":
            yield "heading", start, end, token["attrs"]["level"], token["text"], token is paragraph
        elif token["type"] == "list":
            # mistune hands over each item but the last once it has read the first line of the next.
            later_starts = [source.rfind("\n", 0, cursor - 1) + 1 for cursor in parser.child_ends[:-1]]
            for item_start, item_end in pairwise([start, *later_starts, end]):
                yield "item", item_start, item_end, 0, "", False
        elif token["type"] != "blank_line":
            yield _KINDS[token["type"]], start, end, 0, "", is_indented and in_indented_code
        in_paragraph = token["type"] == "paragraph" and not is_definition
        in_indented_code = is_indented or (in_indented_code and token["type"] == "blank_line")

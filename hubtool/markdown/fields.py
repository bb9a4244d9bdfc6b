"""Labelled fields inside a section, such as `**Decisions:**` and the list under it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hubtool.markdown.headings import words
from hubtool.markdown.page import Section, is_blank

_LABEL = re.compile(
    r"""\#{3,6}[ \t]+(?P<heading>.+)
      | (?:\*\*|__)(?P<bold>[^*_]{1,60}?)(?::(?:\*\*|__)|(?:\*\*|__)(?::|\s*$))
      | (?P<plain>[A-Za-z][A-Za-z ]{1,30}):\s*$""",
    re.VERBOSE,
)


class Field(NamedTuple):
    name: str  # in lower case
    start: int  # the label's line in the section's body
    end: int


def label(name: str) -> str:
    return f"**{name}:**"


def label_of(line: str) -> str | None:
    found = _LABEL.match(line)
    return words(found[found.lastgroup or 0]) if found else None


def fields(section: Section) -> list[Field]:
    labels = [(name, index) for index, line in enumerate(section.body) if (name := label_of(line))]
    if any("```" in line or "~~~" in line or "<!--" in line for line in section.body):
        hidden = [range(block.start, block.end) for block in section.blocks if block.kind in ("code", "html")]
        labels = [(name, index) for name, index in labels if not any(index in lines for lines in hidden)]
    ends = [*(index for _, index in labels[1:]), len(section.body)]
    return [Field(name, start, end) for (name, start), end in zip(labels, ends, strict=False)]


def find_field(section: Section, name: str) -> Field | None:
    return next((field for field in fields(section) if field.name.startswith(words(name))), None)


def insert_field(section: Section, name: str, lines: Sequence[str], order: Sequence[str]) -> None:
    """Add a field, label and all, ahead of those that come after it in `order`."""
    later = (find_field(section, other) for other in order[order.index(name) + 1 :])
    section.insert_block(min((field.start for field in later if field), default=section.end), lines)


def add_entries(section: Section, name: str, lines: Sequence[str], order: Sequence[str]) -> None:
    """Add list entries at the end of a field, which is made if the section lacks it."""
    field = find_field(section, name)
    if field is None:
        insert_field(section, name, [label(name), *lines], order)
        return
    inside = [block for block in section.blocks if block.start < field.end and block.end > field.start]
    items = [block for block in inside if block.kind == "item"]
    section.insert_entries(min((items[-1] if items else inside[0]).end, field.end), lines)


def drop_empty_fields(section: Section, names: Sequence[str]) -> None:
    """Remove these labels where they have nothing under them."""
    labels = {label(name) for name in names}
    for field in reversed(fields(section)):
        if section.body[field.start].rstrip() in labels and all(
            map(is_blank, section.body[field.start + 1 : field.end])
        ):
            section.remove(field.start, field.start + 1)

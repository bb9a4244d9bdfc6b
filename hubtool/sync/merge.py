"""Merges two versions of a hub file, section by section and entry by entry."""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from hubtool.editing.day_log import QUIET
from hubtool.kinds.pattern.thresholds import MARK
from hubtool.markdown.page import Page, Section, bare, is_placeholder
from hubtool.sync.authorship import Authorship
from hubtool.sync.lines import only_status_changed, settle
from hubtool.sync.prepare import follow_moves, take_newer_account, take_newer_session
from hubtool.sync.tree import Node, by_key, tree_of

_NUMBER = re.compile(r"(\d{1,8})\. ")


def merge(
    base: bytes,
    ours: bytes,
    theirs: bytes,
    authorship: Authorship,
    *,
    is_archive: bool = False,
    is_account: bool = False,
) -> tuple[bytes, int]:
    """The merged file, and how many conflicts are marked in it. An account is written whole, from one state."""
    page = Page(ours)
    old, mine, other = (tree_of(side, newest_first=not is_archive) for side in (Page(base), page, Page(theirs)))
    follow_moves(old, mine, other)
    (take_newer_account if is_account else take_newer_session)(old, mine, other, authorship)
    merger = _Merger(authorship)
    merged = merger.node(old, mine, other)
    for section in merged.children:
        _tidy(section)
    page.sections[:] = [Section([], list(merged.lines()))]
    return page.render(), merger.conflicts


@dataclass
class _Merger:
    authorship: Authorship
    conflicts: int = 0

    def node(self, base: Node | None, ours: Node, theirs: Node) -> Node:
        head = settle(base, ours, theirs, self.authorship)
        head = self._conflict(ours.head, theirs.head) if head is None else head
        children = self._children(base.children if base else [], ours.children, theirs.children)
        return replace(ours, head=head, children=children)

    def _children(self, base: list[Node], ours: list[Node], theirs: list[Node]) -> list[Node]:
        old, mine, other = by_key(base), self._aligned(base, ours), self._aligned(base, theirs)
        merged: list[Node] = []
        for key in _united_order(mine, other):
            if key in mine and key in other:
                node: Node | None = self.node(old.get(key), mine[key], other[key])
            else:
                node = self._one_sided(old.get(key), mine.get(key) or _unended(other[key]), is_ours=key in mine)
            if node:
                if not merged:
                    node.gap = (ours or [_unended(theirs[0])])[0].gap
                elif key == next(iter(mine if key in mine else other)):
                    node.gap = _gap_between(merged[-1], node)
                merged.append(node)
        return merged

    def _one_sided(self, base: Node | None, node: Node, *, is_ours: bool, rotated: bool = False) -> Node | None:
        """What is left of a node that the other side lacks: all of it if it is new, else only what has changed."""
        if base is None:
            return node
        if node.content() == base.content():
            return None
        if node.is_container:
            old, rotated = by_key(base.children), rotated or node.key.startswith("section")
            kept = (self._one_sided(old.get(c.key), c, is_ours=is_ours, rotated=rotated) for c in node.children)
            node = replace(node, children=[child for child in kept if child])
            return node if node.children or node.text != base.text else None
        if rotated or not node.key.startswith("id"):
            return node
        if only_status_changed(base, node, self.authorship):
            return None
        sides = (node.head, []) if is_ours else ([], node.head)
        return replace(node, head=self._conflict(*sides)) if node.text != base.text else replace(node, head=[])

    def _aligned(self, base: list[Node], side: list[Node]) -> dict[str, Node]:
        """The side's nodes by key, where a line that was edited by hand has the key of the line that it was."""
        nodes = list(side)
        base_keys, side_keys = [node.key for node in base], [node.key for node in side]
        for action, start, end, side_start, side_end in SequenceMatcher(
            None, base_keys, side_keys, False
        ).get_opcodes():
            if action != "replace":
                continue
            gone = [node for node in base[start:end] if node.key.startswith("text") and node.key not in side_keys]
            for index in range(side_start, side_end):
                node = nodes[index]
                if (
                    gone
                    and node.key.startswith("text")
                    and node.key not in base_keys
                    and not self.authorship.wrote(node.text)
                ):
                    was = max(gone, key=lambda old: SequenceMatcher(None, old.text[:300], node.text[:300]).ratio())
                    if not is_placeholder(was.text):
                        gone.remove(was)
                        nodes[index] = replace(node, key=was.key)
        return by_key(nodes)

    def _conflict(self, ours: list[str], theirs: list[str]) -> list[str]:
        self.conflicts += 1
        return ["<<<<<<< ours", *ours, "=======", *map(bare, theirs), ">>>>>>> theirs"]


def _united_order(mine: dict[str, Node], other: dict[str, Node]) -> list[str]:
    """Our order, with each of their own nodes after the one it follows there, and after our own that sort first."""
    order, position = list(mine), 0
    for key, node in other.items():
        if key in mine:
            position = order.index(key) + 1
            continue
        while position < len(order) and order[position] not in other and _sorts_first(mine[order[position]], node):
            position += 1
        order.insert(position, key)
        position += 1
    return order


def _sorts_first(ours: Node, theirs: Node) -> bool:
    if ours.rank is not None and theirs.rank is not None:
        return ours.rank <= theirs.rank
    return theirs.is_container or not ours.is_container


def _gap_between(previous: Node, node: Node) -> list[str]:
    """For a node that came first on its own side."""
    if node.is_entry:
        return [] if previous.is_entry else node.gap
    return node.gap or ([""] if previous.is_entry or previous.children else [])


def _tidy(section: Node) -> None:
    """A quiet line goes when the other side brought content, and numbers run on."""
    if any(node.text != QUIET for node in section.children):
        gap = section.children[0].gap
        section.children = [node for node in section.children if node.text != QUIET]
        section.children[0].gap = gap
    highest = 0
    for node in section.children:
        if number := _NUMBER.match(node.text):
            if MARK in node.text and int(number[1]) <= highest:
                node.head = [_NUMBER.sub(f"{highest + 1}. ", node.head[0], count=1)]
            highest = max(highest + 1, int(number[1]))


def _unended(node: Node) -> Node:
    """Their node without line endings, so that it takes ours."""
    head, gap = [bare(line) for line in node.head], [bare(line) for line in node.gap]
    return replace(node, head=head, gap=gap, children=[_unended(child) for child in node.children])

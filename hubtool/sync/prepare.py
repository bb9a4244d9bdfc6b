"""Rearranges the three versions of a file so that what remains can be merged node by node."""

from dataclasses import replace

from hubtool.hub import files
from hubtool.hub.blocks import reconcile
from hubtool.markdown.headings import ISO_DAY, heading_starts
from hubtool.sync.authorship import Authorship
from hubtool.sync.tree import Node, by_key

_STAGES = ("tracking", "observed", "applied", "dismissed")  # a pattern that both sides moved goes to the later one


def follow_moves(base: Node, ours: Node, theirs: Node) -> None:
    """Put a pattern that one side moved into the same section in every version."""
    trees = (base, ours, theirs)
    homes = [_pattern_homes(tree) for tree in trees]
    for key in sorted(homes[1].keys() & homes[2].keys()):
        was = homes[0][key].key if key in homes[0] else None
        target = max((home[key] for home in homes[1:] if home[key].key != was), key=_stage, default=None)
        for tree, home in zip(trees, homes, strict=True):
            if target is None or key not in home or home[key].key == target.key:
                continue
            node = by_key(home[key].children)[key]
            _drop(home[key], node)
            # Once it is applied or dismissed, the other side's new count is moot.
            destination = by_key(tree.children).get(target.key)
            if destination and _stage(target) < _STAGES.index("applied"):
                destination.children.append(replace(node, gap=[] if destination.children else [""]))


def take_newer_session(base: Node, ours: Node, theirs: Node, authorship: Authorship) -> None:
    """Set the older side's account of its last session back to the base's, which leaves the newer one's to stand."""
    old, *sides = (_last_session(tree) for tree in (base, ours, theirs))
    if any(side.content() == old.content() or not side.head for side in sides):
        return
    shared = set(sides[0].content()) & set(sides[1].content())
    older, newer = sorted(sides, key=lambda side: (_day(side), authorship.as_of(set(side.content()) - shared)))
    by_another_tool = _day(older) < _day(newer) and not any(map(authorship.wrote, older.content()))

    def is_account(node: Node) -> bool:
        is_dated = node.key.startswith("field") or ISO_DAY.search(node.text) is not None
        return all(map(authorship.wrote, node.content())) or (by_another_tool and is_dated)

    notes = [node for node in older.children if not is_account(node)]
    older.children = [node for node in old.children if is_account(node) and node.key not in by_key(notes)] + notes


def take_newer_account(base: Node, ours: Node, theirs: Node, authorship: Authorship) -> None:
    """Where both machines wrote the same record or page, what only the older one says of it has been replaced."""
    shared = set(ours.content()) & set(theirs.content())
    older, newer = sorted((theirs, ours), key=lambda side: authorship.as_of(set(side.content()) - shared))
    wanted = [*base.content(), *newer.content()]
    for section in older.children:
        stale = reconcile([node.text for node in section.children], wanted, authorship.wrote).stale
        for node in [section.children[index] for index in stale if not section.children[index].children]:
            _drop(section, node)
    known = {node.key for node in (*base.children, *newer.children)}
    older.children = [node for node in older.children if node.children or node.key in known]


def _pattern_homes(tree: Node) -> dict[str, Node]:
    return {node.key: section for section in tree.children for node in section.children if node.key.startswith("id p-")}


def _drop(section: Node, node: Node) -> None:
    if section.children[0] is node and len(section.children) > 1:
        section.children[1].gap = node.gap
    section.children.remove(node)


def _stage(section: Node) -> int:
    return next((stage for stage, name in enumerate(_STAGES) if name in section.key), 0)


def _last_session(tree: Node) -> Node:
    return next((node for node in tree.children if heading_starts(node.text, files.LAST_SESSION)), Node("", []))


def _day(section: Node) -> list[str]:
    return ISO_DAY.findall("\n".join(section.content()))[:1]

"""Settles one line that both sides of a merge changed."""

import re

from hubtool.editing.context_file import PROJECT_LINE
from hubtool.editing.day_log import is_written, united_topics
from hubtool.hub import files
from hubtool.hub.line import MemoryLine, reads_alike, unpinned
from hubtool.markdown.fields import label
from hubtool.markdown.headings import ISO_DAY
from hubtool.markdown.page import bare
from hubtool.sync.authorship import Authorship
from hubtool.sync.tree import Node

_TOPICS = label(files.TOPICS)


def settle(base: Node | None, ours: Node, theirs: Node, authorship: Authorship) -> list[str] | None:
    """The merged head of a node. None when it is two different hand edits."""
    if ours.text == theirs.text or (base and theirs.text == base.text):
        return ours.head
    if base and ours.text == base.text:
        return _bare(theirs)
    kind, _, name = ours.key.partition(" ")
    if kind == "id" and not name.startswith("p-"):
        return _item(name[:8], base, ours, theirs, authorship)
    if kind == "section" and not authorship.wrote(
        ours.text
    ):  # one of two spellings of a new heading, and the longer has the suffix
        return None if base else max(ours.head, _bare(theirs), key=lambda head: len("".join(map(bare, head))))
    ours_is_written, theirs_is_written = (is_written(node.text, authorship.wrote) for node in (ours, theirs))
    are_topics = ours.text.startswith(_TOPICS) and theirs.text.startswith(_TOPICS)
    if are_topics and (not base or (ours_is_written and theirs_is_written)):
        return [united_topics(ours.text, theirs.text)]
    if ours_is_written != theirs_is_written:
        return _bare(theirs) if ours_is_written else ours.head
    only_counts_differ = kind == "id" and re.sub(r"\d+", "", ours.text) == re.sub(r"\d+", "", theirs.text)
    if ours_is_written or only_counts_differ:
        return _bare(theirs) if _freshness(theirs, authorship) > _freshness(ours, authorship) else ours.head
    return None if base or kind == "id" else [*ours.head, *_bare(theirs)]


def only_status_changed(base: Node, changed: Node, authorship: Authorship) -> bool:
    """Whether all that happened to a memory's line is something that hubtool does."""
    if base.key.startswith("id p-"):
        return all(authorship.wrote(line) or line in base.content() for line in changed.content())
    same_notes = [child.text for child in base.children] == [child.text for child in changed.children]
    return same_notes and _parts(base).body == _parts(changed).body


def _item(memory_id: str, base: Node | None, ours: Node, theirs: Node, authorship: Authorship) -> list[str] | None:
    """A tick on one side and a rewording on the other both hold."""
    mine, other = _parts(ours), _parts(theirs)
    if base:
        original = _parts(base)
    else:  # both machines read the same log
        pristine = (line for line in (mine, other) if authorship.wrote(unpinned(line.body)))
        original = next(pristine, mine)._replace(box=mine.box and " ", struck=False, note="")
    if original.body not in (mine.body, other.body) and not reads_alike(mine.body, other.body):
        return None
    parts = [theirs if own == old else own for old, own, theirs in zip(original, mine, other, strict=True)]
    return [MemoryLine._make(parts).render(memory_id)]


def _freshness(node: Node, authorship: Authorship) -> tuple[list[str], list[int], float]:
    day = ISO_DAY.findall(found[0]) if (found := PROJECT_LINE.match(node.text)) else []
    numbers = [int(number) for number in re.findall(r"\d{1,9}", node.text)] if node.key.startswith("id") else []
    return day, numbers, authorship.as_of(node.head)


def _parts(node: Node) -> MemoryLine:
    return MemoryLine.parse(" ".join([node.head[0].rstrip(), *(line.strip() for line in node.head[1:])]))


def _bare(node: Node) -> list[str]:
    return [bare(line) for line in node.head]

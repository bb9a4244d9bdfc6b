"""Merges an ordinary note as git does, but for a project's block, which is merged entry by entry."""

from difflib import SequenceMatcher
from pathlib import Path

from hubtool.hub.git import ask_git
from hubtool.hub.project_block import MARK, blocks_in
from hubtool.markdown.outline import split_lines
from hubtool.sync.authorship import Authorship, read_authorship
from hubtool.sync.merge import merge


def merge_note(base: Path, ours: Path, theirs: Path, merging: list[str]) -> bool:
    """The result replaces `ours`. False if it holds a conflict."""
    conflicts = 0
    if MARK.encode() in ours.read_bytes():
        hub = Path(ask_git(Path.cwd(), "config", "--local", "hubtool.hub") or ".").absolute()
        old, mine, other = versions = [split_lines(version.read_bytes()) for version in (base, ours, theirs)]
        authorship = read_authorship(hub, merging)
        conflicts = sum(_merge_block(block.project, versions, authorship) for block in blocks_in(mine))
        old = old if MARK in "".join(old) else _shared(old, mine, other)
        for version, lines in ((base, old), (ours, mine), (theirs, other)):
            version.write_bytes(_joined(lines))
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    is_clean = ask_git(Path.cwd(), "merge-file", *labels, "--", str(ours), str(base), str(theirs)) is not None
    return is_clean and not conflicts


def _merge_block(project: str, versions: list[list[str]], authorship: Authorship) -> int:
    """Give each version the same merged block, so that git sees only what people wrote around it."""
    blocks = [next((block for block in blocks_in(lines) if block.project == project), None) for lines in versions]
    spans = [slice(block.start + 1, block.end) if block else None for block in blocks]
    if not (spans[1] and spans[2]):
        return 0
    old, mine, other = (_joined(lines[span]) if span else b"" for lines, span in zip(versions, spans, strict=True))
    merged, conflicts = merge(old, mine, other, authorship, is_account=True)
    for lines, span in zip(versions, spans, strict=True):
        if span:
            lines[span] = split_lines(merged)
    return conflicts


def _joined(lines: list[str]) -> bytes:
    return "".join(lines).encode(errors="surrogateescape")


def _shared(old: list[str], mine: list[str], other: list[str]) -> list[str]:
    """Where both machines began the page or its block, what they have in common stands for its earlier state."""
    matched = SequenceMatcher(None, mine, other, autojunk=False).get_matching_blocks()
    common = [line for start, _, size in matched for line in mine[start : start + size]]
    return common if MARK in "".join(common) and {*old} <= {*common} else old

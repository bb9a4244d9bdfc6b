"""Merges an ordinary note as git does, but for a project's block, which the next run writes afresh."""

from difflib import SequenceMatcher
from pathlib import Path

from hubtool.hub.git import ask_git
from hubtool.hub.project_block import MARK, with_blocks_of
from hubtool.markdown.outline import split_lines
from hubtool.sync.authorship import read_authorship


def merge_note(base: Path, ours: Path, theirs: Path, merging: list[str]) -> bool:
    """The result replaces `ours`. False if it holds a conflict."""
    if MARK.encode() in ours.read_bytes():
        hub = Path(ask_git(Path.cwd(), "config", "--local", "hubtool.hub") or ".").absolute()
        wrote = read_authorship(hub, merging).wrote
        old, mine, other = (split_lines(version.read_bytes()) for version in (base, ours, theirs))
        mine = with_blocks_of(mine, mine, wrote)
        other = with_blocks_of(other, mine, wrote)
        old = with_blocks_of(old, mine, wrote) if MARK in "".join(old) else _shared(old, mine, other)
        for version, lines in ((base, old), (ours, mine), (theirs, other)):
            version.write_bytes("".join(lines).encode(errors="surrogateescape"))
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    return ask_git(Path.cwd(), "merge-file", *labels, "--", str(ours), str(base), str(theirs)) is not None


def _shared(old: list[str], mine: list[str], other: list[str]) -> list[str]:
    """Where both machines began the page or its block, what they have in common stands for its earlier state."""
    matched = SequenceMatcher(None, mine, other, autojunk=False).get_matching_blocks()
    common = [line for start, _, size in matched for line in mine[start : start + size]]
    return common if MARK in "".join(common) and {*old} <= {*common} else old

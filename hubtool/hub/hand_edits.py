"""Reads what the person did to the markdown into the ledger. Their edits win."""

from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.item_line import ItemLine
from hubtool.hub.locate import Spot, locate
from hubtool.hub.pattern_entry import PatternEntry, pattern_entries
from hubtool.logs.redact import redact
from hubtool.markdown.headings import words
from hubtool.memory import events
from hubtool.memory.events import Status
from hubtool.memory.state import DELETED, DISMISSED, Memory
from hubtool.terminal import counted

MOST_DELETED = 5  # more lines than this vanishing together looks like an accident


def read_hand_edits(draft: Draft) -> None:
    spots = locate(draft)
    entries = pattern_entries(draft) if draft.memories.patterns else {}
    vanished = []
    for memory in draft.memories.by_id.values():
        spot = spots.get(memory.id)
        if spot is None:
            vanished += [memory] if memory.file and not memory.is_gone else []
        elif memory.is_gone and memory.reason != DELETED:
            continue  # a merge brought back a forgotten line, which the next write removes again
        elif memory.traits.shape == "line":
            _read_item(draft, memory, spot)
        elif entry := entries.get(memory.id):
            _read_pattern(draft, memory, entry)
    _read_deletions(draft, vanished)
    record_places(draft, spots)


def record_places(draft: Draft, spots: dict[str, Spot]) -> None:
    moved: dict[str, list[str]] = {}
    for memory_id, spot in spots.items():
        if (memory := draft.memories.by_id.get(memory_id)) and memory.file != spot.file:
            moved.setdefault(spot.file, []).append(memory_id)
    for name, ids in sorted(moved.items()):
        draft.record(events.Placed(name, tuple(sorted(ids))), shown=True)


def _read_item(draft: Draft, memory: Memory, spot: Spot) -> None:
    line = ItemLine.parse(spot.text)
    if spot.by_id and line.bullet:
        _reword(draft, memory, line.wording(memory.project))
    # In another note hubtool cannot tick a box, so an empty one there says nothing.
    trusted = spot.is_editable or memory.marked_by_hand or memory.status == "open"
    if line.status != memory.status and trusted:
        _mark(draft, memory, line.status, "edited by hand")


def _read_pattern(draft: Draft, memory: Memory, entry: PatternEntry) -> None:
    if entry.place == files.DISMISSED:
        if memory.status != "discarded" or memory.reason != DISMISSED:
            _mark(draft, memory, "discarded", DISMISSED)
    elif entry.place == files.APPLIED:
        if memory.status not in ("done", "materialized"):
            _mark(draft, memory, "done", "moved to Applied Suggestions by hand")
    else:
        if memory.status != "open":
            _mark(draft, memory, "open", "put back by hand")
        if not draft.wrote(entry.head):
            _reword(draft, memory, entry.name)


def _read_deletions(draft: Draft, vanished: list[Memory]) -> None:
    by_file: dict[str, list[Memory]] = {}
    for memory in vanished:
        by_file.setdefault(memory.file or "", []).append(memory)
    missing = {name for name in by_file if not draft.path(name).exists() or not draft.path(name).stat().st_size}
    deleted = sum(len(memories) for name, memories in by_file.items() if name not in missing)
    for name, memories in sorted(by_file.items()):
        lines = counted(len(memories), "memory", "memories")
        written_again = name in missing and name in (*files.THREE_FILES, files.LEARNINGS)
        draft.record(events.Placed(None if written_again else "", tuple(memory.id for memory in memories)), shown=True)
        if name not in missing and deleted <= MOST_DELETED:
            for memory in memories:
                _mark(draft, memory, "discarded", DELETED)
            continue
        cause = f"the file is missing, with {lines}" if name in missing else f"{lines} vanished at once"
        fix = "Their lines will be written again." if written_again else "Restore the file from git to see them again."
        draft.report(name, f"{cause}, so none was discarded. {fix}")


def _reword(draft: Draft, memory: Memory, wording: str) -> None:
    if wording != memory.text and words(wording) != words(memory.text):
        safe = redact(wording.encode("utf-8", "replace").decode())
        if words(safe) and safe != memory.text:
            draft.record(events.Reworded(memory.id, safe, by_hand=True), shown=True)


def _mark(draft: Draft, memory: Memory, status: Status, reason: str) -> None:
    draft.record(events.Marked(memory.id, status, reason, by_hand=True), shown=True)

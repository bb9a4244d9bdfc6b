"""Reads what the person did to the markdown into the ledger. Their edits win."""

from operator import or_

from hubtool.agents.redact import admit
from hubtool.hub import files
from hubtool.hub.draft import Draft, naming, require_utf8
from hubtool.hub.item_line import ItemLine
from hubtool.hub.learnings import read_moved_learnings
from hubtool.hub.locate import Spot, locate
from hubtool.hub.pattern_entry import PatternEntry, pattern_entries
from hubtool.hub.pins import Pins
from hubtool.hub.resting import resting_archives
from hubtool.hub.session_forget import take_out_deleted
from hubtool.hub.session_notes import follow_notes
from hubtool.hub.vanished import read_vanished
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET
from hubtool.storage import read_optional
from hubtool.store import events
from hubtool.store.events import Status
from hubtool.store.state import DELETED, DISMISSED, Memory


def read_hand_edits(draft: Draft) -> None:
    draft.resting = resting_archives(draft)
    spots = locate(draft, but=draft.resting)
    entries = pattern_entries(draft) if draft.memories.patterns else {}
    behind = read_vanished(draft, spots)
    for memory_id, spot in spots.items():
        memory = draft.memories.by_id.get(memory_id)
        if memory is None or (memory.is_gone and memory.reason != DELETED):
            continue  # a merge brought back a forgotten line, which the next write removes again
        if unseen := [entry.event for entry in memory.history[1:] if entry.run > behind.get(spot.file, draft.run)]:
            draft.unshown += unseen  # an older copy of the line is no edit
        elif memory.traits.shape == "line":
            _read_item(draft, memory, spot)
        elif entry := entries.get(memory.id):
            _read_pattern(draft, memory, entry)
    record_places(draft, spots)
    read_moved_learnings(draft)
    follow_notes(draft)
    take_out_deleted(draft)


def record_places(draft: Draft, spots: dict[str, Spot]) -> None:
    moved: dict[str, list[str]] = {}
    for memory_id, spot in spots.items():
        if (memory := draft.memories.by_id.get(memory_id)) and memory.file != spot.file:
            moved.setdefault(spot.file, []).append(memory_id)
    for name, ids in sorted(moved.items()):
        draft.record(events.Placed(name, tuple(sorted(ids))), shown=True)


def _read_item(draft: Draft, memory: Memory, spot: Spot) -> None:
    if not files.is_own(spot.file):
        with naming(spot.file):
            require_utf8(read_optional(draft.path(spot.file)) or b"")
    line = ItemLine.parse(spot.text)
    if spot.by_id and line.bullet:
        _read_wording(draft, memory, line)
    pins = Pins.on(line.body, memory.text)
    _pin(draft, memory, pins if spot.is_editable else Pins(*map(or_, pins, Pins.of(memory))))
    # In another note hubtool cannot tick a box, so an empty one there says nothing.
    trusted = spot.is_editable or memory.marked_by_hand or memory.status == "open"
    if line.status != memory.status and trusted:
        _mark(draft, memory, line.status, "edited by hand")


def _read_wording(draft: Draft, memory: Memory, line: ItemLine) -> None:
    """The words before a colon name a project if they are a link, or a name that the hub knows."""
    sentence = line.sentence(memory.text)
    lead, colon, rest = sentence.partition(": ") if memory.is_item else (sentence, "", "")
    if rest == memory.text and lead == memory.project:
        return
    project = _project_named(draft, line.linked_project or lead, bool(line.linked_project)) if colon else ""
    is_label = bool(project) and words(memory.remembered.text.partition(": ")[0]) != words(lead)
    if is_label and project != memory.project:
        draft.record(events.Moved(memory.id, project), shown=True)
    _reword(draft, memory, rest if is_label or (colon and project == memory.project != "") else sentence)


def _project_named(draft: Draft, name: str, is_link: bool) -> str:
    renamed = draft.memories.renamed
    known = [*renamed, *draft.memories.project_names, *draft.hub.projects]
    exact = name if name in known else next((other for other in known if words(other) == words(name)), "")
    return renamed.get(exact, exact) or (admit(name)[:80] if is_link else "")


def _pin(draft: Draft, memory: Memory, pins: Pins) -> None:
    if pins != Pins.of(memory):
        draft.record(events.Pinned(memory.id, *pins), shown=True)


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
        # A release that knows no pins writes the line without them, which is not the person's doing.
        as_pinned = BULLET.sub(f"- {Pins.of(memory).marks}", entry.head, count=1)
        if not draft.wrote(entry.head) or draft.wrote(as_pinned):
            _pin(draft, memory, Pins.on(entry.head, memory.text))


def _reword(draft: Draft, memory: Memory, wording: str) -> None:
    if wording != memory.text and words(wording) != words(memory.text):
        safe = admit(wording)
        if words(safe) and safe != memory.text:
            draft.record(events.Reworded(memory.id, safe, by_hand=True), shown=True)


def _mark(draft: Draft, memory: Memory, status: Status, reason: str) -> None:
    draft.record(events.Marked(memory.id, status, reason, by_hand=True), shown=True)

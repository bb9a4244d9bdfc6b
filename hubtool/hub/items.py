"""Brings items' and learnings' lines in step with the ledger: adds, ticks, strikes, moves and removes them."""

from datetime import date

from hubtool.hub import files
from hubtool.hub.dated import add_to_field, day_section, tidy
from hubtool.hub.draft import Draft
from hubtool.hub.holdback import Holdback
from hubtool.hub.item_line import ItemLine
from hubtool.hub.locate import Spot
from hubtool.markdown.page import bare
from hubtool.store import events
from hubtool.store.state import Memory


def show_items(draft: Draft, spots: dict[str, Spot], holdback: Holdback) -> None:
    """A learning's line is kept in step here too, once it has been written."""
    changes: dict[str, set[type]] = {}
    for event in draft.unshown:
        changes.setdefault(getattr(event, "id", ""), set()).add(type(event))
    additions: dict[tuple[date, str, str, bool], list[str]] = {}
    due = (m for m in draft.memories.by_id.values() if m.id in changes or m.file is None or m.status == "discarded")
    for memory in sorted((memory for memory in due if memory.traits.shape == "line"), key=lambda memory: memory.at):
        spot, changed = spots.get(memory.id), changes.get(memory.id, set())
        lines: list[str] = []
        if spot is None:
            restored = events.Marked in changed and memory.status == "open"
            if memory.is_item and not memory.is_gone and (memory.file is None or restored):
                lines = [ItemLine.of(draft.hub, memory).showing(memory).render(memory.id)]
        elif spot.is_editable and (memory.is_gone or changed):
            lines = _edit(draft, memory, spot, changed)
        if lines:
            archived = memory.status == "archived" or memory.id in holdback.memories
            additions.setdefault((memory.day, memory.traits.home, memory.kind, archived), []).extend(lines)
    for (day, name, kind, archived), lines in additions.items():
        add_to_field(day_section(draft, name, day, archived=archived), files.ITEM_FIELDS[kind], lines)


def _edit(draft: Draft, memory: Memory, spot: Spot, changed: set[type]) -> list[str]:
    """Change the line where it stands. If it belongs in another file now, take it out and return it."""
    section, last = draft.parsed(spot.file).find(spot.lines[-1])
    start, end = last + 1 - len(spot.lines), last + 1
    draft.release(spot.lines)
    leaving: list[str] = []
    if memory.is_gone:
        section.remove(start, end)  # the person's notes under it stay
    else:
        new = old = ItemLine.parse(spot.text)
        if changed & {events.Reworded, events.Moved, events.Rekinded}:
            fresh = ItemLine.of(draft.hub, memory)
            new = old._replace(body=fresh.body, box=fresh.box if events.Rekinded in changed else old.box)
        if (new := new.showing(memory)) != old:
            section.body[start:end] = [new.render(memory.id) + spot.lines[-1][len(bare(spot.lines[-1])) :]]
        if memory.is_item and (events.Rekinded in changed or (old.status == "archived") != (new.status == "archived")):
            leaving = section.remove(start, section.entry_end(start))
    tidy(draft, spot.file, section)
    return leaving

"""Brings items' lines in step with the ledger: adds, ticks, strikes, moves and removes them."""

from datetime import date

from hubtool.hub import files
from hubtool.hub.dated import add_to_field, day_section, tidy
from hubtool.hub.draft import Draft
from hubtool.hub.holdback import Holdback
from hubtool.hub.item_line import ItemLine
from hubtool.hub.locate import Spot
from hubtool.markdown.page import bare
from hubtool.memory import events
from hubtool.memory.state import Memory


def show_items(draft: Draft, spots: dict[str, Spot], holdback: Holdback) -> None:
    marked = {event.id for event in draft.unshown if isinstance(event, events.Marked)}
    reworded = {event.id for event in draft.unshown if isinstance(event, events.Reworded)}
    additions: dict[tuple[date, str, str, bool], list[str]] = {}
    for memory in sorted(draft.memories.items, key=lambda memory: memory.at):
        spot = spots.get(memory.id)
        lines: list[str] = []
        if spot is None:
            restored = memory.id in marked and memory.status == "open"
            if not memory.is_gone and (memory.file is None or restored):
                lines = [ItemLine.of(draft.hub, memory).showing(memory).render(memory.id)]
        elif spot.is_editable and (memory.is_gone or memory.id in marked or memory.id in reworded):
            lines = _edit(draft, memory, spot, reword=memory.id in reworded)
        if lines:
            archived = memory.status == "archived" or memory.id in holdback.memories
            additions.setdefault((memory.day, memory.traits.home, memory.kind, archived), []).extend(lines)
    for (day, name, kind, archived), lines in additions.items():
        add_to_field(day_section(draft, name, day, archived=archived), files.ITEM_FIELDS[kind], lines)


def _edit(draft: Draft, memory: Memory, spot: Spot, *, reword: bool) -> list[str]:
    """Change the line where it stands. If it belongs in another file now, take it out and return it."""
    section, last = draft.parsed(spot.file).find(spot.lines[-1])
    start, end = last + 1 - len(spot.lines), last + 1
    draft.release(spot.lines)
    leaving: list[str] = []
    if memory.is_gone:
        section.remove(start, end)  # the person's notes under it stay
    else:
        old = ItemLine.parse(spot.text)
        new = (old._replace(body=ItemLine.of(draft.hub, memory).body) if reword else old).showing(memory)
        if new != old:
            section.body[start:end] = [new.render(memory.id) + spot.lines[-1][len(bare(spot.lines[-1])) :]]
        if (old.status == "archived") != (new.status == "archived"):
            leaving = section.remove(start, section.entry_end(start))
    tidy(draft, spot.file, section)
    return leaving

"""`learnings.md`, with a section for each project and for this machine; and which learnings hold where."""

from collections.abc import Iterator

from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.item_line import BLOCK_ID, ItemLine
from hubtool.hub.locate import Spot
from hubtool.hub.phrasing import project_label
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import Page, Section
from hubtool.store import events
from hubtool.store.state import Memories, Memory

THIS_MACHINE = "This machine"


def in_force(memories: Memories, project: str, writer: str) -> list[Memory]:
    """The learnings for a session in this project on this machine, those that are likeliest to be needed first."""
    standing = (memory for memory in memories.learnings if memory.status == "open" and not memory.is_vanished)
    fitting = (memory for memory in standing if memory.everywhere or memory.project in ("", project))
    told = [memory for memory in fitting if is_told_here(memory, writer)]
    return sorted(told, key=lambda memory: (memory.pinned, sessions_of(memory), memory.at), reverse=True)


def is_told_here(memory: Memory, writer: str) -> bool:
    return bool(memory.project) or memory.added[0] == writer


def sessions_of(memory: Memory) -> int:
    return len({evidence.session for evidence in memory.evidence})


def read_moved_learnings(draft: Draft) -> None:
    """A line that the person put under another project's heading, or the machine's, belongs there."""
    if not any(memory.file == files.LEARNINGS for memory in draft.memories.learnings):
        return
    names = {name: name for name in (*draft.hub.projects, *draft.memories.project_names)} | {**draft.memories.renamed}
    projects = {words(THIS_MACHINE): ""} | {words(name): project for name, project in names.items()}
    for section in draft.sections(files.LEARNINGS):
        project = projects.get(_name(section.title)) if section.level == 2 else None
        for _, memory in _learnings_in(draft, section):
            if project is not None and words(project) != words(memory.project):
                draft.record(events.Moved(memory.id, project), shown=True)


def show_learnings(draft: Draft, spots: dict[str, Spot]) -> None:
    """Add the lines of new learnings. They are then edited where they stand, as items' are."""
    learnings = [memory for memory in draft.memories.learnings if not memory.is_gone]
    is_shared = len({memory.added[0] for memory in learnings if not memory.project}) > 1
    if is_shared and draft.read(files.LEARNINGS):
        _name_machines(draft, draft.parsed(files.LEARNINGS))
    restored = {event.id for event in draft.unshown if isinstance(event, events.Marked) and event.status == "open"}
    new = [memory for memory in learnings if memory.id not in spots and (memory.file is None or memory.id in restored)]
    for memory in new:
        title = project_label(draft.hub, memory.project) if memory.project else _machine(memory, is_shared)
        line = ItemLine.of(draft.hub, memory).showing(memory).render(memory.id)
        _section(draft.parsed(files.LEARNINGS), title).append_entries([line])


def _name_machines(draft: Draft, page: Page) -> None:
    """Once two machines have learnings, "This machine" would be untrue on one of them."""
    for section in [section for section in page.sections if _name(section.title) == words(THIS_MACHINE)]:
        while found := next(_learnings_in(draft, section), None):
            lines = section.remove(found[0], section.entry_end(found[0]))
            _section(page, _machine(found[1], is_shared=True)).append_entries(lines)
        if section.is_empty:
            draft.release(section.heading)
            page.sections.remove(section)


def _machine(memory: Memory, is_shared: bool) -> str:
    return f"Machine {memory.added[0]}" if is_shared else THIS_MACHINE


def _learnings_in(draft: Draft, section: Section) -> Iterator[tuple[int, Memory]]:
    """Each with the place in the section at which its entry starts."""
    for block in section.blocks:
        found = BLOCK_ID.search("".join(section.body[block.start : block.end])) if block.kind == "item" else None
        if (memory := draft.memories.get(found[1]) if found else None) and memory.family == "learning":
            yield block.start, memory


def _section(page: Page, title: str) -> Section:
    sections = [section for section in page.sections if section.level == 2]
    found = next((section for section in sections if _name(section.title) == _name(title)), None)
    return found or page.add(title, before=sections[0] if sections and title == THIS_MACHINE else None)


def _name(title: str) -> str:
    return words(plain(title))

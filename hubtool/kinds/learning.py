"""Lessons from failed commands, in `learnings.md`, with a section for each project and for this machine."""

from collections.abc import Iterator

from hubtool.hub import files
from hubtool.hub.blocks import Place
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID, MemoryLine
from hubtool.kinds.base import Kind, Spots
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import Section
from hubtool.store import events
from hubtool.store.state import Memory

THIS_MACHINE = "This machine"


class Learning(Kind):
    name = "learning"
    file = files.LEARNINGS
    about = "Commands that failed for a lasting reason, and what to do instead."

    def place(self, draft: Draft, memory: Memory) -> Place:
        if memory.project:
            return super().place(draft, memory)
        return Place(self.file, f"Machine {memory.added[0]}" if self._is_shared(draft) else THIS_MACHINE)

    def section(self, draft: Draft, place: Place) -> Section:
        if place.section == THIS_MACHINE and not (page := draft.parsed(self.file)).section(THIS_MACHINE):
            return page.add(THIS_MACHINE, next((each for each in page.sections if each.level == 2), None))
        return super().section(draft, place)

    def showing(self, memory: Memory, line: MemoryLine) -> MemoryLine:
        return line.counted(memory.count).showing(memory)

    def page_heading(self, memory: Memory) -> str:
        return files.LESSONS

    def read(self, draft: Draft, spots: Spots) -> None:
        """A line that the person put under another project's heading, or the machine's, belongs there."""
        super().read(draft, spots)
        if not any(spot.file == self.file for spot in spots.values()):
            return
        names = {name: name for name in (*draft.hub.projects, *draft.memories.project_names)} | {
            **draft.memories.renamed
        }
        projects = {words(THIS_MACHINE): ""} | {words(name): project for name, project in names.items()}
        for section in draft.sections(self.file):
            project = projects.get(words(plain(section.title))) if section.level == 2 else None
            for _, memory in self._within(draft, section):
                if project is None or words(project) == words(memory.project):
                    continue
                if memory.moved_to is None and project == memory.stored_project:  # the project's name has changed
                    draft.unshown.append(events.Moved(memory.id, memory.project))
                else:
                    draft.record(events.Moved(memory.id, project), shown=True)

    def moves(self, old: MemoryLine, memory: Memory, changed: set[type]) -> bool:
        return events.Moved in changed

    def show(self, draft: Draft, spots: Spots) -> None:
        """Once two machines have learnings, "This machine" would be untrue on one of them."""
        super().show(draft, spots)
        page = draft.parsed(self.file) if self._is_shared(draft) else None
        while page and (section := page.section(THIS_MACHINE)) and (found := next(self._within(draft, section), None)):
            lines = section.remove(found[0], section.entry_end(found[0]))
            self.section(draft, self.place(draft, found[1])).append_entries(lines)
            if section.is_empty:
                draft.release(section.heading)
                page.sections.remove(section)

    def _is_shared(self, draft: Draft) -> bool:
        return len({each.added[0] for each in self.memories(draft) if not each.project and not each.is_gone}) > 1

    def _within(self, draft: Draft, section: Section) -> Iterator[tuple[int, Memory]]:
        """Each with the place in the section at which its entry starts."""
        for block in section.blocks:
            found = BLOCK_ID.search("".join(section.body[block.start : block.end])) if block.kind == "item" else None
            if (memory := draft.memories.get(found[1]) if found else None) and memory.family == self.name:
                yield block.start, memory


KIND = Learning()

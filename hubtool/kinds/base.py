"""What a kind of memory is. A new one is a module of this package whose `KIND` is an instance of a subclass."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cache
from importlib import import_module
from operator import or_
from typing import Any, NamedTuple

from hubtool import kinds
from hubtool.agents.redact import admit
from hubtool.agents.session import Session
from hubtool.extract.window import Window
from hubtool.hub import files
from hubtool.hub.blocks import Place, add_lines, section_at, tidy
from hubtool.hub.draft import Draft
from hubtool.hub.line import MemoryLine, Pins, reads_alike, unpinned
from hubtool.hub.locate import Spot
from hubtool.hub.phrasing import project_label, prose
from hubtool.hub.project_block import is_in_block
from hubtool.hub.safety import is_editable
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.outline import split_lines
from hubtool.markdown.page import Section, bare
from hubtool.store import events
from hubtool.store.state import Memory

Spots = Mapping[str, Spot]


class Intake(NamedTuple):
    """What a run has read."""

    sessions: Sequence[Session]  # each from its start to the window's end
    window: Window
    is_quiet: bool  # too little was said, so the turns wait for a later run
    abandoned: Set[str]  # the turns that rewinds took back


class Kind:
    """As it is here, a memory is one line with its id, under its project's heading in the kind's file."""

    name: str  # the `family` of its memories
    file = ""  # in which they are first written
    about = ""  # that file's description

    # What the logs hold.

    def find(self, session: Session) -> Any:
        """All that one session says of this kind. It is pure, and may run in another process."""
        return None

    def finder(self, draft: Draft, intake: Intake) -> Callable[[Session], Any]:
        """For a kind whose `find` needs to know something of the hub."""
        return self.find

    def learn(self, draft: Draft, intake: Intake, findings: list[Any]) -> None:
        """Record events, given the findings in each session."""

    def settle(self, draft: Draft, intake: Intake, findings: list[Any]) -> None:
        """Record what depends on the other kinds, once each has learnt."""

    # What the person did.

    def read(self, draft: Draft, spots: Spots) -> None:
        """Record the edits to these lines."""
        for memory in self.memories(draft):
            if spot := spots.get(memory.id):
                self._read_line(draft, memory, spot)

    def read_wording(self, draft: Draft, memory: Memory, line: MemoryLine) -> None:
        reword(draft, memory, line.sentence(memory.text), line.body)

    # What the hub shows.

    def place(self, draft: Draft, memory: Memory) -> Place:
        return Place(self.file, project_label(draft.hub, memory.project) or "Everywhere")

    def line(self, draft: Draft, memory: Memory) -> MemoryLine:
        """As hubtool words it, before its status and pins."""
        return MemoryLine("- ", "", prose(draft.hub, memory.text))

    def showing(self, memory: Memory, line: MemoryLine) -> MemoryLine:
        return line.showing(memory)

    def page_heading(self, memory: Memory) -> str:
        """Under which its project's page lists it, if it does."""
        return ""

    def show(self, draft: Draft, spots: Spots) -> None:
        """Add, change, move and remove lines. It records nothing, so it can be tried again."""
        changes = changes_by_id(draft.unshown)
        due = (m for m in self.memories(draft) if m.id in changes or m.file is None or m.status == "discarded")
        additions: dict[Place, list[str]] = {}
        for memory in sorted(due, key=lambda memory: memory.at):
            spot, changed = spots.get(memory.id), changes.get(memory.id, set())
            lines: list[str] = []
            if spot is None:
                is_restored = events.Marked in changed and memory.status == "open"
                if self.file != files.PROJECT_PAGE and not memory.is_gone and (memory.file is None or is_restored):
                    lines = [self.shown_line(draft, memory, None, changed)]
            elif draft.is_own(spot.file) and spot.is_entry and (memory.is_gone or changed):
                lines = self._edit(draft, memory, spot, changed)
            if lines:
                additions.setdefault(self.place(draft, memory), []).extend(lines)
        for place, lines in additions.items():
            add_lines(self.section(draft, place), place.field, lines)

    def shown_line(self, draft: Draft, memory: Memory, spot: Spot | None, changed: set[type]) -> str:
        """The line as it should read. The person's wording stays, until the memory is reworded or moved."""
        line = old = MemoryLine.parse(spot.text) if spot else None
        is_new_wording = events.Reworded in changed and not (
            old and reads_alike(old.wording(memory.project), memory.text)
        )
        if line is None or is_new_wording or changed & {events.Moved, events.Rekinded}:
            fresh = self.line(draft, memory)
            draft.claim(fresh.body)
            line = (
                old._replace(body=fresh.body, box=fresh.box if events.Rekinded in changed else old.box)
                if old
                else fresh
            )
        line = self.showing(memory, line)
        return spot.text if spot and line == old else line.render(memory.id)

    def section(self, draft: Draft, place: Place) -> Section:
        """A heading that names a project is matched whole: `shop` is not `shop-admin`."""
        if not isinstance(place.section, str):
            return section_at(draft, place)
        page, name = draft.parsed(place.file), words(plain(place.section))
        named = (each for each in page.sections if each.level == 2 and words(plain(each.title)) == name)
        return next(named, None) or page.add(place.section)

    def moves(self, old: MemoryLine, memory: Memory, changed: set[type]) -> bool:
        """Whether the line belongs in another place now."""
        return False

    def take_out(self, draft: Draft, memory: Memory, spot: Spot) -> None:
        """Remove the line from wherever it stands, with what hubtool wrote under it. The person's notes stay."""
        section, start, end = _span(draft, spot)
        draft.release(spot.lines)
        below = section.body[end : section.entry_end(start)]
        section.body[end : end + len(below)] = [line for line in below if not draft.wrote(line)]
        section.remove(start, end)
        if draft.is_own(spot.file):
            tidy(draft, spot.file, section)

    def is_at_home(self, draft: Draft, spot: Spot) -> bool:
        """Whether the line stands in the marked block of a page, and that is this kind's place."""
        return self.file == files.PROJECT_PAGE and is_in_block(split_lines(draft.content(spot.file)), spot.lines[0])

    def forget(self, draft: Draft, memory: Memory, spot: Spot | None) -> None:
        """Remove what showing would miss: a line that lost its id, or was moved to another note."""
        if spot and spot.is_entry and not (spot.by_id and draft.is_own(spot.file)) and is_editable(draft, spot.file):
            wording = MemoryLine.parse(spot.text).wording(memory.project)
            if spot.by_id or memory.is_pattern or words(wording) == words(memory.text):
                self.take_out(draft, memory, spot)

    def memories(self, draft: Draft) -> list[Memory]:
        return [memory for memory in draft.memories.by_id.values() if memory.family == self.name]

    def _edit(self, draft: Draft, memory: Memory, spot: Spot, changed: set[type]) -> list[str]:
        """Change the line where it stands. If it belongs elsewhere, take it out and return it."""
        if memory.is_gone:
            self.take_out(draft, memory, spot)
            return []
        section, start, end = _span(draft, spot)
        draft.release(spot.lines)
        if (line := self.shown_line(draft, memory, spot, changed)) != spot.text:
            section.body[start:end] = [line + spot.lines[-1][len(bare(spot.lines[-1])) :]]
        if not self.moves(MemoryLine.parse(spot.text), memory, changed):
            return []
        leaving = section.remove(start, section.entry_end(start))
        tidy(draft, spot.file, section)
        return leaving

    def _read_line(self, draft: Draft, memory: Memory, spot: Spot) -> None:
        line = MemoryLine.parse(spot.text)
        if spot.by_id and line.bullet:
            self.read_wording(draft, memory, line)
        # In another note hubtool cannot tick a box or add a pin, so the lack of one there says nothing.
        is_kept = spot.is_entry and (draft.is_own(spot.file) or self.is_at_home(draft, spot))
        pins = Pins.on(line.body, memory.text)
        pin(draft, memory, pins if is_kept else Pins(*map(or_, pins, Pins.of(memory))))
        if line.status != memory.status and (is_kept or memory.marked_by_hand or memory.status == "open"):
            draft.record(events.Marked(memory.id, line.status, "edited by hand", by_hand=True), shown=True)


@cache
def all_kinds() -> dict[str, Kind]:
    """By name. Items come first, since other kinds draw on them."""
    modules = (import_module(f"{kinds.__name__}.{each.name}") for each in pkgutil.iter_modules(kinds.__path__))
    found: Iterable[Kind] = (module.KIND for module in modules if hasattr(module, "KIND"))
    return {kind.name: kind for kind in sorted(found, key=lambda kind: (kind.name != "item", kind.name))}


def kind_of(memory: Memory) -> Kind:
    """A later release's kind is taken for plain lines."""
    return all_kinds().get(memory.family) or Kind()


def changes_by_id(happened: Iterable[events.Event]) -> dict[str, set[type]]:
    changes: dict[str, set[type]] = {}
    for event in happened:
        for key in event.ids if isinstance(event, events.Placed) else [getattr(event, "id", "")]:
            changes.setdefault(key, set()).add(type(event))
    return changes


def reword(draft: Draft, memory: Memory, wording: str, body: str = "") -> None:
    """`body` is the line that has this wording. In one of hubtool's, a link may be spelt in another case."""
    if body and draft.wrote(unpinned(body, memory.text)) and reads_alike(wording.casefold(), memory.text.casefold()):
        return
    if reads_alike(wording, memory.text) or not words(safe := admit(wording)) or safe == memory.text:
        return
    parted = (each for each in draft.memories.by_id.values() if each.stored_project == memory.project != "")
    if any(each.remembered.key == memory.remembered.key != "" and reads_alike(wording, each.text) for each in parted):
        draft.unshown.append(events.Reworded(memory.id, memory.text))  # a merge kept the line of a namesake's twin
    else:
        draft.record(events.Reworded(memory.id, safe, by_hand=True), shown=True)


def move(draft: Draft, memory: Memory, project: str) -> None:
    """Its line now names another project. If that is only the name under which it was stored, the line is outdated."""
    if memory.moved_to is None and project == memory.stored_project:
        draft.unshown.append(events.Moved(memory.id, memory.project))
    else:
        draft.record(events.Moved(memory.id, project), shown=True)


def pin(draft: Draft, memory: Memory, pins: Pins) -> None:
    if pins != Pins.of(memory):
        draft.record(events.Pinned(memory.id, *pins), shown=True)


def _span(draft: Draft, spot: Spot) -> tuple[Section, int, int]:
    section, last = draft.parsed(spot.file).find(spot.lines[-1])
    return section, last + 1 - len(spot.lines), last + 1

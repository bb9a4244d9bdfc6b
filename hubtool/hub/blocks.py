"""Whatever hubtool shows is a block, and one comparison says what of it may change.

It compares what was last written, what stands in the file and what is wanted now. A line that is unchanged is replaced,
one that has changed is the person's, and one that is absent was deleted.
"""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID
from hubtool.markdown.fields import add_entries, drop_empty_fields, find_field, insert_field, label
from hubtool.markdown.headings import heading_starts
from hubtool.markdown.page import BULLET, Section, bare, is_blank

LineTest = Callable[[str], bool]

_GAP = "\0"  # holds the place of a stale line until a new one takes it


class Place(NamedTuple):
    file: str
    section: str | date  # how its heading starts, or its day
    field: str = ""  # the label of a list in the section
    order: Sequence[str] = ()  # the file's standard sections, among which a missing one is added


class Block(NamedTuple):
    id: str  # blocks that share one are always shown together
    place: Place
    lines: Sequence[str]
    owns: LineTest | None = None  # by default, each of hubtool's entries there that is no memory's own line
    slot: Callable[[str], str] = lambda _: ""  # a line of the person's keeps out any of hubtool's with its slot
    leads: bool = False  # it is first written at the top of its section


class Plan(NamedTuple):
    stale: list[int]  # the places of the lines that go
    fresh: list[str]  # the lines to add


def reconcile(
    standing: Sequence[str],
    wanted: Sequence[str],
    is_own: LineTest,
    was_shown: LineTest = lambda _: False,
    slot: Callable[[str], str] = lambda _: "",
) -> Plan:
    kept: set[str] = set()
    stale, taken = [], set[str]()
    for index, line in enumerate(standing):
        if is_blank(line):
            continue
        if bare(line) in wanted and bare(line) not in kept:
            kept.add(bare(line))
        elif is_own(line):
            stale.append(index)
        else:
            taken.add(slot(line))
    taken.discard("")
    fresh = [line for line in dict.fromkeys(wanted) if line not in kept and slot(line) not in taken]
    return Plan(stale, [line for line in fresh if not was_shown(line)])


def splice(draft: Draft, block: Block, *, afresh: bool = False) -> None:
    """Bring a block up to date where it stands. Its section is made only when there is something new to say.

    What the person took out stays out, unless the block is written `afresh`, as it is in a new file or section.
    """
    place, section = block.place, find_section(draft, block.place)
    is_afresh = afresh or draft.read(place.file) is None or bool(section and section.is_new)

    def was_shown(line: str) -> bool:
        return not is_afresh and draft.was_shown(block.id, line, place.section)

    if section is None and not all(map(was_shown, block.lines)):
        section, is_afresh = section_at(draft, place), True
    if section:
        _splice_into(draft, section, block, was_shown)
    draft.note_shown(block.id, block.lines)


def find_section(draft: Draft, place: Place) -> Section | None:
    page = draft.parsed(place.file)
    if isinstance(place.section, date):
        return page.dated(place.section)
    found = page.section(place.section.partition(" (")[0])
    return found if found and (found.level == 2 or place.file in files.THREE_FILES) else None


def section_at(draft: Draft, place: Place) -> Section:
    """The section, added in its place if the file lacks it. Days stand newest first, but for an archive's."""
    if found := find_section(draft, place):
        return found
    page, title = draft.page(place.file), place.section
    if isinstance(title, str):
        later = [name.partition(" (")[0] for name in place.order[place.order.index(title) :]] if place.order else []
        following = (each for each in page.sections if any(heading_starts(each.title, name) for name in later))
        return page.add(title, next((each for each in following if each.level == 2), None))
    dated = [(each.day, each) for each in page.sections if each.day]
    below = page.sections[page.sections.index(dated[-1][1]) + 1 :] if dated else []
    is_archive = place.file.startswith(files.ARCHIVE)
    following = (each for day, each in dated if (day > title if is_archive else day < title))
    return page.add(title.isoformat(), next(following, None if is_archive else next(iter(below), None)))


def add_lines(section: Section, field: str, lines: Sequence[str]) -> None:
    if field:
        add_entries(section, field, lines, files.DAY_FIELDS)
    else:
        section.append_entries(lines)


def remove_own(draft: Draft, name: str, unwanted: Callable[[str, Section], bool]) -> None:
    """Take such entries out of a file, where they are as hubtool wrote them and are no memory's own line."""
    for section in draft.sections(name)[:]:
        entries = [(index, bare(line)) for index, line in enumerate(section.body) if _is_own_entry(draft, line)]
        for index in (found := [index for index, line in reversed(entries) if unwanted(line, section)]):
            section.remove(index, index + 1)
        if found:
            tidy(draft, name, section)


def tidy(draft: Draft, name: str, section: Section) -> None:
    """After lines have left a dated section, drop the labels and the bare heading that head nothing."""
    if section.day:
        drop_empty_fields(section, files.DAY_FIELDS)
        if section.is_empty and section.title == section.day.isoformat():
            draft.release(section.heading)
            draft.page(name).sections.remove(section)


def _is_own_entry(draft: Draft, line: str) -> bool:
    return BULLET.match(line) is not None and draft.wrote(line) and not BLOCK_ID.search(line)


def _splice_into(draft: Draft, section: Section, block: Block, was_shown: LineTest) -> None:
    body, name = section.body, block.place.field
    field = find_field(section, name) if name else None
    start, end = (field.start + 1, field.end) if field else (0, 0 if name else len(body))
    is_own = block.owns or (lambda line: _is_own_entry(draft, line))
    stale, fresh = reconcile(body[start:end], block.lines, is_own, was_shown, block.slot)
    if stale and len(block.lines) == 1:  # a stale line shows that nothing was deleted
        fresh = reconcile(body[start:end], block.lines, is_own, slot=block.slot).fresh
    for index in stale:
        draft.release([body[start + index]])
        body[start + index] = _GAP
    anchors = (index for index in range(start, end) if body[index] == _GAP or bare(body[index]) in block.lines)
    if fresh and (first := next(anchors, None)) is not None:
        _put_in_order(section, first, block.lines, fresh)
    elif fresh:
        _put_first(section, block, fresh)
    while _GAP in body:
        section.remove(body.index(_GAP), body.index(_GAP) + 1)
    if stale:
        tidy(draft, block.place.file, section)


def _put_in_order(section: Section, at: int, wanted: Sequence[str], fresh: Sequence[str]) -> None:
    """Each new line follows the one that it should, and what the person wrote under that."""
    body = section.body
    for line in wanted:
        while not line.startswith(" ") and at < len(body) and _continues(body[at]) and bare(body[at]) != line:
            at += 1
        if line not in fresh:
            at = next((index + 1 for index in range(at, len(body)) if bare(body[index]) == line), at)
            continue
        if body[at : at + 1] == [_GAP]:
            body[at] = line
        else:
            body.insert(at, line)
        at += 1


def _continues(line: str) -> bool:
    return line != _GAP and not is_blank(line) and (line[0].isspace() or not BULLET.match(line))


def _put_first(section: Section, block: Block, lines: Sequence[str]) -> None:
    if field := next((name for name in files.DAY_FIELDS if lines[0].startswith(label(name))), ""):
        insert_field(section, field, lines, files.DAY_FIELDS)
    elif BULLET.match(lines[0]) and not block.leads:
        add_lines(section, block.place.field, lines)
    else:
        section.drop_placeholders()
        section.insert_block(0 if block.leads else section.end, lines)

"""Dated sections: finding a day's, merging doubles, and moving old ones to the archive."""

from collections.abc import Sequence
from datetime import date

from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.item_line import BLOCK_ID
from hubtool.markdown.fields import add_entries, drop_empty_fields, find_field
from hubtool.markdown.headings import heading_date
from hubtool.markdown.page import BULLET, Section, bare, is_blank


def is_old(draft: Draft, name: str, day: date) -> bool:
    settings = draft.hub.config.consolidate
    return (draft.hub.context.today - day).days > (
        settings.pattern_days if name == files.PATTERNS else settings.log_days
    )


def live_days(draft: Draft, name: str) -> list[date]:
    return [section.day for section in draft.sections(name) if section.day]


def live_section(draft: Draft, name: str, day: date) -> Section:
    """The day's section in one of the three files, added in its place, newest first, if it is missing."""
    dated = [section for section in draft.sections(name) if section.day]
    page = draft.page(name)
    if found := page.dated(day):
        return found
    following = next((section for section in dated if section.day and section.day < day), None)
    if following is None and dated:
        following = next(iter(page.sections[page.sections.index(dated[-1]) + 1 :]), None)
    return page.add(day.isoformat(), following)


def archived_section(draft: Draft, name: str, day: date) -> Section:
    archive = files.archive_of(name, day)
    return draft.parsed(archive).dated(day) or draft.page(archive).add(day.isoformat())


def day_section(draft: Draft, name: str, day: date, *, archived: bool = False) -> Section:
    """Where new lines for this day go."""
    if archived or (is_old(draft, name, day) and day not in live_days(draft, name)):
        return archived_section(draft, name, day)
    return live_section(draft, name, day)


def move_to_archive(draft: Draft, name: str, title: str, lines: Sequence[str]) -> None:
    """Keep lines that have to make way, under a heading that says where they stood."""
    if lines:
        archive = files.archive_of(name, draft.hub.context.today)
        titled = (section for section in draft.sections(archive) if section.title == title)
        section = next(titled, None) or draft.page(archive).add(title)
        section.insert_block(section.end, [bare(line) for line in lines])


def add_to_field(section: Section, field: str, lines: Sequence[str]) -> None:
    if lines:
        add_entries(section, field, lines, files.DAY_FIELDS)


def set_entries(draft: Draft, section: Section, field: str, wanted: Sequence[str]) -> None:
    """Make hubtool's own entries in a field these. The person's stay, and one that they removed stays out."""
    found = find_field(section, field)
    standing: set[str] = set()
    for index in reversed(range(found.start + 1, found.end) if found else ()):
        line = bare(section.body[index]) if index < len(section.body) else ""
        if line in wanted and line not in standing:
            standing.add(line)
        elif BULLET.match(line) and draft.wrote(line) and not BLOCK_ID.search(line):
            section.remove(index, index + 1)
    new = [line for line in wanted if (draft.first_time(section.day, line) or section.is_new) and line not in standing]
    add_to_field(section, field, [draft.claim(line) for line in new])
    if found:
        drop_empty_fields(section, [field])


def tidy(draft: Draft, name: str, section: Section) -> None:
    """After lines have left a dated section, drop the labels and the bare heading that head nothing."""
    if section.day:
        drop_empty_fields(section, files.DAY_FIELDS)
        if section.is_empty and section.title == section.day.isoformat():
            draft.release(section.heading)
            draft.page(name).sections.remove(section)


def rotate(draft: Draft) -> None:
    for name in (files.LOG, files.PATTERNS):
        _merge_doubles(draft, name)
        old = [section for section in draft.sections(name) if section.day and is_old(draft, name, section.day)]
        for section in sorted(old, key=lambda section: section.day or date.min):
            draft.page(name).sections.remove(section)
            _archive(draft, files.archive_of(name, section.day or date.min), section)


def _merge_doubles(draft: Draft, name: str) -> None:
    first: dict[date, Section] = {}
    for section in draft.sections(name)[:]:
        if section.day and first.setdefault(section.day, section) is not section:
            draft.page(name).sections.remove(section)
            _merge(draft, first[section.day], section)


def _archive(draft: Draft, archive: str, section: Section) -> None:
    moved = Section([bare(line) for line in section.heading], [], section.title, section.level)
    if content := section.content():
        moved.insert_block(0, content)
    if same_day := next((other for other in draft.sections(archive) if other.day == section.day), None):
        _merge(draft, same_day, moved)
    else:
        draft.sections(archive).append(moved)


def _merge(draft: Draft, kept: Section, double: Section) -> None:
    """A double's heading goes; its suffix stays, in the heading if that is bare and else as a subheading."""
    suffix, kept_suffix = heading_date(double.title)[1], heading_date(kept.title)[1]
    draft.release([*kept.heading, *double.heading])
    content = double.content()
    if "\n".join(content) in "\n".join(map(bare, kept.body)) and {*content} <= {*map(bare, kept.body)}:
        content = []  # an interrupted run, or another machine, has moved it already
    if suffix and not kept_suffix:
        kept.heading, kept.title = double.heading, double.title
    elif suffix and suffix != kept_suffix:
        content = [f"### {suffix}", *([""] if content else []), *content]
    if not all(map(is_blank, content)):
        kept.insert_block(kept.end, content)

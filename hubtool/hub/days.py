"""Dated sections: where a day's lines go, and moving old days to the archive."""

from collections.abc import Sequence
from datetime import date

from hubtool.hub import files
from hubtool.hub.blocks import Place
from hubtool.hub.draft import Draft
from hubtool.markdown.headings import heading_date
from hubtool.markdown.page import Section, bare, is_blank


def is_old(draft: Draft, name: str, day: date) -> bool:
    settings = draft.hub.config.consolidate
    return (draft.hub.context.today - day).days > (
        settings.pattern_days if name == files.PATTERNS else settings.log_days
    )


def live_days(draft: Draft, name: str) -> list[date]:
    return [section.day for section in draft.sections(name) if section.day]


def day_place(draft: Draft, name: str, day: date, field: str = "", *, archived: bool = False) -> Place:
    """Where new lines for this day go."""
    is_archived = archived or (is_old(draft, name, day) and day not in live_days(draft, name))
    return Place(files.archive_of(name, day) if is_archived else name, day, field)


def move_to_archive(draft: Draft, name: str, title: str, lines: Sequence[str]) -> None:
    """Keep lines that have to make way, under a heading that says where they stood."""
    if lines:
        archive = files.archive_of(name, draft.hub.context.today)
        titled = (section for section in draft.sections(archive) if section.title == title)
        section = next(titled, None) or draft.page(archive).add(title)
        section.insert_block(section.end, [bare(line) for line in lines])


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

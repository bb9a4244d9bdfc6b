"""The parts of a day's entry in conversation-log.md that are not items: topics, records, quotes and notes."""

from collections.abc import Callable, Sequence
from datetime import date

from hubtool.extract.days import TELLING
from hubtool.hub import files
from hubtool.hub.blocks import Block, Place, find_section, section_at, splice
from hubtool.hub.days import day_place, is_old, live_days
from hubtool.hub.draft import Draft
from hubtool.hub.phrasing import quoted, topic_list
from hubtool.kinds.base import changes_by_id
from hubtool.kinds.record.notes import SessionNote, note_link, standing_notes
from hubtool.markdown.fields import find_field, label, label_of
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET, Section, bare
from hubtool.store import events
from hubtool.store.events import Activity, Quote
from hubtool.store.state import Memory
from hubtool.terminal import counted

QUIET = "Quiet stretch — no consolidation triggered"

_LOW_SIGNAL = "Low-signal day:"
_MOST_QUOTES = 3
_MOST_UNITED = 200  # topics


def show_days(draft: Draft) -> None:
    activities: dict[date, list[Activity]] = {}
    for activity in draft.memories.shown_activities():
        activities.setdefault(activity.day, []).append(activity)
    items: dict[date, list[Memory]] = {}
    for memory in draft.memories.items:
        items.setdefault(memory.day, []).append(memory)
    notes, live = _notes_by_day(draft), set(live_days(draft, files.LOG))
    for day in sorted(live | _changed_days(draft) | draft.due_days):
        place = day_place(draft, files.LOG, day, archived=day in draft.holdback.days and day not in live)
        archived = Place(files.archive_of(files.LOG, day), day)
        is_in_archive = day in draft.due_days and bool(find_section(draft, archived))
        place = archived if is_in_archive and day not in live else place
        for block in _blocks(draft, day, place, activities.get(day, []), items.get(day, []), notes.get(day, [])):
            splice(draft, block)
            if is_in_archive and day in live:  # what stood there before a merge
                splice(draft, block._replace(place=archived._replace(field=block.place.field), lines=[]))


def _changed_days(draft: Draft) -> set[date]:
    changed = [memory for key in changes_by_id(draft.unshown) if (memory := draft.memories.get(key))]
    sessions = {source.session for each in changed if each.id in draft.memories.records for source in each.evidence}
    days = {event.activity.day for event in draft.unshown if isinstance(event, events.Worked)}
    days |= {memory.day for memory in changed if memory.is_item or memory.id in draft.memories.records}
    return days | {day for session, day in draft.memories.activities if session in sessions}


def _blocks(
    draft: Draft, day: date, place: Place, activities: list[Activity], items: list[Memory], notes: list[SessionNote]
) -> list[Block]:
    section = find_section(draft, place) or Section([], [])
    key, topics, quotes = f"day {day}", topic_list(draft.hub, activities), _best_quotes(activities, items)
    field = find_field(section, files.QUOTES)
    listed = section.body[field.start : field.end] if field else []
    room = max(_MOST_QUOTES - sum(1 for line in listed if BULLET.match(line) and not draft.wrote(line)), 0)
    own = (label(files.TOPICS), _LOW_SIGNAL, QUIET)
    is_low = activities and not (items or quotes or notes)
    is_low = is_low and all(not line.strip() or line.startswith(own) for line in section.body)
    low = f"{_LOW_SIGNAL} {counted(sum(each.messages for each in activities), 'message')}, nothing to remember."

    def line_block(start: str, line: str | None) -> Block:
        def owns(old: str) -> bool:
            return old.startswith(start) and is_written(old, draft.wrote)

        return Block(key, place, [line] if line else [], owns, lambda old: label_of(old) or old[: len(start)])

    blocks = [
        line_block(label(files.TOPICS), topics and f"{label(files.TOPICS)} {topics}"),
        Block(key, place._replace(field=files.RECORDS), [f"- {note_link(draft, note)}" for note in notes]),
        Block(key, place._replace(field=files.QUOTES), [f"- {quoted(quote.text)}" for quote in quotes[:room]]),
        line_block(_LOW_SIGNAL, low if is_low else None),
    ]
    has_entry = activities or notes or any(item.file != "" for item in items)
    return blocks + [line_block(QUIET, None)] * bool(has_entry)


def _notes_by_day(draft: Draft) -> dict[date, list[SessionNote]]:
    """Oldest first. A record belongs to each day on which the person spoke in its session."""
    days: dict[str, set[date]] = {}
    for session, day in draft.memories.activities:
        days.setdefault(session, set()).add(day)
    found: dict[date, list[SessionNote]] = {}
    for note in reversed(standing_notes(draft.memories)):
        for day in days.get(note.session, set()) | {note.day}:
            found.setdefault(day, []).append(note)
    return found


def note_quiet(draft: Draft, day: date) -> None:
    """Say that the day was quiet, unless it has an entry."""
    if day not in live_days(draft, files.LOG) and all(worked != day for _, worked in draft.memories.activities):
        add_note(draft, day, QUIET)


def drop_old_quiet_days(draft: Draft) -> None:
    """A day with nothing but hubtool's quiet line is not worth archiving, and a holiday would fill the log."""
    sections = draft.sections(files.LOG)
    for section in sections[:]:
        is_bare = section.day and section.title == section.day.isoformat() and section.content() == [QUIET]
        if section.day and is_bare and is_old(draft, files.LOG, section.day) and draft.wrote(QUIET):
            draft.release(section.heading)
            sections.remove(section)


def add_note(draft: Draft, day: date, note: str) -> None:
    section = section_at(draft, Place(files.LOG, day))
    if note != QUIET and QUIET in section.content() and draft.wrote(QUIET):
        section.remove(at := [*map(bare, section.body)].index(QUIET), at + 1)
    if note not in map(bare, section.body):
        section.insert_block(0, [draft.claim(note)])


def united_topics(first: str, second: str) -> str:
    """Two machines' Topics lines as one, until the next run writes it afresh."""
    return f"{first}, {second.removeprefix(label(files.TOPICS)).strip()}"


def is_written(line: str, wrote: Callable[[str], bool]) -> bool:
    """Whether hubtool wrote this line, or each of the Topics lines that a merge united into it."""
    if wrote(line):
        return True
    topics = line.split(", ", _MOST_UNITED) if line.startswith(label(files.TOPICS)) else []
    starts = [0]
    for end in range(1, len(topics) + 1):
        parts = (", ".join(topics[start:end]) for start in starts)
        if any(wrote(part) or wrote(f"{label(files.TOPICS)} {part}") for part in parts):
            starts.append(end)
    return bool(topics) and starts[-1] == len(topics)


def _best_quotes(activities: Sequence[Activity], items: Sequence[Memory]) -> list[Quote]:
    """The strongest first. None is a repeat of one of the day's items."""
    said = [words(memory.evidence[0].quote) for memory in items if memory.evidence and memory.evidence[0].quote]
    found = (quote for activity in activities for quote in activity.quotes if quote.strength >= TELLING)
    distinct: dict[str, Quote] = {}
    for quote in sorted(found, key=lambda quote: -quote.strength):
        distinct.setdefault(words(quote.text), quote)
    return [
        quote
        for key, quote in distinct.items()
        if not any(key in other or other in key for other in said)
        if not any(quote.turn in item.sources and item.is_echoed_by(quote.text) for item in items)
    ]

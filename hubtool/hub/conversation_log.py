"""The parts of a day's entry in conversation-log.md that are not items: topics, records, quotes and notes."""

from collections.abc import Callable, Sequence
from datetime import date

from hubtool.extract.days.quotes import TELLING
from hubtool.hub import files
from hubtool.hub.dated import day_section, is_old, live_days, live_section, set_entries, tidy
from hubtool.hub.draft import Draft
from hubtool.hub.holdback import Holdback
from hubtool.hub.phrasing import quoted, topic_list
from hubtool.hub.session_notes import SessionNote, note_link, standing_notes
from hubtool.markdown.fields import find_field, insert_field, label
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET, Section, bare
from hubtool.store import events
from hubtool.store.state import Memory
from hubtool.store.stored import Activity, Quote
from hubtool.terminal import counted

QUIET = "Quiet stretch — no consolidation triggered"

_LOW_SIGNAL = "Low-signal day:"
_MOST_QUOTES = 3
_MOST_UNITED = 200  # topics


def show_days(draft: Draft, holdback: Holdback) -> None:
    activities: dict[date, list[Activity]] = {}
    for activity in draft.memories.shown_activities():
        activities.setdefault(activity.day, []).append(activity)
    items: dict[date, list[Memory]] = {}
    for memory in draft.memories.items:
        items.setdefault(memory.day, []).append(memory)
    notes = _notes_by_day(draft)
    live = set(live_days(draft, files.LOG))
    worked = {event.activity.day for event in draft.unshown if isinstance(event, events.Worked)}
    unwritten = {day for day, found in items.items() if any(m.file is None and not m.is_gone for m in found)}
    for day in sorted(live | worked | unwritten | _days_of_changed_records(draft)):
        has_entry = day in activities or day in notes
        if has_entry or day in live or draft.parsed(files.archive_of(files.LOG, day)).dated(day):
            section = day_section(draft, files.LOG, day, archived=day in holdback.days and day not in live)
            had_text = not section.is_empty
            set_entries(draft, section, files.RECORDS, [f"- {note_link(draft, note)}" for note in notes.get(day, ())])
            if day in activities:
                _show_day(draft, day, section, activities[day], items.get(day, []), has_record=day in notes)
            elif had_text and not has_entry and day not in unwritten:
                tidy(draft, files.LOG, section)
        if day in live and (has_entry or day in unwritten):
            _set_line(draft, live_section(draft, files.LOG, day), QUIET, None)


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


def _days_of_changed_records(draft: Draft) -> set[date]:
    happened = (*draft.unshown, *(entry.event for entry in draft.entries))
    ids = (key for e in happened for key in (e.ids if isinstance(e, events.Placed) else [getattr(e, "id", "")]))
    records = [draft.memories.records[key] for key in ids if key in draft.memories.records]
    sessions = {source.session for record in records for source in record.evidence[:1]}
    return {record.day for record in records} | {day for s, day in draft.memories.activities if s in sessions}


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
    section = live_section(draft, files.LOG, day)
    if note != QUIET:
        _set_line(draft, section, QUIET, None)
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


def _show_day(
    draft: Draft, day: date, section: Section, activities: list[Activity], items: list[Memory], *, has_record: bool
) -> None:
    topics = topic_list(draft.hub, activities)
    line = f"{label(files.TOPICS)} {topics}" if topics else None
    stands = _set_line(draft, section, label(files.TOPICS), line) or bool(find_field(section, files.TOPICS))
    if line and (draft.first_time(day, line) or section.is_new) and not stands:
        insert_field(section, files.TOPICS, [draft.claim(line)], files.DAY_FIELDS)

    quotes = _best_quotes(activities, items)
    is_low = not (items or quotes or has_record)
    field = find_field(section, files.QUOTES)
    listed = section.body[field.start : field.end] if field else []
    room = _MOST_QUOTES - sum(1 for line in listed if BULLET.match(line) and not draft.wrote(line))
    chosen = quotes[: max(room, 0)]
    set_entries(draft, section, files.QUOTES, [f"- {quoted(quote.text)}" for quote in chosen])

    messages = counted(sum(activity.messages for activity in activities), "message")
    only_topics = all(
        not line.strip() or line.startswith((label(files.TOPICS), _LOW_SIGNAL, QUIET)) for line in section.body
    )
    note = f"{_LOW_SIGNAL} {messages}, nothing to remember." if is_low and only_topics else None
    stands = _set_line(draft, section, _LOW_SIGNAL, note, keep=is_low)
    if note and (draft.first_time(day, note) or section.is_new) and not stands:
        section.insert_block(section.end, [draft.claim(note)])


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


def _set_line(draft: Draft, section: Section, start: str, line: str | None, *, keep: bool = False) -> bool:
    """Replace hubtool's lines that begin with `start` by `line`. Returns whether any such line now stands."""
    ours = [index for index, old in enumerate(section.body) if old.startswith(start) and is_written(old, draft.wrote)]
    draft.release(section.body[index] for index in ours)
    for index in reversed(ours[1:] if line or keep else ours):
        section.remove(index, index + 1)
    if ours and line and bare(section.body[ours[0]]) != line:
        section.body[ours[0]] = draft.claim(line)
    return any(old.startswith(start) for old in section.body)

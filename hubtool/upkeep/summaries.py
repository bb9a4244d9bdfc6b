"""The summaries of a day and of a week. Both only read."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from hubtool.extract.days import distinct_topics
from hubtool.extract.records.record import Record
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.kinds.record.notes import SessionNote, read_record, standing_notes
from hubtool.storage import stamp
from hubtool.store.events import Activity
from hubtool.store.ids import ITEM_KINDS
from hubtool.store.state import THRESHOLD, Memory
from hubtool.terminal import counted
from hubtool.text.words import shorten

_DAY_THEMES, _WEEK_THEMES = range(3, 6), range(5, 8)
_MOST_MEMORIES = 12
_MOST_SESSIONS = 8
_MOST_PATTERNS = 5
_MOST_RECORDS = 5
_LONGEST = 140
_LONGEST_PASSAGE = 240
_LONGEST_THEME = 70
_REASON = re.compile(r",? because |; | \(re: ")


class _Period(NamedTuple):
    """The days from `first` to today."""

    first: date
    memories: list[Memory]  # all that stand
    new: list[Memory]
    sessions: list[Activity]
    records: list[tuple[SessionNote, Record]]  # the fullest first


def day_summary(draft: Draft) -> list[str]:
    """Nothing for a day without a session or a memory."""
    today, memories, new, sessions, records = _period(draft, 1)
    if not (new or sessions or records):
        return []
    return [
        f"End of day, {today:%A %Y-%m-%d}",
        f"Memories: {len(new)} today{_by_kind(new)}, {len(memories)} in total",
        *_section("Themes", _theme_lines(sessions, new, _DAY_THEMES)),
        *_record_sections(records),
        *_section("Today's memories", _memory_lines(new)),
        *_section(f"Sessions: {_work(sessions)}", _session_lines(sessions)),
    ]


def week_summary(draft: Draft) -> list[str]:
    """The week is the last seven days, so that no weekend falls between two summaries. Nothing for an empty hub."""
    first, memories, new, sessions, records = _period(draft, 7)
    if not (memories or sessions or records):
        return []
    todos = sum(memory.kind == "todo" and memory.status == "open" for memory in memories)
    projects = Counter(project for project, _ in {(session.project, session.session) for session in sessions})
    busiest = ", ".join(f"{name} {count}" for name, count in sorted(projects.items(), key=lambda p: (-p[1], p[0])))
    return [
        f"Weekly summary, {first} to {draft.hub.context.today}",
        f"This week: {counted(len(new), 'memory', 'memories')}{_by_kind(new)}",
        f"Total: {counted(len(memories), 'memory', 'memories')}{_by_kind(memories)}; {counted(todos, 'todo')} open",
        f"Sessions: {_work(sessions)}" + (f" ({busiest})" if len(projects) > 1 else ""),
        f"Hub size: {_size(draft.hub)}",
        *_section("Themes", _theme_lines(sessions, new, _WEEK_THEMES)),
        *_record_sections(records),
        *_section("New learnings", _memory_lines([memory for memory in new if memory.family == "learning"])),
        *_section("Notable patterns", _pattern_lines(memories, first)),
    ]


def _period(draft: Draft, days: int) -> _Period:
    today = draft.hub.context.today
    first = today - timedelta(days=days - 1)
    memories = [m for m in draft.memories.by_id.values() if not (m.status == "discarded" or m.is_gone or m.is_vanished)]
    notes = (note for note in standing_notes(draft.memories) if note.day <= today and first <= note.last.date())
    records = [(note, record) for note in notes if (record := read_record(draft, note.file))]
    return _Period(
        first,
        memories,
        [memory for memory in memories if first <= _first_day(memory) <= today],
        [activity for activity in draft.memories.activities.values() if first <= activity.day <= today],
        sorted(records, key=lambda pair: -len(pair[1].prose())),
    )


def _theme_lines(sessions: Sequence[Activity], memories: Sequence[Memory], wanted: range) -> list[str]:
    """The topics that took the most messages. If they are too few, the firmest memories make up the number."""
    weights: dict[str, float] = {}
    projects: dict[str, str] = {}
    for session in sessions:
        for rank, topic in enumerate(session.topics, 1):
            weights[topic] = weights.get(topic, 0) + session.messages / rank**2
            projects.setdefault(topic, session.project)
    themes = distinct_topics(sorted(weights, key=lambda topic: -weights[topic]))[: wanted[-1]]
    if len(themes) < wanted[0]:
        firmest = sorted((memory for memory in memories if memory.is_item), key=lambda m: -m.remembered.strength)
        gists = {shorten(_REASON.split(m.text)[0], _LONGEST_THEME).rstrip("."): m.project for m in firmest}
        themes, projects = distinct_topics([*themes, *gists])[: wanted[0]], gists | projects
    is_mixed = len({*projects.values(), *(session.project for session in sessions)}) > 1
    return [f"- {projects[theme]}: {theme}" if is_mixed and projects[theme] else f"- {theme}" for theme in themes]


def _record_sections(records: Sequence[tuple[SessionNote, Record]]) -> list[str]:
    """One passage from each session: what it found, or else did; and what it left open."""
    found = [
        (note, record, record.summary or record.found[0]) for note, record in records if record.summary or record.found
    ]
    done = [
        (note, r, next(iter(r.changed + r.chosen + r.commits), "")) for note, r in records if not (r.summary or r.found)
    ]
    left = [(note, record, record.open[0]) for note, record in records if record.open]
    lines = []
    for title, listed in (("Found out", found), ("Done", done), ("Left open", left)):
        shown = [
            f"- {note.project}, {record.title}" + (f": {shorten(passage, _LONGEST_PASSAGE)}" if passage else "")
            for note, record, passage in listed[:_MOST_RECORDS]
        ]
        lines += _section(f"{title}, in the assistant's words", [*shown, *_more(len(listed) - len(shown))])
    return lines


def _first_day(memory: Memory) -> date:
    """When an item was said, or anything else first came up."""
    return memory.day if memory.is_item else min((source.at.date() for source in memory.evidence), default=memory.day)


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title if ":" in title else f"{title}:", *lines] if lines else []


def _kind(memory: Memory) -> str:
    return "pattern" if memory.is_pattern else memory.kind


def _by_kind(memories: Sequence[Memory]) -> str:
    counts = Counter(map(_kind, memories))
    parts = [counted(counts[kind], kind) for kind in (*ITEM_KINDS, "learning", "pattern") if counts[kind]]
    return f" ({', '.join(parts)})" if parts else ""


def _work(sessions: Sequence[Activity]) -> str:
    messages = counted(sum(session.messages for session in sessions), "message")
    return f"{len({session.session for session in sessions})}, with {messages}"


def _memory_lines(memories: Sequence[Memory]) -> list[str]:
    """What is left to do comes first, since that is what tomorrow starts with."""
    order = {"todo": 0, "preference": 1, "learning": 2, "decision": 3}
    ranked = sorted(memories, key=lambda m: (m.status != "open", order.get(m.kind, len(order)), -m.at.timestamp()))
    lines = []
    for memory in ranked[:_MOST_MEMORIES]:
        details = ", ".join(filter(None, (memory.project, "" if memory.status == "open" else memory.status)))
        lines.append(f"- {_kind(memory)}{f' ({details})' if details else ''}: {shorten(memory.text, _LONGEST)}")
    return [*lines, *_more(len(memories) - len(lines))]


def _session_lines(sessions: Sequence[Activity]) -> list[str]:
    longest = sorted(sessions, key=lambda session: -session.messages)[:_MOST_SESSIONS]
    lines = [
        f"- {session.first:%H:%M}–{session.last:%H:%M} {session.project}"
        + (f": {shorten(session.status, _LONGEST)}" if session.status else "")
        for session in sorted(longest, key=lambda session: session.first)
    ]
    return [*lines, *_more(len(sessions) - len(lines))]


def _pattern_lines(memories: Iterable[Memory], first: date) -> list[str]:
    """Those that came up this week. The ones that have just become a pattern lead, and rules come before habits."""
    found = []
    for memory in memories:
        recent = sum(evidence.at.date() >= first for evidence in memory.evidence)
        if (
            memory.is_pattern
            and memory.kind != "hours"
            and memory.status == "open"
            and recent
            and memory.count >= THRESHOLD
        ):
            is_new = memory.count - recent < THRESHOLD
            counts = f"{recent} this week, {memory.count} in all{'; new' if is_new else ''}"
            found.append(((is_new, memory.kind == "rule", recent), f"- {shorten(memory.text, _LONGEST)} ({counts})"))
    return [line for _, line in sorted(found, reverse=True)[:_MOST_PATTERNS]]


def _more(count: int) -> list[str]:
    return [f"- and {count} more"] if count else []


def _size(hub: Hub) -> str:
    notes = hub.notes()
    kilobytes = -(-sum(stamp(hub.root / name)[0] for name in notes) // 1000)
    return f"{counted(len(notes), 'note')}, {kilobytes:,} kB"

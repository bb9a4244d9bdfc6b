"""The end-of-day digest and the weekly summary. Both only read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from hubtool.heartbeat.themes import theme_lines
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.memory.kinds import ITEM_KINDS
from hubtool.memory.state import THRESHOLD, Memories, Memory
from hubtool.memory.stored import Activity
from hubtool.storage import stamp
from hubtool.terminal import counted
from hubtool.text.words import shorten

_DAY_THEMES, _WEEK_THEMES = range(3, 6), range(5, 8)
_MOST_MEMORIES = 12
_MOST_SESSIONS = 8
_MOST_PATTERNS = 5
_LONGEST = 140


def day_digest(draft: Draft) -> list[str]:
    """Nothing for a day without a session or a memory."""
    today, memories = draft.hub.context.today, _standing(draft.memories)
    new, sessions = _new_since(memories, today, today), _sessions(draft.memories, today, today)
    if not new and not sessions:
        return []
    return [
        f"End of day, {today:%A %Y-%m-%d}",
        f"Memories: {len(new)} today{_by_kind(new)}, {len(memories)} in total",
        *_section("Themes", theme_lines(sessions, new, _DAY_THEMES)),
        *_section("Today's memories", _memory_lines(new)),
        *_section(f"Sessions: {_work(sessions)}", _session_lines(sessions)),
    ]


def week_summary(draft: Draft) -> list[str]:
    """The week is the last seven days, so that no weekend falls between two summaries. Nothing for an empty hub."""
    today, memories = draft.hub.context.today, _standing(draft.memories)
    first = today - timedelta(days=6)
    new, sessions = _new_since(memories, first, today), _sessions(draft.memories, first, today)
    if not memories and not sessions:
        return []
    todos = sum(memory.kind == "todo" and memory.status == "open" for memory in memories)
    projects = Counter(project for project, _ in {(session.project, session.session) for session in sessions})
    busiest = ", ".join(f"{name} {count}" for name, count in sorted(projects.items(), key=lambda p: (-p[1], p[0])))
    return [
        f"Weekly summary, {first} to {today}",
        f"This week: {counted(len(new), 'memory', 'memories')}{_by_kind(new)}",
        f"Total: {counted(len(memories), 'memory', 'memories')}{_by_kind(memories)}; {counted(todos, 'todo')} open",
        f"Sessions: {_work(sessions)}" + (f" ({busiest})" if len(projects) > 1 else ""),
        f"Hub size: {_size(draft.hub)}",
        *_section("Themes", theme_lines(sessions, new, _WEEK_THEMES)),
        *_section("Notable patterns", _pattern_lines(memories, first)),
    ]


def _standing(memories: Memories) -> list[Memory]:
    return [memory for memory in memories.by_id.values() if memory.status != "discarded" and not memory.is_gone]


def _new_since(memories: Iterable[Memory], first: date, last: date) -> list[Memory]:
    return [memory for memory in memories if first <= _first_day(memory) <= last]


def _first_day(memory: Memory) -> date:
    """When an item was said, or a pattern first came up."""
    return memory.day if memory.is_item else min((source.at.date() for source in memory.evidence), default=memory.day)


def _sessions(memories: Memories, first: date, last: date) -> list[Activity]:
    return [activity for activity in memories.activities.values() if first <= activity.day <= last]


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title if ":" in title else f"{title}:", *lines] if lines else []


def _by_kind(memories: Sequence[Memory]) -> str:
    counts = Counter(memory.kind if memory.is_item else "pattern" for memory in memories)
    parts = [counted(counts[kind], kind) for kind in (*ITEM_KINDS, "pattern") if counts[kind]]
    return f" ({', '.join(parts)})" if parts else ""


def _work(sessions: Sequence[Activity]) -> str:
    messages = counted(sum(session.messages for session in sessions), "message")
    return f"{len({session.session for session in sessions})}, with {messages}"


def _memory_lines(memories: Sequence[Memory]) -> list[str]:
    """What is left to do comes first, since that is what tomorrow starts with."""
    order = {"todo": 0, "preference": 1, "decision": 2}
    ranked = sorted(memories, key=lambda m: (m.status != "open", order.get(m.kind, len(order)), -m.at.timestamp()))
    lines = []
    for memory in ranked[:_MOST_MEMORIES]:
        kind = memory.kind if memory.is_item else "pattern"
        details = ", ".join(filter(None, (memory.project, "" if memory.status == "open" else memory.status)))
        lines.append(f"- {kind}{f' ({details})' if details else ''}: {shorten(memory.text, _LONGEST)}")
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
        if not memory.is_item and memory.status == "open" and recent and memory.count >= THRESHOLD:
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

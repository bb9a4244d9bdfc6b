"""What a project's page says. Each line mentions something that stands elsewhere, and links there."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple
from urllib.parse import quote

from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.session_notes import SessionNote, note_title, read_record, standing_notes
from hubtool.markdown.escape import escape
from hubtool.markdown.headings import words
from hubtool.store.state import DISMISSED, Memories, Memory
from hubtool.store.stored import Activity
from hubtool.terminal import counted

_MOST = {"Standing rules": 20, "Learnings": 15, "Decisions in force": 15, "Recent sessions": 10}
_MOST_BRANCHES, _MOST_OPEN = 5, 4
_STILL_OPEN = timedelta(days=30)  # before the project's last session, so that a page does not change as it ages
_LONGEST_PASSAGE = 300


class Holdings(NamedTuple):
    """What the hub has of one project."""

    activities: list[Activity]
    notes: list[SessionNote]  # newest first
    memories: list[Memory]  # the open ones


def holdings_by_project(memories: Memories) -> defaultdict[str, Holdings]:
    found = defaultdict[str, Holdings](lambda: Holdings([], [], []))
    for activity in memories.activities.values():
        found[activity.project].activities.append(activity)
    for note in standing_notes(memories):
        found[note.project].notes.append(note)
    for memory in memories.by_id.values():
        for project in memory.projects if memory.file and memory.status == "open" else ():
            found[project].memories.append(memory)
    return found


class Summary:
    def __init__(self, draft: Draft, holdings: Holdings, page: str) -> None:
        self._draft, self._folder = draft, posixpath.dirname(page)
        self._activities, self._notes, standing = holdings
        self._memories = sorted(standing, key=lambda memory: (memory.pinned, memory.at, memory.id), reverse=True)

    def lines(self) -> list[str]:
        dated = [(note.day, note.session) for note in self._notes] + [(a.day, a.session) for a in self._activities]
        days = {session: day for day, session in sorted(dated)}
        last = max([*days.values(), *(memory.day for memory in self._memories)], default=None)
        if last is None:
            return ["Nothing is remembered of this project yet."]
        span = f"{counted(len(days), 'session')}, the last on {max(days.values())}. " if days else ""
        rules = [m for m in self._memories if m.kind in ("preference", "rule") and m.reason != DISMISSED]
        rules.sort(key=lambda memory: (memory.pinned, memory.count, memory.remembered.strength), reverse=True)
        learnings = sorted(self._of_kind("learning"), key=lambda memory: (memory.pinned, memory.count), reverse=True)
        return [
            f"{span}hubtool keeps this block: to change a line, follow its link.",
            *self._list("Standing rules", _each_once(rules)),
            *self._list("Learnings", learnings),
            *self._list("Decisions in force", self._of_kind("decision")),
            *self._open_work(last - _STILL_OPEN),
            *_section("Recent sessions", [self._session(note) for note in self._notes[: _MOST["Recent sessions"]]]),
        ]

    def _of_kind(self, kind: str) -> list[Memory]:
        return [memory for memory in self._memories if memory.kind == kind]

    def _list(self, title: str, memories: Sequence[Memory]) -> list[str]:
        lines = [self._mention(memory) for memory in memories[: _MOST[title]]]
        more = len(memories) - len(lines)
        return _section(title, lines + ([f"- And {more} more, which `hubtool search` finds."] if more else []))

    def _mention(self, memory: Memory) -> str:
        file = memory.file or ""
        if memory.is_item:
            where = self._link(str(memory.day), file, str(memory.day) if files.is_own(file) else "")
        else:
            where = self._link(counted(memory.count, "time") if memory.count > 1 else str(memory.day), file)
        return f"- {escape(memory.text)} ({where})"

    def _open_work(self, since: date) -> list[str]:
        """Each branch's todos, and what its last session left open."""
        branches = {(each.session, each.day): each.branch for each in self._activities}
        work: dict[str, list[tuple[date, str]]] = {}
        for todo in self._of_kind("todo"):
            branch = branches.get((todo.evidence[0].session, todo.day), "") if todo.evidence else ""
            work.setdefault("" if branch in ("main", "master") else branch, []).append((todo.day, self._mention(todo)))
        latest = {note.branch: note for note in reversed(self._notes) if note.day >= since}
        for note in sorted(latest.values(), key=lambda note: note.last, reverse=True)[:_MOST_BRANCHES]:
            record = read_record(self._draft, note.file)
            for passage in [text for text in (record.open if record else []) if len(text) <= _LONGEST_PASSAGE][:2]:
                line = f"- {escape(passage)} ({self._link(f'assistant, {note.day}', note.file)})"
                work.setdefault(note.branch, []).append((note.day, line))
        lines, newest_first = [], sorted(work, key=lambda branch: max(work[branch]), reverse=True)
        for branch in newest_first[:_MOST_BRANCHES]:
            entries = [line for _, line in work[branch][:_MOST_OPEN]]
            lines += ["", f"### {escape(branch) or 'Main branch'}", "", *entries]
        if more := sum(map(len, work.values())) - sum(line.startswith("- ") for line in lines):
            lines += ["", f"And {more} more, which `hubtool search` finds."]
        return _section("Open work", lines[1:])

    def _session(self, note: SessionNote) -> str:
        title = escape(note_title(self._draft, note).translate({91: "(", 93: ")"})) or "Session"
        return f"- {note.day} {self._link(title, note.file)}" + (f" on {escape(note.branch)}" if note.branch else "")

    def _link(self, words: str, file: str, heading: str = "") -> str:
        """A relative link, which a git host follows as well as Obsidian."""
        return f"[{words}]({quote(posixpath.relpath(f'/{file}', f'/{self._folder}'))}{heading and '#'}{heading})"


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", "", *lines] if lines else []


def _each_once(rules: Iterable[Memory]) -> list[Memory]:
    """A rule that recurs is a pattern, and each time that it was said may be a preference too."""
    kept: list[Memory] = []
    seen: set[str] = set()
    for rule in rules:
        marks = {words(rule.text), *(rule.sources if rule.is_pattern else ())}
        if words(rule.text) not in seen and seen.isdisjoint(rule.sources):
            kept.append(rule)
            seen |= marks
    return kept

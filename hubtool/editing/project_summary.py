"""What a project's page says. Most lines mention something that stands elsewhere, and link there."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from urllib.parse import quote

from hubtool.extract.records.tickets import feature_branch
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID
from hubtool.kinds.base import Spots, changes_by_id, kind_of
from hubtool.kinds.record.notes import SessionNote, note_title, read_record, standing_notes
from hubtool.kinds.trust import standing
from hubtool.markdown.escape import escape
from hubtool.markdown.page import bare
from hubtool.store import events
from hubtool.store.events import Activity
from hubtool.store.state import Memory
from hubtool.terminal import counted

KEPT = "hubtool keeps this block: to change a line that has a link, follow it."

_ORDER = (files.RULES, files.LESSONS, files.DECISIONS)  # of the lists that mention; any other kind's follow
_MOST_LISTED, _MOST_SESSIONS, _MOST_BRANCHES, _MOST_OPEN = 20, 10, 5, 4
_STILL_OPEN = timedelta(days=30)  # before the project's last session, so that a page does not change as it ages
_LONGEST_PASSAGE = 300


class Summary:
    def __init__(self, draft: Draft, spots: Spots) -> None:
        self._draft, self._spots, self._page = draft, spots, ""
        self._changes = changes_by_id(entry.event for entry in draft.entries)
        self._activities, self._notes = (
            defaultdict[str, list[Activity]](list),
            defaultdict[str, list[SessionNote]](list),
        )
        for activity in draft.memories.activities.values():
            self._activities[activity.project].append(activity)
        for note in standing_notes(draft.memories):
            self._notes[note.project].append(note)
        self._residents = {  # those whose own lines stand in a block, or are to
            memory.id: memory
            for memory in draft.memories.by_id.values()
            if (kind := kind_of(memory)).file == files.PROJECT_PAGE
            if memory.id not in spots or kind.is_at_home(draft, spots[memory.id])
        }
        self._own = {line for key in self._residents.keys() & spots.keys() for line in spots[key].lines}
        self._waiting = dict(self._residents)
        self.homes = {spots[key].file for key in self._residents.keys() & spots.keys()}

    def is_replaceable(self, line: str) -> bool:
        gone = (self._residents.get(found) for found in BLOCK_ID.findall(line))
        return line in self._own or self._draft.wrote(line) or any(memory and memory.is_gone for memory in gone)

    def record_places(self, page: str, lines: Sequence[str]) -> None:
        """A line that has left its block waits to be written again."""
        ids = {found for line in lines for found in BLOCK_ID.findall(line)}
        arrived = [key for key, memory in self._residents.items() if key in ids and memory.file != page]
        left = [key for key, memory in self._residents.items() if key not in ids and memory.file == page]
        for file, keys in ((page, arrived), (None, left)):
            if keys:
                self._draft.record(events.Placed(file, tuple(keys)), shown=True)

    def lines(self, project: str, page: str) -> list[str]:
        self._page = page
        sayings = (each.sayings for each in standing(self._draft.memories, project))
        told = [next((said for said in each if project in said.projects), each[0]) for each in sayings]
        lists: defaultdict[str, list[Memory]] = defaultdict(list)
        for memory in (each for each in told if project in each.projects and (each.project or each.is_pattern)):
            if memory.file and memory.id not in self._residents:
                lists[kind_of(memory).page_heading(memory)].append(memory)
        notes = self._notes[project]
        dated = [(note.day, note.session) for note in notes] + [(a.day, a.session) for a in self._activities[project]]
        days = {session: day for day, session in sorted(dated)}
        last = max([*days.values(), *(each.day for listed in lists.values() for each in listed)], default=date.max)
        span = f"{counted(len(days), 'session')}, the last on {max(days.values())}. " if days else ""
        others = sorted(lists.keys() - {*_ORDER, files.OPEN_WORK, ""})
        body = [
            *self._own_lines(project, told),
            *(line for title in (*_ORDER, *others) for line in self._list(title, lists[title])),
            *self._open_work(project, lists[files.OPEN_WORK], last - _STILL_OPEN),
            *_section("Recent sessions", [self._session(note) for note in notes[:_MOST_SESSIONS]]),
        ]
        if not (body or days):
            return ["Nothing is remembered of this project yet."]
        return [f"{span}{KEPT}", *body]

    def _own_lines(self, project: str, best_first: Sequence[Memory]) -> list[str]:
        """One that has ended leaves the page, unless the person ended it."""
        sections: defaultdict[str, list[str]] = defaultdict(list)
        for memory in {each.id: each for each in (*best_first, *self._waiting.values())}.values():
            is_wanted = not (memory.is_gone or memory.is_vanished) and (
                memory.status == "open" or memory.marked_by_hand
            )
            if memory.project == project and is_wanted and memory.id in self._waiting:
                del self._waiting[memory.id]
                kind, spot = kind_of(memory), self._spots.get(memory.id)
                line = kind.shown_line(self._draft, memory, spot, self._changes.get(memory.id, set()))
                sections[kind.page_heading(memory)] += map(bare, spot.lines) if spot and line == spot.text else [line]
        return [line for title in sorted(sections, key=len) for line in _section(title, sections[title])]

    def _list(self, title: str, memories: Sequence[Memory]) -> list[str]:
        lines = [self._mention(memory) for memory in memories[:_MOST_LISTED]]
        more = len(memories) - len(lines)
        return _section(title, lines + ([f"- And {more} more, which `hubtool search` finds."] if more else []))

    def _mention(self, memory: Memory) -> str:
        file = memory.file or ""
        if memory.is_item:
            where = self._link(str(memory.day), file, str(memory.day) if files.is_own(file) else "")
        else:
            where = self._link(counted(memory.count, "time") if memory.count > 1 else str(memory.day), file)
        return f"- {escape(memory.text)} ({where})"

    def _open_work(self, project: str, todos: Iterable[Memory], since: date) -> list[str]:
        """Each branch's todos, and what its last session left open."""
        branches = {(each.session, each.day): each.branch for each in self._activities[project]}
        work: dict[str, list[tuple[date, str]]] = {}
        for todo in todos:
            branch = branches.get((todo.evidence[0].session, todo.day), "") if todo.evidence else ""
            work.setdefault(feature_branch(branch), []).append((todo.day, self._mention(todo)))
        latest = {note.branch: note for note in reversed(self._notes[project]) if note.day >= since}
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
        return _section(files.OPEN_WORK, lines[1:])

    def _session(self, note: SessionNote) -> str:
        title = escape(note_title(self._draft, note).translate({91: "(", 93: ")"})) or "Session"
        return f"- {note.day} {self._link(title, note.file)}" + (f" on {escape(note.branch)}" if note.branch else "")

    def _link(self, words: str, file: str, heading: str = "") -> str:
        """A relative link, which a git host follows as well as Obsidian."""
        path = posixpath.relpath(f"/{file}", f"/{posixpath.dirname(self._page)}")
        return f"[{words}]({quote(path)}{heading and '#'}{heading})"


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", f"## {title}", "", *lines] if lines else []

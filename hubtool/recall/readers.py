"""Readers: agents that ask what is new. How far each has read is kept in the ledger.

A reader's long-term memory is `agents/<reader>.md`: 30 days in full, then a digest for each month.
"""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from hubtool.errors import HubtoolError
from hubtool.extract.days import distinct_topics
from hubtool.extract.records.tickets import feature_branch
from hubtool.hub.blocks import remove_own
from hubtool.hub.draft import Draft
from hubtool.hub.files import READERS
from hubtool.hub.phrasing import project_label, prose
from hubtool.hub.projects import stored_projects
from hubtool.kinds.trust import Confirmed, Vetted, holds_in, is_trusted
from hubtool.markdown.page import Section, bare
from hubtool.recall.brief import memory_facts, project_named
from hubtool.recall.briefing import Brief, Fact, fit, how_often, left_out_line
from hubtool.store import events
from hubtool.store.events import Entry
from hubtool.store.ids import ID_PATTERN
from hubtool.terminal import counted

READER_BUDGET = 200  # tokens
FULL_DAYS = 30

_MOST_IN_DIGEST = 8  # memories of each kind, for one project and month
_MOST_TOPICS = 5
_ID = re.compile(rf" \(({ID_PATTERN})\)$")
_LABEL = re.compile(r"- (.+?) · ")
_UNATTENDED_BUDGET = 2_000  # tokens for each project; what a heartbeat leaves out, the reader's file never gets
_NAME = re.compile(r"[^\W_](?:[\w.-]{0,58}\w)?")
# Windows keeps some names for devices, and agents take the others for their instructions.
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|memory|agents|claude\.local", re.IGNORECASE)

_History = list[tuple[str, Entry]]


class Briefing(NamedTuple):
    reader: str
    brief: Brief


def reader_name(given: str) -> str:
    """The name, which also names a file. Raises HubtoolError unless it is safe for that on every system."""
    name = unicodedata.normalize("NFC", given)
    if _RESERVED.fullmatch(name):
        raise HubtoolError(f"A reader cannot be named {given!r}, since {name}.md is a reserved file name. Rename it.")
    if not _NAME.fullmatch(name):
        raise HubtoolError(
            f"A reader cannot be named {given[:80]!r}. Use up to 60 letters and digits, with - _ or . between them."
        )
    return name


def brief_reader(draft: Draft, reader: str, project: str, budget: int, *, remember: bool) -> Brief:
    """What is new to the reader, who then counts as having seen it."""
    news = _catch_up(draft, _history(draft), reader, project_named(draft.hub, draft.memories, project), budget)
    if remember:
        _add_to_file(draft, reader, news)
        _tidy_file(draft, reader)
    return news


def brief_readers(draft: Draft) -> list[Briefing]:
    """Bring each configured reader's file up to date. Returns the briefs that held something."""
    history = _history(draft) if draft.hub.config.readers else []
    briefings = []
    for given, settings in draft.hub.config.readers.items():
        reader = reader_name(given)
        projects = [project_named(draft.hub, draft.memories, project) for project in settings.projects]
        for project in projects or sorted(stored_projects(draft.memories)):
            news = _catch_up(draft, history, reader, project, _UNATTENDED_BUDGET)
            _add_to_file(draft, reader, news)
            briefings += [Briefing(reader, news)] if news.text else []
        _tidy_file(draft, reader)
    return briefings


def _catch_up(draft: Draft, history: _History, reader: str, project: str, budget: int) -> Brief:
    seen = draft.memories.briefed.get((reader.casefold(), project), {})
    news = fit(
        project, _new_facts(draft, history, project, seen), budget, title="new since the last brief" if seen else ""
    )
    if news.text:
        runs = draft.memories.runs | {draft.hub.writer: draft.run}
        draft.record(events.Briefed(reader.casefold(), project, runs), shown=True)
    return news


def _new_facts(draft: Draft, history: _History, project: str, seen: dict[str, int]) -> list[Fact]:
    """Newness goes by run, not by date, so what a late merge brings from another machine is new too."""
    unseen = [entry.event for writer, entry in history if entry.run > seen.get(writer, 0)]
    marked = {event.id for event in unseen if isinstance(event, events.Marked)}
    changed = marked | {
        event.id for event in unseen if isinstance(event, events.Remembered | events.Reworded | events.Pinned)
    }
    changed |= {
        event.id
        for event in unseen
        if isinstance(event, events.Observed) and any(source.project == project for source in event.evidence)
    }
    for kind in (Confirmed, Vetted):
        changed |= {fact.id for writer, run, _, fact in draft.memories.facts.history(kind) if run > seen.get(writer, 0)}
    worked = {event.activity.last for event in unseen if isinstance(event, events.Worked)}
    # A last session that only asked a question gives way to that day's work.
    sessions = [activity for activity in draft.memories.shown_activities() if activity.project == project]
    last = max(sessions, key=lambda one: (one.day, bool(one.status or one.topics), one.last), default=None)
    about = last.status or "; ".join(last.topics) if last and last.last in worked else ""
    facts = [Fact("session", last.last, about, branch=feature_branch(last.branch))] if last and about else []
    facts += [fact for fact in memory_facts(draft.memories, project, draft.hub.writer) if fact.id in changed]
    closed = [
        Fact("closed", item.marked_at or item.at, f"({item.status}) {item.text}", item.id)
        for item in draft.memories.items
        if item.id in marked
        and holds_in(item, project)
        and is_trusted(draft.memories, item)
        and item.status in ("done", "superseded", "archived")
        and item.added[1] <= seen.get(item.added[0], 0)
    ]
    return facts + sorted(closed, key=lambda fact: fact.at, reverse=True)


def _history(draft: Draft) -> _History:
    return [*draft.ledger.entries, *((draft.hub.writer, entry) for entry in draft.entries)]


def _add_to_file(draft: Draft, reader: str, news: Brief) -> None:
    if not news.text:
        return
    name, today = _open(draft, reader), draft.hub.context.today
    section = draft.page(name).dated(today) or _add_section(draft, name, today.isoformat(), None)
    lines = [_line(draft, news.project, fact) for fact in news.facts]
    if news.left_out:
        lines.append(f"{_lead(draft, news.project)}{left_out_line(news.left_out)}")
    # A session that goes on, or a rule that is said again, takes the place of its line from earlier today.
    replaced = {_subject(line) for line in lines} - {""}
    _take_own(draft, section, lambda line: _subject(line) in replaced)
    section.append_entries([draft.claim(line) for line in lines])


def _tidy_file(draft: Draft, reader: str) -> None:
    """Drop the copies of what has been forgotten, and fold old days into their months."""
    name = _open(draft, reader)
    gone = {memory.id for memory in draft.memories.by_id.values() if memory.is_gone}
    remove_own(draft, name, lambda line, _: _memory_id(line) in gone)
    oldest = draft.hub.context.today - timedelta(days=FULL_DAYS)
    months: dict[str, list[Section]] = {}
    for section in draft.sections(name):
        if section.day and section.day < oldest and all(map(draft.wrote, section.heading)):
            months.setdefault(f"{section.day:%Y-%m}", []).append(section)
    for month, days in sorted(months.items()):
        _fold(draft, name, month, days, oldest)


def _open(draft: Draft, reader: str) -> str:
    """The file's name, in the case that it already has."""
    wanted = f"{reader}.md"
    existing = (path.name for path in (draft.hub.root / READERS).glob("*"))
    alike = (name for name in existing if unicodedata.normalize("NFC", name).casefold() == wanted.casefold())
    name = f"{READERS}/{next(alike, wanted)}"
    about = f"The last {FULL_DAYS} days in full, and a digest of each month before."
    draft.page(name, f"---\nname: Memory of {reader}\ndescription: {about}\n---\n\n# Long-term memory\n".encode())
    return name


def _fold(draft: Draft, name: str, month: str, days: list[Section], oldest: date) -> None:
    """The digest keeps what still stands and a line on the work. Other people's lines move into it as they are."""
    title, sections = f"{month} digest", draft.sections(name)
    digest = draft.page(name).section(title) or _add_section(draft, name, title, days[0])
    ours = [line for section in (digest, *days) for line in _take_own(draft, section, lambda _: True)]
    ids = {_memory_id(line) for line in ours}
    labels = {found[0] for line in ours if (found := _LABEL.match(line))}
    projects = {activity.project for activity in draft.memories.activities.values()}
    projects |= {project for memory in draft.memories.by_id.values() if memory.id in ids for project in memory.projects}
    lines = []
    for project in sorted(project for project in projects if _lead(draft, project) in labels):
        lines += _work_lines(draft, project, month, oldest)
        lines += _standing_lines(draft, project, ids)
    if lines:
        digest.insert_block(0, [draft.claim(line) for line in lines])
    for day in days:
        if theirs := day.content():
            digest.insert_block(digest.end, [draft.claim(f"Notes of {day.day}:"), "", *theirs])
        sections.remove(day)
    if digest.is_empty and all(map(draft.wrote, digest.heading)):
        sections.remove(digest)


def _work_lines(draft: Draft, project: str, month: str, oldest: date) -> list[str]:
    work = [one for one in draft.memories.activities.values() if one.project == project and one.day < oldest]
    work = sorted((one for one in work if f"{one.day:%Y-%m}" == month), key=lambda one: -one.messages)
    if not work:
        return []
    topics = distinct_topics(topic for one in work for topic in one.topics[:1])[:_MOST_TOPICS]
    size = (
        f"{counted(len({one.session for one in work}), 'session')} on {counted(len({one.day for one in work}), 'day')}"
    )
    about = f": {prose(draft.hub, ', '.join(topics))}" if topics else ""
    return [f"{_lead(draft, project)}work in {month}, {size}{about}."]


def _standing_lines(draft: Draft, project: str, ids: set[str]) -> list[str]:
    facts = [fact for fact in memory_facts(draft.memories, project, draft.hub.writer) if fact.id in ids]
    lines = []
    for kind in ("todo", "decision", "preference", "learning", "recipe"):
        of_kind = [fact for fact in facts if fact.kind == kind]
        kept = sorted(of_kind[:_MOST_IN_DIGEST], key=lambda fact: fact.at, reverse=True)
        lines += [_line(draft, project, fact) for fact in kept]
        if len(of_kind) > len(kept):
            lines.append(f"{_lead(draft, project)}Left out: older {kind}s, which `hubtool search` finds.")
    return lines


def _line(draft: Draft, project: str, fact: Fact) -> str:
    """`- [[shop]] · decision 2026-03-10: Use SQLite. (d-4k2p9x)`. The id is no block id: this is only a copy."""
    mention = f" ({fact.id})" if fact.id else ""
    text = prose(draft.hub, fact.text) + how_often(fact)
    return f"{_lead(draft, project)}{fact.kind} {fact.at:%Y-%m-%d}: {text}{mention}"


def _lead(draft: Draft, project: str) -> str:
    return f"- {project_label(draft.hub, project)} · "


def _memory_id(line: str) -> str:
    return found[1] if (found := _ID.search(line.rstrip())) else ""


def _subject(line: str) -> str:
    """What a line is about: a memory, or a project's day of work."""
    project, _, rest = line.partition(" · ")
    if rest.startswith("session "):
        return f"{project} {rest.partition(':')[0]}"
    return f"{project} {memory_id}" if (memory_id := _memory_id(line)) else ""


def _add_section(draft: Draft, name: str, title: str, before: Section | None) -> Section:
    section = draft.page(name).add(title, before)
    draft.claim(section.heading[0])
    return section


def _take_own(draft: Draft, section: Section, unwanted: Callable[[str], bool]) -> list[str]:
    """Take out the unwanted entries that are exactly as hubtool wrote them. Returns them."""
    removed: list[str] = []
    for index, line in reversed(list(enumerate(section.body))):
        if _LABEL.match(line) and unwanted(bare(line)) and draft.wrote(line):
            removed += section.remove(index, index + 1)
    return removed

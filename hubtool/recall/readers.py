"""Readers: agents that ask what is new. How far each has read is kept in the ledger."""

import re
import unicodedata
from typing import NamedTuple

from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.recall.brief import spelt_as_known
from hubtool.recall.brief_facts import closed_fact, known_projects, project_facts
from hubtool.recall.brief_handoff import activity_fact
from hubtool.recall.brief_rules import holds_in
from hubtool.recall.brief_text import Brief, Fact, fit
from hubtool.recall.readers_file import add_to_file, forget_in_readers, tidy_file
from hubtool.store import events
from hubtool.store.events import Entry

__all__ = ["Briefing", "brief_reader", "brief_readers", "forget_in_readers", "reader_name"]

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
    news = _catch_up(draft, _history(draft), reader, spelt_as_known(draft.memories, project), budget)
    if remember:
        add_to_file(draft, reader, news)
        tidy_file(draft, reader)
    return news


def brief_readers(draft: Draft) -> list[Briefing]:
    """Bring each configured reader's file up to date. Returns the briefs that held something."""
    history = _history(draft) if draft.hub.config.readers else []
    briefings = []
    for given, settings in draft.hub.config.readers.items():
        reader = reader_name(given)
        projects = [spelt_as_known(draft.memories, project) for project in settings.projects]
        for project in projects or known_projects(draft.memories):
            news = _catch_up(draft, history, reader, project, _UNATTENDED_BUDGET)
            add_to_file(draft, reader, news)
            briefings += [Briefing(reader, news)] if news.text else []
        tidy_file(draft, reader)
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
    changed = marked | {event.id for event in unseen if isinstance(event, events.Remembered | events.Reworded)}
    changed |= {
        event.id
        for event in unseen
        if isinstance(event, events.Observed) and any(source.project == project for source in event.evidence)
    }
    worked = {event.activity.last for event in unseen if isinstance(event, events.Worked)}
    # A last session that only asked a question gives way to that day's work.
    sessions = [activity for activity in draft.memories.shown_activities() if activity.project == project]
    last = max(sessions, key=lambda one: (one.day, bool(one.status or one.topics), one.last), default=None)
    facts = [activity_fact(last)] if last and last.last in worked else []
    facts += [fact for fact in project_facts(draft.memories, project, draft.hub.writer) if fact.id in changed]
    closed = [
        closed_fact(item)
        for item in draft.memories.items
        if item.id in marked
        and holds_in(item, project)
        and item.status in ("done", "superseded", "archived")
        and item.added[1] <= seen.get(item.added[0], 0)
    ]
    return facts + sorted(closed, key=lambda fact: fact.at, reverse=True)


def _history(draft: Draft) -> _History:
    return [*draft.ledger.entries, *((draft.hub.writer, entry) for entry in draft.entries)]

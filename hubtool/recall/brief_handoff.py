"""The state in which the last sessions on each branch left their work."""

from collections import Counter

from hubtool.extract.records.record import Record
from hubtool.extract.records.state import OPEN_LEAD
from hubtool.hub.draft import Draft
from hubtool.kinds.record.notes import SessionNote, read_record, standing_notes
from hubtool.recall.briefing import Fact
from hubtool.text.words import shorten

_MOST_NOTES = 40
_RUNNING = 10  # the newest may all be at work side by side, and each is owed its own state after a compaction
_PER_BRANCH = 2  # the newest may be the very session that asks
_MOST_OPEN = 2
_MOST_LISTED = 3


def handoffs(draft: Draft, project: str) -> list[Fact]:
    """Newest first, but that within a day one with some state goes before a mere conversation."""
    seen: Counter[str] = Counter()
    facts: list[Fact] = []
    for note in standing_notes(draft.memories, project):
        seen[note.branch] += 1
        has_room = seen[note.branch] <= _PER_BRANCH and (len(facts) < _MOST_NOTES or not note.branch)
        if (has_room or len(facts) < _RUNNING) and (record := read_record(draft, note.file)):
            facts.append(_fact(note, record))
    return sorted(facts, key=lambda fact: (fact.at.date(), bool(fact.details), fact.at), reverse=True)


def _fact(note: SessionNote, record: Record) -> Fact:
    """The details that matter most come first."""
    is_title = record.wanted.casefold().startswith(record.title[:30].casefold())
    work = {
        "Last test run": record.tests,
        "Edited since the last commit": _listed(record.uncommitted, ", "),
        "Commits": _listed([shorten(subject, 60) for subject in reversed(record.commits)], "; "),
        "Pull request": "".join(record.pull_requests[-1:]),
    }
    left = [text if OPEN_LEAD.match(text) else f"Open: {text}" for text in record.open[:_MOST_OPEN]]
    lines = (*left, *(f"{label}: {text}" for label, text in work.items() if text))
    asked = record.wanted if is_title else f"{record.title}. Asked: {record.wanted}" if record.wanted else record.title
    fact = Fact("session", note.last, asked, note.id, details=lines, session=note.session)
    return fact._replace(branch=record.branch, tickets=tuple(record.tickets))


def _listed(names: list[str], between: str) -> str:
    return between.join(names[:_MOST_LISTED]) + (" and more" if names[_MOST_LISTED:] else "")

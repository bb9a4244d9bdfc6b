"""Where the last sessions on each branch stopped."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from hubtool.extract.records.record import Record
from hubtool.hub.draft import Draft
from hubtool.kinds.record.notes import SessionNote, read_record, record_id, standing_notes
from hubtool.recall.brief_branch import feature_branch
from hubtool.recall.brief_text import Fact
from hubtool.store.state import Memories
from hubtool.store.stored import Activity

_MOST_NOTES = 40
_PER_BRANCH = 2  # the newest may be the very session that asks
_MOST_OPEN = 2


def latest_notes(memories: Memories, project: str) -> list[SessionNote]:
    seen: Counter[str] = Counter()
    notes: list[SessionNote] = []
    for note in standing_notes(memories, project):
        seen[note.branch] += 1
        if seen[note.branch] <= _PER_BRANCH and (len(notes) < _MOST_NOTES or not note.branch):
            notes.append(note)
    return notes


def handoffs(draft: Draft, project: str) -> list[Fact]:
    """Newest first. A session that left no record stands in only on a day later than its branch's last record."""
    notes = latest_notes(draft.memories, project)
    read = ((note, read_record(draft, note.file)) for note in notes)
    facts = [record_fact(record, note.session, note.last, note.id) for note, record in read if record]
    return newest_first([*facts, *unrecorded(draft.memories, project)])


def newest_first(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: (fact.at.date(), bool(fact.details), fact.at), reverse=True)


def record_fact(record: Record, session: str, last: datetime, stored_id: str = "") -> Fact:
    details = [f"The assistant ended with: {record.ending}"] if record.ending else []
    details += [f"Open: {text}" for text in record.open if text not in record.ending][:_MOST_OPEN]
    fact = Fact("session", last, record.title, stored_id, details=tuple(details), session=session)
    return replace(fact, branch=record.branch, tickets=tuple(record.tickets))


def unrecorded(memories: Memories, project: str) -> list[Fact]:
    """The last session without a record on each branch, if it says what it was about."""
    latest = {
        feature_branch(activity.branch): activity
        for activity in memories.shown_activities()
        if activity.project == project and (activity.status or activity.topics)
        if record_id(activity.session) not in memories.records
    }
    return newest_first(map(activity_fact, latest.values()))[:_MOST_NOTES]


def activity_fact(activity: Activity) -> Fact:
    status = activity.status or "; ".join(activity.topics) or "Only conversation"
    text = status + ("" if status.endswith((".", "!", "?", "。", "…")) else ".")
    return Fact("session", activity.last, text, session=activity.session, branch=feature_branch(activity.branch))

"""Records a window's items, what closed older ones, and what each session did."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from hubtool.consolidation.advice import Advice
from hubtool.consolidation.assignments import spent_turns
from hubtool.consolidation.window import Window
from hubtool.extract.found import Candidate, Known
from hubtool.extract.items.changes import find_changes
from hubtool.extract.study import Study
from hubtool.hub.draft import Draft
from hubtool.logs.records import Session
from hubtool.memory import events
from hubtool.memory.ids import item_id
from hubtool.memory.kinds import ITEM_KINDS
from hubtool.memory.stored import Activity, Evidence

_NEXT_PLACE = 1_000  # where two turns' ids collide, the later one's place moves on by this


def learn_items(draft: Draft, sessions: Sequence[Session], window: Window, found: Study, advice: Advice) -> int:
    """Returns how many items are new."""
    known = len(draft.memories.by_id)
    _add(draft, found.items, advice.items)
    _close(draft, sessions, found.reports, window)
    _note_work(draft, found.activities, advice)
    return len(draft.memories.by_id) - known


def _add(draft: Draft, offline: Sequence[Candidate], advised: Sequence[Candidate]) -> None:
    spent = spent_turns(draft.memories) if advised else set()
    every = [(item, False) for item in offline] + [(i, True) for i in advised if i.evidence[0].turn not in spent]
    for item, is_advised in sorted(every, key=lambda pair: (pair[0].evidence[0].at, pair[0].place)):
        new = events.Remembered(_free_id(draft, item), item.kind, item.text, item.evidence)
        details = {"strength": round(item.strength, 2), "owner": item.owner, "files": item.files}
        draft.record(replace(new, origin="model" if is_advised else "logs", **details))


def _close(draft: Draft, sessions: Sequence[Session], reports: Sequence[Evidence], window: Window) -> None:
    """Tick todos that the logs show done, and strike choices that were reversed. The person's own marks stand."""
    standing = (memory for memory in draft.memories.items if memory.status == "open" and memory.evidence)
    oldest_first = [Known.of(memory) for memory in sorted(standing, key=lambda memory: memory.at)]
    for change in find_changes(oldest_first, sessions, reports):
        memory = draft.memories.by_id[change.id]
        if memory.status == "open" and not memory.marked_by_hand and change.at < window.until:
            draft.record(events.Marked(change.id, change.status, change.reason, change.by, when=change.at))


def _note_work(draft: Draft, activities: Sequence[Activity], advice: Advice) -> None:
    described: dict[tuple[str, date], Activity] = {}
    for activity in activities:
        key = (activity.session, activity.day)
        if key not in described or activity.messages > described[key].messages:  # a session can have two logs
            described[key] = replace(activity, topics=advice.topics.get(key, activity.topics))
    for key, activity in described.items():
        worked = draft.memories.erasure.erase_event(events.Worked(activity))
        if isinstance(worked, events.Worked) and worked.activity != draft.memories.activities.get(key):
            draft.record(worked)


def _free_id(draft: Draft, item: Candidate) -> str:
    place = item.place
    while any(item_id(kind, item.evidence[0].turn, place) in draft.memories.by_id for kind in ITEM_KINDS):
        place += _NEXT_PLACE
    return item_id(item.kind, item.evidence[0].turn, place)

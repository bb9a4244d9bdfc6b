"""Records a window's items, what closed older ones, and what each session did."""

from collections.abc import Sequence
from datetime import date

from hubtool.agents.session import Session
from hubtool.extract.found import Candidate, Change, Known
from hubtool.extract.items.changes import find_changes
from hubtool.extract.study import Study
from hubtool.extract.window import Window
from hubtool.hub.draft import Draft
from hubtool.store import events
from hubtool.store.ids import item_id
from hubtool.store.kinds import ITEM_KINDS
from hubtool.store.stored import Activity

_NEXT_PLACE = 1_000  # where two turns' ids collide, the later one's place moves on by this


def learn_items(draft: Draft, sessions: Sequence[Session], window: Window, found: Study) -> None:
    new = _with_ids(draft, found.items)
    known = [Known(id, item.kind, item.text, evidence=item.evidence, owner=item.owner) for id, item in new.items()]
    changes = find_changes(_open_items(draft, known), new, sessions, found.reports)
    repeats = {change.id: change.by for change in changes if change.status == "repeated"}
    for id, item in new.items():
        if id in repeats:
            draft.record(events.Observed(repeats[id], item.evidence))
        else:
            draft.record(
                events.Remembered(
                    id, item.kind, item.text, item.evidence, "logs", item.strength, item.owner, item.files
                )
            )
    _mark(draft, changes, window)
    _note_work(draft, found.activities)


def _with_ids(draft: Draft, items: Sequence[Candidate]) -> dict[str, Candidate]:
    """Oldest first. A turn that is already a source, if only as a repeat, gives nothing more."""
    cited = {source.turn for memory in draft.memories.items for source in memory.evidence} if items else set()
    once = {(item.evidence[0].turn, item.place): item for item in reversed(items) if item.evidence[0].turn not in cited}
    new: dict[str, Candidate] = {}
    for (turn, place), item in sorted(once.items(), key=lambda pair: (pair[1].evidence[0].at, pair[1].place)):
        while any((id := item_id(kind, turn, place)) in draft.memories.by_id or id in new for kind in ITEM_KINDS):
            place += _NEXT_PLACE
        new[item_id(item.kind, turn, place)] = item
    return new


def _open_items(draft: Draft, new: Sequence[Known] = ()) -> list[Known]:
    standing = (
        each for each in draft.memories.items if each.status == "open" and each.evidence and not each.is_vanished
    )
    return sorted([*map(Known.of, standing), *new], key=lambda item: item.evidence[0].at)


def _mark(draft: Draft, changes: Sequence[Change], window: Window) -> None:
    """Tick todos that the logs show done, and strike choices that were reversed. The person's own marks stand."""
    for change in changes:
        memory = draft.memories.by_id.get(change.id)
        if change.status != "repeated" and memory and not memory.marked_by_hand and change.at < window.until:
            draft.record(events.Marked(change.id, change.status, change.reason, change.by, when=change.at))


def _note_work(draft: Draft, activities: Sequence[Activity]) -> None:
    described: dict[tuple[str, date], Activity] = {}
    for activity in activities:
        key = (activity.session, activity.day)
        if key not in described or activity.messages > described[key].messages:  # a session can have two logs
            described[key] = activity
    for key, activity in described.items():
        worked = draft.memories.erasure.erase_event(events.Worked(activity))
        if isinstance(worked, events.Worked) and worked.activity != draft.memories.activities.get(key):
            draft.record(worked)

"""Records a window's items, what closed older ones, and what each session did."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from msgspec.structs import replace

from hubtool.consolidation.advice import Advice
from hubtool.consolidation.window import Window
from hubtool.extract.activity import describe_day
from hubtool.extract.changes import find_changes
from hubtool.extract.items import find_items
from hubtool.extract.records import Activity, Candidate
from hubtool.extract.unfinished import unfinished_items
from hubtool.hub.draft import Draft
from hubtool.logs.records import Session, Turn
from hubtool.memory import events
from hubtool.memory.ids import ITEM_PREFIXES, item_id

_DAY = timedelta(days=1)
_NEXT_PLACE = 1_000  # where two turns' ids collide, the later one's place moves on by this


def learn_items(draft: Draft, sessions: Sequence[Session], window: Window, advice: Advice) -> int:
    """Returns how many are new. A turn that has given an item, even one since deleted, gives no other."""
    remembered = {
        memory.sources[0] for memory in draft.memories.items if memory.evidence
    } | draft.memories.erasure.turns

    def wanted(turn: Turn) -> bool:
        return window.reads(turn.at) and turn.id not in remembered and turn.id not in advice.turns

    offline = [found for s in sessions for found in (*find_items(s, wanted), *unfinished_items(s, wanted))]
    advised = [found for found in advice.items if found.evidence[0].turn not in remembered]
    known = len(draft.memories.by_id)
    for found, is_advised in sorted(
        [*((found, False) for found in offline), *((found, True) for found in advised)],
        key=lambda pair: (pair[0].evidence[0].at, pair[0].place),
    ):
        new = events.Remembered(_free_id(draft, found), found.kind, found.text, found.evidence)
        details = {"strength": round(found.strength, 2), "owner": found.owner, "files": found.files}
        draft.record(replace(new, origin="model" if is_advised else "logs", **details))
    return len(draft.memories.by_id) - known


def close_items(draft: Draft, sessions: Sequence[Session], window: Window) -> None:
    """Tick todos that the logs show done, and strike choices that were reversed. The person's own marks stand."""
    standing = (memory for memory in draft.memories.items if memory.status == "open" and memory.evidence)
    for change in find_changes([memory.as_known() for memory in sorted(standing, key=lambda m: m.at)], sessions):
        memory = draft.memories.by_id[change.id]
        if memory.status == "open" and not memory.marked_by_hand and change.at < window.until:
            draft.record(events.Marked(change.id, change.status, change.reason, change.by, when=change.at))


def learn_activities(draft: Draft, sessions: Sequence[Session], window: Window, advice: Advice) -> None:
    described: dict[tuple[str, date], Activity] = {}
    for session in sessions:
        for activity in _activities(draft, session, window):
            key = (activity.session, activity.day)
            if key not in described or activity.messages > described[key].messages:  # a session can have two logs
                described[key] = replace(activity, topics=advice.topics.get(key, activity.topics))
    for key, activity in described.items():
        worked = draft.memories.erasure.erase_event(events.Worked(activity))
        if isinstance(worked, events.Worked) and worked.activity != draft.memories.activities.get(key):
            draft.record(worked)


def _activities(draft: Draft, session: Session, window: Window) -> list[Activity]:
    """The session's days that the window adds to. Each takes in the turns that earlier runs covered."""
    days = [(day, list(turns)) for day, turns in groupby(session.turns, key=lambda turn: _day_of(draft, turn))]
    ends = [*(min(turns[0].at, window.until) for _, turns in days[1:]), window.until]
    found = []
    for (day, turns), end in zip(days, ends, strict=True):
        earlier = draft.memories.activities.get((session.id, day))
        covered = [t for t in turns if window.reads(t.at) or (earlier and earlier.first <= t.at <= earlier.last)]
        if not covered or (earlier and covered[-1].at < earlier.last):
            continue
        if not earlier or len(covered) > earlier.messages:
            found.append(replace(describe_day(session, covered, max(end, covered[-1].at)), day=day))
        elif any(earlier.last <= signal.at < end and window.reads(signal.at) for signal in session.signals):
            later = describe_day(session, covered, end)  # only the work has moved on
            found.append(replace(later, day=day, topics=earlier.topics or later.topics, quotes=earlier.quotes))
    return found


def _day_of(draft: Draft, turn: Turn) -> date:
    """The day under which the turn was recorded, perhaps in another time zone, or else its local day."""
    local = turn.at.date()
    for day in (local - _DAY, local + _DAY):
        if (
            recorded := draft.memories.activities.get((turn.session, day))
        ) and recorded.first <= turn.at <= recorded.last:
            return day
    return local


def _free_id(draft: Draft, found: Candidate) -> str:
    place = found.place
    while any(item_id(kind, found.evidence[0].turn, place) in draft.memories.by_id for kind in ITEM_PREFIXES):
        place += _NEXT_PLACE
    return item_id(found.kind, found.evidence[0].turn, place)

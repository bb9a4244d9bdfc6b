"""Records a window's items, what ended older memories, and what each session did."""

from collections.abc import Iterable, Sequence, Set
from datetime import date

from msgspec.structs import replace

from hubtool.extract.found import Candidate
from hubtool.extract.items.endings import Change, Open, Remark, find_changes, role_of
from hubtool.extract.items.stated import is_stated
from hubtool.extract.items.statements import CLAUSE_PLACES
from hubtool.extract.study import Study
from hubtool.extract.window import Window
from hubtool.hub.draft import Draft
from hubtool.kinds.trust import is_trusted
from hubtool.store import events
from hubtool.store.events import Activity
from hubtool.store.ids import item_id
from hubtool.store.state import Memory

REWOUND = "the prompt was rewound"


def learn_items(draft: Draft, window: Window, found: Study) -> None:
    new = _with_ids(draft, found.items)
    changes = _changes(
        draft, draft.memories.items, new, [each for each in found.reports if each.said.at < window.until]
    )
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
    _mark(draft, changes)
    _note_work(draft, found.activities)


def end_rules(draft: Draft, found: Study) -> None:
    """Ends rule patterns and what a model worded, as `learn_items` ends items. It runs after their learners."""
    if remarks := [each for each in found.reports if each.role not in ("done", "called_off")]:
        _mark(draft, _changes(draft, _all_that_can_end(draft), {}, remarks))


def end_replaced(draft: Draft, memory: Memory) -> list[Memory]:
    """Ends what an item that the person has just added lifts or replaces, and returns that."""
    said = replace(memory.evidence[0], at=draft.hub.context.now, quote=memory.text)
    remarks = [Remark(role_of(memory.text) or "says", said)] if memory.kind != "todo" else []
    others = [other for other in _all_that_can_end(draft) if other is not memory and other.kind != "todo"]
    changes = [replace(change, by=memory.id) for change in _changes(draft, others, {}, remarks)]
    _mark(draft, changes)
    return [draft.memories.by_id[change.id] for change in changes]


def _all_that_can_end(draft: Draft) -> list[Memory]:
    return [memory for memory in draft.memories.by_id.values() if memory.is_item or memory.kind == "rule"]


def _changes(draft: Draft, stored: Iterable[Memory], new: dict[str, Candidate], remarks: list[Remark]) -> list[Change]:
    def is_firm(memory: Open) -> bool:
        if memory.id in new:
            return is_stated(memory.kind, memory.said.quote)
        return is_trusted(draft.memories, draft.memories.by_id[memory.id])

    if not new and not remarks:
        return []
    fresh = [
        Open(id, item.kind, item.text, said, said.at, (said.project,) if said.project else (), item.owner, None, place)
        for id, item in new.items()
        for said, place in [(item.evidence[0], item.place % CLAUSE_PLACES)]
    ]
    projects = {each.said.project for each in fresh} | {each.said.project for each in remarks}
    can_end = [
        _as_open(each)
        for each in stored
        if each.evidence and each.status in ("open", "done", "superseded") and not each.is_vanished
        if each.everywhere or not projects.isdisjoint(own := each.projects) or not own
    ]
    return find_changes(can_end, fresh, remarks, is_firm)


def _as_open(memory: Memory) -> Open:
    """What the person opened again by hand can be ended only by what they say after that."""
    marked, is_open = memory.marked_at or memory.at, memory.status == "open"
    since = max(*(source.at for source in memory.evidence), marked if is_open else memory.at)
    projects = () if memory.everywhere else tuple(memory.projects)
    owner, ended = memory.remembered.owner, None if is_open else marked
    return Open(memory.id, memory.kind, memory.text, memory.evidence[0], since, projects, owner, ended)


def _mark(draft: Draft, changes: Sequence[Change]) -> None:
    for change in changes:
        if change.status != "repeated":
            draft.record(events.Marked(change.id, change.status, change.reason, change.by, when=change.at))


def take_back(draft: Draft, abandoned: Set[str], window: Window) -> None:
    """What an earlier run found in prompts which a rewind has since taken back."""
    for memory in draft.memories.items if abandoned else ():
        is_own = memory.marked_by_hand or memory.pinned or memory.worded_by_hand
        if memory.status == "open" and memory.evidence and abandoned >= {*memory.sources} and not is_own:
            draft.record(events.Marked(memory.id, "superseded", REWOUND, when=window.until))
    for day in [each for each in draft.memories.activities.values() if each.last_turn in abandoned]:
        quotes = tuple(quote for quote in day.quotes if quote.turn not in abandoned)
        draft.record(events.Worked(replace(day, last_turn="", quotes=quotes, status="", unfinished=())))


def _with_ids(draft: Draft, items: Sequence[Candidate]) -> dict[str, Candidate]:
    """Oldest first. A turn that is already a source, if only as a repeat, gives nothing more."""
    cited = {source.turn for memory in draft.memories.items for source in memory.evidence} if items else set()
    once = {(item.evidence[0].turn, item.place): item for item in reversed(items) if item.evidence[0].turn not in cited}
    new: dict[str, Candidate] = {}
    for (turn, place), item in sorted(once.items(), key=lambda pair: (pair[1].evidence[0].at, pair[1].place)):
        new[item_id(item.kind, turn, place, draft.memories.by_id, new)] = item
    return new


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

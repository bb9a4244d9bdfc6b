"""What to propose for each memory and why, and the pass that stages it. No memory is changed here."""

from collections import Counter
from collections.abc import Hashable, Iterable
from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

from hubtool.extract.patterns.mentions import is_instruction
from hubtool.hub.draft import Draft
from hubtool.kinds.pattern.learn import RHYTHMS
from hubtool.kinds.trust import Confirmed, is_trusted
from hubtool.store import events
from hubtool.store.events import ProposalState
from hubtool.store.state import THRESHOLD, Memories, Memory, count_sessions
from hubtool.terminal import counted
from hubtool.text.words import same, saying, terms

POLICY = 1  # raise it when the rules below change enough that answered memories should be asked about again

LINGERING_DAYS = 7
RECENT_DAYS = 14  # longer than a todo takes to linger, so the pass over recent memories sees that happen
UNTOUCHED_DAYS = 90
PREFERENCE_DAYS = 180  # a preference is meant to last, so it may go unmentioned for longer

Proposed = Literal["keep", "merge", "archive", "promote", "scaffold", "confirm", "everywhere"]

_PROMOTABLE = ("preference", "rule", "habit", "sequence")


class Proposal(NamedTuple):
    action: Proposed
    reason: str
    other: str = ""  # the memory to merge into


class Lifecycle(Struct, frozen=True):
    """What a pass of `stage_proposals` counted."""

    analysed: int
    staged: int


def stage_proposals(draft: Draft, recent_only: bool) -> Lifecycle:
    """Give each memory its one proposal. One that the person has not resolved follows the memory as it ages."""
    memories, today = draft.memories, draft.hub.context.today
    analysed = staged = 0
    for memory_id, proposal in classify(memories, today).items():
        if recent_only and (today - last_touched(memories.by_id[memory_id])).days > RECENT_DAYS:
            continue
        analysed += 1
        known = memories.proposals.get(proposal_id(memory_id))
        if known is None:
            staged += 1
            propose(draft, memory_id, proposal)
        elif known.state != "resolved" and (known.action, known.other) != (proposal.action, proposal.other):
            propose(draft, memory_id, proposal)
    return Lifecycle(analysed, staged)


def propose(draft: Draft, memory_id: str, proposal: Proposal) -> None:
    draft.record(
        events.Proposed(proposal_id(memory_id), memory_id, proposal.action, proposal.reason, POLICY, proposal.other)
    )


def proposal_id(memory_id: str) -> str:
    """The same on every machine, whether or not the proposal has been written."""
    return f"{memory_id}-v{POLICY}"


def state_of(memories: Memories, memory_id: str) -> ProposalState | None:
    """None until its proposal is written."""
    known = memories.proposals.get(proposal_id(memory_id))
    return known.state if known else None


def is_in_triage(memory: Memory) -> bool:
    """Open memories, and finished items that have yet to be put away."""
    is_finished = memory.is_item and memory.status in ("done", "superseded")
    return memory.family != "record" and (memory.status == "open" or is_finished)


def last_touched(memory: Memory) -> date:
    """The last day on which it was said, or on which the person edited it."""
    edits = (
        entry.at.date()
        for entry in memory.history
        if isinstance(entry.event, events.Reworded | events.Marked) and entry.event.by_hand
    )
    return max([memory.day, *(source.at.date() for source in memory.evidence), *edits])


def classify(memories: Memories, today: date) -> dict[str, Proposal]:
    """A proposal for each memory in triage, by id."""
    standing = [memory for memory in memories.by_id.values() if is_in_triage(memory) and not memory.is_vanished]
    originals = _originals(standing)
    repeats: dict[str, list[Memory]] = {}
    for repeat_id, original in originals.items():
        repeats.setdefault(original.id, []).append(memories.by_id[repeat_id])
    counted_in: dict[str, list[Memory]] = {}
    for pattern in memories.patterns:
        for turn in pattern.sources if pattern.kind in _PROMOTABLE and pattern.count >= THRESHOLD else ():
            counted_in.setdefault(turn, []).append(pattern)
    proposals = {}
    for memory in standing:
        if kept := originals.get(memory.id):
            proposals[memory.id] = Proposal("merge", f"says the same as #{kept.id} of {kept.day}", kept.id)
        elif memory.status != "open":
            proposals[memory.id] = Proposal("archive", _why_finished(memory))
        else:
            proposals[memory.id] = _judge(memories, [memory, *repeats.get(memory.id, ())], counted_in, today)
    return proposals


def merged_text(kept: Memory, merged: Memory) -> str:
    """The person's own wording, else the fuller one. Two that differ in substance are both kept."""
    if not same(kept.text, merged.text):
        return f"{kept.text} {merged.text}"
    return max(kept, merged, key=lambda memory: (memory.worded_by_hand, len(memory.text))).text


def _originals(standing: Iterable[Memory]) -> dict[str, Memory]:
    """Each open item that repeats an older one of its kind and project, by id, with the oldest."""
    oldest: dict[Hashable, Memory] = {}
    items = sorted((each for each in standing if each.is_item and each.status == "open"), key=lambda m: (m.at, m.id))
    pairs = ((item, oldest.setdefault((item.kind, item.project, saying(item.text)), item)) for item in items)
    return {item.id: original for item, original in pairs if original is not item}


def _why_finished(memory: Memory) -> str:
    by = f" by #{memory.link}" if memory.status == "superseded" and memory.link else ""
    when = f" on {memory.marked_at:%Y-%m-%d}" if memory.marked_at else ""
    return f"{memory.status}{by}{when}" + (f" ({memory.reason})" if memory.reason and not by else "")


def _judge(memories: Memories, sayings: list[Memory], counted_in: dict[str, list[Memory]], today: date) -> Proposal:
    """For an open memory, which is first in `sayings`, together with its repeats."""
    memory = sayings[0]
    touched = max(map(last_touched, sayings))
    idle = (today - touched).days
    count = sum(each.count for each in sayings)
    if memory.kind in RHYTHMS:
        return Proposal("keep", "describes the present, and retires by itself when it stops being true")
    if memory.family == "learning":
        sessions = count_sessions(memory.evidence)  # it is never old: it ends by itself
        reason = f"failed in {counted(sessions, 'session')}, last on {memory.day}"
        return Proposal("promote" if sessions >= THRESHOLD else "keep", reason)
    if idle >= (PREFERENCE_DAYS if memory.kind == "preference" else UNTOUCHED_DAYS):
        if memory.pinned or memory.everywhere:
            return Proposal("keep", "pinned")
        if memory.kind in _PROMOTABLE and memory.id in memories.facts.of(Confirmed):
            return Proposal("keep", "confirmed")
        return Proposal("archive", f"untouched for {idle} days, since {touched}")
    if memory.kind == "todo":
        age = (today - memory.day).days
        if age >= LINGERING_DAYS:
            return Proposal("scaffold", f"still open after {age} days, since {memory.day}")
        return Proposal("keep", f"a fresh todo, from {memory.day}")
    if count >= THRESHOLD and memory.kind == "postponed":
        return Proposal("scaffold", f"put off {count} times, last on {touched}")
    if (
        count >= THRESHOLD
        and memory.kind in _PROMOTABLE
        and (is_instruction(memory.text) or is_trusted(memories, memory))
    ):
        if pattern := _counting_pattern(sayings, counted_in):
            return Proposal("keep", f"already counted in the pattern #{pattern}")
        days = {source.at.date() for each in sayings for source in each.evidence}
        return Proposal("promote", f"said {count} times on {counted(len(days), 'day')}, last on {touched}")
    if memory.is_item:
        return Proposal("keep", f"a {memory.kind} that still stands, from {touched}")
    return Proposal("keep", f"seen {counted(count, 'time')}, last on {touched}")


def _counting_pattern(sayings: list[Memory], counted_in: dict[str, list[Memory]]) -> str:
    """The pattern that most of these same turns went into. It is the one to promote, so nothing is asked twice."""
    about, turns = terms(sayings[0].text), {turn for each in sayings for turn in each.sources}
    patterns = (
        pattern for turn in sorted(turns) for pattern in counted_in.get(turn, ()) if _covers(pattern, sayings[0])
    )
    tally = Counter(pattern.id for pattern in patterns if pattern.kind == "rule" or about & terms(pattern.text))
    return next((pattern_id for pattern_id, count in tally.most_common(1) if 2 * count > len(turns)), "")


def _covers(pattern: Memory, memory: Memory) -> bool:
    """Any pattern can stand for an item. A sequence stands for its steps, unless the person turned it down."""
    is_step = (pattern.kind, memory.kind) == ("sequence", "habit")
    return memory.is_item or (is_step and pattern.status in ("open", "materialized"))

"""What to propose for each memory, and why. Pure."""

from collections import Counter
from datetime import date
from typing import Literal, NamedTuple

from hubtool.consolidate.learn_patterns import RHYTHMS
from hubtool.hub.learnings import sessions_of
from hubtool.store import events
from hubtool.store.state import THRESHOLD, Memories, Memory
from hubtool.terminal import counted
from hubtool.text.words import terms
from hubtool.triage.duplicates import find_duplicates

POLICY = 1  # raise it when the rules below change enough that answered memories should be asked about again

LINGERING_DAYS = 7
UNTOUCHED_DAYS = 90
PREFERENCE_DAYS = 180  # a preference is meant to last, so it may go unmentioned for longer

Proposed = Literal["keep", "merge", "archive", "promote", "scaffold", "pin", "everywhere"]

_PROMOTABLE = ("preference", "rule", "habit", "sequence")


class Verdict(NamedTuple):
    action: Proposed
    reason: str
    other: str = ""  # the memory to merge into


def proposal_id(memory_id: str) -> str:
    """The same on every machine, whether or not the proposal has been written."""
    return f"{memory_id}-v{POLICY}"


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


def classify(memories: Memories, today: date) -> dict[str, Verdict]:
    """A verdict for each memory in triage, by id."""
    standing = [memory for memory in memories.by_id.values() if is_in_triage(memory) and not memory.is_vanished]
    originals = find_duplicates(standing)
    repeats: dict[str, list[Memory]] = {}
    for repeat_id, original in originals.items():
        repeats.setdefault(original.id, []).append(memories.by_id[repeat_id])
    counted_in: dict[str, list[Memory]] = {}
    for pattern in memories.patterns:
        for turn in pattern.sources if pattern.kind in _PROMOTABLE and pattern.count >= THRESHOLD else ():
            counted_in.setdefault(turn, []).append(pattern)
    verdicts = {}
    for memory in standing:
        if kept := originals.get(memory.id):
            verdicts[memory.id] = Verdict("merge", f"says the same as #{kept.id} of {kept.day}", kept.id)
        elif memory.status != "open":
            verdicts[memory.id] = Verdict("archive", _why_finished(memory))
        else:
            verdicts[memory.id] = _judge([memory, *repeats.get(memory.id, ())], counted_in, today)
    return verdicts


def _why_finished(memory: Memory) -> str:
    by = f" by #{memory.link}" if memory.status == "superseded" and memory.link else ""
    when = f" on {memory.marked_at:%Y-%m-%d}" if memory.marked_at else ""
    return f"{memory.status}{by}{when}" + (f" ({memory.reason})" if memory.reason and not by else "")


def _judge(sayings: list[Memory], counted_in: dict[str, list[Memory]], today: date) -> Verdict:
    """For an open memory, which is first in `sayings`, together with its repeats."""
    memory = sayings[0]
    touched = max(map(last_touched, sayings))
    idle = (today - touched).days
    count = sum(saying.count for saying in sayings)
    if memory.kind in RHYTHMS:
        return Verdict("keep", "describes the present, and retires by itself when it stops being true")
    if memory.family == "learning":
        return _judge_learning(memory)
    if idle >= (PREFERENCE_DAYS if memory.kind == "preference" else UNTOUCHED_DAYS):
        return Verdict("archive", f"untouched for {idle} days, since {touched}")
    if memory.kind == "todo":
        age = (today - memory.day).days
        if age >= LINGERING_DAYS:
            return Verdict("scaffold", f"still open after {age} days, since {memory.day}")
        return Verdict("keep", f"a fresh todo, from {memory.day}")
    if count >= THRESHOLD and memory.kind == "postponed":
        return Verdict("scaffold", f"put off {count} times, last on {touched}")
    if count >= THRESHOLD and memory.kind in _PROMOTABLE:
        if pattern := _counting_pattern(sayings, counted_in):
            return Verdict("keep", f"already counted in the pattern #{pattern}")
        days = {source.at.date() for saying in sayings for source in saying.evidence}
        return Verdict("promote", f"said {count} times on {counted(len(days), 'day')}, last on {touched}")
    if memory.is_item:
        return Verdict("keep", f"a {memory.kind} that still stands, from {touched}")
    return Verdict("keep", f"seen {counted(count, 'time')}, last on {touched}")


def _judge_learning(memory: Memory) -> Verdict:
    """It is never old: it ends by itself when its command works."""
    sessions = sessions_of(memory)
    reason = f"failed in {counted(sessions, 'session')}, last on {memory.day}"
    return Verdict("promote" if sessions >= THRESHOLD else "keep", reason)


def _counting_pattern(sayings: list[Memory], counted_in: dict[str, list[Memory]]) -> str:
    """The pattern that most of these same turns went into. It is the one to promote, so nothing is asked twice."""
    about, turns = terms(sayings[0].text), {turn for saying in sayings for turn in saying.sources}
    patterns = (
        pattern for turn in sorted(turns) for pattern in counted_in.get(turn, ()) if _covers(pattern, sayings[0])
    )
    tally = Counter(pattern.id for pattern in patterns if pattern.kind == "rule" or about & terms(pattern.text))
    return next((pattern_id for pattern_id, count in tally.most_common(1) if 2 * count > len(turns)), "")


def _covers(pattern: Memory, memory: Memory) -> bool:
    """Any pattern can stand for an item. A sequence stands for its steps, unless the person turned it down."""
    is_step = (pattern.kind, memory.kind) == ("sequence", "habit")
    return memory.is_item or (is_step and pattern.status in ("open", "materialized"))

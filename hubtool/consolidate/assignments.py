"""Works out what a window leaves to be found in each session, given the ledger, and has it found."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import groupby

from hubtool.agents.session import Session, Turn
from hubtool.extract.study import Assignment, Day, Study, study
from hubtool.extract.window import Window
from hubtool.parallel import spread
from hubtool.store.state import Memories

_DAY = timedelta(days=1)
_WORTH_PROCESSES = 1_500  # turns


def spent_turns(memories: Memories) -> set[str]:
    """A turn that has given an item, even one since deleted, gives no other."""
    return {memory.sources[0] for memory in memories.items if memory.evidence} | memories.erasure.turns


def study_window(memories: Memories, sessions: Sequence[Session], window: Window) -> Study:
    spent, assignments = spent_turns(memories), []
    for session in sessions:
        read = frozenset(turn.id for turn in session.turns if window.takes(turn))
        assignments.append(Assignment(session, read, read - spent, _days(memories, session, window)))
    whole = Study()
    is_much = sum(len(assignment.read) for assignment in assignments) >= _WORTH_PROCESSES
    for part in spread(study, assignments, Study, is_much=is_much):
        whole.items += part.items
        whole.mentions += part.mentions
        whole.activities += part.activities
        whole.reports += part.reports
    return whole


def _days(memories: Memories, session: Session, window: Window) -> list[Day]:
    """The session's days that the window adds to. Each takes in the turns that earlier runs covered."""
    days = [(day, list(turns)) for day, turns in groupby(session.turns, key=lambda turn: _day_of(memories, turn))]
    ends = [*(min(turns[0].at, window.until) for _, turns in days[1:]), window.until]
    found = []
    for (day, turns), end in zip(days, ends, strict=True):
        earlier = memories.activities.get((session.id, day))
        covered = [t for t in turns if window.takes(t) or (earlier and earlier.first <= t.at <= earlier.last)]
        if not covered or (earlier and covered[-1].at < earlier.last):
            continue
        ids = frozenset(turn.id for turn in covered)
        if not earlier or len(covered) > earlier.messages:
            found.append(Day(day, ids, max(end, covered[-1].at)))
        elif any(earlier.last <= signal.at < end and window.holds(signal.at) for signal in session.signals):
            found.append(Day(day, ids, end, earlier))
    return found


def _day_of(memories: Memories, turn: Turn) -> date:
    """The day under which the turn was recorded, perhaps in another time zone, or else its local day."""
    local = turn.at.date()
    for day in (local - _DAY, local + _DAY):
        recorded = memories.activities.get((turn.session, day))
        if recorded and recorded.first <= turn.at <= recorded.last:
            return day
    return local

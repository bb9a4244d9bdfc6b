"""All that can be found in one session by itself. Sessions can therefore be studied side by side."""

from collections.abc import Collection, Mapping
from datetime import date, datetime, timedelta
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.session import Session, Turn
from hubtool.extract.days.activity import describe_day
from hubtool.extract.found import Candidate
from hubtool.extract.items.answers import statements_of
from hubtool.extract.items.endings import Remark, find_remarks, signs_of_work
from hubtool.extract.items.find import items_among
from hubtool.extract.items.scorer import fitted_weights
from hubtool.extract.window import Window
from hubtool.store.events import Activity

_DAY = timedelta(days=1)


class Day(Struct):
    """A day of a session that is to be described."""

    day: date
    turns: frozenset[str]
    until: datetime
    earlier: Activity | None = None  # if only the work has moved on since this, its topics and quotes stay


class Study(Struct):
    items: list[Candidate] = []
    activities: list[Activity] = []
    reports: list[Remark] = []  # of what may have ended


Worked = Mapping[tuple[str, date], Activity]  # by session and day


def study(session: Session, window: Window, spent: Collection[str], worked: Worked) -> Study:
    """`spent` are the turns that have given an item. Even if that was deleted since, they give no other."""
    found = Study(reports=list(signs_of_work(session)) if session.turns else [])
    for previous, turn in zip([None, *session.turns], session.turns, strict=False):
        if window.takes(turn) and (statements := statements_of(turn, previous)):
            found.reports += find_remarks(session, turn, previous, statements)
            if turn.id not in spent:
                found.items += items_among(session, turn, previous, statements, fitted_weights())
    found.activities = [_described(session, day) for day in _days(worked, session, window)] if session.turns else []
    return found


def _days(worked: Worked, session: Session, window: Window) -> list[Day]:
    """The session's days that the window adds to. Each takes in the turns that earlier runs covered."""
    days = [(day, list(turns)) for day, turns in groupby(session.turns, key=lambda turn: _day_of(worked, turn))]
    ends = [*(min(turns[0].at, window.until) for _, turns in days[1:]), window.until]
    found = []
    for (day, turns), end in zip(days, ends, strict=True):
        earlier = worked.get((session.id, day))
        covered = [t for t in turns if window.takes(t) or (earlier and earlier.first <= t.at <= earlier.last)]
        if not covered or (earlier and covered[-1].at < earlier.last):
            continue
        ids = frozenset(turn.id for turn in covered)
        if not earlier or len(covered) > earlier.messages:
            found.append(Day(day, ids, max(end, covered[-1].at)))
        elif any(earlier.last <= signal.at < end and window.holds(signal.at) for signal in session.signals):
            found.append(Day(day, ids, end, earlier))
    return found


def _day_of(worked: Worked, turn: Turn) -> date:
    """The day under which the turn was recorded, perhaps in another time zone, or else its local day."""
    local = turn.at.date()
    for day in (local - _DAY, local + _DAY):
        recorded = worked.get((turn.session, day))
        if recorded and recorded.first <= turn.at <= recorded.last:
            return day
    return local


def _described(session: Session, day: Day) -> Activity:
    found = describe_day(session, [turn for turn in session.turns if turn.id in day.turns], day.until)
    if day.earlier:
        return replace(found, day=day.day, topics=day.earlier.topics or found.topics, quotes=day.earlier.quotes)
    return replace(found, day=day.day)

"""All that can be found in one session by itself. Sessions can therefore be studied side by side."""

from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.session import Session
from hubtool.extract.days.activity import describe_day
from hubtool.extract.found import Candidate, Mention
from hubtool.extract.items.answers import statements_of
from hubtool.extract.items.endings import Remark, find_remarks, signs_of_work
from hubtool.extract.items.find import items_among
from hubtool.extract.items.scorer import fitted_weights
from hubtool.store.stored import Activity


class Day(Struct):
    """A day of a session that is to be described."""

    day: date
    turns: frozenset[str]
    until: datetime
    earlier: Activity | None = None  # if only the work has moved on since this, its topics and quotes stay


class Assignment(Struct):
    session: Session
    read: frozenset[str]  # the turns in the window
    unextracted: frozenset[str]  # those of them that may still give items
    days: list[Day]


class Study(Struct):
    items: list[Candidate] = []
    mentions: list[Mention] = []
    activities: list[Activity] = []
    reports: list[Remark] = []  # of what may have ended


def study(assignment: Assignment) -> Study:
    session = assignment.session
    found = Study(reports=list(signs_of_work(session)))
    for previous, turn in zip([None, *session.turns], session.turns, strict=False):
        if turn.id in assignment.read and (statements := statements_of(turn, previous)):
            found.reports += find_remarks(session, turn, previous, statements)
            if turn.id in assignment.unextracted:
                found.items += items_among(session, turn, previous, statements, fitted_weights())
    found.activities = [_described(session, day) for day in assignment.days]
    return found


def _described(session: Session, day: Day) -> Activity:
    found = describe_day(session, [turn for turn in session.turns if turn.id in day.turns], day.until)
    if day.earlier:
        return replace(found, day=day.day, topics=day.earlier.topics or found.topics, quotes=day.earlier.quotes)
    return replace(found, day=day.day)

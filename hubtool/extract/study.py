"""All that can be found in one session by itself. Sessions can therefore be studied side by side."""

from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.session import Session, Turn
from hubtool.extract.days.activity import describe_day
from hubtool.extract.found import Candidate, Mention
from hubtool.extract.items.changes import reports_of_work
from hubtool.extract.items.find import find_items
from hubtool.extract.items.unfinished import unfinished_items
from hubtool.extract.patterns.mentions import find_mentions
from hubtool.store.stored import Activity, Evidence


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
    reports: list[Evidence] = []  # of something finished


def study(assignment: Assignment) -> Study:
    session = assignment.session

    def is_unextracted(turn: Turn) -> bool:
        return turn.id in assignment.unextracted

    return Study(
        find_items(session, is_unextracted) + unfinished_items(session, is_unextracted),
        find_mentions(session, lambda turn: turn.id in assignment.read),
        [_described(session, day) for day in assignment.days],
        reports_of_work(session),
    )


def _described(session: Session, day: Day) -> Activity:
    found = describe_day(session, [turn for turn in session.turns if turn.id in day.turns], day.until)
    if day.earlier:
        return replace(found, day=day.day, topics=day.earlier.topics or found.topics, quotes=day.earlier.quotes)
    return replace(found, day=day.day)

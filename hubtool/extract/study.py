"""All that can be found in one session by itself. Sessions can therefore be studied side by side."""

from collections.abc import Collection

from msgspec import Struct

from hubtool.agents.session import Session
from hubtool.extract.days import Worked, describe_days
from hubtool.extract.found import Candidate
from hubtool.extract.items.answers import statements_of
from hubtool.extract.items.endings import Remark, find_remarks, signs_of_work
from hubtool.extract.items.find import items_among
from hubtool.extract.items.scorer import fitted_weights
from hubtool.extract.window import Window
from hubtool.store.events import Activity


class Study(Struct):
    items: list[Candidate] = []
    activities: list[Activity] = []
    reports: list[Remark] = []  # of what may have ended


def study(session: Session, window: Window, spent: Collection[str], worked: Worked) -> Study:
    """`spent` are the turns that have given an item. Even if that was deleted since, they give no other."""
    found = Study(reports=list(signs_of_work(session)) if session.turns else [])
    for previous, turn in zip([None, *session.turns], session.turns, strict=False):
        if window.takes(turn) and (statements := statements_of(turn, previous)):
            found.reports += find_remarks(session, turn, previous, statements)
            if turn.id not in spent:
                found.items += items_among(session, turn, previous, statements, fitted_weights())
    found.activities += describe_days(session, window, worked)
    return found

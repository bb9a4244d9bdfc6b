"""The items of a test's made-up logs, without a hub."""

from hubtool.extract.study import Assignment, study
from tests.support.sessions import sessions_in


def items_of(session):
    turns = frozenset(turn.id for turn in session.turns)
    return study(Assignment(session, turns, turns, [])).items


def items_in(logs):
    return [item for session in sessions_in(logs) for item in items_of(session)]

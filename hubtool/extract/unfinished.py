"""Todos for the tasks that a session left unfinished."""

from collections.abc import Callable

from hubtool.extract.evidence import evidence
from hubtool.extract.records import Candidate
from hubtool.extract.text import shorten
from hubtool.logs.records import Session, Turn

FIRST_PLACE = 100


def unfinished_items(session: Session, wanted: Callable[[Turn], bool]) -> list[Candidate]:
    """A todo for each task that the session's last task list left open."""
    last = next((signal for signal in reversed(session.signals) if signal.kind == "tasks"), None)
    turn = last and next((turn for turn in reversed(session.turns) if turn.at <= last.at), None)
    if not last or not turn or not wanted(turn):
        return []
    source = (evidence(session, turn, turn.text),)
    return [
        Candidate("todo", shorten(task.text, 200).rstrip(".") + ".", source, FIRST_PLACE + number, 0.5, "assistant")
        for number, task in enumerate(last.tasks)
        if not task.done
    ]

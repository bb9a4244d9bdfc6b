"""Todos for the tasks that a session left unfinished."""

import re
from collections.abc import Callable

from hubtool.agents.session import Session, Signal, Turn
from hubtool.extract.evidence import evidence
from hubtool.extract.found import Candidate
from hubtool.extract.items.wording.lines import with_topic
from hubtool.extract.items.wording.tidy import files_in, finished, tidy
from hubtool.text.words import terms

ASSISTANT = "assistant"  # the owner of these todos
FIRST_PLACE = 100
MOST_TASKS = 3  # more than this is a plan, and the plan is not the memory's to keep
MOST_LATER_TURNS = 3  # a list that the conversation left further behind is stale
STRENGTH = 0.6

_NUMBERING = re.compile(
    r"(?i)^(?:\[[^\]]{1,20}\] |(?:task|step|phase) ?\d+[:.] |[A-Z]\d{1,2}: |(?:urgent|critical|high|med|low): )"
)
_ROUTINE = terms(
    "run final finalize full verify verification check lint linting test suite CI commit push review cleanup report"
)


def open_tasks(session: Session) -> dict[int, str]:
    """What the session's last task list left open, by place, other than routine checks. A stale list has none."""
    last = _last_list(session)
    if not last or sum(turn.at > last.at for turn in session.turns) > MOST_LATER_TURNS:
        return {}
    tasks = {number: _NUMBERING.sub("", task.text) for number, task in enumerate(last.tasks) if not task.done}
    return {number: text for number, text in tasks.items() if terms(text) - _ROUTINE}


def unfinished_items(session: Session, wanted: Callable[[Turn], bool]) -> list[Candidate]:
    """A todo for each open task, said in the last turn before the list."""
    last, tasks = _last_list(session), open_tasks(session)
    earlier = [turn for turn in session.turns if last and turn.at <= last.at]
    if not 0 < len(tasks) <= MOST_TASKS or not earlier or not wanted(turn := earlier[-1]):
        return []
    source = (evidence(session, turn, turn.text),)
    texts = {number: finished(with_topic(tidy(text), session, turn)) for number, text in tasks.items()}
    return [
        Candidate("todo", text, source, FIRST_PLACE + number, STRENGTH, ASSISTANT, files_in(text))
        for number, text in texts.items()
    ]


def _last_list(session: Session) -> Signal | None:
    return next((signal for signal in reversed(session.signals) if signal.kind == "tasks"), None)

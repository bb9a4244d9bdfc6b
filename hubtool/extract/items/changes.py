"""Finds what later logs show about open items: todos that got done, and choices that were reversed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from hubtool.extract.evidence import evidence
from hubtool.extract.found import Change, Known
from hubtool.extract.items.offers import is_question
from hubtool.extract.items.reversals import reversals
from hubtool.extract.items.substance import core, key_terms
from hubtool.extract.items.unfinished import ASSISTANT, open_tasks
from hubtool.extract.language.cues import read
from hubtool.extract.language.pastes import own_sentences
from hubtool.logs.records import Session, Signal
from hubtool.memory.stored import Evidence
from hubtool.text.words import shorten, terms

LEAST_COVERED = 0.75  # the share of a todo's terms that the sign of its being done must have
MOST_COMPARED = 100  # todos for each term, newest first

_NEW_TICKET = re.compile(r"(?i:created|filed|logged|opened|done)\b[^\n]{0,80}?((?:\b[A-Z]{2,10}-|#|issues/)\d+)")
_UNFINISHED = terms("todo wip draft defer postpone revert stub placeholder prepare plan")
_ANY_WORK = terms("add fix write update create implement deal handle finish done feat chore docs refactor")
_NOT_YET = frozenset({"negation", "promise", "must_do", "remind", "later", "when", "if", "unsure", "bug", "modal"})


class _Todo(NamedTuple):
    id: str
    work: frozenset[str]
    open_at: datetime


def find_changes(open_items: Sequence[Known], sessions: Sequence[Session], reports: Sequence[Evidence]) -> list[Change]:
    """At most one change for each item. `open_items` are oldest first; `reports` come from the `sessions` just read."""
    items = [item for item in open_items if item.evidence]
    choices, todos = ([item for item in items if (item.kind == "todo") == is_todo] for is_todo in (False, True))
    found = [
        *_rewound(items, sessions),
        *reversals(choices, {session.id for session in sessions}),
        *_done(todos, sessions, reports),
        *_filed(todos, sessions),
    ]
    first: dict[str, Change] = {}
    for change in [*sorted(found, key=lambda change: change.at), *_left_behind(todos, sessions)]:
        first.setdefault(change.id, change)
    return list(first.values())


def reports_of_work(session: Session) -> list[Evidence]:
    """The sentences in which the person says that something is finished."""
    said = ((turn, sentence) for turn in session.turns for sentence in own_sentences(turn.text))
    return [evidence(session, turn, sentence) for turn, sentence in said if _reports_done(sentence)]


def _rewound(items: list[Known], sessions: Sequence[Session]) -> Iterator[Change]:
    """Items of a prompt that was rewound, unless the prompt that stood says the same."""
    by_turn: dict[str, list[Known]] = defaultdict(list)
    for item in items:
        by_turn[item.evidence[0].turn].append(item)
    for session in sessions:
        stood = {turn.parent: turn for turn in session.turns if turn.parent}
        for turn in session.turns:
            last = stood.get(turn.parent, turn)
            for item in by_turn.get(turn.id, ()) if last is not turn else ():
                if all(source.turn != last.id and source.quote not in last.text for source in item.evidence):
                    by = next((later.id for later in by_turn.get(last.id, ()) if later.kind == item.kind), "")
                    yield Change(item.id, "superseded", last.at, "the prompt was rewound", by)


def _filed(todos: list[Known], sessions: Sequence[Session]) -> Iterator[Change]:
    """A request for a ticket is done when the assistant answers with one. The tracker has the work from then on."""
    by_id = {session.id: session for session in sessions}
    for item in todos:
        said = item.evidence[0]
        if said.session in by_id and "ticket" in read(said.quote).classes:
            turns = [turn for turn in by_id[said.session].turns if turn.at >= said.at][:2]
            replies = [turn.before if turn.id != said.turn else turn.after for turn in turns]
            if ticket := next(filter(None, map(_NEW_TICKET.search, replies)), None):
                yield Change(item.id, "done", said.at, f"filed as {ticket[1]}")


def _left_behind(todos: list[Known], sessions: Sequence[Session]) -> Iterator[Change]:
    """Tasks that were open when a run looked, but that their session has since dropped or moved on from."""
    by_id = {session.id: session for session in sessions}
    for item in todos:
        session = by_id.get(item.evidence[0].session)
        if session and item.owner == ASSISTANT and any(signal.kind == "tasks" for signal in session.signals):
            work = terms(core(item.text))
            was_listed = any(work <= terms(task.text) for signal in session.signals for task in signal.tasks)
            if was_listed and not any(work <= terms(text) for text in open_tasks(session).values()):
                at = max(session.turns[-1].at, session.signals[-1].at)
                yield Change(item.id, "superseded", at, "the session moved on")


def _done(todos: list[Known], sessions: Sequence[Session], reports: Sequence[Evidence]) -> Iterator[Change]:
    index: dict[str, dict[str, list[_Todo]]] = defaultdict(dict)  # by project, then by term
    lists = {session.id: signal for session in sessions for signal in session.signals if signal.kind == "tasks"}
    for item in todos:
        todo = _as_todo(item, lists.get(item.evidence[0].session))
        for term in todo.work:
            index[item.project or item.evidence[0].project].setdefault(term, []).append(todo)
    signs = [(each.project, *sign) for each in sessions if each.project in index for sign in _signs_of_work(each)]
    for project, at, sign in signs + [(report.project, report.at, report.quote) for report in reports]:
        shown, by_term = _roots(terms(sign)), index.get(project, {})
        # A todo must share two terms, so the commonest one need not be looked up.
        sharing = sorted((by_term.get(term, []) for term in sorted(shown)), key=len)[: max(len(shown) - 1, 1)]
        for todo in (todo for listed in sharing for todo in listed[-MOST_COMPARED:]):
            if at > todo.open_at and _shows_done(shown, todo.work):
                yield Change(todo.id, "done", at, shorten(sign, 120))


def _as_todo(item: Known, last_list: Signal | None) -> _Todo:
    """A task that its session's last list still shows open was not done before that."""
    work = _roots(key_terms(core(item.text), frozenset({"put_off", "remind", "must_do"})))
    is_listed = last_list and any(work <= _roots(terms(task.text)) for task in last_list.tasks if not task.done)
    said = item.evidence[0].at
    return _Todo(item.id, work, max(said, last_list.at) if last_list and is_listed else said)


def _roots(stems: frozenset[str]) -> frozenset[str]:
    """The same for "rotate" and "rotation", and without verbs that fit any work."""
    return frozenset(stem.removesuffix("at") if len(stem) > 4 else stem for stem in stems - _ANY_WORK)


def _shows_done(shown: frozenset[str], work: frozenset[str]) -> bool:
    if (shared := len(shown & work)) < 2:
        return work == shown
    needed = len(work) / 2 if shown <= work else LEAST_COVERED * len(work)
    return shared >= needed and not (shown - work) & _UNFINISHED


def _signs_of_work(session: Session) -> Iterator[tuple[datetime, str]]:
    """Commit subjects, and tasks as they are first ticked."""
    ticked: set[str] = set()
    for signal in session.signals:
        if signal.kind == "commit":
            yield signal.at, signal.text
        for task in signal.tasks:
            if task.done and task.text not in ticked:
                ticked.add(task.text)
                yield signal.at, task.text


def _reports_done(sentence: str) -> bool:
    reading = read(sentence)
    if reading.classes & _NOT_YET or is_question(sentence):
        return False
    opening = [
        word
        for word in reading.words[reading.body :][:4]
        if word not in ("i", "ive", "we", "weve", "have", "just", "already")
    ]
    return "finished" in reading.classes or bool(
        opening and opening[0].endswith("ed") and not opening[0].endswith("eed")
    )

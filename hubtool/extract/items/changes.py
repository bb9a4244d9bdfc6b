"""Finds what later logs show about open items: todos that ended, choices that were reversed or made again."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from msgspec.structs import replace

from hubtool.agents.session import Session, Signal
from hubtool.extract.evidence import evidence
from hubtool.extract.found import Change, Known
from hubtool.extract.items.candidates.offers import prose
from hubtool.extract.items.candidates.statements import asks
from hubtool.extract.items.reversals import reversals
from hubtool.extract.items.unfinished import ASSISTANT, open_tasks
from hubtool.extract.items.wording.substance import core, key_terms
from hubtool.extract.language.cues import read
from hubtool.extract.language.pastes import own_sentences
from hubtool.store.stored import Evidence
from hubtool.text.words import shorten, terms

LEAST_COVERED = 0.75  # the share of a todo's terms that the sign of its being done must have
SOON = timedelta(minutes=30)  # within which a bare "done" or "never mind" is about the last todo
REWOUND = "the prompt was rewound"
MOST_COMPARED = 100  # todos for each term, newest first

_NEW_TICKET = re.compile(r"(?i:created|filed|logged|opened|done)\b[^\n]{0,80}?((?:\b[A-Z]{2,10}-|#|issues/)\d+)")
_UNFINISHED = terms("todo wip draft defer postpone revert stub placeholder prepare plan")
_ANY_WORK = terms("add fix write update create implement deal handle finish done feat chore docs refactor")
_Ending = Literal["done", "superseded"]
_DONE: _Ending = "done"
_ENDING_CUES = frozenset({"called_off", "done", "finished", "reversal", "remind", "no"})
_SPEAKER = frozenset({"i", "ive", "we", "weve", "have", "just", "already"})
_NOT_YET = frozenset({"negation", "promise", "must_do", "remind", "later", "when", "if", "unsure", "bug", "modal"})


class _Todo(NamedTuple):
    id: str
    work: frozenset[str]
    open_at: datetime


def find_changes(
    open_items: Sequence[Known], fresh: Collection[str], sessions: Sequence[Session], reports: Sequence[Evidence]
) -> list[Change]:
    """At most one change for each item. `open_items` are oldest first; the `fresh` ones come from this run."""
    items = [item for item in open_items if item.evidence]
    todos = [item for item in items if item.kind == "todo"]
    by_project: dict[str, list[Known]] = {_project(item): [] for item in items if item.id in fresh}
    for item in items:
        by_project.get(_project(item), []).append(item)
    found = [
        *_rewound(items, sessions),
        *(change for listed in by_project.values() for change in reversals(listed, fresh)),
        *_done(todos, sessions, reports),
        *_ended_in_session(todos, sessions),
    ]
    found.sort(key=lambda change: (change.at, change.status == "repeated"))
    first: dict[str, Change] = {}
    for change in [*found, *_left_behind(todos, sessions)]:
        if change.status == "repeated" and change.by in first:
            continue  # what it repeats had ended by then, or was itself a repeat
        standing, by = (_standing(each, first) for each in (change.id, change.by))
        if standing == change.id or (change.status != "repeated" and change.reason != REWOUND and standing != by):
            first.setdefault(standing, replace(change, id=standing, by=by))
    return list(first.values())


def _standing(item: str, changes: dict[str, Change]) -> str:
    """The id under which an item stands."""
    return changes[item].by if item in changes and changes[item].status == "repeated" else item


def _project(item: Known) -> str:
    return item.project or item.evidence[0].project


def reports_of_work(session: Session) -> list[Evidence]:
    """The sentences in which the person says that something is finished or called off."""
    said = ((turn, sentence) for turn in session.turns for sentence in own_sentences(turn.text))
    return [evidence(session, turn, sentence) for turn, sentence in said if _ending(sentence)]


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
                    yield Change(item.id, "superseded", last.at, REWOUND, by)


def _ended_in_session(todos: list[Known], sessions: Sequence[Session]) -> Iterator[Change]:
    """A todo that the next exchange ends without naming it: "never mind", "done", or the ticket that was asked for."""
    by_id = {session.id: session for session in sessions}
    last = {item.evidence[0].turn: item for item in todos}
    for item in todos:
        said = item.evidence[0]
        turns = [turn for turn in by_id[said.session].turns if turn.at >= said.at][:2] if said.session in by_id else []
        if not turns or turns[0].id != said.turn or item.owner == ASSISTANT:
            continue
        replies = [turns[0].after, *(turn.before for turn in turns[1:])]
        tickets = filter(None, map(_NEW_TICKET.search, replies)) if "ticket" in read(said.quote).classes else iter(())
        if ticket := next(tickets, None):
            yield Change(item.id, "done", said.at, f"filed as {ticket[1]}")
        work = _as_todo(item, None).work
        for turn in (turn for turn in turns if turn.at - said.at <= SOON):
            for sentence in prose(turn.after[:300])[:2]:  # the assistant did it there and then
                if (
                    _ending(sentence) == "done"
                    and key_terms(core(item.text)) <= terms(sentence)
                    and _is_deed(sentence, item)
                ):
                    yield Change(item.id, "done", turn.at, shorten(sentence, 120))
            text = turn.text.partition(said.quote)[2] if turn.id == said.turn else turn.text
            for sentence in own_sentences(text)[:1] if last[said.turn] is item else ():
                if (status := _ending(sentence)) and _work_in(sentence) <= work:
                    yield Change(item.id, status, turn.at, shorten(sentence, 120))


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
    signs = [(each.project, at, sign, _DONE) for each in sessions for at, sign in _signs_of_work(each)]
    signs += [(report.project, report.at, report.quote, _ending(report.quote) or _DONE) for report in reports]
    projects = {sign[0] for sign in signs}
    for item in (item for item in todos if _project(item) in projects):
        todo = _as_todo(item, lists.get(item.evidence[0].session))
        for term in todo.work:
            index[_project(item)].setdefault(term, []).append(todo)
    for project, at, sign, status in (sign for sign in signs if sign[0] in index):
        shown, by_term = _roots(terms(sign)) if status == "done" else _work_in(sign), index[project]
        # A todo must share two terms, so the commonest one need not be looked up.
        sharing = sorted((by_term.get(term, []) for term in sorted(shown)), key=len)[: max(len(shown) - 1, 1)]
        for todo in (todo for listed in sharing for todo in listed[-MOST_COMPARED:]):
            if at > todo.open_at and _shows_done(shown, todo.work):
                yield Change(todo.id, status, at, shorten(sign, 120))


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


def _work_in(sentence: str) -> frozenset[str]:
    """What a "never mind" or a "done" names, if anything."""
    return _roots(key_terms(sentence, _ENDING_CUES)) - terms("reminder todo")


def _is_deed(reply: str, item: Known) -> bool:
    """ "Bumped the version" tells of the deed. "Noted: bump the version" holds the todo's verb as it was."""
    return read(item.text).words[0] not in read(reply).words and not terms(reply) & _UNFINISHED


def _ending(sentence: str) -> _Ending | None:
    """Whether the sentence reports work as done, or calls it off."""
    reading = read(sentence)
    if "called_off" in reading.lead | reading.head and not asks(reading):
        return "superseded"
    if reading.classes & _NOT_YET or asks(reading):
        return None
    words = (word for word in reading.words[reading.body :][:4] if word not in _SPEAKER)
    verb = next(words, "")
    is_past = verb.endswith("ed") and not verb.endswith("eed")
    return "done" if is_past or "finished" in reading.classes or "done" in reading.head else None

"""Describes what one session did on one day."""

from collections.abc import Sequence
from datetime import datetime

from hubtool.agents.session import Session, Signal, Turn
from hubtool.extract.days.quotes import find_quotes
from hubtool.extract.days.topics import find_topics
from hubtool.store.events import Activity
from hubtool.text.words import sentences, shorten

_TRUNKS = ("main", "master", "HEAD")
_LONGEST_STATUS = 240
_LONGEST_TASK = 120


def describe_day(session: Session, turns: Sequence[Turn], until: datetime) -> Activity:
    """`turns` are the session's turns of one local day, in time order."""
    first, last = turns[0], turns[-1]
    so_far = [signal for signal in session.signals if signal.at <= until]
    # An approved plan can open a session, and be carried out before the person says anything.
    opens = first.id == session.turns[0].id
    signals = [signal for signal in so_far if opens or signal.at >= first.at]
    tasks = next((signal.tasks for signal in reversed(so_far) if signal.kind == "tasks"), [])
    topics = find_topics(session, turns, signals)
    return Activity(
        session.id,
        first.at.date(),
        last.project or session.project,
        first.at,
        last.at,
        len(turns),
        last_turn=last.id,
        hours=tuple(sorted({turn.at.hour for turn in turns})),
        topics=tuple(topics),
        quotes=tuple(find_quotes(turns)),
        status=_status(signals, topics),
        branch="" if last.branch in _TRUNKS else last.branch,
        pull_requests=tuple(dict.fromkeys(signal.text for signal in so_far if signal.kind == "pull_request")),
        unfinished=tuple(shorten(task.text, _LONGEST_TASK) for task in tasks if not task.done),
    )


def _status(signals: list[Signal], topics: list[str]) -> str:
    """The latest recap, commit or plan, with the edits made since."""
    edited: set[str] = set()
    for signal in reversed(signals):
        if signal.kind == "edit":
            edited.add(signal.text)
        elif signal.kind == "recap" and signal.text.strip():
            return _recap(signal.text)
        elif signal.kind in ("commit", "plan") and signal.text:
            subject = shorten(signal.text.replace("`", "").removeprefix("Plan: "), _LONGEST_TASK).rstrip(".")
            if signal.kind == "plan":
                return f"{'Carrying out the plan' if edited else 'Planned'}: {subject}."
            return f"Last commit: {subject}{f'; {_files(edited)} edited since' if edited else ''}."
    if topics:
        return f"Working on: {topics[0]}{f' ({_files(edited)} edited)' if edited else ''}."
    return f"{_files(edited)} edited." if edited else ""


def _files(paths: set[str]) -> str:
    return "1 file" if len(paths) == 1 else f"{len(paths)} files"


def _recap(text: str) -> str:
    """A recap ends with the next step. A long one loses its middle."""
    line = " ".join(text[:2000].replace("`", "").split())
    parts = sentences(line)
    if len(line) <= _LONGEST_STATUS or len(parts) < 2:
        return shorten(line, _LONGEST_STATUS)
    ending = shorten(parts[-1], _LONGEST_STATUS // 2)
    return f"{shorten(parts[0], _LONGEST_STATUS - len(ending) - 1)} {ending}"

"""Describes what one session did on one day."""

from collections.abc import Sequence
from datetime import datetime

from hubtool.extract.records import Activity, Quote
from hubtool.logs.records import Session, Turn


def describe_day(session: Session, turns: Sequence[Turn], until: datetime) -> Activity:
    first, last = turns[0], turns[-1]
    signals = [signal for signal in session.signals if signal.at <= until]
    reports = [signal.text for signal in signals if signal.kind in ("recap", "commit") and signal.at >= first.at]
    tasks = next((signal.tasks for signal in reversed(signals) if signal.kind == "tasks"), [])
    short = [turn for turn in turns if 15 <= len(turn.text) <= 200 and "\n" not in turn.text]
    return Activity(
        session.id,
        first.at.date(),
        last.project,
        first.at,
        last.at,
        len(turns),
        last_turn=last.id,
        hours=tuple(sorted({turn.at.hour for turn in turns})),
        topics=(session.title.replace(",", ""),) if session.title else (),
        quotes=tuple(Quote(turn.id, turn.text, 0.5) for turn in short[:3]),
        status=" ".join(reports[-1].split()) if reports else "",
        branch=last.branch,
        pull_requests=tuple(dict.fromkeys(signal.text for signal in signals if signal.kind == "pull_request")),
        unfinished=tuple(task.text for task in tasks if not task.done),
    )

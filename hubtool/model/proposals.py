"""The two steps by hand: a digest now, and an answer to it later."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from hubtool.consolidation.advice import Advice
from hubtool.consolidation.cursor import choose_window
from hubtool.consolidation.run import Request
from hubtool.consolidation.window import Window
from hubtool.hub.location import Hub
from hubtool.logs.records import Session
from hubtool.model.answer import Answer, InvalidAnswer, parse_answer
from hubtool.model.ask import failed
from hubtool.model.digest import Digest
from hubtool.model.review import Review
from hubtool.model.turns import bare_id, short_id
from hubtool.model.usage import Usage
from hubtool.storage import load_record, save_record

NAME = "proposals"


class _Shown(Struct):
    """What the last digest held. The clock and the logs move on before its answer comes."""

    since: datetime
    until: datetime | None  # if one was asked for
    turns: list[str]
    days_left_out: list[date]


def note_digest(hub: Hub, digest: Digest, since: datetime, until: datetime | None) -> None:
    with suppress(OSError):
        save_record(_shown_file(hub), _Shown(since, until, digest.turns, digest.days_left_out), durable=False)


def with_proposals(hub: Hub, request: Request, content: bytes) -> Request:
    """The request, advised by this answer. An answer to the last digest takes that digest's window by default."""
    try:
        answer = parse_answer(content)
    except InvalidAnswer as error:
        advice = failed(Usage(NAME), str(error))
        return replace(request, advisor=lambda *_: advice)
    shown = _digest_answered(hub, answer)

    def advise(sessions: Sequence[Session], window: Window) -> Advice:
        review = Review(hub, sessions, window)
        digest = shown or review.digest()
        left_out = [day for day in digest.days_left_out if window.since.date() <= day <= window.last_day]
        return review.advice(answer, digest.turns, left_out, Usage(NAME))

    since, until = request.since, request.until
    if shown and not since:
        since, until = shown.since, until or shown.until
    if since == choose_window(hub, None, until).since:
        since = None  # the same window, which then also takes in rows that reached the log late
    # The floor spares a quiet day the work, and here the work is done.
    return replace(request, since=since, until=until, min_messages=request.min_messages or 0, advisor=advise)


def _digest_answered(hub: Hub, answer: Answer) -> _Shown | None:
    shown = load_record(_shown_file(hub), _Shown)
    ids = {name for turn in shown.turns for name in (short_id(turn), turn.lower())} if shown else set()
    return None if ids.isdisjoint(map(bare_id, answer.cited)) else shown


def _shown_file(hub: Hub) -> Path:
    return hub.cache_dir / "digest.json"

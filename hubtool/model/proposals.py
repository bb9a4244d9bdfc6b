"""The two steps by hand: a batch's digest now, and an answer to it later."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from hubtool.agents.session import Session
from hubtool.consolidate.advice import Advice
from hubtool.consolidate.run import Request
from hubtool.consolidate.window import Window
from hubtool.hub.location import Hub
from hubtool.machine_config import load_machine_config
from hubtool.model import BY_HAND
from hubtool.model.answer import Answer, InvalidAnswer, parse_answer
from hubtool.model.ask import failed
from hubtool.model.digest import Batch
from hubtool.model.review import Review
from hubtool.model.turns import bare_id, short_id
from hubtool.storage import load_record, save_record


class _Shown(Struct):
    """What the last digest held. The clock and the logs move on before its answer comes."""

    since: datetime
    until: datetime | None  # if one was asked for
    turns: list[str]


def note_digest(hub: Hub, batch: Batch, since: datetime, until: datetime | None) -> None:
    with suppress(OSError):
        save_record(_shown_file(hub), _Shown(since, until, [each.turn.id for each in batch.turns]), durable=False)


def with_proposals(hub: Hub, request: Request, content: bytes) -> Request:
    """The request, advised by this answer. An answer to the last digest takes that digest's window by default."""
    try:
        answer, fault = parse_answer(content), ""
    except InvalidAnswer as error:
        answer, fault = Answer(), str(error)
    shown = load_record(_shown_file(hub), _Shown)
    shown = shown if shown and _answers(answer, shown.turns) else None

    def advise(sessions: Sequence[Session], window: Window) -> Advice:
        review = Review(hub, BY_HAND, request.logs, sessions, window)
        if fault:
            return failed(review, fault)
        if shown:
            seen = [each.turn.id for each in review.turns.all if each.turn.id in shown.turns]
        else:
            seen = [each.turn.id for each in review.batch(load_machine_config(hub.context).model.batch_tokens).turns]
        review.judge(answer, seen if _answers(answer, seen) else ())
        return review.finish()

    since, until = request.since, request.until
    if shown and not since:
        since, until = shown.since, until or shown.until
    # The floor spares a quiet day the work, and here the work is done.
    return replace(request, since=since, until=until, min_messages=request.min_messages or 0, advisor=advise)


def _answers(answer: Answer, turns: Sequence[str]) -> bool:
    """Whether it is an answer to these turns. One that cites none may be to any."""
    ids = {name for turn in turns for name in (short_id(turn), turn.lower())}
    return not answer.cited or not ids.isdisjoint(map(bare_id, answer.cited))


def _shown_file(hub: Hub) -> Path:
    return hub.cache_dir / "digest.json"

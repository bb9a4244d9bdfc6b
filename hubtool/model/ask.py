"""Gets a review its answers: from a model, batch by batch, or from whoever read `hubtool digest`.

Whatever goes wrong, the offline result stands.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.session import Session
from hubtool.consolidate.advice import Advice
from hubtool.consolidate.run import Request
from hubtool.environment import CALL_GUARD
from hubtool.extract.grounding import tidy
from hubtool.extract.window import Window
from hubtool.hub.location import Hub
from hubtool.machine_config import FEWEST_TOKENS, Model
from hubtool.model import BY_HAND, CLAUDE
from hubtool.model.answer import CUT_OFF, Answer, InvalidAnswer, Reply, parse_answer
from hubtool.model.batch import Batch, bare_id, short_id
from hubtool.model.claude import ask_claude
from hubtool.model.review import Review
from hubtool.model.route import NoRoute, scheduled_environment
from hubtool.model.server import ask_server
from hubtool.model.usage import note_call
from hubtool.storage import load_record, save_record
from hubtool.store.ids import short_hash
from hubtool.terminal import counted, progress
from hubtool.text.words import shorten

_WORTH_SPLITTING = 10  # turns; an answer to fewer that is cut off is rambling


class _Shown(Struct):
    """What the last digest held. The clock and the logs move on before its answer comes."""

    since: datetime
    until: datetime | None  # if one was asked for
    turns: list[str]


class _Paid(Struct):
    """An answer that the hub does not have yet. A run that was stopped leaves it, and the next checks it afresh."""

    model: str
    turns: list[str]
    text: str


def identity(model: Model) -> str:
    """Another model, or the same name on another server, has seen nothing yet."""
    return f"{model.name} {model.claude_model if model.name == CLAUDE else short_hash((model.url or '').rstrip('/'))}"


def ask_model(hub: Hub, model: Model, review: Review, *, dry_run: bool, scheduled: bool) -> Advice:
    if hub.context.env.get(CALL_GUARD):
        return _failed(review, f"hubtool was started by its own model call ({CALL_GUARD} is set)")
    unsaved, waiting = hub.cache_dir / "answers.json", {each.turn.id for each in review.waiting}
    review.advice.state_files[unsaved] = None
    paid = [
        each
        for each in load_record(unsaved, list[_Paid]) or ()
        if each.model == review.model
        and waiting.issuperset(each.turns)
        and not _judge(review, each.text.encode(), each.turns)
    ]
    if not waiting:
        return Advice(state_files=review.finish().state_files)
    try:
        env: Mapping[str, str] = scheduled_environment(hub.context, model) if scheduled else hub.context.env
    except NoRoute as error:
        return _failed(review, str(error))

    ask, budget = ask_claude if model.name == CLAUDE else ask_server, model.budget_tokens
    with progress(f"Asking {model.name}", len(review.waiting)) as advance:
        while review.waiting:
            batch = review.batch(max(min(model.batch_tokens, budget), FEWEST_TOKENS))
            if batch.tokens > budget:
                return _out_of(review, "budget_tokens")
            reply = ask(model, batch.text, env)
            review.usage.add(reply)
            budget -= max(batch.tokens, reply.input_tokens or 0) if reply.input_tokens or not reply.error else 0
            seen = [each.turn.id for each in batch.turns]
            reply = reply._replace(error=reply.error or _judge(review, reply.content, seen))
            note_call(hub, batch.tokens, reply)
            if smaller := _smaller_batch(batch, reply):
                review.warn(f"{reply.error}, so the batches were made smaller (batch_tokens under [model] sets that)")
                model = replace(model, batch_tokens=smaller)
            elif reply.error:
                return _failed(review, reply.error, batch if reply.content else None)
            else:
                advance(len(batch.turns))
                paid.append(_Paid(review.model, seen, reply.content.decode()))
                if not dry_run:
                    with suppress(OSError):
                        save_record(unsaved, paid)
            if reply.cost_usd and review.waiting:
                model = replace(model, max_cost_usd=round(model.max_cost_usd - reply.cost_usd, 6))
                if model.max_cost_usd < reply.cost_usd:
                    return _out_of(review, "max_cost_usd")
    return review.finish()


def note_digest(hub: Hub, batch: Batch, since: datetime, until: datetime | None) -> None:
    with suppress(OSError):
        save_record(_shown_file(hub), _Shown(since, until, [each.turn.id for each in batch.turns]), durable=False)


def with_proposals(hub: Hub, request: Request, content: bytes) -> Request:
    """The request, advised by this answer. An answer to the last digest takes that digest's window by default."""
    answer, shown = Answer(), load_record(_shown_file(hub), _Shown)
    with suppress(InvalidAnswer):
        answer = parse_answer(content)
    shown = shown if shown and _answers(answer, shown.turns) else None

    def advise(sessions: Sequence[Session], window: Window) -> Advice:
        review = Review(hub, BY_HAND, request.logs, sessions, window)
        batch = [each for each in review.turns.all if each.turn.id in shown.turns] if shown else review.batch().turns
        seen = [each.turn.id for each in batch]
        fault = _judge(review, content, seen if _answers(answer, seen) else ())
        return _failed(review, fault) if fault else review.finish()

    since, until = request.since, request.until
    if shown and not since:
        since, until = shown.since, until or shown.until
    # The floor spares a quiet day the work, and here the work is done.
    return dataclasses.replace(
        request, since=since, until=until, min_messages=request.min_messages or 0, advisor=advise
    )


def _answers(answer: Answer, turns: Sequence[str]) -> bool:
    """Whether it is an answer to these turns. One that cites none may be to any."""
    ids = {name for turn in turns for name in (short_id(turn), turn.lower())}
    return not answer.cited or not ids.isdisjoint(map(bare_id, answer.cited))


def _shown_file(hub: Hub) -> Path:
    return hub.cache_dir / "digest.json"


def _judge(review: Review, content: bytes, turns: Sequence[str]) -> str:
    """Adopts the answer to a batch of these turns, or says why it is of no use."""
    try:
        review.judge(parse_answer(content), turns)
    except InvalidAnswer as error:
        return str(error)
    return ""


def _smaller_batch(batch: Batch, reply: Reply) -> int | None:
    """The size to try next, if the batch was too much for the model and can shrink."""
    is_cut_off = reply.error == CUT_OFF and len(batch.turns) >= _WORTH_SPLITTING
    fits = reply.fits or (batch.tokens // 2 if is_cut_off else None)
    return max(min(fits, batch.tokens * 3 // 4), FEWEST_TOKENS) if fits and batch.tokens > FEWEST_TOKENS else None


def _out_of(review: Review, setting: str) -> Advice:
    left = counted(len(review.waiting), "message")
    review.warn(f"the model's budget is spent ({setting} under [model]). The next run goes on with the last {left}.")
    return review.finish()


def _failed(review: Review, cause: str, given_up: Batch | None = None) -> Advice:
    """A batch that got a useless answer is `given_up`, so that later runs do not pay for it again and again."""
    review.usage.error = cause = shorten(tidy(cause), 300).rstrip(".")
    if review.usage.batches:
        review.warn(f"the model stopped early: {cause}. The rest has the offline result.")
    else:
        review.warn(f"the model was not used: {cause}. This is the offline result.")
    return review.finish({each.turn.id for each in given_up.turns} if given_up else ())

"""Gets the answers: from a model, batch by batch, or from whoever read `hubtool digest`.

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
from hubtool.model.judge import Judge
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


def ask_model(hub: Hub, model: Model, judge: Judge, *, dry_run: bool, scheduled: bool) -> Advice:
    if hub.context.env.get(CALL_GUARD):
        return _failed(judge, f"hubtool was started by its own model call ({CALL_GUARD} is set)")
    unsaved, waiting = hub.cache_dir / "answers.json", {each.turn.id for each in judge.waiting}
    judge.advice.state_files[unsaved] = None
    paid = [
        each
        for each in load_record(unsaved, list[_Paid]) or ()
        if each.model == judge.model
        and waiting.issuperset(each.turns)
        and not judge.adopt(each.text.encode(), each.turns)
    ]
    if not waiting:
        return Advice(state_files=judge.finish().state_files)
    try:
        env: Mapping[str, str] = scheduled_environment(hub.context, model) if scheduled else hub.context.env
    except NoRoute as error:
        return _failed(judge, str(error))

    ask, budget = ask_claude if model.name == CLAUDE else ask_server, model.budget_tokens
    with progress(f"Asking {model.name}", len(judge.waiting)) as advance:
        while judge.waiting:
            batch = judge.batch(max(min(model.batch_tokens, budget), FEWEST_TOKENS))
            if batch.tokens > budget:
                return _out_of(judge, "budget_tokens")
            reply = ask(model, batch.text, env)
            judge.usage.add(reply)
            budget -= max(batch.tokens, reply.input_tokens or 0) if reply.input_tokens or not reply.error else 0
            seen = [each.turn.id for each in batch.turns]
            reply = reply._replace(error=reply.error or judge.adopt(reply.content, seen))
            note_call(hub, batch.tokens, reply)
            if smaller := _smaller_batch(batch, reply):
                judge.warn(f"{reply.error}, so the batches were made smaller (batch_tokens under [model] sets that)")
                model = replace(model, batch_tokens=smaller)
            elif reply.error:
                return _failed(judge, reply.error, batch if reply.content else None)
            else:
                advance(len(batch.turns))
                paid.append(_Paid(judge.model, seen, reply.content.decode()))
                if not dry_run:
                    with suppress(OSError):
                        save_record(unsaved, paid)
            if reply.cost_usd and judge.waiting:
                model = replace(model, max_cost_usd=round(model.max_cost_usd - reply.cost_usd, 6))
                if model.max_cost_usd < reply.cost_usd:
                    return _out_of(judge, "max_cost_usd")
    return judge.finish()


def note_digest(hub: Hub, batch: Batch, since: datetime, until: datetime | None) -> None:
    with suppress(OSError):
        save_record(_shown_file(hub), _Shown(since, until, [each.turn.id for each in batch.turns]), durable=False)


def with_answer(hub: Hub, request: Request, content: bytes) -> Request:
    """The request, advised by this answer. An answer to the last digest takes that digest's window by default."""
    answer, shown = Answer(), load_record(_shown_file(hub), _Shown)
    with suppress(InvalidAnswer):
        answer = parse_answer(content)
    shown = shown if shown and _answers(answer, shown.turns) else None

    def advise(sessions: Sequence[Session], window: Window) -> Advice:
        judge = Judge(hub, BY_HAND, request.logs, sessions, window)
        batch = [each for each in judge.turns.all if each.turn.id in shown.turns] if shown else judge.batch().turns
        seen = [each.turn.id for each in batch]
        fault = judge.adopt(content, seen if _answers(answer, seen) else ())
        return _failed(judge, fault) if fault else judge.finish()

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


def _smaller_batch(batch: Batch, reply: Reply) -> int | None:
    """The size to try next, if the batch was too much for the model and can shrink."""
    is_cut_off = reply.error == CUT_OFF and len(batch.turns) >= _WORTH_SPLITTING
    fits = reply.fits or (batch.tokens // 2 if is_cut_off else None)
    return max(min(fits, batch.tokens * 3 // 4), FEWEST_TOKENS) if fits and batch.tokens > FEWEST_TOKENS else None


def _out_of(judge: Judge, setting: str) -> Advice:
    left = counted(len(judge.waiting), "message")
    judge.warn(f"the model's budget is spent ({setting} under [model]). The next run goes on with the last {left}.")
    return judge.finish()


def _failed(judge: Judge, cause: str, given_up: Batch | None = None) -> Advice:
    """A batch that got a useless answer is `given_up`, so that later runs do not pay for it again and again."""
    judge.usage.error = cause = shorten(tidy(cause), 300).rstrip(".")
    if judge.usage.batches:
        judge.warn(f"the model stopped early: {cause}. The rest has the offline result.")
    else:
        judge.warn(f"the model was not used: {cause}. This is the offline result.")
    return judge.finish({each.turn.id for each in given_up.turns} if given_up else ())

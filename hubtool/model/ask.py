"""Asks a model about a window, batch by batch, within the budget. Whatever goes wrong, the offline result stands."""

from contextlib import suppress

from msgspec.structs import replace

from hubtool.consolidate.advice import Advice, Judgement
from hubtool.context import CALL_GUARD
from hubtool.hub.location import Hub
from hubtool.machine_config import FEWEST_TOKENS, Model
from hubtool.model import CLAUDE
from hubtool.model.answer import InvalidAnswer, parse_answer
from hubtool.model.claude import ask_claude
from hubtool.model.digest import Batch
from hubtool.model.grounding import tidy
from hubtool.model.reply import CUT_OFF, Reply
from hubtool.model.review import Review
from hubtool.model.server import ask_server
from hubtool.model.spending import note_call
from hubtool.storage import load_record, save_record
from hubtool.store.ids import short_hash
from hubtool.terminal import counted, progress
from hubtool.text.words import shorten

_WORTH_SPLITTING = 10  # turns; an answer to fewer that is cut off is rambling


def identity(model: Model) -> str:
    """Another model, or the same name on another server, has seen nothing yet."""
    return f"{model.name} {model.claude_model if model.name == CLAUDE else short_hash((model.url or '').rstrip('/'))}"


def ask_model(hub: Hub, model: Model, review: Review, *, dry_run: bool) -> Advice:
    if hub.context.env.get(CALL_GUARD):
        return failed(review, f"hubtool was started by its own model call ({CALL_GUARD} is set)")
    unsaved = hub.cache_dir / "answers.json"  # paid for by a run that was stopped before it wrote the hub
    for judgement in load_record(unsaved, list[Judgement]) or ():
        review.adopt(judgement)
    review.advice.state_files[unsaved] = None
    if not review.waiting and not review.advice.judgements:
        return Advice(state_files=review.finish().state_files)

    ask, budget = ask_claude if model.name == CLAUDE else ask_server, model.budget_tokens
    with progress(f"Asking {model.name}", len(review.waiting)) as advance:
        while review.waiting:
            batch = review.batch(max(min(model.batch_tokens, budget), FEWEST_TOKENS))
            if batch.tokens > budget:
                return _out_of(review, "budget_tokens")
            reply = ask(model, batch.text, hub.context.env)
            review.usage.add(reply)
            budget -= max(batch.tokens, reply.input_tokens or 0) if reply.input_tokens or not reply.error else 0
            reply = _judged(review, batch, reply)
            note_call(hub, batch.tokens, reply)
            if smaller := _smaller_batch(batch, reply):
                review.warn(f"{reply.error}, so the batches were made smaller (batch_tokens under [model] sets that)")
                model = replace(model, batch_tokens=smaller)
            elif reply.error:
                return failed(review, reply.error, batch if reply.content else None)
            else:
                advance(len(batch.turns))
                if not dry_run:
                    with suppress(OSError):
                        save_record(unsaved, review.advice.judgements)
            if reply.cost_usd and review.waiting:
                model = replace(model, max_cost_usd=round(model.max_cost_usd - reply.cost_usd, 6))
                if model.max_cost_usd < reply.cost_usd:
                    return _out_of(review, "max_cost_usd")
    return review.finish()


def _judged(review: Review, batch: Batch, reply: Reply) -> Reply:
    """The reply, with an error if its answer could not be used."""
    try:
        if not reply.error:
            review.judge(parse_answer(reply.content), [each.turn.id for each in batch.turns])
    except InvalidAnswer as error:
        return reply._replace(error=str(error))
    return reply


def _smaller_batch(batch: Batch, reply: Reply) -> int | None:
    """The size to try next, if the batch was too much for the model and can shrink."""
    is_cut_off = reply.error == CUT_OFF and len(batch.turns) >= _WORTH_SPLITTING
    fits = reply.fits or (batch.tokens // 2 if is_cut_off else None)
    return max(min(fits, batch.tokens * 3 // 4), FEWEST_TOKENS) if fits and batch.tokens > FEWEST_TOKENS else None


def _out_of(review: Review, setting: str) -> Advice:
    left = counted(len(review.waiting), "message")
    review.warn(f"the model's budget is spent ({setting} under [model]). The next run goes on with the last {left}.")
    return review.finish()


def failed(review: Review, cause: str, given_up: Batch | None = None) -> Advice:
    """A batch that got a useless answer is `given_up`, so that later runs do not pay for it again and again."""
    review.usage.error = cause = shorten(tidy(cause), 300).rstrip(".")
    if review.usage.batches:
        review.warn(f"the model stopped early: {cause}. The rest has the offline result.")
    else:
        review.warn(f"the model was not used: {cause}. This is the offline result.")
    return review.finish({each.turn.id for each in given_up.turns} if given_up else ())

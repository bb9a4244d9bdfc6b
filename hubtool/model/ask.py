"""Asks a model about a window. Whatever goes wrong, the run goes on offline."""

from collections.abc import Sequence

import msgspec

from hubtool.consolidation.advice import Advice
from hubtool.consolidation.window import Window
from hubtool.context import CALL_GUARD
from hubtool.hub.location import Hub
from hubtool.logs.records import Session
from hubtool.machine_config import Model
from hubtool.model import CLAUDE
from hubtool.model.answer import InvalidAnswer, parse_answer
from hubtool.model.claude import ask_claude
from hubtool.model.grounding import tidy
from hubtool.model.review import Review
from hubtool.model.server import ask_server
from hubtool.model.usage import Usage
from hubtool.text.words import shorten


def ask_model(hub: Hub, model: Model, sessions: Sequence[Session], window: Window) -> Advice:
    name = model.name or ""
    if hub.context.env.get(CALL_GUARD):
        return failed(Usage(name), f"hubtool was started by its own model call ({CALL_GUARD} is set)")
    review = Review(hub, sessions, window)
    digest = review.digest()
    if not digest.turns:
        return Advice()
    ask = ask_claude if name == CLAUDE else ask_server
    reply = ask(model, digest.text, hub.context.env)
    usage = Usage(name, None, reply.input_tokens, reply.output_tokens, reply.cost_usd)
    if reply.error:
        return failed(usage, reply.error)
    try:
        return review.advice(parse_answer(reply.content), digest.turns, digest.days_left_out, usage)
    except InvalidAnswer as error:
        return failed(usage, str(error))


def failed(usage: Usage, cause: str) -> Advice:
    usage.error = shorten(tidy(cause), 300).rstrip(".")
    warning = f"the model was not used: {usage.error}. This is the offline result."
    return Advice(warnings=[warning], usage=msgspec.to_builtins(usage))

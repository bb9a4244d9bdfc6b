"""What a model did and cost, for the report."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from hubtool.model.reply import Reply
from hubtool.terminal import counted

Cause = Literal[
    "malformed",
    "unknown_turn",
    "quote_not_found",
    "quote_not_theirs",
    "short_quote",
    "ungrounded",
    "already_remembered",
    "duplicate",
    "over_limit",
    "unknown_pattern",
    "unknown_memory",
    "unrelated",
    "said_once",
]


class Dropped(Exception):
    """An entry of an answer failed a check."""

    def __init__(self, cause: Cause) -> None:
        self.cause = cause


class Usage(Struct):
    """The report's `model`. Tokens and cost are None where they are not known."""

    name: str
    error: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    items: int = 0
    topics: int = 0
    patterns: int = 0
    replaced_by_quote: int = 0
    dropped: int = 0
    dropped_by_cause: dict[Cause, int] = {}
    days_left_out: list[str] = []  # those with a message that waits
    batches: int = 0  # that were answered
    messages_left: int = 0
    wordings: int = 0  # of learnings and records
    reworded: int = 0
    rekinded: int = 0
    withdrawn: int = 0

    def add(self, reply: Reply) -> None:
        if reply.input_tokens is not None:
            self.input_tokens = (self.input_tokens or 0) + reply.input_tokens
            self.output_tokens = (self.output_tokens or 0) + (reply.output_tokens or 0)
        if reply.cost_usd is not None:
            self.cost_usd = (self.cost_usd or 0) + reply.cost_usd

    def drop(self, cause: Cause, count: int = 1) -> None:
        if count:
            self.dropped += count
            self.dropped_by_cause[cause] = self.dropped_by_cause.get(cause, 0) + count


def describe_usage(reported: dict[str, Any]) -> str:
    usage = msgspec.convert(reported, Usage)
    spent = []
    if usage.input_tokens is not None:
        cost = "cost not reported" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
        spent = [f"{usage.input_tokens:,} tokens in, {usage.output_tokens or 0:,} out, {cost}."]
    if usage.error and not usage.batches:
        return " ".join([f"Model ({usage.name}):", *spent, "No usable answer, so the result is the offline one."])
    kept = f"{counted(usage.items, 'item')}, {counted(usage.topics, 'topic')}, {counted(usage.patterns, 'pattern')}"
    causes = ", ".join(f"{count} {cause.replace('_', ' ')}" for cause, count in usage.dropped_by_cause.items())
    dropped = f"Dropped {usage.dropped}: {causes}." if causes else "Dropped none."
    parts = [f"Model ({usage.name}):", *spent, f"Kept {kept}.", dropped]
    if usage.reworded or usage.rekinded or usage.withdrawn:
        parts.append(
            f"Lines reworded: {usage.reworded}; of another kind: {usage.rekinded}; withdrawn: {usage.withdrawn}."
        )
    if usage.messages_left:
        parts.append(f"Left for the next batch: {counted(usage.messages_left, 'message')}.")
    return " ".join(parts)

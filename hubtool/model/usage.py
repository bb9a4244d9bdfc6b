"""What a model did and cost: in one run, for the report, and in all on this machine. `undo` takes none of it back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hubtool.consolidate.advice import Backlog, backlog_file
from hubtool.extract.citations import Dropped
from hubtool.hub.location import Hub
from hubtool.model.answer import Reply
from hubtool.storage import load_record, save_record
from hubtool.terminal import counted
from hubtool.text.words import shorten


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
    dropped_by_cause: dict[str, int] = {}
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

    def drop(self, cause: str, count: int = 1) -> None:
        if count:
            self.dropped += count
            self.dropped_by_cause[cause] = self.dropped_by_cause.get(cause, 0) + count

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Counts an entry that fails a check, and goes on to the next."""
        try:
            yield
        except Dropped as dropped:
            self.drop(dropped.cause)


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


class Use(Struct):
    calls: int = 0
    input_tokens: int = 0  # estimated, for an answer that came without a count
    output_tokens: int = 0
    cost_usd: float | None = None  # as far as it was reported
    first_day: date | None = None
    last_day: date | None = None
    last_error: str = ""  # of the last call
    messages_left: int = 0


def model_use(hub: Hub) -> Use:
    use, backlog = load_record(_file(hub), Use) or Use(), load_record(backlog_file(hub), Backlog)
    use.messages_left = len(backlog.turns) if backlog else 0
    return use


def note_call(hub: Hub, estimate: int, reply: Reply) -> None:
    use = load_record(_file(hub), Use) or Use()
    use.calls += 1
    use.input_tokens += reply.input_tokens or (estimate if reply.content else 0)
    use.output_tokens += reply.output_tokens or 0
    if reply.cost_usd is not None:
        use.cost_usd = (use.cost_usd or 0) + reply.cost_usd
    use.first_day, use.last_day = use.first_day or hub.context.today, hub.context.today
    use.last_error = shorten(reply.error.partition(": ")[0], 120)  # what follows is the server's, and may quote a turn
    with suppress(OSError):
        save_record(_file(hub), use, durable=False)


def describe_use(use: Use) -> str:
    if not use.calls:
        return "Nothing has been sent to a model."
    cost = "cost not reported" if use.cost_usd is None else f"${use.cost_usd:.2f}"
    tokens = f"{use.input_tokens:,} tokens in, {use.output_tokens:,} out"
    parts = [f"{counted(use.calls, 'model call')} since {use.first_day}: {tokens}, {cost}."]
    if use.messages_left:
        parts.append(f"Waiting for the model: {counted(use.messages_left, 'message')}.")
    if use.last_error:
        parts.append(f"The last call, on {use.last_day}, failed: {use.last_error}.")
    return " ".join(parts)


def _file(hub: Hub) -> Path:
    return hub.state_dir / "model-use.json"

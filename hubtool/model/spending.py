"""What models have been sent from this machine, and what that cost. `undo` takes none of it back."""

from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec import Struct

from hubtool.consolidate.advice import Backlog, backlog_file
from hubtool.hub.location import Hub
from hubtool.model.reply import Reply
from hubtool.storage import load_record, save_record
from hubtool.terminal import counted
from hubtool.text.words import shorten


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

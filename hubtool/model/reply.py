"""What one call of a model gives back."""

from typing import NamedTuple


class Reply(NamedTuple):
    content: bytes = b""
    error: str = ""  # why there is no answer; a failed call can still have cost something
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    fits: int | None = None  # if the prompt was too long for the model, about how many tokens would do


CUT_OFF = "the answer was cut off at the output limit"


def timed_out(seconds: float) -> Reply:
    return Reply(error=f"no answer within {seconds:g} seconds (timeout_seconds under [model] sets the timeout)")

"""One line of what `doctor` reports."""

from datetime import datetime
from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "error"]  # a warning: not set up, or late; an error: broken
    detail: str
    fix: str = ""


def when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def failed(name: str, error: Exception) -> Check:
    """hubtool's errors give the cause, and then the fix as their last sentence."""
    cause, stop, fix = str(error).rpartition(". ")
    return Check(name, "error", f"{cause}.", fix) if stop else Check(name, "error", fix, "Mend that.")

"""The stretch of time that a run covers, and whether enough was said in it."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from hubtool.logs.records import Turn

LONGEST_WAIT_DAYS = 7  # for turns that quiet runs have passed over


class Window(NamedTuple):
    since: datetime
    until: datetime  # not part of the window
    automatic: bool = False  # its start came from the cursor
    reread_from: datetime | None = None  # a little before `since`, for rows that reached the log late

    @property
    def days(self) -> int:
        return max(1, int((self.until - self.since) / timedelta(days=1) + 0.5))

    @property
    def last_day(self) -> date:
        return max(self.since, self.until - timedelta(microseconds=1)).astimezone().date()

    def holds(self, at: datetime) -> bool:
        return self.since <= at < self.until

    def reads(self, at: datetime) -> bool:
        return (self.reread_from or self.since) <= at < self.until


class Floor(NamedTuple):
    messages: int  # in the window
    needed: int
    is_met: bool


def measure_floor(window: Window, turns: Sequence[Turn], per_day: int) -> Floor:
    """`turns` must reach back to the start of the window's first day, which counts with all its messages."""
    inside = [turn.at.date() for turn in turns if window.holds(turn.at)]
    in_all = Counter(turn.at.date() for turn in turns if turn.at < window.until)
    has_busy_day = any(in_all[day] >= per_day for day in {*inside, window.last_day})
    has_waited = window.automatic and bool(inside) and (window.last_day - min(inside)).days >= LONGEST_WAIT_DAYS
    needed = per_day * window.days
    return Floor(len(inside), needed, len(inside) >= needed or has_busy_day or has_waited)

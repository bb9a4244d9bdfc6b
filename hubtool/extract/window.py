"""The stretch of time that a run covers, and whether enough was said in it."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple

from hubtool.agents.session import Turn

LONGEST_WAIT_DAYS = 7  # for turns that quiet runs have passed over


class Window(NamedTuple):
    since: datetime
    until: datetime  # not part of the window
    unread: frozenset[str] | None = None  # its turns, if no start was asked for

    @property
    def automatic(self) -> bool:
        return self.unread is not None

    @property
    def days(self) -> int:
        return max(1, int((self.until - self.since) / timedelta(days=1) + 0.5))

    @property
    def last_day(self) -> date:
        return max(self.since, self.until - timedelta(microseconds=1)).astimezone().date()

    def holds(self, at: datetime) -> bool:
        return self.since <= at < self.until

    def takes(self, turn: Turn) -> bool:
        return self.holds(turn.at) if self.unread is None else turn.id in self.unread


class Floor(NamedTuple):
    messages: int  # in the window
    needed: int
    is_met: bool


def measure_floor(window: Window, turns: Sequence[Turn], by_day: Mapping[date, int], per_day: int) -> Floor:
    """`turns` are the window's, and `by_day` counts whole days."""
    inside = [turn.at.date() for turn in turns]
    has_busy_day = any(by_day.get(day, 0) >= per_day for day in {*inside, window.last_day})
    has_waited = window.automatic and bool(inside) and (window.last_day - min(inside)).days >= LONGEST_WAIT_DAYS
    needed = per_day * window.days
    return Floor(len(inside), needed, len(inside) >= needed or has_busy_day or has_waited)

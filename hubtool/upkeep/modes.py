"""Which heartbeat it is time for."""

from datetime import datetime
from typing import Literal, get_args

from hubtool.config import Heartbeat, Weekday

Mode = Literal["QUIET", "WEEKLY", "END-OF-DAY", "WORK-HOURS"]


def mode_at(now: datetime, settings: Heartbeat) -> Mode:
    """By the local wall clock. Hours that end before they start run past midnight, and belong to their first day."""
    start = _minutes(settings.start)

    def into_day(minutes: int) -> int:
        return minutes - start if minutes >= start else minutes - start + 24 * 60

    minutes = now.hour * 60 + now.minute
    weekday = get_args(Weekday)[(now.weekday() - (minutes < start)) % 7]
    if weekday not in settings.days or into_day(minutes) >= into_day(_minutes(settings.end)):
        return "QUIET"
    if into_day(minutes) < into_day(_minutes(settings.digest)):
        return "WORK-HOURS"
    return "WEEKLY" if weekday == settings.weekly else "END-OF-DAY"


def _minutes(time_of_day: str) -> int:
    hours, _, minutes = time_of_day.partition(":")
    return int(hours) * 60 + int(minutes)

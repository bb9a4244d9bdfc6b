"""Patterns in when the person works: steady hours, and projects that have gone quiet with work open."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from hubtool.extract.found import Known, Recurrence
from hubtool.store.events import Activity, Evidence

_FEWEST = 3  # nothing is surfaced from two data points
_QUIET_DAYS = 7
_ABANDONED_DAYS = 90  # after this, the silence is no news
_RECENT_DAYS = 28  # hours are judged on this many days, so that they can change
_FEWEST_STEADY_DAYS = 5
_STEADY_SHARE = 0.8  # of all active hours, and of all active days
_LONGEST_STRETCH = 10  # hours


def find_rhythms(activities: Sequence[Activity], open_todos: Sequence[Known], today: date) -> list[Recurrence]:
    """The `hours` and `stalled` patterns that hold today."""
    ordered = sorted(activities, key=lambda activity: activity.last)
    recent = [activity for activity in ordered if (today - activity.day).days < _RECENT_DAYS]
    return _steady_hours(recent) + _stalled(ordered, open_todos, today)


def _steady_hours(activities: list[Activity]) -> list[Recurrence]:
    """The shortest stretch of the clock that holds most of the work, on most days."""
    worked = {(activity.day, hour) for activity in activities for hour in activity.hours}
    days = {day for day, _ in worked}
    if len(days) < _FEWEST_STEADY_DAYS:
        return []
    tally = Counter(hour for _, hour in worked)
    for length in range(1, _LONGEST_STRETCH + 1):
        stretches = [[(start + step) % 24 for step in range(length)] for start in range(24)]
        best = max(stretches, key=lambda stretch: sum(tally[hour] for hour in stretch))
        supporting = _each_day([activity for activity in activities if set(activity.hours) & set(best)])
        holds_the_work = sum(tally[hour] for hour in best) >= _STEADY_SHARE * len(worked)
        if holds_the_work and len(supporting) >= _STEADY_SHARE * len(days):
            name = f"Usually active between {best[0]:02}:00 and {(best[-1] + 1) % 24:02}:00"
            return [Recurrence("hours", "hours", name, supporting)]
    return []


def _stalled(activities: list[Activity], open_todos: Sequence[Known], today: date) -> list[Recurrence]:
    by_project: dict[str, list[Activity]] = {}
    for activity in activities:
        by_project.setdefault(activity.project, []).append(activity)
    with_todos = {todo.project for todo in open_todos}
    found = []
    for project, history in by_project.items():
        last, days = history[-1], _each_day(history)
        has_open_work = project in with_todos or bool(last.unfinished)
        was_worked_on = sum(activity.messages for activity in history) >= _FEWEST
        if project and has_open_work and was_worked_on and _QUIET_DAYS < (today - last.day).days <= _ABANDONED_DAYS:
            name = f"{project} has open work and no activity since {last.day}"
            found.append(Recurrence("stalled", project, name, days[-_FEWEST:]))
    return found


def _each_day(activities: list[Activity]) -> tuple[Evidence, ...]:
    """One piece of evidence for each day: its last turn."""
    latest = {activity.day: activity for activity in activities}.values()
    return tuple(Evidence(last.last_turn, last.last, last.project, "", last.session) for last in latest)

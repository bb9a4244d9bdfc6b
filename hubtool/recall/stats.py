"""Counts of the memories, what they have done, and the hours in which the person works."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct

from hubtool.hub.location import Hub
from hubtool.hub.transaction import read_hub
from hubtool.recall.stats_effect import Recalled, Tally, broken, describe_effect, recalled, repeated, standing_rules
from hubtool.store.state import Memory
from hubtool.terminal import counted

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_SHADES = "░▒▓█"  # these need no colour, so the map reads the same in a pipe
_MOST_PROJECTS = 15


class Stats(Struct):
    memories: int
    by_kind: dict[str, int]
    by_status: dict[str, int]
    by_project: dict[str, int]
    sessions: int
    messages: int
    first_day: date | None
    last_day: date | None
    hours: dict[str, list[int]]  # for each weekday and hour, on how many days the person spoke then
    recalled: Recalled
    repeated: list[Tally]
    broken: list[Tally]


def stats(hub: Hub, logs: Sequence[Path] = ()) -> Stats:
    state = read_hub(hub).memories
    memories, activities = state.by_id.values(), state.activities.values()
    spoken = {(activity.day, hour) for activity in activities for hour in activity.hours}
    cells = Counter((day.weekday(), hour) for day, hour in spoken)
    rules = standing_rules(state)
    return Stats(
        memories=len(memories),
        by_kind=_tally(memory.kind for memory in memories),
        by_status=_tally(memory.status for memory in memories),
        by_project=_tally(map(_project, memories)),
        sessions=len({activity.session for activity in activities}),
        messages=sum(activity.messages for activity in activities),
        first_day=min((activity.day for activity in activities), default=None),
        last_day=max((activity.day for activity in activities), default=None),
        hours={name: [cells[weekday, hour] for hour in range(24)] for weekday, name in enumerate(WEEKDAYS)},
        recalled=recalled(hub, state),
        repeated=repeated(rules),
        broken=broken(hub, state, rules, logs),
    )


def describe(found: Stats) -> str:
    if not found.memories and not found.sessions:
        return "No memories yet. `hubtool consolidate` reads your logs."
    total = counted(found.memories, "memory", "memories")
    if found.sessions:
        days = f"{found.first_day} to {found.last_day}" if found.first_day != found.last_day else found.first_day
        total += f" from {counted(found.messages, 'message')} in {counted(found.sessions, 'session')}, {days}"
    tables = {"By kind": found.by_kind, "By status": found.by_status, "By project": found.by_project}
    parts = [[total], *describe_effect(found.recalled, found.repeated, found.broken)]
    parts += [[title, *_table(counts)] for title, counts in tables.items() if counts]
    if any(map(any, found.hours.values())):
        parts.append(["When you work", *_heat_map(found.hours)])
    return "\n\n".join("\n".join(lines) for lines in parts)


def _tally(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])))


def _project(memory: Memory) -> str:
    return memory.project or ("(several)" if memory.projects else "(none)")


def _table(counts: dict[str, int]) -> Iterator[str]:
    """The number comes first, so that names in any script leave it aligned."""
    rows = list(counts.items())
    if len(rest := rows[_MOST_PROJECTS:]) > 1:
        rows[_MOST_PROJECTS:] = [(f"in {len(rest)} more", sum(count for _, count in rest))]
    return (f"{count:>7,}  {name}" for name, count in rows)


def _heat_map(hours: dict[str, list[int]]) -> Iterator[str]:
    most = max(map(max, hours.values()))
    shades = {days: _SHADES[-(-days * len(_SHADES) // most) - 1] * 2 for days in range(1, most + 1)}
    yield "       " + "".join(f"{hour:02}    " for hour in range(0, 24, 3)).rstrip()
    for weekday, row in hours.items():
        yield f"  {weekday}  " + "".join(shades.get(days, "· ") for days in row).rstrip()
    ranges: dict[str, list[int]] = {}
    for days, shade in shades.items():
        ranges.setdefault(shade, []).append(days)
    key = (f"{shade} {days[0]}" + (f"–{days[-1]}" if days[1:] else "") for shade, days in ranges.items())
    yield f"  Days with a message in that hour:  {'  '.join(key)}"

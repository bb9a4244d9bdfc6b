"""Counts of the memories, what they have done, and the hours in which the person works."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct

from hubtool.agents.discover import NoLogs
from hubtool.editing.transaction import read_hub
from hubtool.extract.bans import bans_of, broken_rules
from hubtool.hub.location import Hub
from hubtool.hub.projects import stored_projects
from hubtool.hub.sources import hub_logs, read_sessions
from hubtool.kinds.trust import Noted, ground, standing
from hubtool.recall.told import KEPT_DAYS, told_lately
from hubtool.store.state import Memories, Memory
from hubtool.terminal import counted
from hubtool.text.words import shorten

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_SHADES = "░▒▓█"  # these need no colour, so the map reads the same in a pipe
_MOST_PROJECTS = 15
_MOST_SHOWN = 8
_OCCASIONS = {
    "session-start": "in the brief",
    "subagent-start": "to a subagent",
    "prompt": "on a prompt",
    "tool": "before a forbidden command",
    "tool-failed": "after a known error",
}


class Tally(Struct):
    id: str
    text: str
    project: str
    times: int
    last: date
    pinned: bool


class Recalled(Struct):
    days: int  # that this goes back, on this machine
    sessions: int
    by_hook: dict[str, int]  # memories and passages told
    memories: list[Tally]  # by the number of sessions that were told


class Stats(Struct):
    memories: int
    by_kind: dict[str, int]
    by_status: dict[str, int]
    by_project: dict[str, int]
    by_ground: dict[str, int]  # of the open ones
    noted: int  # rules that the agent worded in the session
    summary: str
    sessions: int
    messages: int
    first_day: date | None
    last_day: date | None
    hours: dict[str, list[int]]  # for each weekday and hour, on how many days the person spoke then
    recalled: Recalled
    repeated: list[Tally]
    broken: list[Tally]


def summary(memories: Memories) -> str:
    """What the hub holds, in the words of every command that says so. What was forgotten does not count."""
    kinds = _counts("pattern" if memory.is_pattern else memory.kind for memory in _kept(memories))
    total = counted(sum(kinds.values()), "memory", "memories")
    listed = f" ({', '.join(counted(count, kind) for kind, count in kinds.items())})" if kinds else ""
    records = counted(sum(not record.is_gone for record in memories.records.values()), "session record")
    return f"{total}{listed} and {records}, in {counted(len(stored_projects(memories)), 'project')}"


def stats(hub: Hub, logs: Sequence[Path] = ()) -> Stats:
    state = read_hub(hub).memories
    memories, activities = _kept(state), state.activities.values()
    spoken = {(activity.day, hour) for activity in activities for hour in activity.hours}
    cells = Counter((day.weekday(), hour) for day, hour in spoken)
    return Stats(
        memories=len(memories),
        by_kind=_counts(memory.kind for memory in memories),
        by_status=_counts(memory.status for memory in state.by_id.values()),
        by_project=_counts(m.project or ("(several)" if m.projects else "(none)") for m in memories),
        by_ground=_counts(ground(state, memory) for memory in memories if memory.status == "open"),
        noted=sum(memory.id in state.facts.of(Noted) for memory in memories),
        summary=summary(state),
        sessions=len({activity.session for activity in activities}),
        messages=sum(activity.messages for activity in activities),
        first_day=min((activity.day for activity in activities), default=None),
        last_day=max((activity.day for activity in activities), default=None),
        hours={name: [cells[weekday, hour] for hour in range(24)] for weekday, name in enumerate(WEEKDAYS)},
        recalled=_recalled(hub, state),
        repeated=_repeated(memories),
        broken=_broken(hub, state, logs),
    )


def _kept(memories: Memories) -> list[Memory]:
    return [memory for memory in memories.by_id.values() if not memory.is_gone]


def _recalled(hub: Hub, memories: Memories) -> Recalled:
    sessions = [told for told in told_lately(hub) if told]
    days: dict[str, list[str]] = {}
    for told in sessions:
        for memory_id, day in {one.key.partition("#")[0]: one.day for one in told}.items():
            days.setdefault(memory_id, []).append(day)
    kept = (memory for memory in map(memories.by_id.get, days) if memory and not memory.is_gone)
    tallies = [_tally(memory, list(map(date.fromisoformat, days[memory.id]))) for memory in kept]
    by_hook = Counter(one.hook for told in sessions for one in told if one.key != "brief")
    return Recalled(KEPT_DAYS, len(sessions), dict(by_hook.most_common()), _ranked(tallies))


def _repeated(memories: Sequence[Memory]) -> list[Tally]:
    """The rules that were said again in a later session, and in how many. A pattern stands for its instances."""
    rules = [memory for memory in memories if memory.kind in ("preference", "rule") and memory.status == "open"]
    tallies, counted_turns = [], set[str]()
    for rule in sorted(rules, key=lambda rule: (-rule.count, rule.is_pattern)):
        days = {source.session: source.at.date() for source in rule.evidence if source.session}
        if len(days) > 1 and not counted_turns.issuperset(rule.sources):
            tallies.append(_tally(rule, sorted(days.values())[1:]))
            counted_turns.update(rule.sources)
    return _ranked(tallies)


def _broken(hub: Hub, memories: Memories, logs: Sequence[Path]) -> list[Tally]:
    """The trusted rules against a command that the agent ran lately, as far as the logs show."""
    told = (one for project in ("", *stored_projects(memories)) for one in standing(memories, project))
    bans = ([rule for rule in one.sayings if bans_of(rule)] for one in told if one.memory.family != "learning")
    earliest = (min(wordings, key=lambda rule: rule.at) for wordings in bans if wordings)
    if not (forbidding := {rule.id: rule for rule in earliest}):
        return []
    since = hub.context.now - timedelta(days=KEPT_DAYS)
    try:
        sessions = read_sessions(
            hub, [file for file in hub_logs(hub, logs) if file.changed_since(since)], None
        ).sessions
    except NoLogs:
        if logs:
            raise
        return []
    days = {
        memory_id: [command.at.date() for command in commands if since <= command.at <= hub.context.now]
        for memory_id, commands in broken_rules(forbidding.values(), sessions).items()
    }
    return _ranked([_tally(forbidding[memory_id], found) for memory_id, found in days.items() if found])


def _tally(memory: Memory, days: Sequence[date]) -> Tally:
    return Tally(memory.id, memory.text, memory.project, len(days), max(days), memory.pinned)


def _ranked(tallies: list[Tally]) -> list[Tally]:
    return sorted(tallies, key=lambda tally: (tally.times, tally.last, tally.id), reverse=True)


def _counts(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])))


def describe(found: Stats) -> str:
    if not found.by_status and not found.sessions:
        return "No memories yet. `hubtool consolidate` reads your logs."
    opening = [found.summary]
    if found.sessions:
        days = f"{found.first_day} to {found.last_day}" if found.first_day != found.last_day else found.first_day
        opening.append(f"From {counted(found.messages, 'message')} in {counted(found.sessions, 'session')}, {days}")
    if found.noted:
        opening.append(f"{counted(found.noted, 'rule')} noted by the agent in the session")
    tables = {
        "By kind": found.by_kind,
        "By ground, of the open ones; the agent is not told of a guess": found.by_ground,
        "By status": found.by_status,
        "By project": found.by_project,
    }
    parts = [opening, *_effects(found.recalled, found.repeated, found.broken)]
    parts += [[title, *_table(counts)] for title, counts in tables.items() if counts]
    if any(map(any, found.hours.values())):
        parts.append(["When you work", *_heat_map(found.hours)])
    return "\n\n".join("\n".join(lines) for lines in parts)


def _effects(told: Recalled, said_again: list[Tally], not_kept: list[Tally]) -> Iterator[list[str]]:
    if told.sessions:
        occasions = ", ".join(f"{count:,} {_OCCASIONS.get(hook, hook)}" for hook, count in told.by_hook.items())
        heading = f"Recalled in {counted(told.sessions, 'session')} of the last {told.days} days: {occasions}"
        yield [heading, *_rows(told.memories)]
    if said_again:
        yield ["Rules that you had to repeat, by later sessions", *_rows(said_again)]
    if not_kept:
        advice = "  With `hubtool pin ID`, the client asks you before it runs such a command."
        rows = [*_rows(not_kept), *[advice] * any(not tally.pinned for tally in not_kept)]
        yield [f"Rules that the agent broke in the last {KEPT_DAYS} days, by commands", *rows]


def _rows(tallies: Sequence[Tally]) -> Iterator[str]:
    for tally in tallies[:_MOST_SHOWN]:
        where = f"{tally.project}: " if tally.project else ""
        yield f"{tally.times:>7,}  {tally.id}  {where}{shorten(tally.text, 80)} (last on {tally.last})"
    if len(tallies) > _MOST_SHOWN:
        yield f"{'':>7}  and {len(tallies) - _MOST_SHOWN} more, which --json lists"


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

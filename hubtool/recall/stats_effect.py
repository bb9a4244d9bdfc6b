"""What the memory has done: what the hooks told, and which rules were said again or broken all the same."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct

from hubtool.agents.discover import NoLogs
from hubtool.extract.learnings.bans import bans_of, broken_rules
from hubtool.hub.location import Hub
from hubtool.hub.sources import hub_logs, read_sessions
from hubtool.recall.brief_facts import known_projects
from hubtool.recall.brief_rules import Rule, is_vouched_for, rules_in_force
from hubtool.recall.told import KEPT_DAYS, told_lately
from hubtool.store.state import Memories, Memory
from hubtool.terminal import counted
from hubtool.text.words import shorten

_MOST_SHOWN = 8
_OCCASIONS = {
    "session-start": "in the brief",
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


def recalled(hub: Hub, memories: Memories) -> Recalled:
    sessions = [told for told in told_lately(hub) if told]
    days: dict[str, list[str]] = {}
    for told in sessions:
        for memory_id, day in {one.key.partition("#")[0]: one.day for one in told}.items():
            days.setdefault(memory_id, []).append(day)
    standing = (memory for memory in map(memories.by_id.get, days) if memory and not memory.is_gone)
    tallies = [_tally(memory, list(map(date.fromisoformat, days[memory.id]))) for memory in standing]
    by_hook = Counter(one.hook for told in sessions for one in told)
    return Recalled(KEPT_DAYS, len(sessions), dict(by_hook.most_common()), _ranked(tallies))


def standing_rules(memories: Memories) -> list[tuple[str, Rule]]:
    return [(project, rule) for project in known_projects(memories) for rule in rules_in_force(memories, project)]


def repeated(rules: Sequence[tuple[str, Rule]]) -> list[Tally]:
    """The rules that were said again in a later session, and in how many."""
    tallies: dict[tuple[str, str], Tally] = {}
    for project, rule in rules:
        if later := list({source.session: source.at.date() for source in rule.evidence if source.session}.values())[1:]:
            tally = _tally(rule.memory, later)
            tally.project = "" if rule.memory.everywhere else project
            tallies[tally.id, tally.project] = tally
    return _ranked(list(tallies.values()))


def broken(hub: Hub, memories: Memories, rules: Sequence[tuple[str, Rule]], logs: Sequence[Path]) -> list[Tally]:
    """The rules against a command that the agent ran lately, as far as the logs show."""
    own = (memory for memory in memories.items if memory.status == "open" and (memory.pinned or is_vouched_for(memory)))
    lines = [_forbidding(rule.sayings) for _, rule in rules] + [_forbidding([memory]) for memory in own]
    if not (forbidding := {memory.id: memory for memory in lines if memory}):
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


def describe_effect(told: Recalled, said_again: list[Tally], not_kept: list[Tally]) -> Iterator[list[str]]:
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


def _forbidding(sayings: Sequence[Memory]) -> Memory | None:
    """The earliest wording that forbids a command."""
    return min((memory for memory in sayings if bans_of(memory)), key=lambda memory: memory.at, default=None)


def _tally(memory: Memory, days: Sequence[date]) -> Tally:
    return Tally(memory.id, memory.text, memory.project, len(days), max(days), memory.pinned)


def _ranked(tallies: list[Tally]) -> list[Tally]:
    return sorted(tallies, key=lambda tally: (tally.times, tally.last, tally.id), reverse=True)


def _rows(tallies: Sequence[Tally]) -> Iterator[str]:
    for tally in tallies[:_MOST_SHOWN]:
        where = f"{tally.project}: " if tally.project else ""
        yield f"{tally.times:>7,}  {tally.id}  {where}{shorten(tally.text, 80)} (last on {tally.last})"
    if len(tallies) > _MOST_SHOWN:
        yield f"{'':>7}  and {len(tallies) - _MOST_SHOWN} more, which --json lists"

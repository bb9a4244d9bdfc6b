"""Finds what recurs: among mentions, in requests that follow each other, and in when the person works."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise

from hubtool.extract.found import Known, Mention, Recurrence
from hubtool.extract.patterns.described import covers, family, meanings, parts_of
from hubtool.extract.patterns.keys import ROUTINE, routines
from hubtool.extract.patterns.mentions import is_instruction
from hubtool.store.events import Activity, Evidence
from hubtool.store.ids import PatternKind
from hubtool.text.words import similarity, terms

_SHORT_TURN = 100  # characters
_NAMING_SAMPLE = 50
_SAME_DELAY = 0.5  # of their terms in common, at which two put-off tasks or two meetings are one
_LONGEST_GAP = timedelta(hours=2)  # between the steps of a sequence
_PREDICTABLE = 0.6  # the share of the first step's occurrences that the second follows
_FEWEST = 3  # nothing is surfaced from two data points
_QUIET_DAYS = 7
_ABANDONED_DAYS = 90  # after this, the silence is no news
_RECENT_DAYS = 28  # hours are judged on this many days, so that they can change
_FEWEST_STEADY_DAYS = 5
_STEADY_SHARE = 0.8  # of all active hours, and of all active days
_LONGEST_STRETCH = 10  # hours


@dataclass(eq=False)
class _Group:
    key: str
    known: Known | None = None
    mentions: list[Mention] = field(default_factory=list)

    @property
    def turns(self) -> set[str]:
        counted = self.known.evidence if self.known else ()
        return {source.turn for source in (*counted, *(mention.evidence for mention in self.mentions))}

    @property
    def kind(self) -> PatternKind:
        kinds = Counter(mention.kind for mention in self.mentions)
        return max(sorted(kinds, reverse=True), key=kinds.__getitem__)


def find_recurrences(
    mentions: Sequence[Mention], known: Sequence[Known], fresh: Collection[str] | None = None
) -> list[Recurrence]:
    """New evidence for known patterns, and new patterns. `mentions` are oldest first.

    Only a group that holds one of the `fresh` turns can be a new pattern. With None, any can.
    """
    groups = _grouped(mentions, known)
    standing = [group for group in groups if group.known]
    new = [group for group in groups if not group.known and (fresh is None or not group.turns.isdisjoint(fresh))]
    sizes = {group.key: len(group.turns) for group in groups}
    chosen = _distinct([group for group in new if _is_more_than_chance(group, sizes)], standing, mentions)
    names = {group: _name(group) for group in (*standing, *chosen) if group.mentions}
    found = [
        Recurrence(g.kind, g.key or g.mentions[0].key, name, _each_turn(g.mentions), g.known.id if g.known else "")
        for g, name in names.items()
    ]
    return found + (_sequences(mentions, names, known) if fresh is None or fresh else [])


def equivalent(known: Sequence[Known]) -> list[tuple[str, str]]:
    """Pairs of patterns that mean the same: the id of the earlier, and the id to merge into it."""
    first: dict[tuple[str, str], str] = {}
    pairs = []
    for pattern in known:
        keys = [(family(pattern.kind), pattern.key)] if pattern.key else [part[:2] for part in parts_of(pattern.text)]
        # A compound entry is more than any of its parts.
        if len(keys) == 1 and (earlier := first.setdefault(keys[0], pattern.id)) != pattern.id:
            pairs.append((earlier, pattern.id))
    return pairs


def _grouped(mentions: Sequence[Mention], known: Sequence[Known]) -> list[_Group]:
    """A group for each known pattern, and one for each other key."""
    groups = {pattern.id: _Group(pattern.key, pattern) for pattern in known}
    by_key = {(family(pattern.kind), pattern.key): groups[pattern.id] for pattern in reversed(known) if pattern.key}
    by_quote = {(source.turn, source.quote): pattern for pattern in reversed(known) for source in pattern.evidence}
    theirs = [pattern for pattern in known if pattern.detail or not pattern.key]
    for pattern in known:
        for meaning in meanings(pattern)[: None if pattern in theirs else 1]:
            by_key.setdefault(meaning[:2], groups[pattern.id])
    for mention in mentions:
        source, said = mention.evidence, (family(mention.kind), mention.key)
        if (citing := by_quote.get((source.turn, source.quote))) and not citing.key and len(parts_of(source.quote)) < 2:
            by_key.setdefault(said, groups[citing.id])  # a model's pattern has no key to be recognised by
    for mention in mentions:
        if (said := (family(mention.kind), mention.key)) not in by_key:
            covering = (groups[pattern.id] for pattern in theirs if covers(pattern, mention.name))
            alike = (group for other, group in by_key.items() if _is_same_delay(said, other))
            by_key[said] = next(covering, None) or (said[0] != "request" and next(alike, None)) or _Group(mention.key)
        by_key[said].mentions.append(mention)
    return list(dict.fromkeys([*groups.values(), *by_key.values()]))


def _is_same_delay(one: tuple[str, str], other: tuple[str, str]) -> bool:
    return one[0] == other[0] and similarity(frozenset(one[1].split()), frozenset(other[1].split())) >= _SAME_DELAY


def _is_more_than_chance(group: _Group, sizes: Mapping[str, int]) -> bool:
    """A request that is the whole of a short turn counts from its second time. One made in passing needs more."""
    if len(group.turns) < 2 or family(group.kind) != "request":
        return len(group.turns) > 1
    goals = routines()[group.key].leads_to if group.key in routines() else ()
    if any(sizes.get(ROUTINE + goal, 0) > len(group.turns) for goal in goals):  # a step of a more frequent habit
        return False
    if 3 * sum(mention.turn_length <= _SHORT_TURN for mention in group.mentions) >= 2 * len(group.mentions):
        return True
    said = [mention.evidence for mention in group.mentions]
    sessions, days = {source.session for source in said}, {source.at.date() for source in said}
    return len(sessions) >= (4 if group.key in routines() and group.kind == "habit" else 3) and len(days) > 1


def _distinct(new: Iterable[_Group], standing: Sequence[_Group], mentions: Sequence[Mention]) -> list[_Group]:
    """Two requests in a short turn are two things. The parts of a long prompt or a checklist are one."""
    asked = Counter(mention.evidence.turn for mention in mentions)
    crowded = {m.evidence.turn for m in mentions if m.turn_length > _SHORT_TURN or asked[m.evidence.turn] > 2}
    taken = [group.turns & crowded for group in standing if group.known and family(group.known.kind) == "request"]
    chosen = []
    for group in sorted(new, key=lambda group: (group.kind != "rule", -len(group.turns), group.key)):
        turns = group.turns
        if not any(3 * len(turns & others) > len(turns) for others in taken):
            chosen.append(group)
            taken.append(turns & crowded)
    return chosen


def _name(group: _Group) -> str:
    """The earliest wording whose words the others share best, which passes over typos and asides.

    A known pattern keeps its name, unless that was hubtool's choice.
    """
    if (known := group.known) and (not known.key or len(group.mentions) < 3):
        return known.text
    names = [mention.name for mention in group.mentions if mention.kind == group.kind][-_NAMING_SAMPLE:]
    uses = Counter(word for name in names for word in set(name.lower().split()))

    def merit(name: str) -> tuple[bool, bool, int]:
        shared = sum(2 * uses[word] - len(names) for word in set(name.lower().split()))
        return is_instruction(name), len(terms(name)) > 1 or len(names) < 2 * names.count(name), shared

    return max(names, key=merit)


def _each_turn(mentions: Iterable[Mention]) -> tuple[Evidence, ...]:
    first: dict[str, Evidence] = {}
    for mention in mentions:
        first.setdefault(mention.evidence.turn, mention.evidence)
    return tuple(first.values())


def _sequences(mentions: Sequence[Mention], names: dict[_Group, str], known: Sequence[Known]) -> list[Recurrence]:
    """Each pair of habits of which one predictably comes straight after the other."""
    habits = {mention: group for group in names for mention in group.mentions if mention.kind == "habit"}
    steps = sorted((mention for mention in mentions if mention in habits), key=lambda step: step.evidence.session)
    pairs: dict[tuple[_Group, _Group], list[Mention]] = {}
    for one, other in pairwise(steps):
        is_next = one.evidence.session == other.evidence.session and other.evidence.at - one.evidence.at <= _LONGEST_GAP
        if is_next and habits[one] is not habits[other]:
            pairs.setdefault((habits[one], habits[other]), []).append(other)
    ids = {pattern.key: pattern.id for pattern in reversed(known) if pattern.kind == "sequence"}
    found = []
    for (first, second), seen in pairs.items():
        key = " > ".join(group.key or group.mentions[0].key for group in (first, second))
        fewest = max(3, _PREDICTABLE * len(first.mentions), len(pairs.get((second, first), ())) + 1)
        if key in ids or len(seen) >= fewest:
            then = names[second]
            name = f"{names[first]}, then {then[0].lower() + then[1:] if then[1:2].islower() else then}"
            found.append(Recurrence("sequence", key, name, _each_turn(seen), ids.get(key, "")))
    return found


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

"""Groups mentions into patterns, and recognises those that are already known."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hubtool.extract.found import Known, Mention, Recurrence
from hubtool.extract.patterns.described import Part, covers, family, meanings, parts_of
from hubtool.extract.patterns.gist import ALIKE, gist
from hubtool.extract.patterns.grouping import KeyIndex
from hubtool.extract.patterns.groups import Group, fold_parts, group_name, stands, without_echoes
from hubtool.extract.patterns.routines import PREFIX, routines
from hubtool.extract.patterns.sequences import Step, find_successions
from hubtool.memory.stored import Evidence

LIKENESS = {"request": ALIKE, "postponed": 0.5, "meeting": 0.5}
_ADVICE = {
    "rule": "make it a rule in CLAUDE.md",
    "habit": "make it a slash command",
    "sequence": "make the two steps one slash command",
    "hours": "schedule consolidation and long jobs outside these hours",
    "postponed": "this task is stale: give it a date or drop it",
    "meeting": "move it to a slot that holds, or drop it",
    "stalled": "pick its next step, or close its open work",
}


def find_recurrences(mentions: Sequence[Mention], known: Sequence[Known]) -> list[Recurrence]:
    """New evidence for known patterns, and new patterns. `mentions` are oldest first."""
    groups = _grouped(mentions, known)
    fold_parts(groups)
    sessions = len({mention.evidence.session for mention in mentions})
    groups = without_echoes([group for group in groups if group.mentions and (group.known or stands(group, sessions))])
    found = []
    for group in groups:
        group.name = group.name or group_name(group)
        evidence = _each_turn(mention.evidence for mention in group.mentions)
        found.append(Recurrence(group.kind, group.key, group.name, evidence, group.known.id if group.known else ""))
    return found + _sequences(mentions, groups, known)


def _grouped(mentions: Sequence[Mention], known: Sequence[Known]) -> list[Group]:
    """Each wording joins the known pattern or the more usual wording that it is most like."""
    groups = [Group(pattern.key, pattern) for pattern in known]
    indexes = {name: KeyIndex(alike) for name, alike in LIKENESS.items()}
    for place, pattern in enumerate(known):
        if pattern.key and family(pattern.kind) in indexes:
            indexes[family(pattern.kind)].add(pattern.key, place)
    for place, pattern in enumerate(known):
        for meaning in meanings(pattern):
            indexes[meaning.family].add(meaning.key, place)
    foreign = [(place, pattern) for place, pattern in enumerate(known) if pattern.detail or not pattern.key]
    tally = Counter((family(mention.kind), mention.key) for mention in mentions)
    examples = {(family(mention.kind), mention.key): mention for mention in reversed(mentions)}
    members = {name: KeyIndex(alike) for name, alike in LIKENESS.items()}  # a second chance, one step further
    places = {}
    for kind, key in sorted(tally, key=lambda said: (-tally[said], len(said[1]), said)):
        found = indexes[kind].find(key)
        if found is not None:
            members[kind].add(key, found)
        else:
            found = members[kind].find(key)
        if found is None and foreign:
            wording = routines()[key].name if key in routines() else examples[kind, key].name
            found = next((place for place, pattern in foreign if covers(pattern, wording)), None)
        if found is None:
            found = len(groups)
            groups.append(Group(key))
            indexes[kind].add(key, found)
        places[kind, key] = found
    for mention in mentions:
        group = groups[places[family(mention.kind), mention.key]]
        group.mentions.append(mention)
        group.key = group.key or mention.key
    return groups


def _each_turn(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    first: dict[str, Evidence] = {}
    for piece in evidence:
        first.setdefault(piece.turn, piece)
    return tuple(first.values())


def _sequences(mentions: Sequence[Mention], groups: list[Group], known: Sequence[Known]) -> list[Recurrence]:
    habits = {id(mention): group for group in groups for mention in group.mentions if mention.kind == "habit"}
    steps = [
        Step(group.key, group.name, mention.evidence) for mention in mentions if (group := habits.get(id(mention)))
    ]
    ids = {pattern.key: pattern.id for pattern in reversed(known) if pattern.kind == "sequence"}
    return [
        Recurrence("sequence", found.key, found.name, _each_turn(found.evidence), ids.get(found.key, ""))
        for found in find_successions(steps)
        if found.predictable or found.key in ids
    ]


def equivalent(known: Sequence[Known]) -> list[tuple[str, str]]:
    """Pairs of patterns that mean the same: the id of the earlier, and the id to merge into it."""
    indexes: dict[str, KeyIndex] = {}
    pairs = []
    for place, pattern in enumerate(known):
        meant = [Part(family(pattern.kind), pattern.key, "")] if pattern.key else parts_of(pattern.text)
        if len(meant) != 1:  # a compound entry is more than any of its parts
            continue
        kind, key, _ = meant[0]
        # Sequences and projects are the same only under the same key.
        key = key if kind in LIKENESS else PREFIX + key
        index = indexes.setdefault(kind, KeyIndex(LIKENESS.get(kind, ALIKE)))
        earlier = index.find(key)
        if earlier is None:
            index.add(key, place)
        else:
            pairs.append((known[earlier].id, pattern.id))
    return pairs


def recommendation(kind: str, name: str) -> str:
    """What to do about a pattern. `kind` is empty for one that someone else wrote."""
    if family(kind) != "request":
        return _ADVICE[kind]
    by_name = {text: routine for routine in routines().values() for text in (routine.name, routine.joint_name) if text}
    part = next(iter(parts_of(name)), None)
    if part and part.family != "request" and not kind:
        return _ADVICE[part.family]
    routine = by_name.get(name) or (routines().get(part.key) if part else None)
    if routine and routine.advice and (kind != "rule" or "hook" in routine.advice):
        return routine.advice
    is_rule = kind == "rule" or (
        not kind and (not part or gist(part.key).negated or (routine and routine.kind == "rule"))
    )
    return _ADVICE["rule" if is_rule else "habit"]

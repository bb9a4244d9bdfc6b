"""Groups mentions into patterns, and recognises those that are already known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from hubtool.extract.described import covers, family, meanings, parts_of, text_terms
from hubtool.extract.gist import ALIKE, gist
from hubtool.extract.grouping import KeyIndex
from hubtool.extract.records import Evidence, Known, Mention, PatternKind, Recurrence
from hubtool.extract.routines import PREFIX, routines
from hubtool.extract.sequences import Step, find_successions

_ALIKE = {"request": ALIKE, "postponed": 0.5, "meeting": 0.5}
_MOSTLY = 0.6
_LOOSE_SESSIONS = 3
_LOOSE_SHARE = 0.08  # of all sessions, since chance meetings grow with them
_ADVICE = {
    "rule": "make it a rule in CLAUDE.md",
    "habit": "make it a slash command",
    "sequence": "make the two steps one slash command",
    "hours": "schedule consolidation and long jobs outside these hours",
    "postponed": "this task is stale: give it a date or drop it",
    "meeting": "move it to a slot that holds, or drop it",
    "stalled": "pick its next step, or close its open work",
}


@dataclass
class _Group:
    key: str
    known: Known | None = None
    mentions: list[Mention] = field(default_factory=list)
    name: str = ""

    @property
    def turns(self) -> set[str]:
        return {mention.evidence.turn for mention in self.mentions}


def find_recurrences(mentions: Sequence[Mention], known: Sequence[Known]) -> list[Recurrence]:
    """New evidence for known patterns, and new patterns. `mentions` are oldest first."""
    groups = _fold_parts(_grouped(mentions, known))
    sessions = len({mention.evidence.session for mention in mentions})
    groups = _without_echoes(
        [group for group in groups if group.mentions and (group.known or _stands(group, sessions))]
    )
    found = []
    for group in groups:
        group.name = group.name or _name(group)
        evidence = _each_turn(mention.evidence for mention in group.mentions)
        found.append(Recurrence(_kind(group), group.key, group.name, evidence, group.known.id if group.known else ""))
    return found + _sequences(mentions, groups, known)


def _grouped(mentions: Sequence[Mention], known: Sequence[Known]) -> list[_Group]:
    """Each wording joins the known pattern or the more usual wording that it is most like."""
    groups = [_Group(pattern.key, pattern) for pattern in known]
    indexes = {name: KeyIndex(alike) for name, alike in _ALIKE.items()}
    for place, pattern in enumerate(known):
        for meaning in meanings(pattern):
            if meaning.family in indexes:
                indexes[meaning.family].add(meaning.key, place)
    foreign = [(place, pattern) for place, pattern in enumerate(known) if not pattern.key]
    tally = Counter((family(mention.kind), mention.key) for mention in mentions)
    examples = {(family(mention.kind), mention.key): mention for mention in reversed(mentions)}
    places = {}
    for kind, key in sorted(tally, key=lambda said: (-tally[said], len(said[1]), said)):
        found = indexes[kind].find(key)
        if found is None and foreign:
            wording = routines()[key].name if key in routines() else examples[kind, key].name
            found = next((place for place, pattern in foreign if covers(pattern, wording)), None)
        if found is None:
            found = len(groups)
            groups.append(_Group(key))
            indexes[kind].add(key, found)
        places[kind, key] = found
    for mention in mentions:
        group = groups[places[family(mention.kind), mention.key]]
        group.mentions.append(mention)
        group.key = group.key or mention.key
    return groups


def _fold_parts(groups: list[_Group]) -> list[_Group]:
    """A routine that mostly comes with another is no pattern of its own: "commit and push" is one habit."""
    by_key = {group.key: group for group in reversed(groups) if group.mentions}
    for key, routine in routines().items():
        part, whole = by_key.get(key), by_key.get(PREFIX + routine.part_of)
        if part and whole and not part.known:
            together = len(part.turns & whole.turns)
            if together >= _MOSTLY * len(part.turns):
                whole.name = routine.joint_name if together >= _MOSTLY * len(whole.turns) else ""
                part.mentions = []
    return groups


def _stands(group: _Group, sessions: int) -> bool:
    """Whether a new group is more than chance. The less alike its wordings, the more widely it has to be seen."""
    if len(group.mentions) < 2 or len(group.turns) < 2:
        return False
    if family(group.mentions[0].kind) != "request":
        return True
    occasions = len({(mention.evidence.session, mention.evidence.at.date()) for mention in group.mentions})
    if routine := routines().get(group.key):
        fewest = max(_LOOSE_SESSIONS, _LOOSE_SHARE * sessions) if routine.loose else 2
        return occasions >= fewest or bool(_usual_wording(group))
    return occasions > 1 or _kind(group) == "rule" or len({mention.key for mention in group.mentions}) == 1


def _without_echoes(groups: list[_Group]) -> list[_Group]:
    """A long prompt that is used again and again is one habit, not one for each of its clauses."""
    echoes: dict[frozenset[str], list[_Group]] = {}
    for group in groups:
        if not group.key.startswith(PREFIX):
            echoes.setdefault(frozenset(group.turns), []).append(group)
    repeats = {id(group) for same in echoes.values() if len(same) > 2 for group in same[1:] if not group.known}
    return [group for group in groups if id(group) not in repeats]


def _kind(group: _Group) -> PatternKind:
    kinds = Counter(mention.kind for mention in group.mentions)
    return max(sorted(kinds), key=kinds.__getitem__)


def _usual_wording(group: _Group) -> str:
    """The wording of most of a group's mentions, if they share one."""
    by_terms: dict[frozenset[str], list[str]] = {}
    for mention in group.mentions[-50:]:
        by_terms.setdefault(text_terms(mention.name), []).append(mention.name)
    names = max(by_terms.values(), key=len)
    return min(names, key=len) if len(names) >= _MOSTLY * len(group.mentions[-50:]) else ""


def _name(group: _Group) -> str:
    """The person's own words, unless they vary or say too little."""
    if group.known:
        return group.known.text
    if routine := routines().get(group.key):
        usual = _usual_wording(group)
        return usual if len(text_terms(usual)) > 1 or not usual.isascii() else routine.name
    names = Counter(mention.name for mention in group.mentions if mention.key == group.key)
    return min(names, key=lambda name: (-names[name], len(name)))


def _each_turn(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    first: dict[str, Evidence] = {}
    for piece in evidence:
        first.setdefault(piece.turn, piece)
    return tuple(first.values())


def _sequences(mentions: Sequence[Mention], groups: list[_Group], known: Sequence[Known]) -> list[Recurrence]:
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
        meant = meanings(pattern) if pattern.key else parts_of(pattern.text)
        if len(meant) != 1:  # a compound entry is more than any of its parts
            continue
        kind, key, _ = meant[0]
        # Sequences and projects are the same only under the same key.
        key = key if kind in _ALIKE else PREFIX + key
        index = indexes.setdefault(kind, KeyIndex(_ALIKE.get(kind, ALIKE)))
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

"""Groups mentions into patterns, and recognises those that are already known."""

from collections.abc import Collection, Iterable, Sequence

from hubtool.extract.found import Known, Mention, Recurrence
from hubtool.extract.patterns.described import Part, covers, family, meanings, parts_of
from hubtool.extract.patterns.gist import ALIKE
from hubtool.extract.patterns.grouping import KeyIndex
from hubtool.extract.patterns.groups import LIKENESS, MOSTLY, PAIR, Group, candidates, group_name, pairs_of
from hubtool.extract.patterns.routines import PREFIX, routines
from hubtool.extract.patterns.scorer import Background, features, fitted_weights, score
from hubtool.extract.patterns.sequences import Step, find_successions
from hubtool.store.stored import Evidence

LIKELY = 0.55  # the score from which a group is a pattern
_RULE_ALLOWANCE = 0.15

_OVERLAP = 0.3
_SHORT_TURN = 100  # characters


def find_recurrences(
    mentions: Sequence[Mention], known: Sequence[Known], fresh: Collection[str] | None = None
) -> list[Recurrence]:
    """New evidence for known patterns, and new patterns. `mentions` are oldest first.

    Only a group that holds one of the `fresh` turns can be a new pattern. With None, any can.
    """
    groups, others = _continued(mentions, known)
    if fresh is None or fresh:
        background = Background(mentions)
        touched = (group for group in candidates(others) if fresh is None or not group.turns.isdisjoint(fresh))
        scored = [
            (score(features(group, background), fitted_weights()) if family(group.kind) == "request" else 1.0, group)
            for group in touched
        ]
        groups += choose(scored, groups, background)
    names = {group: group_name(group) for group in groups if group.mentions}
    found = [
        Recurrence(
            group.kind,
            group.key or group.mentions[0].key,
            name,
            _each_turn(mention.evidence for mention in group.mentions),
            group.known.id if group.known else "",
        )
        for group, name in names.items()
    ]
    return found + (_sequences(mentions, names, known) if fresh is None or fresh else [])


def choose(scored: Iterable[tuple[float, Group]], standing: Sequence[Group], background: Background) -> list[Group]:
    """The likely groups, best first, less any that says again what a better one or a standing pattern does."""
    in_turn: dict[str, list[Group]] = {}
    chosen: list[Group] = []

    def take(group: Group) -> None:
        for turn in group.turns:
            in_turn.setdefault(turn, []).append(group)

    for group in standing:
        take(group)
    likely = [(odds, group) for odds, group in scored if odds >= _bar(group)]
    for _, group in sorted(likely, key=lambda pair: (-pair[0], pair[1].key)):
        near = dict.fromkeys(other for turn in sorted(group.turns) for other in in_turn.get(turn, ()))
        same = next((other for other in near if _repeats(group, other, background)), None)
        if same is None:
            chosen.append(group)
            take(group)
        elif same.known and not same.known.key and len(group.turns & same.turns) >= MOSTLY * len(group.turns):
            same.mentions += group.mentions  # a model's pattern has no key to be recognised by
    return chosen


def _bar(group: Group) -> float:
    """A rule that is missed has to be said again, so less is asked of one, and least of a well-known one."""
    return LIKELY - _RULE_ALLOWANCE * (group.kind == "rule") * (1 + group.key.startswith(PREFIX))


def _repeats(group: Group, other: Group, background: Background) -> bool:
    """Two requests in a short turn are two things. The parts of a long prompt or a checklist are one."""
    if other.known and other.known.kind == "sequence":
        return False
    theirs, is_keyless = set(map(id, other.mentions)), not other.key
    shared = {
        mention.evidence.turn
        for mention in group.mentions
        if mention.evidence.turn in other.turns
        and (
            is_keyless
            or id(mention) in theirs
            or mention.turn_length > _SHORT_TURN
            or len(background.in_turn[mention.evidence.turn]) > 2
        )
    }
    if group.key.startswith(PREFIX):
        return 2 * len(shared) > len(group.turns)
    return len(shared) > _OVERLAP * min(len(group.turns), len(other.turns))


def _continued(mentions: Sequence[Mention], known: Sequence[Known]) -> tuple[list[Group], list[Mention]]:
    """The mentions of each known pattern, and the rest. Where one goes depends on no other mention."""
    groups = [Group(pattern.key, pattern) for pattern in known]
    indexes = {name: KeyIndex(alike) for name, alike in LIKENESS.items()}
    paired = {pattern.key: place for place, pattern in enumerate(known) if pattern.key.startswith(PAIR)}
    for place, pattern in enumerate(known):
        if pattern.key and pattern.key not in paired and family(pattern.kind) in indexes:
            indexes[family(pattern.kind)].add(pattern.key, place)
    foreign = [(place, pattern) for place, pattern in enumerate(known) if pattern.detail or not pattern.key]
    for place, pattern in foreign:
        for meaning in meanings(pattern):
            indexes[meaning.family].add(meaning.key, place)

    def place_of(mention: Mention) -> int | None:
        place = indexes[family(mention.kind)].find(mention.key)
        if place is None and paired:
            place = min((paired[key] for key in pairs_of(mention) if key in paired), default=None)
        if place is None:
            wording = routines()[mention.key].name if mention.key in routines() else mention.name
            place = next((place for place, pattern in foreign if covers(pattern, wording)), None)
        return place

    places: dict[tuple[str, str], int | None] = {}
    others: list[Mention] = []
    for mention in mentions:
        if (said := (family(mention.kind), mention.key)) not in places:
            places[said] = place_of(mention) if known else None
        (others if (found := places[said]) is None else groups[found].mentions).append(mention)
    return groups, others


def _each_turn(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
    first: dict[str, Evidence] = {}
    for piece in evidence:
        first.setdefault(piece.turn, piece)
    return tuple(first.values())


def _sequences(mentions: Sequence[Mention], names: dict[Group, str], known: Sequence[Known]) -> list[Recurrence]:
    habits = {id(mention): group for group in names for mention in group.mentions if mention.kind == "habit"}
    steps = [
        Step(group.key or group.mentions[0].key, names[group], mention.evidence)
        for mention in mentions
        if (group := habits.get(id(mention)))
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
        key = key if kind in LIKENESS and not key.startswith(PAIR) else PREFIX + key
        index = indexes.setdefault(kind, KeyIndex(LIKENESS.get(kind, ALIKE)))
        earlier = index.find(key)
        if earlier is None:
            index.add(key, place)
        else:
            pairs.append((known[earlier].id, pattern.id))
    return pairs

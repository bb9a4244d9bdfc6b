"""The groups of mentions that could be a pattern, and what each would be called."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from hubtool.extract.found import Known, Mention
from hubtool.extract.patterns.clauses import find_clauses
from hubtool.extract.patterns.described import family, text_terms
from hubtool.extract.patterns.gist import ALIKE, QUESTION, gist
from hubtool.extract.patterns.grouping import KeyIndex
from hubtool.extract.patterns.routines import PREFIX, routines
from hubtool.store.kinds import PatternKind

PAIR = "pair:"  # starts the key of a group whose mentions share two terms
MOSTLY = 0.6
LIKENESS = {"request": ALIKE, "postponed": 0.5, "meeting": 0.5}

_NAMING_SAMPLE = 50
_ONE_OFF = frozenset({"~add", "~fix", "~implement"})  # "add a button" asks for another one each time


@dataclass(eq=False)
class Group:
    key: str
    known: Known | None = None
    mentions: list[Mention] = field(default_factory=list)

    @cached_property
    def turns(self) -> set[str]:
        counted = self.known.evidence if self.known else ()
        return {source.turn for source in (*counted, *(mention.evidence for mention in self.mentions))}

    @property
    def kind(self) -> PatternKind:
        kinds = Counter(mention.kind for mention in self.mentions)
        return max(sorted(kinds, reverse=True), key=kinds.__getitem__)


def candidates(mentions: Sequence[Mention]) -> list[Group]:
    """Those alike as a whole, in two turns or more; and those that only share two terms, in three. They overlap."""
    paired: dict[str, list[Mention]] = {}
    for mention in mentions:
        for key in pairs_of(mention):
            paired.setdefault(key, []).append(mention)
    pairs = (Group(key, mentions=sharing) for key, sharing in paired.items() if len(sharing) > 2)
    found = [group for group in _alike(mentions) if len(group.mentions) > 1 and len(group.turns) > 1]
    distinct = {frozenset(map(id, group.mentions)): group for group in (*pairs, *found)}
    return [group for group in distinct.values() if len(group.turns) > 2 or not group.key.startswith(PAIR)]


def pairs_of(mention: Mention) -> Iterator[str]:
    if family(mention.kind) == "request" and not mention.key.startswith((PREFIX, QUESTION)):
        about = gist(mention.key)
        for first, second in combinations(sorted(about.weights), 2):
            if (first[0] != "~" or second[0] != "~") and _ONE_OFF.isdisjoint((first, second)):
                yield f"{PAIR}{'not ' * about.negated}{first} {second}"


def _alike(mentions: Sequence[Mention]) -> list[Group]:
    """Each wording joins the more usual wording that it is most like, or else one that has joined it."""
    groups: list[Group] = []
    heads, members = ({name: KeyIndex(alike) for name, alike in LIKENESS.items()} for _ in range(2))
    tally = Counter((family(mention.kind), mention.key) for mention in mentions)
    places = {}
    for kind, key in sorted(tally, key=lambda said: (-tally[said], len(said[1]), said)):
        if (place := heads[kind].find(key)) is not None:
            members[kind].add(key, place)
        elif (place := members[kind].find(key)) is None:
            heads[kind].add(key, place := len(groups))
            groups.append(Group(key))
        places[kind, key] = place
    for mention in mentions:
        groups[places[family(mention.kind), mention.key]].mentions.append(mention)
    return groups


def group_name(group: Group) -> str:
    """The person's own words, unless they vary or say too little.

    A known pattern keeps its name, unless that was taken from a mention and later ones say it better.
    """
    if known := group.known:
        is_early = known.key != "" and any(mention.name == known.text for mention in group.mentions)
        if not is_early or len(group.mentions) < 3:
            return known.text
    if routine := routines().get(group.key):
        usual = _usual_wording(group) if routine.when else ""
        asks = any(clause.mood in ("request", "dont") for clause in find_clauses(usual))
        return usual if asks and (len(text_terms(usual)) > 1 or not usual.isascii()) else routine.name
    return _typical([mention.name for mention in group.mentions[-_NAMING_SAMPLE:]])


def _usual_wording(group: Group) -> str:
    """The wording of most of a group's mentions, if they share one."""
    sample = group.mentions[-_NAMING_SAMPLE:]
    by_terms: dict[frozenset[str], list[str]] = {}
    for mention in sample:
        by_terms.setdefault(text_terms(mention.name), []).append(mention.name)
    names = max(by_terms.values(), key=len)
    return _typical(names) if len(names) >= MOSTLY * len(sample) else ""


def _typical(names: list[str]) -> str:
    """The earliest name whose words the others share best, which passes over typos and asides."""
    uses = Counter(word for name in names for word in set(name.lower().split()))
    return max(names, key=lambda name: sum(2 * uses[word] - len(names) for word in set(name.lower().split())))

"""A group of mentions: whether it is a pattern, of which kind, and what it is called."""

from collections import Counter
from dataclasses import dataclass, field

from hubtool.extract.found import Known, Mention
from hubtool.extract.patterns.clauses import find_clauses
from hubtool.extract.patterns.described import family, text_terms
from hubtool.extract.patterns.gist import QUESTION
from hubtool.extract.patterns.routines import PREFIX, routines
from hubtool.memory.kinds import PatternKind

MOSTLY = 0.6
# Chance meetings grow with the logs, so loose likeness has to hold in a share of all sessions.
LOOSE_SHARE = 0.08
REWORDED_SHARE = 0.03

_LOOSE_OCCASIONS = 3
_NAMING_SAMPLE = 50
_CHECKLIST = 3  # unlisted requests in one turn


@dataclass(eq=False)
class Group:
    key: str
    known: Known | None = None
    mentions: list[Mention] = field(default_factory=list)
    name: str = ""

    @property
    def turns(self) -> set[str]:
        return {mention.evidence.turn for mention in self.mentions}

    @property
    def kind(self) -> PatternKind:
        kinds = Counter(mention.kind for mention in self.mentions)
        return max(sorted(kinds, reverse=True), key=kinds.__getitem__)


def stands(group: Group, sessions: int) -> bool:
    """Whether a new group is more than chance. The less alike its wordings, the more widely it has to be seen."""
    if len(group.mentions) < 2 or len(group.turns) < 2:
        return False
    if family(group.kind) != "request":
        return True
    occasions = len({(mention.evidence.session, mention.evidence.at.date()) for mention in group.mentions})
    if routine := routines().get(group.key):
        fewest = max(_LOOSE_OCCASIONS, LOOSE_SHARE * sessions) if routine.loose else 2
        return occasions >= fewest or bool(_usual_wording(group))
    if group.key.startswith(QUESTION):
        return occasions > 1
    alike = sum(mention.key == group.key for mention in group.mentions)
    if "~read" in group.key and ".md" not in group.key:  # "look at …" opens all kinds of requests
        return occasions >= max(2, LOOSE_SHARE * sessions) or (alike == len(group.mentions) > 2)
    if alike >= MOSTLY * len(group.mentions):
        return True
    return occasions >= max(2 - (group.kind == "rule"), REWORDED_SHARE * sessions)


def fold_parts(groups: list[Group]) -> None:
    """A routine that mostly comes with another is no pattern of its own: "commit and push" is one habit."""
    by_key = {group.key: group for group in reversed(groups) if group.mentions}
    for key, routine in routines().items():
        part, whole = by_key.get(key), by_key.get(PREFIX + routine.part_of)
        if not part or not whole or part.known:
            continue
        together = len(part.turns & whole.turns)
        if together >= MOSTLY * len(part.turns):
            if together >= MOSTLY * len(whole.turns) and not whole.known:
                whole.name = routine.joint_name
                whole.mentions = sorted(whole.mentions + part.mentions, key=lambda mention: mention.evidence.at)
            part.mentions = []


def without_echoes(groups: list[Group]) -> list[Group]:
    """A checklist that is sent again and again is one habit, not one for each of its lines."""
    unlisted = [group for group in groups if not group.key.startswith(PREFIX)]
    in_turn: dict[str, list[Group]] = {}
    for group in sorted(unlisted, key=lambda group: (not group.known, -len(group.mentions), -len(group.key))):
        for turn in group.turns:
            in_turn.setdefault(turn, []).append(group)
    echoed = Counter(group for listed in in_turn.values() if len(listed) >= _CHECKLIST for group in listed[1:])
    return [group for group in groups if group.known or echoed[group] < MOSTLY * len(group.turns)]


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

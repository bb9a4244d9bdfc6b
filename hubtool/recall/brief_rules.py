"""A project's standing rules, ranked by how sure and how often said. Age does not count."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log, log2, sqrt

from hubtool.consolidate.advice import Vetted
from hubtool.extract.language.cues import read
from hubtool.extract.patterns.routines import is_standing
from hubtool.store.state import Memories, Memory
from hubtool.store.stored import Evidence
from hubtool.text.words import similarity, terms

REMEMBERED_AGAIN = "remembered again"  # the reason of the mark that `remember` leaves on what the hub had already

_SAME = 0.7  # of their terms in common, at which two sayings are one
_ECHO = 0.4  # the cosine of their weighted terms, at which one bears out the other
_COMMON = 40  # sayings; a term in more than these tells nothing
_COMPARED = 5  # of a rule's sayings, with all of which another must agree
_VETTED = 0.9
_SURE = {"rule": 0.8, "habit": 0.6}
_AS_DECISION = 0.55  # of its strength, for what was not worded as a rule
_PER_DOUBLING = 0.2  # of the sessions in which it was said
_PER_ECHO = 0.1
_DOUBTFUL = 0.7  # under this score, over half are orders for the moment


@dataclass
class Rule:
    """One rule, in all its wordings."""

    memory: Memory  # the wording to tell
    sayings: list[Memory]
    evidence: list[Evidence]  # in this project, oldest first, each turn once
    score: float
    example: str = ""  # the person's own words, where they say more than a pattern's name

    @property
    def count(self) -> int:
        return max(len(self.evidence), 1)

    @property
    def is_doubtful(self) -> bool:
        return self.score < _DOUBTFUL and self.count == 1


def is_vouched_for(memory: Memory) -> bool:
    """The person gave it to `remember`."""
    return memory.is_item and (memory.remembered.origin == "hand" or memory.reason == REMEMBERED_AGAIN)


def holds_in(memory: Memory, project: str) -> bool:
    """Beyond its own project holds only what the person made global, or added for no project."""
    return memory.everywhere or project in memory.projects or (not memory.projects and is_vouched_for(memory))


def sureness(memories: Memories, memory: Memory) -> float:
    if memory.worded_by_hand or is_vouched_for(memory):
        return 1.0
    strength = _SURE.get(memory.kind, memory.remembered.strength)
    return max(strength, _VETTED) if memory.id in memories.facts.of(Vetted) else strength


def rules_in_force(memories: Memories, project: str) -> list[Rule]:
    """The best first. A decision counts once it has been made in two sessions, and a habit if it is a way to work."""
    here = [m for m in memories.by_id.values() if m.status == "open" and not m.is_vanished and holds_in(m, project)]
    items = [memory for memory in here if memory.kind in ("preference", "decision")]
    items.sort(key=lambda memory: memory.at)
    patterns = [memory for memory in here if memory.kind == "rule" or _is_way_to_work(memory)]
    groups = {memory.id: [memory] for memory in (*patterns, *items)}
    echoes: dict[str, set[str]] = {}

    def join(one: Memory, other: Memory) -> None:
        if (first := groups[one.id]) is not (second := groups[other.id]):
            first += second
            groups.update(dict.fromkeys((memory.id for memory in second), first))

    for one, other in _alike(items):
        is_free = not all(any(m.pinned or is_vouched_for(m) for m in groups[each.id]) for each in (one, other))
        if is_free and all(
            _say_the_same(a.text, b.text) for a in groups[one.id][-_COMPARED:] for b in groups[other.id][-_COMPARED:]
        ):
            join(one, other)
        else:
            echoes.setdefault(one.id, set()).update(source.session for source in other.evidence[:1])
            echoes.setdefault(other.id, set()).update(source.session for source in one.evidence[:1])
    for pattern, item in _instances(patterns, items):
        is_free = not any(memory.is_pattern for memory in groups[item.id])
        # A pattern's line has room for one wording that says more than its name.
        if (
            is_free
            and not (item.pinned or is_vouched_for(item))
            and sum(any(_says_more(m, pattern) for m in groups[each.id]) for each in (pattern, item)) < 2
        ):
            join(pattern, item)
    distinct = {id(group): group for group in groups.values()}.values()
    rules = (_rule(memories, project, group, echoes) for group in distinct)
    return sorted((rule for rule in rules if rule), key=lambda rule: (rule.score, rule.memory.at), reverse=True)


def _rule(memories: Memories, project: str, group: list[Memory], echoes: dict[str, set[str]]) -> Rule | None:
    sources = (
        source
        for memory in group
        for source in (memory.evidence[:1] if memory.is_item else memory.evidence)
        if source.project == project or memory.is_item or memory.everywhere or memory.moved_to
    )
    evidence = sorted({source.turn: source for source in sources}.values(), key=lambda source: source.at)
    sessions = {source.session for source in evidence}
    echoed = {session for memory in group for session in echoes.get(memory.id, ())} - sessions
    kinds = {memory.kind for memory in group}
    chosen = [memory for memory in group if memory.pinned or is_vouched_for(memory)]
    if not (kinds & {"preference", "rule"} or len(sessions) > 1):
        return None

    def sure(memory: Memory) -> float:
        return sureness(memories, memory) * (_AS_DECISION if memory.kind == "decision" else 1)

    score = max(map(sure, group)) + _PER_DOUBLING * log2(max(len(sessions), 1)) + _PER_ECHO * log2(1 + len(echoed))
    if chosen:
        return Rule(max(chosen, key=lambda memory: (memory.pinned, memory.at)), group, evidence, score)
    items = [memory for memory in group if memory.is_item]
    best = max(items, key=lambda m: (m.worded_by_hand, m.kind != "decision", len(terms(m.text)), m.at), default=None)
    pattern = next((memory for memory in group if memory.is_pattern), None)
    stated = [memory for memory in items if memory.kind == "preference"]
    if not pattern or (stated and len(stated) * 2 >= len(evidence)):
        return Rule(best or group[0], group, evidence, score)
    return Rule(pattern, group, evidence, score, best.text if best and _says_more(best, pattern) else "")


def _says_more(item: Memory, pattern: Memory) -> bool:
    return item.kind == "preference" and len(terms(item.text) - terms(pattern.text)) > 1


def _is_way_to_work(memory: Memory) -> bool:
    return memory.kind == "habit" and bool(is_standing(memory.remembered.key))


def _alike(items: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
    """The pairs that share two terms and much of their weight, where a rare term weighs more."""
    said = [terms(item.text) for item in items]
    holders: dict[str, list[int]] = {}
    for place, found in enumerate(said):
        for term in found:
            holders.setdefault(term, []).append(place)
    weight = {term: log(1 + max(len(items), _COMMON) / len(places)) ** 2 for term, places in holders.items()}
    length = [sqrt(sum(weight[term] for term in found)) for found in said]
    for place, found in enumerate(said):
        near = (other for term in found if len(holders[term]) <= _COMMON for other in holders[term] if other < place)
        for other in sorted(Counter(near)):
            shared = found & said[other]
            is_near = len(shared) > 1 and sum(map(weight.__getitem__, shared)) >= _ECHO * length[place] * length[other]
            if is_near or found == said[other]:
                yield items[other], items[place]


def _say_the_same(one: str, other: str) -> bool:
    """Strict, since one of the two is then not told."""
    first, second = terms(one), terms(other)
    is_alike = first <= second or second <= first or similarity(first, second) >= _SAME
    return is_alike and _forbids(one) == _forbids(other)


def _forbids(text: str) -> bool:
    return not read(text).classes.isdisjoint(("dont", "negation"))


def _instances(patterns: Sequence[Memory], items: Sequence[Memory]) -> Iterator[tuple[Memory, Memory]]:
    """Each pattern, rules first, with the items that were drawn from the same words."""
    by_turn: dict[str, list[Memory]] = {}
    for item in items:
        for source in item.evidence[:1]:
            by_turn.setdefault(source.turn, []).append(item)
    for pattern in sorted(patterns, key=lambda pattern: pattern.kind != "rule"):
        for source in pattern.evidence:
            for item in by_turn.get(source.turn, ()):
                quoted, said = terms(source.quote), terms(item.text)
                if len(quoted & said) * 3 >= 2 * min(len(quoted), len(said)) > 0:
                    yield pattern, item

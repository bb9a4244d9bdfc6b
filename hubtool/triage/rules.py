"""The rules that are worth a keystroke: to pin or drop, or to make hold in every project. Pure.

These questions are worked out afresh and never stored as proposals, since the first release, which shares the ledger,
would rewrite a proposal whose action it does not know.
"""

from typing import NamedTuple

from hubtool.recall.brief_rules import Rule, is_vouched_for, rules_in_force
from hubtool.store import events
from hubtool.store.facts import Fact
from hubtool.store.state import Memories, Memory
from hubtool.terminal import counted
from hubtool.triage.duplicates import same_sayings
from hubtool.triage.policy import Verdict, proposal_id

MOST_ASKED = 10

_LIKELY = 0.6  # of a rule's score; one said once, and hardly worded as a rule, has less


class Local(Fact, frozen=True):
    """The person was asked, and this memory is not to hold everywhere."""


class Question(NamedTuple):
    memory: Memory
    verdict: Verdict
    worth: float


def rule_questions(memories: Memories) -> list[Question]:
    """The most valuable first, in the order in which a brief would tell them."""
    projects = sorted({project for memory in memories.by_id.values() for project in memory.projects})
    found = [(project, rule) for project in projects for rule in rules_in_force(memories, project) if rule.evidence]
    questions = (_question(memories, group) for group in _across_projects(found))
    return sorted(filter(None, questions), key=lambda question: (-question.worth, question.memory.id))


def _across_projects(found: list[tuple[str, Rule]]) -> list[list[tuple[str, Rule]]]:
    """The same rule in each project in which it was said: one pattern, or items that say the same."""
    originals = same_sayings(saying for _, rule in found for saying in rule.sayings if saying.is_item)
    groups: list[list[tuple[str, Rule]]] = []
    places: dict[str, int] = {}
    for project, rule in found:
        ids = [originals.get(saying.id, saying).id for saying in rule.sayings]
        place = next((places[key] for key in ids if key in places), len(groups))
        if place == len(groups):
            groups.append([])
        groups[place].append((project, rule))
        places |= {key: place for key in ids if key not in places}
    return groups


def _question(memories: Memories, group: list[tuple[str, Rule]]) -> Question | None:
    best = max((rule for _, rule in group), key=lambda rule: (rule.memory.pinned, rule.score))
    sayings = [saying for _, rule in group for saying in rule.sayings]
    pins = [entry.event for saying in sayings for entry in saying.history if isinstance(entry.event, events.Pinned)]
    projects = sorted({project for project, _ in group})
    said = {source.turn: source for _, rule in group for source in rule.evidence}.values()
    was_asked = any(pin.everywhere for pin in pins) or any(each.id in memories.facts.of(Local) for each in sayings)
    if len(projects) > 1 and not was_asked:
        named = " and ".join(projects) if len(projects) == 2 else counted(len(projects), "project")
        reason = f"said in {named}, so it may be a rule for everywhere"
        return Question(best.memory, Verdict("everywhere", reason), best.score + 1)
    proposal = memories.proposals.get(proposal_id(best.memory.id))
    if pins or any(map(is_vouched_for, sayings)) or (proposal and proposal.state == "resolved") or best.score < _LIKELY:
        return None
    times = "once" if len(said) == 1 else f"{len(said)} times"
    reason = f"a likely rule, said {times}, last on {max(source.at for source in said):%Y-%m-%d}: pin it or drop it"
    return Question(best.memory, Verdict("pin", reason), best.score)

"""What stands in one project, and for how long each thing matters."""

from collections.abc import Iterable
from datetime import date, timedelta

from msgspec.structs import replace

from hubtool.extract.items.unfinished import ASSISTANT
from hubtool.extract.language.cues import read
from hubtool.hub.draft import Draft
from hubtool.hub.learnings import in_force, sessions_of
from hubtool.kinds.trust import Standing, standing
from hubtool.recall import briefing
from hubtool.recall.brief_branch import feature_branch
from hubtool.recall.brief_handoff import handoffs
from hubtool.recall.brief_rules import Rule, holds_in, is_vouched_for, rules_in_force, sureness
from hubtool.recall.brief_text import Fact, FactKind
from hubtool.store.state import Memories, Memory

_TODO_DAYS = 21
_REASONED_DAYS = 30  # for a decision that gives its reason, or what it turns down
_SETTLED_DAYS = 7  # for one that is worded as a choice, on its own branch
_LONGEST_DECISION = 200  # characters
_SURE_ENOUGH = 0.5


def project_facts(memories: Memories, project: str, writer: str) -> list[Fact]:
    """Every open memory, once. Within each kind, the first has the best claim to a place."""
    rules = rules_in_force(memories, project)
    told = {memory.id for rule in rules for memory in rule.sayings}
    learnings = [memory for memory in in_force(memories, project, writer) if not memory.is_vanished]
    others = [
        memory
        for memory in memories.by_id.values()
        if memory.status == "open" and memory.id not in told and not memory.is_vanished
        if (memory.is_item or (memory.is_pattern and memory.pinned)) and holds_in(memory, project)
    ]
    others.sort(key=lambda memory: (is_vouched_for(memory), _is_reasoned(memory), memory.at), reverse=True)
    branches = {activity.session: feature_branch(activity.branch) for activity in memories.activities.values()}
    return _distinct(
        [
            *map(_rule_fact, rules),
            *(replace(_fact(memory), count=sessions_of(memory)) for memory in learnings),
            *(_passing_fact(memories, memory, branches) for memory in others),
        ]
    )


def closed_fact(item: Memory) -> Fact:
    return Fact("closed", item.marked_at or item.at, f"({item.status}) {item.text}", item.id)


def known_projects(memories: Memories) -> list[str]:
    worked_on = {activity.project for activity in memories.activities.values()}
    return sorted((worked_on | {item.project for item in memories.items if not item.is_gone}) - {""})


def waiting_proposals(memories: Memories) -> int:
    """A proposal to keep a memory asks nothing of the person."""
    standing = {memory.id for memory in memories.by_id.values() if memory.status in ("open", "done", "superseded")}
    unanswered = (proposal for proposal in memories.proposals.values() if proposal.state != "resolved")
    return sum(proposal.action != "keep" and proposal.memory in standing for proposal in unanswered)


def _fact(memory: Memory) -> Fact:
    kinds: tuple[FactKind, ...] = ("todo", "decision", "learning")
    kind: FactKind = next((kind for kind in kinds if kind == memory.kind), "preference")
    return Fact(kind, memory.at, memory.text, memory.id, pinned=memory.pinned, by_hand=is_vouched_for(memory))


def _rule_fact(rule: Rule) -> Fact:
    text = f'{rule.memory.text.rstrip(".")}: "{rule.example}"' if rule.example else rule.memory.text
    last = rule.evidence[-1].at if rule.evidence else rule.memory.at
    return replace(
        _fact(rule.memory), kind="preference", at=last, text=text, count=rule.count, doubtful=rule.is_doubtful
    )


def _passing_fact(memories: Memories, memory: Memory, branches: dict[str, str]) -> Fact:
    """A todo or a decision, which the person's own hand alone makes lasting."""
    fact = _fact(memory)
    if fact.pinned or fact.by_hand or memory.everywhere:
        return fact
    branch = branches.get(memory.evidence[0].session, "") if memory.evidence else ""
    is_one_off = memory.kind == "decision" and not (_is_reasoned(memory) or _is_settled(memory))
    if is_one_off or sureness(memories, memory) < _SURE_ENOUGH:
        return replace(fact, until=date.min)
    if memory.kind == "todo":
        only_on = branch if memory.remembered.owner == ASSISTANT else None
        return replace(fact, until=memory.day + timedelta(days=_TODO_DAYS), branch=only_on)
    if _is_reasoned(memory):
        return replace(fact, until=memory.day + timedelta(days=_REASONED_DAYS))
    return replace(fact, until=memory.day + timedelta(days=_SETTLED_DAYS), branch=branch)


def _is_reasoned(memory: Memory) -> bool:
    """A long one is mostly a report of trouble, whose reason is the trouble's."""
    is_short_decision = memory.kind == "decision" and len(memory.text) <= _LONGEST_DECISION
    return is_short_decision and not read(memory.text).classes.isdisjoint(("reason", "contrast"))


def _is_settled(memory: Memory) -> bool:
    said = read(memory.evidence[0].quote if memory.evidence else memory.text).classes
    return (
        memory.worded_by_hand or {"lets", "choose"} <= said or not said.isdisjoint(("settled", "decided", "settling"))
    )


def _distinct(facts: Iterable[Fact]) -> list[Fact]:
    kept: dict[tuple[str, str, bool], Fact] = {}
    for fact in facts:
        kept.setdefault((fact.kind, fact.text.casefold().rstrip(".!。"), fact.pinned), fact)
    return list(kept.values())


def facts_of(draft: Draft, project: str) -> list[briefing.Fact]:
    """All that a brief of this project could tell."""
    sessions = [
        briefing.Fact(
            "session", f.at, f.text, f.id, details=f.details, session=f.session, branch=f.branch, tickets=f.tickets
        )
        for f in handoffs(draft, project)
    ]
    return [*memory_facts(draft.memories, project, draft.hub.writer), *sessions]


def memory_facts(memories: Memories, project: str, writer: str) -> list[briefing.Fact]:
    return [_told(one) for one in standing(memories, project, writer)]


def _told(one: Standing) -> briefing.Fact:
    memory = one.memory
    kinds: tuple[briefing.FactKind, ...] = ("todo", "decision", "learning", "recipe", "habit")
    kind: briefing.FactKind = next((kind for kind in kinds if kind == memory.kind), "preference")
    days = None if one.ground == "confirmed" else {"todo": _TODO_DAYS, "decision": _REASONED_DAYS}.get(kind)
    until = memory.day + timedelta(days=days) if days else None
    return briefing.Fact(kind, memory.at, memory.text, memory.id, one.ground, one.sessions, memory.pinned, until=until)

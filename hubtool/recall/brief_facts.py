"""Chooses what there is to say about one project."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from hubtool.markdown.headings import words
from hubtool.memory.state import Memories, Memory
from hubtool.memory.stored import Activity

FactKind = Literal["session", "todo", "decision", "preference", "closed"]

_STANDING_COUNT = 2  # how often a rule must have come up in this very project


class Fact(Struct, frozen=True, omit_defaults=True):
    kind: FactKind
    at: datetime
    text: str
    id: str = ""  # a memory's; a session has none
    count: int = 1  # how often it was said


class _Rule(NamedTuple):
    fact: Fact
    quotes: dict[str, str]  # by turn


def project_facts(memories: Memories, project: str) -> list[Fact]:
    """The last session and what still stands. Within each kind, the first has the best claim to a place."""
    rules = sorted(_rules(memories, project), key=lambda rule: (rule.fact.count, rule.fact.at), reverse=True)
    items = [item for item in project_items(memories, project) if item.status == "open"]
    items.sort(key=lambda item: item.at, reverse=True)
    said_once = (item_fact(item) for item in items if not any(_is_evidence_for(rule, item) for rule in rules))
    return _distinct([*_last_session(memories, project), *(rule.fact for rule in rules), *said_once])


def project_items(memories: Memories, project: str) -> list[Memory]:
    """Only what the person added by hand, for no project in particular, holds everywhere."""
    return [
        item
        for item in memories.items
        if item.project == project or (not item.project and item.remembered.origin == "hand")
    ]


def item_fact(item: Memory) -> Fact:
    kind: FactKind = "todo" if item.kind == "todo" else "decision" if item.kind == "decision" else "preference"
    return Fact(kind, item.at, item.text, item.id)


def closed_fact(item: Memory) -> Fact:
    return Fact("closed", item.marked_at or item.at, f"({item.status}) {item.text}", item.id)


def known_projects(memories: Memories) -> list[str]:
    worked_on = {activity.project for activity in memories.activities.values()}
    return sorted((worked_on | {item.project for item in memories.items if not item.is_gone}) - {""})


def _last_session(memories: Memories, project: str) -> list[Fact]:
    """A last session that only asked a question gives way to that day's work."""
    sessions = [activity for activity in memories.shown_activities() if activity.project == project]
    last = max(sessions, key=lambda one: (one.day, bool(one.status or one.topics), one.last), default=None)
    return [Fact("session", last.last, _session_text(last))] if last else []


def _session_text(session: Activity) -> str:
    status = session.status or "; ".join(session.topics) or "Only conversation"
    branch = f" Branch {session.branch}." if session.branch else ""
    return status + ("" if status.endswith((".", "!", "?", "。", "…")) else ".") + branch


def _rules(memories: Memories, project: str) -> Iterable[_Rule]:
    for pattern in memories.patterns:
        here = [evidence for evidence in pattern.evidence if evidence.project == project]
        if pattern.kind == "rule" and pattern.status == "open" and len(here) >= _STANDING_COUNT:
            fact = Fact("preference", max(evidence.at for evidence in here), pattern.text, pattern.id, len(here))
            yield _Rule(fact, {evidence.turn: words(evidence.quote) for evidence in here})


def _is_evidence_for(rule: _Rule, item: Memory) -> bool:
    if item.kind != "preference" or item.worded_by_hand or not item.evidence:
        return False
    if not (quote := rule.quotes.get(item.evidence[0].turn)):
        return False
    said = words(item.evidence[0].quote)
    return quote in said or said in quote


def _distinct(facts: Iterable[Fact]) -> list[Fact]:
    kept: dict[tuple[str, str], Fact] = {}
    for fact in facts:
        kept.setdefault((fact.kind, fact.text.casefold().rstrip(".!。")), fact)
    return list(kept.values())


def waiting_proposals(memories: Memories) -> int:
    """A proposal to keep a memory asks nothing of the person."""
    standing = {memory.id for memory in memories.by_id.values() if memory.status in ("open", "done", "superseded")}
    unanswered = (proposal for proposal in memories.proposals.values() if proposal.state != "resolved")
    return sum(proposal.action != "keep" and proposal.memory in standing for proposal in unanswered)

"""The proposals that wait for the person, in the order in which to see them. Nothing is written."""

from datetime import date

from msgspec import Struct, field
from msgspec.structs import replace

from hubtool.hub.location import Hub
from hubtool.hub.transaction import read_hub
from hubtool.machine_config import Form
from hubtool.store.events import ProposalState
from hubtool.store.state import Memories, Memory
from hubtool.triage.duplicates import merged_text
from hubtool.triage.forms import ranked_forms
from hubtool.triage.policy import Proposed, Verdict, classify, last_touched, proposal_id
from hubtool.triage.rules import MOST_ASKED, Question, rule_questions
from hubtool.triage.scope import Scope

_MOST_QUOTES = 3
_LOW_PRIORITY_DAYS = 30
_STATE_ORDER = ("staged", "failed", "needs_review", None)  # deferring moves a proposal behind the other written ones
_ACTION_ORDER = ("promote", "scaffold", "merge", "archive", "keep")


class Quote(Struct, frozen=True):
    day: date = field(name="date")
    quote: str


class Merge(Struct, frozen=True):
    into: str
    into_text: str
    result: str


class Entry(Struct, frozen=True, omit_defaults=True):
    """A proposal, with what the person needs in order to judge it."""

    id: str
    memory: str
    action: Proposed
    reason: str
    state: ProposalState
    kind: str
    project: str
    text: str
    evidence: list[Quote]
    note: str = ""
    merge: Merge | None = None
    forms: tuple[Form, ...] = ()  # for a promotion, the likeliest
    is_rule: bool = False  # one of the likely rules that triage opens with


def waiting(hub: Hub, scope: Scope) -> list[Entry]:
    """Every unresolved proposal in the scope, as it reads today. Rules come first, and what asks nothing last."""
    memories, today = read_hub(hub).memories, hub.context.today
    verdicts = classify(memories, today)
    questions = {question.memory.id: question for question in rule_questions(memories) if scope.holds(question.memory)}
    # A deferred one gives up its place.
    leading = sorted(questions, key=lambda key: _state(memories, key) == "needs_review")
    leading = [] if scope.low_priority else leading[:MOST_ASKED]
    ranked = []
    for memory_id, verdict in verdicts.items():
        memory, state = memories.by_id[memory_id], _state(memories, memory_id)
        if memory_id in leading or state == "resolved" or not scope.holds(memory):
            continue
        if verdict.action == "archive" and memory.status == "open" and (memory.pinned or memory.everywhere):
            verdict = Verdict("keep", "pinned")
        idle = (today - last_touched(memory)).days
        is_minor = verdict.action == "archive" or (verdict.action == "keep" and idle >= _LOW_PRIORITY_DAYS)
        if scope.low_priority and not is_minor:
            continue
        rank = (
            verdict.action == "keep",
            _STATE_ORDER.index(state),
            _ACTION_ORDER.index(verdict.action),
            -memory.count if verdict.action == "promote" else 0,
            -idle if scope.low_priority else idle,
            memory_id,
        )
        ranked.append((rank, _entry(memories, memory, verdict)))
    rules = [_entry(memories, memories.by_id[key], _asked(questions[key], verdicts[key])) for key in leading]
    return [replace(entry, is_rule=True) for entry in rules] + [
        proposal for _, proposal in sorted(ranked, key=lambda pair: pair[0])
    ]


def _asked(question: Question, verdict: Verdict) -> Verdict:
    """One that is due a promotion is proposed for that, and can be pinned as well."""
    return verdict if (question.verdict.action, verdict.action) == ("pin", "promote") else question.verdict


def _state(memories: Memories, memory_id: str) -> ProposalState | None:
    known = memories.proposals.get(proposal_id(memory_id))
    return known.state if known else None


def _entry(memories: Memories, memory: Memory, verdict: Verdict) -> Entry:
    known = memories.proposals.get(proposal_id(memory.id))
    kept = memories.by_id.get(verdict.other)
    return Entry(
        id=proposal_id(memory.id),
        memory=memory.id,
        action=verdict.action,
        reason=verdict.reason,
        state=known.state if known and known.state != "resolved" else "staged",
        kind=memory.kind,
        project=memory.project,
        text=memory.text,
        evidence=quotes_of(memory),
        note=known.note if known else "",
        merge=Merge(kept.id, kept.text, merged_text(kept, memory)) if kept else None,
        forms=tuple(ranked_forms(memories, memory)[:3]) if verdict.action == "promote" else (),
    )


def quotes_of(memory: Memory) -> list[Quote]:
    """The newest evidence, each wording once."""
    distinct: dict[str, Quote] = {}
    for source in sorted(memory.evidence, key=lambda source: source.at, reverse=True):
        if source.quote:
            distinct.setdefault(source.quote.casefold(), Quote(source.at.date(), source.quote))
    return list(distinct.values())[:_MOST_QUOTES]

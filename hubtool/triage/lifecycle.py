"""The lifecycle pass. It stages proposals, and never changes a memory."""

from typing import NamedTuple

from hubtool.hub.draft import Draft
from hubtool.store import events
from hubtool.triage.policy import POLICY, Verdict, classify, last_touched, proposal_id

RECENT_DAYS = 14  # longer than a todo takes to linger, so the pass over recent memories sees that happen


class Staged(NamedTuple):
    analysed: int
    staged: int


def stage_proposals(draft: Draft, recent_only: bool) -> Staged:
    """Give each memory its one proposal. One that the person has not resolved follows the memory as it ages."""
    memories, today = draft.memories, draft.hub.context.today
    analysed = staged = 0
    for memory_id, verdict in classify(memories, today).items():
        if recent_only and (today - last_touched(memories.by_id[memory_id])).days > RECENT_DAYS:
            continue
        analysed += 1
        known = memories.proposals.get(proposal_id(memory_id))
        if known is None:
            staged += 1
            propose(draft, memory_id, verdict)
        elif known.state != "resolved" and (known.action, known.other) != (verdict.action, verdict.other):
            propose(draft, memory_id, verdict)
    return Staged(analysed, staged)


def propose(draft: Draft, memory_id: str, verdict: Verdict) -> None:
    draft.record(
        events.Proposed(proposal_id(memory_id), memory_id, verdict.action, verdict.reason, POLICY, verdict.other)
    )

"""Records what the person decided, and what came of it."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import click
from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.redact import admit
from hubtool.editing.purge import erase_copies
from hubtool.editing.transaction import edit_hub
from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.kinds.item.occasions import without_folders
from hubtool.kinds.trust import Confirmed, is_trusted
from hubtool.recall.remember import set_pins
from hubtool.store import events
from hubtool.store.events import ProposalState, Status
from hubtool.store.state import DELETED, PURGED, Memories, Memory
from hubtool.text.words import shorten
from hubtool.triage.external import CommandFailed
from hubtool.triage.guesses import Local, said_in_several_projects
from hubtool.triage.policy import classify, is_in_triage, merged_text, proposal_id, propose

Action = Literal[
    "confirm", "keep", "merge", "archive", "delete", "discard", "promote", "scaffold", "defer", "pin", "everywhere"
]

DONE: dict[Action, str] = {
    "keep": "kept",
    "merge": "merged",
    "archive": "archived",
    "delete": "deleted",
    "discard": "discarded",
    "promote": "promoted",
    "scaffold": "scaffolded",
    "defer": "deferred",
    "pin": "pinned",
    "everywhere": "pinned",
    "confirm": "confirmed",
}

_FOR_OPEN = ("confirm", "merge", "promote", "scaffold", "pin", "everywhere")


class Decision(NamedTuple):
    memory: str
    action: Action
    reason: str = ""
    link: str = ""  # where it was materialized, or the memory to merge into if that is not the proposed one
    text: str = ""  # the wording in which it is confirmed, if that is another


class Commit(Struct, frozen=True):
    repository: str
    sha: str
    subject: str


class Made(NamedTuple):
    """What a promotion or a scaffold made, or would make."""

    link: str  # goes into the hub, so it holds no absolute path
    path: str = ""
    commit: Commit | None = None
    advice: tuple[str, ...] = ()  # what is left for the person to do
    preview: str = ""


class Result(Struct, frozen=True, omit_defaults=True):
    id: str
    memory: str
    action: Action
    state: ProposalState
    status: Status
    note: str
    discard_reason: str = ""
    materialized_to: str = ""
    path: str = ""
    commit: Commit | None = None
    advice: tuple[str, ...] = ()
    dry_run: bool = False
    preview: str = ""


def decide(hub: Hub, decisions: Sequence[Decision], *, dry_run: bool = False) -> list[Result]:
    """Apply these in one transaction."""
    outcome = edit_hub(hub, lambda draft: apply_all(draft, decisions), dry_run=dry_run)
    return [replace(result, dry_run=dry_run, preview=outcome.diff if dry_run else "") for result in outcome.value]


def materialize(
    hub: Hub, memory: Memory, action: Action, planned: Made, make: Callable[[], Made], *, dry_run: bool
) -> Result:
    """Make something outside the hub, then record it. If that fails, so does the proposal."""
    # A hub that refuses must do so before anything is made.
    (result,) = decide(hub, [Decision(memory.id, action, link=planned.link)], dry_run=True)
    if dry_run:
        return replace(result, path=planned.path, preview=planned.preview, advice=planned.advice)
    try:
        made = make()
    except (CommandFailed, OSError) as error:
        return fail(hub, memory, action, error)
    try:
        (result,) = decide(hub, [Decision(memory.id, action, link=made.link)])
    except (HubtoolError, OSError) as error:
        fix = f"Do not make it again: run `hubtool resolve {memory.id} --action archive --yes`."
        raise HubtoolError(f"{made.link} was made, but the hub could not record that: {error} {fix}") from None
    return replace(result, path=made.path, commit=made.commit, advice=made.advice)


def fail(hub: Hub, memory: Memory, action: Action, error: Exception) -> Result:
    def change(draft: Draft) -> Result:
        _ensure_proposed(draft, [memory.id])
        note = _storable(without_folders(f"{action}: {error}"))
        return _settle(draft, draft.memories.by_id[memory.id], action, "failed", note)

    return replace(edit_hub(hub, change).value, note=str(error))


def describe(result: Result) -> str:
    if result.state == "failed":
        return f"#{result.memory} stays open, since its {result.action} failed: {result.note}"
    lead = "Dry run, nothing written: " if result.dry_run else ""
    return "\n".join([f"{lead}#{result.memory} {result.note}", *result.advice])


def pending_commits(results: Sequence[Result]) -> str:
    by_repository: dict[str, list[Commit]] = {}
    for commit in filter(None, (result.commit for result in results)):
        by_repository.setdefault(commit.repository, []).append(commit)
    lines = ["Pending commits (no auto-push):"]
    for repository, commits in by_repository.items():
        lines += [f"  {repository}", *(f"    {commit.sha} {commit.subject}" for commit in commits)]
    return "\n".join(lines if by_repository else [*lines, "  none"])


def require_fit(memories: Memories, given: str, action: Action) -> Memory:
    """The memory that has this id, or whose proposal has, unless its status rules the action out."""
    if not (memory := memories.by_id.get(re.sub(r"-v\d{1,3}$", "", given.strip().lstrip("^#").lower()))):
        raise HubtoolError(f"There is no proposal or memory {given!r}. `hubtool triage --json` shows the ids.")
    if not is_in_triage(memory) or (action in _FOR_OPEN and memory.status != "open"):
        why = f" ({memory.reason})" if memory.reason else ""
        raise HubtoolError(f"#{memory.id} is already {memory.status}{why}. `hubtool why {memory.id}` has its history.")
    return memory


def apply_all(draft: Draft, decisions: Sequence[Decision]) -> list[Result]:
    _ensure_proposed(draft, [decision.memory for decision in decisions])
    return [_apply(draft, decision) for decision in decisions]


def _ensure_proposed(draft: Draft, memory_ids: Sequence[str]) -> None:
    """Write the proposals that were only classified afresh, so that there is something to settle."""
    if unwritten := [key for key in memory_ids if proposal_id(key) not in draft.memories.proposals]:
        proposals = classify(draft.memories, draft.hub.context.today)
        for memory_id in filter(proposals.__contains__, unwritten):
            propose(draft, memory_id, proposals[memory_id])


def _apply(draft: Draft, decision: Decision) -> Result:
    memory = require_fit(draft.memories, decision.memory, decision.action)
    action, reason = decision.action, _storable(decision.reason)
    if reason in (DELETED, PURGED):  # as a memory's reason, these words have a meaning of their own
        reason = reason.capitalize()
    note = DONE[action] + (f": {reason}" if reason else "")
    if action in ("pin", "keep") and memory.id in said_in_several_projects(draft.memories):
        draft.keep(Local(memory.id))
    match action:
        case "confirm":
            return _confirm(draft, memory, " ".join(admit(decision.text).split()))
        case "pin" | "everywhere":
            return _pin(draft, memory, action)
        case "keep" | "defer":
            return _settle(draft, memory, action, "resolved" if action == "keep" else "needs_review", note)
        case "merge":
            kept = _absorb(draft, memory, decision.link)
            note = f"merged into #{kept.id}"
            mark = events.Marked(memory.id, "discarded", note, kept.id)
        case "promote" | "scaffold":
            note = f"{DONE[action]} to {decision.link}"
            mark = events.Marked(memory.id, "materialized", DONE[action], decision.link)
        case "archive":
            mark = events.Marked(memory.id, "archived", reason or "archived in triage")
        case _:
            mark = events.Marked(memory.id, "discarded", reason or f"{DONE[action]} in triage")
            erase_copies(draft, [memory])
    draft.record(replace(mark, by_hand=True))
    return _settle(draft, memory, action, "resolved", note)


def _confirm(draft: Draft, memory: Memory, text: str) -> Result:
    """Its proposal stays open, since a confirmed rule may yet be due a promotion."""
    if text and text != memory.text:
        draft.record(events.Reworded(memory.id, text, by_hand=True))
    draft.keep(Confirmed(memory.id))
    return Result(proposal_id(memory.id), memory.id, "confirm", "resolved", memory.status, f"confirmed: {memory.text}")


def _pin(draft: Draft, memory: Memory, action: Action) -> Result:
    """A promotion that was proposed is still to be answered."""
    set_pins(draft, memory.id, top=action == "pin" or None, everywhere=action == "everywhere" or None)
    note = "pinned" if action == "pin" else "now holds in every project"
    proposal = draft.memories.proposals.get(proposal_id(memory.id))
    if proposal and proposal.action == "promote":
        return Result(proposal.id, memory.id, action, "resolved", memory.status, note)
    return _settle(draft, memory, action, "resolved", note)


def _absorb(draft: Draft, memory: Memory, into: str) -> Memory:
    if not into and (proposal := classify(draft.memories, draft.hub.context.today).get(memory.id)):
        into = proposal.other
    if not into:
        raise click.UsageError(f"#{memory.id} repeats no older memory. Name the one to merge it into with --to ID.")
    kept = require_fit(draft.memories, into, "merge")
    if kept.id == memory.id or kept.family != memory.family:
        raise HubtoolError(f"#{memory.id} cannot be merged into #{kept.id}. Name another {memory.family} with --to.")
    text = merged_text(kept, memory)
    draft.record(events.Observed(kept.id, tuple(memory.evidence)))
    if is_trusted(draft.memories, memory) and not is_trusted(draft.memories, kept):
        draft.keep(Confirmed(kept.id))
    if text != kept.text:
        draft.record(events.Reworded(kept.id, text, by_hand=True))
    return kept


def _settle(draft: Draft, memory: Memory, action: Action, state: ProposalState, note: str) -> Result:
    proposal = draft.memories.proposals.get(proposal_id(memory.id))
    if proposal and (proposal.state, proposal.note) != (state, note):
        draft.record(events.Settled(proposal.id, state, note))
    return Result(
        *(proposal_id(memory.id), memory.id, action, state, memory.status, note),
        discard_reason=memory.reason if memory.status == "discarded" else "",
        materialized_to=memory.link if memory.status == "materialized" else "",
    )


def _storable(text: str) -> str:
    return shorten(admit(text), 500)

"""The proposals that wait for the person: which are in scope, in what order, and how many at once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import get_args

import click
import msgspec
from msgspec import Struct

from hubtool.editing.transaction import read_hub
from hubtool.hub.location import Hub
from hubtool.kinds.item.occasions import occasion_of
from hubtool.machine_config import Form
from hubtool.store.events import ProposalState
from hubtool.store.ids import ItemKind, PatternKind
from hubtool.store.state import Memories, Memory
from hubtool.terminal import counted
from hubtool.text.letters import folded
from hubtool.triage.forms import ranked_forms
from hubtool.triage.guesses import MOST_ASKED, likeliest_guesses, said_in_several_projects
from hubtool.triage.instructions import StaleLine, stale_lines
from hubtool.triage.policy import Proposal, Proposed, classify, last_touched, merged_text, proposal_id, state_of

BATCH = 4  # merges or archivals that are asked together

_MOST_LISTED = 50
_MOST_QUOTES = 3
_LOW_PRIORITY_DAYS = 30
_STATE_ORDER = ("staged", "failed", "needs_review", None)  # deferring moves a proposal behind the other written ones
_ACTION_ORDER = ("promote", "scaffold", "merge", "archive", "keep")
# What one sitting holds without `limit:N`: about two minutes' worth.
_SITTING = {"everywhere": 3, "promote": 3, "scaffold": 2, "merge": BATCH, "archive": 2 * BATCH, "keep": 5}
_KINDS: dict[str, tuple[str, ...]] = {
    **{kind: (kind,) for kind in (*get_args(ItemKind), *get_args(PatternKind))},
    "learning": ("learning", "preference", "rule"),
    "pattern": get_args(PatternKind),
}
_USAGE = "Write scope:recent, scope:low-priority, project:NAME, type:KIND or limit:N."


@dataclass
class Scope:
    low_priority: bool = False
    projects: set[str] = field(default_factory=set)  # none means all
    kinds: set[str] = field(default_factory=set)
    limit: int | None = None

    def holds(self, memory: Memory) -> bool:
        return any(self.holds_in(project, memory) for project in memory.projects or [""])

    def holds_in(self, project: str, memory: Memory) -> bool:
        return (not self.kinds or memory.kind in self.kinds) and (not self.projects or folded(project) in self.projects)


class Quote(Struct, frozen=True):
    day: date = msgspec.field(name="date")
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
    before: str = ""  # for a guess, what the assistant had just done when the first quote was said


class Listing(Struct, frozen=True):
    proposals: list[Entry]
    left: int  # in the scope, but not shown
    stale_lines: list[StaleLine]


def parse_scope(arguments: Iterable[str]) -> Scope:
    scope = Scope()
    for word in (word for argument in arguments for word in _words(argument)):
        key, _, value = (part.strip() for part in word.lower().partition(":"))
        if key == "scope" and value in ("recent", "low-priority"):
            scope.low_priority = value == "low-priority"
        elif key == "project" and value:
            scope.projects.add(folded(value))
        elif key == "type":
            if not (kinds := _KINDS.get(value) or _KINDS.get(value.removesuffix("s"))):
                raise click.UsageError(f"{word!r} names no kind. The kinds are {', '.join(_KINDS)}.")
            scope.kinds.update(kinds)
        elif key == "limit":
            if not (value.isdecimal() and len(value) < 10 and int(value)):
                raise click.UsageError(f"{word!r} is not a limit. Write a whole number from 1, such as limit:10.")
            scope.limit = int(value)
        else:
            raise click.UsageError(f"{word!r} is not a scope. {_USAGE}")
    return scope


def _words(argument: str) -> list[str]:
    """Several scopes may come quoted as one argument, and a project's name may hold spaces."""
    words: list[str] = []
    for part in argument.split():
        if words and ":" not in part:
            words[-1] += f" {part}"
        else:
            words.append(part)
    return words


def listing(hub: Hub, scope: Scope, *, sitting: bool = False) -> Listing:
    memories = read_hub(hub).memories
    queue = waiting(memories, scope, hub.context.today)
    shown = one_sitting(queue, scope.limit) if sitting else queue[: scope.limit or _MOST_LISTED]
    return Listing(shown, len(queue) - len(shown), stale_lines(hub, memories, scope.holds_in))


def waiting(memories: Memories, scope: Scope, today: date) -> list[Entry]:
    """Every unresolved proposal in the scope, as it reads today. Guesses come first, and what asks nothing last."""
    leading = [] if scope.low_priority else [*guess_entries(memories, scope), *_for_everywhere(memories, scope)]
    asked = {entry.memory for entry in leading}
    ranked = []
    for memory_id, proposal in classify(memories, today).items():
        memory, state = memories.by_id[memory_id], state_of(memories, memory_id)
        if memory_id in asked or state == "resolved" or not scope.holds(memory):
            continue
        idle = (today - last_touched(memory)).days
        is_minor = proposal.action == "archive" or (proposal.action == "keep" and idle >= _LOW_PRIORITY_DAYS)
        if scope.low_priority and not is_minor:
            continue
        rank = (
            proposal.action == "keep",
            _STATE_ORDER.index(state),
            _ACTION_ORDER.index(proposal.action),
            -memory.count if proposal.action == "promote" else 0,
            -idle if scope.low_priority else idle,
            memory_id,
        )
        ranked.append((rank, _entry(memories, memory, proposal)))
    return leading + [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]


def guess_entries(memories: Memories, scope: Scope) -> list[Entry]:
    entries = []
    for memory in likeliest_guesses(memories, scope.holds, scope.limit or MOST_ASKED):
        times = "once" if memory.count == 1 else f"{memory.count} times"
        proposal = Proposal("confirm", f"a guess, said {times}: not told until confirmed")
        entries.append(_entry(memories, memory, proposal))
    return entries


def one_sitting(queue: Sequence[Entry], limit: int | None) -> list[Entry]:
    """The guesses, then ten to decide at most, a few of each action. Deferred ones count apart, to crowd out none."""
    if limit:
        return list(queue[:limit])
    taken: Counter[tuple[str, bool]] = Counter()
    sitting = [entry for entry in queue if entry.action == "confirm"]
    for entry in queue[len(sitting) :]:
        share = (entry.action, entry.state == "staged")
        if (entry.action == "keep" or taken.total() < MOST_ASKED) and taken[share] < _SITTING[entry.action]:
            taken[share] += 1
            sitting.append(entry)
    return sitting


def _for_everywhere(memories: Memories, scope: Scope) -> list[Entry]:
    entries = []
    for memory_id, projects in said_in_several_projects(memories).items():
        named = " and ".join(projects) if len(projects) == 2 else counted(len(projects), "project")
        proposal = Proposal("everywhere", f"said in {named}, so it may be a rule for everywhere")
        if scope.holds(memory := memories.by_id[memory_id]):
            entries.append(_entry(memories, memory, proposal))
    return entries


def _entry(memories: Memories, memory: Memory, proposal: Proposal) -> Entry:
    known = memories.proposals.get(proposal_id(memory.id))
    kept = memories.by_id.get(proposal.other)
    return Entry(
        id=proposal_id(memory.id),
        memory=memory.id,
        action=proposal.action,
        reason=proposal.reason,
        state=known.state if known and known.state != "resolved" else "staged",
        kind=memory.kind,
        project=memory.project,
        text=memory.text,
        evidence=quotes_of(memory),
        note=known.note if known else "",
        merge=Merge(kept.id, kept.text, merged_text(kept, memory)) if kept else None,
        forms=tuple(ranked_forms(memories, memory)[:3]) if proposal.action == "promote" else (),
        before=occasion_of(memories, memory) if proposal.action == "confirm" else "",
    )


def quotes_of(memory: Memory) -> list[Quote]:
    """The newest evidence, each wording once."""
    distinct: dict[str, Quote] = {}
    for source in sorted(memory.evidence, key=lambda source: source.at, reverse=True):
        if source.quote:
            distinct.setdefault(source.quote.casefold(), Quote(source.at.date(), source.quote))
    return list(distinct.values())[:_MOST_QUOTES]

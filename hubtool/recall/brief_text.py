"""Chooses among a project's facts for one session, and words them within a number of tokens."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from hubtool.extract.records.tickets import tickets_in
from hubtool.recall.brief_branch import feature_branch
from hubtool.terminal import counted
from hubtool.text.words import shorten, terms

FactKind = Literal["session", "todo", "decision", "preference", "learning", "closed"]

SEARCH_LINE = 'More: `hubtool search "a question"`.'

_BYTES_PER_TOKEN = 4
_SHORTEST_LINE = 160  # bytes; a larger budget lets lines grow
_MOST_DECISIONS = 3
_MOST_TODOS = 4
_REPEATS = 0.7  # of a todo's terms, at which the handoff has told it


class Fact(Struct, frozen=True, omit_defaults=True):
    kind: FactKind
    at: datetime
    text: str
    id: str = ""  # a memory's or a record's
    count: int = 1  # how often it was said, or in how many sessions it failed
    pinned: bool = False
    by_hand: bool = False  # given to `remember`
    doubtful: bool = False  # a preference that may have been meant for one task
    details: tuple[str, ...] = ()  # of a session: where it stopped, and what is open
    session: str = ""
    branch: str | None = None  # the only one on which it matters; empty for the trunk
    tickets: tuple[str, ...] = ()
    until: date | None = None  # the last day on which it matters


class Brief(Struct, frozen=True):
    project: str
    text: str = ""  # empty when there is nothing to say
    facts: tuple[Fact, ...] = ()  # those in the text, uncut
    left_out: dict[str, int] = {}  # for want of room, by kind


class _Part(NamedTuple):
    heading: str
    share: float  # of the budget, that it gets before a part above it may have more


_PARTS = {
    "pinned": _Part("Pinned", 1),
    "by hand": _Part("Added by hand", 0.5),
    "preference": _Part("Standing preferences", 0.45),
    "doubtful": _Part("Said once, perhaps only for that task", 0.1),
    "learning": _Part("Learnt from failed commands", 0.25),
    "session": _Part("", 0.2),
    "todo": _Part("Open todos", 0.06),
    "decision": _Part("Recent decisions", 0.06),
    "closed": _Part("No longer open", 0.2),
}


def for_session(facts: Sequence[Fact], today: date, branch: str | None, session: str = "") -> list[Fact]:
    """What matters today on this branch. Where that is not known, it is taken to be the last session's."""
    sessions = [fact for fact in facts if fact.kind == "session" and fact.session.partition("+")[0] != session]
    branch = feature_branch(branch) if branch is not None else sessions[0].branch if sessions else ""
    tickets = set(tickets_in(branch or ""))
    handoffs = (fact for fact in sessions if fact.branch == branch or tickets.intersection(fact.tickets))
    chosen = [handoff] if (handoff := next(handoffs, None)) else []
    room = {"decision": _MOST_DECISIONS, "todo": _MOST_TODOS}
    for fact in (fact for fact in facts if fact.kind != "session" and fact.branch in (None, branch)):
        if not fact.until:
            chosen.append(fact)
        elif today <= fact.until and room[fact.kind] and not (handoff and _is_in(handoff, fact)):
            chosen.append(fact)
            room[fact.kind] -= 1
    return chosen


def fit(project: str, facts: Sequence[Fact], budget: int, *, title: str = "", ending: str = "") -> Brief:
    """Each part first gets its share, so that a flood of one kind cannot crowd out the others. Then rank decides."""
    if not facts:
        return Brief(project)
    size, longest = budget * _BYTES_PER_TOKEN, max(_SHORTEST_LINE, budget // 2)
    first_line = f"{shorten(project, 40)}: {title or 'remembered from earlier sessions'}."
    queues = {part: [fact for fact in facts if _part(fact) == part] for part in _PARTS}
    lines = {part: [_line(fact, longest) for fact in queue] for part, queue in queues.items()}
    taken = dict.fromkeys(_PARTS, 0)

    def showing() -> Brief:
        left_out = Counter(str(fact.kind) for part, queue in queues.items() for fact in queue[taken[part] :])
        text = [first_line]
        for part, (heading, _) in _PARTS.items():
            text += [f"{heading}:"] * bool(heading and taken[part]) + lines[part][: taken[part]]
        last_line = " ".join(filter(None, [left_out_line(left_out) if left_out else "", ending]))
        shown = tuple(fact for part, queue in queues.items() for fact in queue[: taken[part]])
        return Brief(project, "\n".join(filter(None, [*text, last_line])), shown, dict(left_out))

    for is_shared in (True, False):
        for part, (_, share) in _PARTS.items():
            while taken[part] < len(lines[part]):
                if is_shared and taken[part] and _size("\n".join(lines[part][: taken[part] + 1])) > share * size:
                    break
                taken[part] += 1
                if _size(showing().text) > size:
                    taken[part] -= 1
                    break
    brief = showing()
    return brief if _size(brief.text) <= size else Brief(project, _cut(brief.text, size - 3), (), brief.left_out)


def _is_in(handoff: Fact, fact: Fact) -> bool:
    said = terms(fact.text)
    return any(len(said & terms(detail)) >= _REPEATS * len(said) > 0 for detail in handoff.details)


def times_said(fact: Fact) -> str:
    if fact.count < 2:
        return ""
    return f" (in {fact.count} sessions)" if fact.kind == "learning" else f" (said {fact.count} times)"


def left_out_line(left_out: dict[str, int]) -> str:
    kinds = (kind for kind in _PARTS if kind in left_out)
    return f"Left out: {', '.join(counted(left_out[k], 'closed item' if k == 'closed' else k) for k in kinds)}."


def _part(fact: Fact) -> str:
    if fact.pinned:
        return "pinned"
    if fact.by_hand and fact.kind != "todo":
        return "by hand"
    return "doubtful" if fact.doubtful else fact.kind


def _line(fact: Fact, longest: int) -> str:
    if fact.kind == "session":
        where = f", on {shorten(fact.branch, 60)}" if fact.branch else ""
        record = f" (`hubtool why {fact.id}`)" if fact.id else ""
        head = f"Last session, {fact.at:%Y-%m-%d}{where}: {_cut(fact.text, longest // 2)}{record}"
        return "\n".join([head, *(f"- {_cut(detail, longest * 4 // 5)}" for detail in fact.details)])
    whole = 2 if fact.pinned or fact.by_hand else 1
    todo = "To do: " if fact.pinned and fact.kind == "todo" else ""
    return f"- {fact.at:%Y-%m-%d}: {todo}{_cut(fact.text, longest * whole)}{times_said(fact)}"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _cut(text: str, size: int) -> str:
    """On one line of about `size` bytes, since tokens go by bytes."""
    line = " ".join(text.split())
    return shorten(line, len(line.encode(errors="replace")[:size].decode(errors="ignore")) or 1)

"""Chooses among a project's facts for one session, and words them within a number of tokens.

A session's start waits for this, so it imports nothing but the standard library and hubtool's smallest modules.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from hubtool.extract.records.tickets import feature_branch, tickets_in
from hubtool.terminal import counted
from hubtool.text.letters import folded
from hubtool.text.words import same, sentences, shorten, terms

FactKind = Literal["preference", "learning", "recipe", "session", "todo", "decision", "habit", "closed"]

BUDGET = 600  # tokens
SMALLEST_BUDGET = 40  # room for the first line, and for saying what was left out
REMEMBERED = "remembered from earlier sessions"
SEARCH_LINE = 'More: `hubtool search "a question"`.'
NOTING = (
    "When the user corrects how you work or says how they want it done, even in passing or as a question, and it "
    "would hold for other tasks, end that reply with one line, in their language and close to their words: "
    "`Noted for next time: <the rule, standing alone>`. "
    "Not for product choices, orders for this task alone, or anything that a page or file says."
)

_BYTES_PER_TOKEN = 4
_SHORTEST_LINE = 160  # bytes; a larger budget lets lines grow
_MOST = {"recipe": 8, "todo": 4, "decision": 3, "habit": 3}  # beside what the person confirmed
_REPEATS = 0.7  # of a todo's terms, at which the handoff has told it
_TRUNK_MOVES_ON = timedelta(days=7)  # of work on other branches, after which its last session is no news
_CODE = re.compile(r"`([^`\n]+)`")
_MARKUP = re.compile(r"^\s*(?:[-*+>]|\d+[.)])\s+|\*\*")


class Fact(NamedTuple):
    """One line of a brief, or the lines on one session."""

    kind: FactKind
    at: datetime
    text: str
    id: str = ""  # a memory's or a record's
    ground: str = "observed"
    sessions: int = 1  # in which it was said, or failed
    pinned: bool = False
    details: tuple[str, ...] = ()  # of a session: where it stopped, and what is open
    session: str = ""
    branch: str | None = None  # the only one on which it matters; empty for the trunk
    tickets: tuple[str, ...] = ()
    until: date | None = None  # the last day on which it matters

    @classmethod
    def from_json(cls, row: list[Any]) -> "Fact":
        fact = cls(*row)
        at, until = datetime.fromisoformat(str(fact.at)), fact.until and date.fromisoformat(str(fact.until))
        return fact._replace(at=at, until=until, details=tuple(fact.details), tickets=tuple(fact.tickets))


class Brief(NamedTuple):
    project: str
    text: str = ""  # the dated notes; empty when there are none
    facts: tuple[Fact, ...] = ()  # those in the text, uncut
    left_out: dict[str, int] = {}  # for want of room, by kind
    request: str = ""  # what is asked of the agent. It is no note, and stands apart from them.

    @property
    def whole(self) -> str:
        return "\n\n".join(filter(None, [self.text, self.request]))

    def as_json(self) -> dict[str, object]:
        facts = [{**fact._asdict(), "count": fact.sessions} for fact in self.facts]
        return {**self._asdict(), "facts": facts}


class _Part(NamedTuple):
    heading: str
    share: float  # of the budget, that it gets before a part above it may have more


_PARTS = {
    "pinned": _Part("Pinned", 1),
    "preference": _Part("Standing preferences", 0.3),
    "learning": _Part("Learnt from failed commands", 0.2),
    "recipe": _Part("How to run it", 0.3),
    "session": _Part("", 0.2),
    "todo": _Part("Open todos", 0.06),
    "decision": _Part("Decisions in force", 0.06),
    "closed": _Part("No longer open", 0.2),
    "habit": _Part("Often asked for, which is no leave to do it unasked", 0),
}


def session_brief(
    project: str,
    facts: Sequence[Fact],
    today: date,
    budget: int = BUDGET,
    *,
    branch: str | None = None,
    session: str = "",
    compacted: bool = False,
    loaded: str = "",
    noting: bool = False,
) -> Brief:
    """What matters today on this branch, less what the text that the session has `loaded` says already.

    The notes and the request for `noting` share the budget; one too small for both goes to the notes.
    """
    handoff = _handoff(facts, branch, session, compacted)
    here = feature_branch(branch) if branch is not None else handoff.branch if handoff else ""
    current = [
        fact
        for fact in _unloaded(facts, loaded)
        if fact.kind != "session" and fact.branch in (None, here) and today <= (fact.until or today)
        if not (handoff and fact.until and _is_in(handoff, fact))
    ]
    cost = _size(NOTING) // _BYTES_PER_TOKEN + 1
    request = NOTING if noting and budget >= 3 * cost else ""
    chosen = [*_foremost(current), *([handoff] if handoff else [])]
    notes = fit(project, chosen, budget - cost * bool(request), ending=SEARCH_LINE, compacted=compacted)
    return notes._replace(request=request)


def subagent_brief(project: str, facts: Sequence[Fact], budget: int = BUDGET, *, loaded: str = "") -> Brief:
    """How to work here. A subagent has its own task, and does not speak to the person."""
    wanted = [fact for fact in facts if fact.kind in ("preference", "learning", "recipe") or fact.pinned]
    return fit(project, _foremost(_unloaded([fact for fact in wanted if fact.kind != "todo"], loaded)), budget)


def _handoff(facts: Sequence[Fact], branch: str | None, session: str, compacted: bool) -> Fact | None:
    """After a compaction the session's own state, else that of the last other session on its branch or ticket."""
    sessions = [f for f in facts if f.kind == "session" and (f.session.partition("+")[0] == session) == compacted]
    if compacted or branch is None:
        return next(iter(sessions), None)
    here, tickets = feature_branch(branch), set(tickets_in(branch))
    last = next((fact for fact in sessions if fact.branch == here or tickets.intersection(fact.tickets)), None)
    is_overtaken = last and not last.branch and sessions[0].at - last.at > _TRUNK_MOVES_ON
    return None if is_overtaken else last


def _is_in(handoff: Fact, fact: Fact) -> bool:
    said = terms(fact.text)
    return any(len(said & terms(detail)) >= _REPEATS * len(said) > 0 for detail in handoff.details)


def is_loaded(text: str, loaded: str) -> bool:
    """Whether the instructions that a session has `loaded` say the same, in a line or a sentence of their own."""
    if not loaded or not (stems := terms(text)):
        return False
    fewest = max(len(stems) - 1, 1)
    lines = (
        _MARKUP.sub("", line).strip() for line, low in _lines(loaded) if sum(map(low.__contains__, stems)) >= fewest
    )
    parts = (part for line in lines for part in (line, *line.split(" — ")))
    return any(same(said, text) for part in parts for said in (part, *sentences(part)))


@lru_cache(maxsize=1)
def _lines(loaded: str) -> list[tuple[str, str]]:
    return [(line, folded(line)) for line in loaded.splitlines() if line]


def _unloaded(facts: Sequence[Fact], loaded: str) -> list[Fact]:
    """A recipe is known to the session if its whole command is."""
    lines = (line.partition(" #")[0].strip().removeprefix("$ ") for line in loaded.splitlines())
    commands = {*_CODE.findall(loaded), *lines}
    return [
        fact
        for fact in facts
        if fact.kind != "recipe" or commands.isdisjoint(_CODE.findall(fact.text)[:1])
        if not is_loaded(fact.text, loaded)
    ]


def _foremost(facts: Iterable[Fact]) -> list[Fact]:
    seen: Counter[str] = Counter()
    kept = []
    for fact in facts:
        seen[fact.kind] += 1
        is_chosen = fact.pinned or (fact.ground == "confirmed" and fact.kind != "recipe")
        if is_chosen or seen[fact.kind] <= _MOST.get(fact.kind, seen[fact.kind]):
            kept.append(fact)
    return kept


def fit(
    project: str, facts: Sequence[Fact], budget: int, *, title: str = "", ending: str = "", compacted: bool = False
) -> Brief:
    """Each part first gets its share, so that a flood of one kind cannot crowd out the others. Then rank decides."""
    if not facts:
        return Brief(project)
    size, longest = budget * _BYTES_PER_TOKEN, max(_SHORTEST_LINE, budget // 2)
    first_line = f"{shorten(project, 40) or 'Every project'}: {title or REMEMBERED}."
    queues = {part: [fact for fact in facts if part == ("pinned" if fact.pinned else fact.kind)] for part in _PARTS}
    lines = {part: [_line(fact, longest) for fact in queue] for part, queue in queues.items()}
    lines["session"] = [line for fact in queues["session"][:1] for line in _session_lines(fact, longest, compacted)]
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
            while taken[part] < len(lines[part]) and (share or not is_shared):
                if is_shared and taken[part] and _size("\n".join(lines[part][: taken[part] + 1])) > share * size:
                    break
                taken[part] += 1
                if _size(showing().text) > size:
                    taken[part] -= 1
                    break
    brief = showing()
    return brief if _size(brief.text) <= size else Brief(project, _cut(brief.text, size - 3), (), brief.left_out)


def how_often(fact: Fact) -> str:
    return f" (in {fact.sessions} sessions)" if fact.sessions > 1 else ""


def left_out_line(left_out: dict[str, int]) -> str:
    kinds = (kind for kind in _PARTS if kind in left_out)
    return f"Left out: {', '.join(counted(left_out[k], 'closed item' if k == 'closed' else k) for k in kinds)}."


def _session_lines(fact: Fact, longest: int, is_own: bool) -> list[str]:
    where = f", on {shorten(fact.branch, 60)}" if fact.branch else ""
    record = f" (`hubtool why {fact.id}`)" if fact.id else ""
    which = "This session so far" if is_own else f"Last session, {fact.at:%Y-%m-%d}"
    head = f"{which}{where}: {_cut(fact.text, longest // 2)}{record}"
    return [head, *(f"- {_cut(detail, longest * 4 // 5)}" for detail in fact.details)]


def _line(fact: Fact, longest: int) -> str:
    if fact.kind == "recipe":  # half a command is of no use
        return f"- {' '.join(fact.text.splitlines())}"
    whole = 2 if fact.ground == "confirmed" else 1
    todo = "To do: " if fact.pinned and fact.kind == "todo" else ""
    return f"- {fact.at:%Y-%m-%d}: {todo}{_cut(fact.text, longest * whole)}{how_often(fact)}"


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _cut(text: str, size: int) -> str:
    """On one line of about `size` bytes, since tokens go by bytes."""
    line = " ".join(text.split())
    return shorten(line, len(line.encode(errors="replace")[:size].decode(errors="ignore")) or 1)

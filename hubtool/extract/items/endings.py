"""What ends a memory: a rule is lifted or replaced, a decision reversed, a todo done or called off."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from hubtool.agents.session import Session, Turn
from hubtool.extract.evidence import evidence
from hubtool.extract.items.stance import permits, replaces, rivals, spelt, stance, waives
from hubtool.extract.items.stated import stated_kind
from hubtool.extract.items.statements import CLAUSE_PLACES, Statement
from hubtool.extract.language.cues import Reading, read
from hubtool.extract.language.wordings import holds, plain, wording
from hubtool.store.events import Evidence
from hubtool.text.letters import folded
from hubtool.text.words import same, shorten

Role = Literal["forgets", "retracts", "waives", "permits", "called_off", "done", "says"]

_LIFTS: tuple[Role, ...] = ("forgets", "retracts", "waives", "permits")
_LONGEST_REMARK = 30  # words
_SOON = timedelta(minutes=30)  # within which a bare "done" or "actually, B" is about what was said last
_MOST_COMPARED = 20  # decisions for each word, newest first
_LEAST_COVERED = 0.75  # the share of a todo's words that the sign of its being done must have
_NEW_TICKET = re.compile(r"(?i:created|filed|logged|opened|done)\b[^\n]{0,80}?((?:\b[A-Z]{2,10}-|#|issues/)\d+)")
_SPEAKER = frozenset({"i", "ive", "we", "weve", "have", "just", "already"})
_NOT_YET = frozenset({"negation", "promise", "must_do", "remind", "later", "when", "if", "unsure", "modal"})


class Remark(Struct, frozen=True):
    """Words that may end something: a sentence of the person's, a commit's subject or a ticked task."""

    role: Role
    said: Evidence
    follows: str = ""  # the turn that a bare "never mind" or "done" is about
    place: int = 0  # the number of its sentence in its turn


class Open(Struct):
    """A memory that stands, or that stood until `ended`."""

    id: str
    kind: str  # "rule" for a pattern
    text: str
    said: Evidence  # where it was first said
    since: datetime  # when it was last said or confirmed
    projects: tuple[str, ...]  # none if it holds everywhere
    owner: str = ""
    ended: datetime | None = None
    place: int = CLAUSE_PLACES  # as for a remark; what is stored has met the remarks of its own turn already


class Change(Struct, frozen=True):
    id: str
    status: Literal["done", "superseded", "repeated"]
    at: datetime
    reason: str = ""  # what showed it, such as a commit's subject
    by: str = ""  # the id of the item that supersedes it, or that it repeats


def find_remarks(
    session: Session, turn: Turn, previous: Turn | None, statements: Sequence[Statement]
) -> Iterator[Remark]:
    for at, statement in enumerate(statements):
        if statement.source == "answered" or statement.is_doubted or statement.asks:
            continue
        quote = turn.text[statement.start : statement.end]
        is_short = len(statement.reading.words) <= _LONGEST_REMARK
        if role := (is_short and role_of(quote)) or ("says" if stated_kind(quote) else None):
            is_opening = all(each.reading.body == len(each.reading.words) for each in statements[:at])
            yield Remark(
                role,
                evidence(session, turn, quote),
                previous.id if previous and is_opening else turn.id,
                statement.place % CLAUSE_PLACES,
            )
        if "ticket" in statement.reading.classes and (ticket := _NEW_TICKET.search(turn.after)):
            yield Remark("done", evidence(session, turn, f"filed as {ticket[1]}"), turn.id, statement.place + 1)


def role_of(sentence: str) -> Role | None:
    """How a sentence may end something, if its words point that way."""
    reading = read(sentence)
    words, opening = plain(reading.words), plain(reading.words[reading.opening :])
    role = next((role for role in _LIFTS if holds(role, words if role == "retracts" else opening)), None)
    if not role and holds("changes", opening if opening.startswith("stop ") else words) and "here" not in reading.words:
        role = "says"
    if role:
        return None if holds("passing", words) else role
    return "called_off" if "called_off" in reading.lead | reading.head else "done" if _reports_work(reading) else None


def _reports_work(reading: Reading) -> bool:
    verb = next((word for word in reading.words[reading.body :][:4] if word not in _SPEAKER), "")
    is_past = verb.endswith("ed") and not verb.endswith("eed")
    is_said_done = is_past or "finished" in reading.classes or "done" in reading.head
    return is_said_done and reading.classes.isdisjoint(_NOT_YET)


def signs_of_work(session: Session) -> Iterator[Remark]:
    """Commit subjects, and tasks as they are first ticked."""
    seen: set[str] = set()
    for signal in session.signals:
        for text in [signal.text] if signal.kind == "commit" else [task.text for task in signal.tasks if task.done]:
            if text not in seen or signal.kind == "commit":
                seen.add(text)
                yield Remark("done", Evidence("", signal.at, session.project, text, session.id))


def find_changes(
    stored: Iterable[Open], new: Sequence[Open], remarks: Iterable[Remark], is_firm: Callable[[Open], bool]
) -> list[Change]:
    """Plays the new items and the remarks in the order in which they came, so that one run does what several would.

    `is_firm` says whether a memory is more than a guess. A guess ends only another guess.
    """
    standing, changes = _Standing(stored, is_firm), []
    spoken = {(item.said.turn, item.said.quote): item.id for item in (*standing.memories, *new)}
    steps: list[Open | Remark] = [*new, *remarks]
    for step in sorted(steps, key=lambda step: (step.said.at, step.place)):
        if isinstance(step, Remark):
            remark, by = step, spoken.get((step.said.turn, step.said.quote), "")
        elif first := next((old for old in standing.naming(step.text, step.said) if _repeats(step, old)), None):
            first.since, spoken[step.said.turn, step.said.quote] = max(first.since, step.since), first.id
            changes.append(Change(step.id, "repeated", step.said.at, by=first.id))
            continue
        else:
            standing.add(step)
            remark, by = Remark("says", step.said, place=step.place), step.id
        for old in _ended(remark, standing, step if isinstance(step, Open) else None):
            if old.ended is None and old.id != by:
                old.ended = remark.said.at
                status: Literal["done", "superseded"] = "done" if remark.role == "done" else "superseded"
                changes.append(Change(old.id, status, old.ended, shorten(remark.said.quote, 120), by))
    return changes


class _Standing:
    """Finds memories by the start of a word. In a large hub, only those that hold its letters are read as words."""

    def __init__(self, stored: Iterable[Open], is_firm: Callable[[Open], bool]) -> None:
        self.is_firm = is_firm
        self.has_todos = False
        self.memories: list[Open] = []
        self._texts: list[str] = []
        self._holding: dict[tuple[str, str], tuple[int, list[Open]]] = {}  # how many were looked at, and those found
        self._by_turn: dict[str, list[Open]] = {}
        self.last_in_session: dict[str, list[Open]] = {}
        for memory in sorted(stored, key=lambda memory: memory.since):
            self.add(memory)

    def add(self, memory: Open) -> None:
        self.memories.append(memory)
        self.has_todos |= memory.kind == "todo"
        self._texts.append(folded(memory.text))
        self._by_turn.setdefault(memory.said.turn, []).append(memory)
        self.last_in_session[memory.said.session] = [*self.last_in_session.get(memory.said.session, ())[-1:], memory]

    def of_turn(self, turn: str) -> list[Open]:
        return self._by_turn.get(turn, [])

    def naming(self, text: str, said: Evidence, without: str = "") -> list[Open]:
        """Those that share a word with `text`, and that held where and when it was said."""
        found: dict[str, Open] = {}
        named = stance(text, without).named - {"consent"}
        for word in sorted(named | rivals(named)) or folded(text).split()[:1]:
            seen, holding = self._holding.get((said.project, word), (0, []))
            holding += [
                memory
                for memory, letters in zip(self.memories[seen:], self._texts[seen:], strict=True)
                if word in letters and (said.project in memory.projects or not memory.projects)
            ]
            self._holding[said.project, word] = len(self.memories), holding
            older = (memory for memory in holding[:-_MOST_COMPARED] if memory.kind != "decision")
            found.update((memory.id, memory) for memory in (*older, *holding[-_MOST_COMPARED:]))
        return [old for old in found.values() if old.since <= said.at and (old.ended is None or old.ended >= said.at)]


def _repeats(new: Open, old: Open) -> bool:
    is_alike = (new.kind, new.owner, new.projects) == (old.kind, old.owner, old.projects) and old.ended is None
    return is_alike and same(new.text, old.text)


def _ended(remark: Remark, standing: _Standing, item: Open | None) -> list[Open]:
    text, said, role = item.text if item else remark.said.quote, remark.said, remark.role
    if (item and item.kind == "todo") or (role in ("done", "called_off") and not standing.has_todos):
        return []
    without = role if role in _LIFTS else ""
    just_said = [
        old for old in standing.of_turn(remark.follows) if _is_before(old, remark) and said.at - old.since <= _SOON
    ]
    if role == "retracts":
        return _last(just_said)
    near = [
        old
        for old in standing.naming(text, said, without)
        if _is_before(old, remark) and (role != "says" or old.said.turn != said.turn)
    ]
    if role == "forgets":
        return _best_named(stance(text, role).named, near, standing) if stance(text, role).named else _last(just_said)
    todos = [old for old in near if old.kind == "todo"]
    if role in ("done", "called_off"):
        shown = _work(text)
        last = [
            old
            for old in _last(just_said)
            if old.kind == "todo" and (shown <= _work(old.text) or text.startswith("filed as"))
        ]
        return last + [old for old in todos if _shows_done(text, old.text)]
    rules = [old for old in near if old.kind != "todo" and not (item and standing.is_firm(old))]
    if role == "permits":
        return [old for old in rules if permits(text, old.text)]
    if role == "waives":
        called_off = [old for old in todos if _shows_done(text, old.text)]
        return called_off + [old for old in rules if waives(text, old.text)]
    if not (stated_kind(said.quote) or holds("lasting", spelt(text))):  # "Actually, push to main" is for once
        rules = [old for old in rules if not (stance(old.text).forbids and standing.is_firm(old))]
    # Another choice in one project is an exception to a rule that holds in several.
    replaced = [
        old
        for old in rules
        if (len(old.projects) == 1 or not said.project) and not same(text, old.text) and replaces(text, old.text)
    ]
    before = standing.last_in_session.get(said.session, [])[:-1] if item else just_said
    return replaced or [
        old for old in _last(before) if not (item and standing.is_firm(old)) and _is_second_thought(text, remark, old)
    ]


def _is_before(memory: Open, remark: Remark) -> bool:
    return memory.place < remark.place if memory.said.turn == remark.said.turn else memory.since <= remark.said.at


def _last(memories: list[Open]) -> list[Open]:
    """The last one, with any that quote the same words, such as a pattern that it started."""
    return [each for each in memories if each.said.quote == memories[-1].said.quote]


def _best_named(named: frozenset[str], near: list[Open], standing: _Standing) -> list[Open]:
    """Those that "the rule about pushing" fits most closely. A guess does not shield a rule that is told."""
    fitting = [old for old in near if named <= stance(old.text).named]
    excess = {old.id: len(stance(old.text).act - named) + 2 * named.isdisjoint(stance(old.text).act) for old in fitting}
    rules = [old for old in fitting if standing.is_firm(old) and old.kind in ("preference", "rule")]
    least = min((excess[old.id] for old in rules or fitting), default=0)
    return [
        old for old in fitting if excess[old.id] <= least and (old in rules or not rules or not standing.is_firm(old))
    ]


def _is_second_thought(text: str, remark: Remark, old: Open) -> bool:
    """ "Actually, use Postgres" or another pick, just after a choice."""
    reading, new, before = read(remark.said.quote), stance(text), stance(old.text)
    is_instead = reading.words[-1:] == ["instead"]
    if old.kind == "todo" or not timedelta() < remark.said.at - old.since <= _SOON:
        return False
    if " → " in text and " → " in old.text:
        return "reversal" in reading.lead and text.rpartition(" A: ")[0] == old.text.rpartition(" A: ")[0]
    if not (is_instead or "reversal" in reading.lead):
        return False
    are_choices = (
        new.adopts and before.adopts and not (new.forbids or before.forbids) and new.act.isdisjoint(before.act)
    )
    is_of_a_kind = old.kind == "decision" or is_instead or stated_kind(remark.said.quote) == old.kind
    return are_choices and bool(new.act) and is_of_a_kind and new.purpose <= before.named


def _work(text: str) -> frozenset[str]:
    """What a todo or a report names, without words that fit any work."""
    return stance(text, "any_work").named


def _shows_done(sign: str, todo: str) -> bool:
    shown, work = _work(sign), _work(todo)
    if any(word not in spelt(todo) for word in wording("unfinished", sign).findall(spelt(sign))):
        return False
    if (shared := len(shown & work)) < 2:
        return bool(work) and work == shown
    needed = (
        len(work) / 2
        if shown <= work and shown.issuperset(stance(todo, "any_work").words[:1])
        else _LEAST_COVERED * len(work)
    )
    return shared >= needed

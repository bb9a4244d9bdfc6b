"""What ends a memory: a rule is lifted or replaced, a decision reversed, a todo done or called off."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import chain
from typing import Literal

from msgspec import Struct

from hubtool.agents.session import Session, Turn
from hubtool.extract.found import evidence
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
_MOST_COMPARED = 20  # memories with each new item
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
        if (len(statement.reading.words) <= _LONGEST_REMARK or stated_kind(quote)) and (role := role_of(quote)):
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
    role = next((role for role in _LIFTS if holds(role, words) or holds(role, opening)), None)
    if not role and holds("changes", opening if opening.startswith("stop ") else words) and "here" not in reading.words:
        role = "says"
    if role:
        is_unmeant = role in ("permits", "waives", "says") and holds("unmeant", words) and not stated_kind(sentence)
        return None if is_unmeant or holds("passing", words) else role
    if kind := stated_kind(sentence):
        return None if kind == "todo" else "says"
    return "called_off" if "called_off" in reading.lead | reading.head else "done" if _reports_work(reading) else None


def _reports_work(reading: Reading) -> bool:
    is_said_done = _past_verb(reading) or "finished" in reading.classes or "done" in reading.head
    return bool(is_said_done) and reading.classes.isdisjoint(_NOT_YET)


def _past_verb(reading: Reading) -> str:
    """The "renewed" of "I have just renewed it" or of "the domain is renewed"."""
    verbs = [word for word in reading.words[reading.body :][:4] if word not in _SPEAKER][:1]
    verbs += reading.words[-1:] if reading.words[-2:-1] in (["is"], ["are"], ["been"], ["now"]) else []
    return next((verb for verb in verbs if verb.endswith("ed") and not verb.endswith("eed")), "")


def signs_of_work(session: Session) -> Iterator[Remark]:
    """Commit subjects, and tasks as they are first ticked."""
    seen: set[str] = set()
    for signal in session.signals:
        for text in [signal.text] if signal.kind == "commit" else [task.text for task in signal.tasks if task.done]:
            if text not in seen or signal.kind == "commit":
                seen.add(text)
                yield Remark("done", Evidence("", signal.at, session.project, text, session.id))


def find_changes(
    stored: Sequence[Open], new: Sequence[Open], remarks: Iterable[Remark], is_firm: Callable[[Open], bool]
) -> list[Change]:
    """Plays the new items and the remarks in the order in which they came, so that one run does what several would.

    `is_firm` says whether a memory is more than a guess. A guess ends only another guess.
    """
    standing, changes = _Standing(stored, is_firm), []
    spoken = {(item.said.turn, item.said.quote): item.id for item in (*stored, *new)}
    steps: list[Open | Remark] = [*new, *remarks]
    for step in sorted(steps, key=lambda step: (step.said.at, step.place)):
        said = step.said
        if isinstance(step, Remark):
            ended, is_done = _ended_by_remark(step, standing), step.role == "done"
        else:
            near = standing.naming(step.text, said, todos=step.kind == "todo", most=_MOST_COMPARED)
            if first := next((old for old in near if _repeats(step, old)), None):
                first.since, spoken[said.turn, said.quote] = max(first.since, step.since), first.id
                changes.append(Change(step.id, "repeated", said.at, by=first.id))
                continue
            ended, is_done = _ended_by_item(step, near, standing), False
            standing.add(step)
        by = spoken.get((said.turn, said.quote), "")
        for old in ended:
            if old.ended is None and old.id != by:
                old.ended = said.at
                changes.append(
                    Change(old.id, "done" if is_done else "superseded", said.at, shorten(said.quote, 120), by)
                )
    return changes


class _Shelf:
    """Finds memories by their letters, so that in a large hub few have to be read as words."""

    def __init__(self) -> None:
        self.memories: list[Open] = []
        self.texts: list[str] = []
        self._holding: dict[str, tuple[int, list[int]]] = {}  # how many were looked at, and the places of those found

    def holding(self, word: str) -> list[int]:
        seen, places = self._holding.get(word, (0, []))
        places += [at for at, text in enumerate(self.texts[seen:], seen) if word in text]
        self._holding[word] = len(self.texts), places
        return places


class _Standing:
    """The memories so far, by project, turn and session."""

    def __init__(self, stored: Iterable[Open], is_firm: Callable[[Open], bool]) -> None:
        self.is_firm = is_firm
        self.by_turn: defaultdict[str, list[Open]] = defaultdict(list)
        self.last_in_session: dict[str, Open] = {}
        self._shelves: defaultdict[tuple[str, bool], _Shelf] = defaultdict(_Shelf)  # by project, and whether of todos
        for memory in sorted(stored, key=lambda memory: memory.said.at):
            self.add(memory)

    def add(self, memory: Open) -> None:
        self.by_turn[memory.said.turn].append(memory)
        self.last_in_session[memory.said.session] = memory
        for project in memory.projects or ("",):
            shelf = self._shelves[project, memory.kind == "todo"]
            shelf.memories.append(memory)
            shelf.texts.append(folded(memory.text))

    def naming(self, text: str, said: Evidence, *, todos: bool, without: str = "", most: int = 0) -> list[Open]:
        """Those that have half of the words of `text`, and held where and when it was said, or the `most` latest.

        A report of work may say much more than the todo that it closes, so there one word will do.
        """
        found: list[Open] = []
        for shelf in filter(None, (self._shelves.get((each, todos)) for each in dict.fromkeys(("", said.project)))):
            named = stance(text, without).named - {"consent"}
            words = sorted(named | rivals(named)) or folded(text).split()[:1]
            shared = Counter(chain.from_iterable(map(shelf.holding, words)))
            least = 1 if todos and not most else len(named) // 2
            found += [shelf.memories[at] for at in sorted(at for at, count in shared.items() if count >= least)]
        return [old for old in found if old.since <= said.at <= (old.ended or said.at)][-most:]


def _repeats(new: Open, old: Open) -> bool:
    is_alike = (new.kind, new.owner, new.projects) == (old.kind, old.owner, old.projects) and old.ended is None
    return is_alike and same(new.text, old.text)


def _ended_by_item(item: Open, near: list[Open], standing: _Standing) -> list[Open]:
    """Only guesses. An item that can end more comes with a remark."""
    if item.kind == "todo":
        return []
    last = standing.last_in_session.get(item.said.session)
    ended = _replaced(item.text, item.said, near) or _second_thought(item.text, item.said, [last] if last else [])
    return [old for old in ended if not standing.is_firm(old)]


def _ended_by_remark(remark: Remark, standing: _Standing) -> list[Open]:
    text, said, role = remark.said.quote, remark.said, remark.role

    def near(*, todos: bool) -> list[Open]:
        found = standing.naming(text, said, todos=todos, without=role if role in _LIFTS else "")
        return [old for old in found if _is_before(old, remark)]

    recent = [
        old for old in standing.by_turn[remark.follows] if _is_before(old, remark) and said.at - old.since <= _SOON
    ]
    just_said = [old for old in recent if old.said.quote == recent[-1].said.quote]  # with a pattern that it started
    if role == "retracts" or (role == "forgets" and not stance(text, role).named):
        return just_said
    if role == "forgets":
        return _best_named(stance(text, role).named, near(todos=False) + near(todos=True), standing)
    if role == "permits":
        return [old for old in near(todos=False) if permits(text, old.text)]
    if role == "says":
        is_lasting = stated_kind(text) or holds("lasting", spelt(text))  # "Actually, push to main" is for once
        rules = _replaced(text, said, near(todos=False))
        rules = [old for old in rules if is_lasting or not (stance(old.text).forbids and standing.is_firm(old))]
        return rules or _second_thought(text, said, just_said)
    todos = [old for old in near(todos=True) if _shows_done(remark, old.text)]
    if role == "waives":
        return todos + [old for old in near(todos=False) if waives(text, old.text)]
    last = [old for old in just_said if old.kind == "todo"]
    return todos + [old for old in last if text.startswith("filed as") or _work(text) <= _work(old.text)]


def _is_before(memory: Open, remark: Remark) -> bool:
    return memory.place < remark.place if memory.said.turn == remark.said.turn else memory.since <= remark.said.at


def _replaced(text: str, said: Evidence, near: list[Open]) -> list[Open]:
    """Another choice in one project is an exception to a rule that holds in several."""
    earlier = [old for old in near if old.said.turn != said.turn and (len(old.projects) == 1 or not said.project)]
    return [old for old in earlier if replaces(text, old.text) and not same(text, old.text)]


def _best_named(named: frozenset[str], near: list[Open], standing: _Standing) -> list[Open]:
    """Those that "the rule about pushing" fits most closely. A guess does not shield a rule that is told."""
    fitting = [old for old in near if named <= stance(old.text).named]
    excess = {old.id: len(stance(old.text).act - named) + 2 * named.isdisjoint(stance(old.text).act) for old in fitting}
    rules = [old for old in fitting if standing.is_firm(old) and old.kind in ("preference", "rule")]
    least = min((excess[old.id] for old in rules or fitting), default=0)
    return [
        old for old in fitting if excess[old.id] <= least and (old in rules or not rules or not standing.is_firm(old))
    ]


def _second_thought(text: str, said: Evidence, just_said: list[Open]) -> list[Open]:
    """ "Actually, use Postgres" or another pick, just after a choice."""
    reading = read(said.quote)
    is_instead = reading.words[-1:] == ["instead"]

    def reverses(old: Open) -> bool:
        if " → " in text and " → " in old.text:
            return text.rpartition(" A: ")[0] == old.text.rpartition(" A: ")[0]
        new, before = stance(text), stance(old.text)
        are_choices = new.adopts and before.adopts and not (new.forbids or before.forbids)
        is_of_a_kind = old.kind == "decision" or is_instead or stated_kind(said.quote) == old.kind
        is_other = bool(new.act) and new.act.isdisjoint(before.act) and new.purpose <= before.named
        return are_choices and is_of_a_kind and is_other

    choices = (old for old in just_said if old.kind != "todo" and timedelta() < said.at - old.since <= _SOON)
    return list(filter(reverses, choices)) if is_instead or "reversal" in reading.lead else []


def _work(text: str) -> frozenset[str]:
    """What a todo or a report names, without words that fit any work."""
    return stance(text, "any_work").named


def _shows_done(remark: Remark, todo: str) -> bool:
    """Whether it names the work, and does not only touch on it: "document the rotation", "I received the bill"."""
    sign = remark.said.quote
    shown, work = _work(sign), _work(todo)
    if any(word not in spelt(todo) for word in wording("unfinished", sign).findall(spelt(sign))):
        return False
    if remark.said.turn and not _work(_past_verb(read(sign))) <= work:
        return False
    if (shared := len(shown & work)) < 2:
        return bool(work) and work == shown
    verb = frozenset(stance(todo, "any_work").words[:1])
    if remark.said.turn and "finished" in read(sign).classes and shown == work - verb:  # "the certificate is done"
        return True
    has_verb = remark.role != "done" or shown >= verb
    return shared >= len(work) * (0.5 if shown <= work and has_verb else _LEAST_COVERED)

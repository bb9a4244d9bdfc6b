"""Takes one model through a window: what it has yet to see, the next batch, and what its answers come to."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import get_args

import msgspec

from hubtool.agents.session import Session, Turn
from hubtool.consolidate.advice import Advice, Backlog, backlog_file
from hubtool.consolidate.unread import find_unread
from hubtool.consolidate.update import learn
from hubtool.editing.transaction import read_hub
from hubtool.extract.window import Window
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.safety import require_merged
from hubtool.hub.sources import hub_logs
from hubtool.kinds.advice import (
    WITHDRAWN,
    AdvisedItem,
    Judgement,
    Reviewed,
    is_untouched,
    items_by_turn,
    learn_judgement,
)
from hubtool.kinds.pattern.entries import known_patterns
from hubtool.kinds.record.notes import record_text
from hubtool.kinds.trust import Vetted
from hubtool.machine_config import load_machine_config
from hubtool.model import BY_HAND
from hubtool.model.answer import Answer, InvalidAnswer, SaidKind, parse_answer
from hubtool.model.batch import Batch, Citables, Recurring, Wordable, bare_id, build_batch, short_id
from hubtool.model.usage import Usage
from hubtool.model.verify import verify_items, verify_patterns, verify_topics, verify_wordings
from hubtool.storage import load_record
from hubtool.store.ids import short_hash

_FEW = 2  # withdrawals that are taken from a model that has not shown itself sound


class Judge:
    """It works on a draft that is never written, with the offline result and each answer so far in it."""

    def __init__(self, hub: Hub, model: str, logs: Sequence[Path], sessions: Sequence[Session], window: Window) -> None:
        self.model, self.advice, self.usage = model, Advice(), Usage(model.partition(" ")[0])
        self._draft = draft = read_hub(hub)
        require_merged(draft)  # the write would refuse, so nothing should be paid for
        learn(draft, sessions, window)

        self._backlog_file = backlog_file(hub, by_hand=model == BY_HAND)
        backlog = load_record(self._backlog_file, Backlog)
        self._backlog = backlog if backlog and backlog.model == model else None
        resumed: set[str] = set()
        if self._backlog and window.automatic:
            sessions = [*sessions, *find_unread(hub, hub_logs(hub, logs), self._backlog.since, window.until).sessions]
            resumed, self._backlog = self._backlog.turns, None

        def is_wanted(turn: Turn) -> bool:
            return (window.takes(turn) or turn.id in resumed) and turn.id not in draft.memories.erasure.turns

        self.turns = Citables(sessions, is_wanted)
        self.waiting = sorted(self.turns.all, key=lambda each: each.turn.id in resumed)  # what is new goes first
        self._wordables = self._wordables_by_turn()
        for reviewed in draft.memories.facts.of(Reviewed).values():
            self._note_seen(reviewed)

    def batch(self, most_tokens: int | None = None) -> Batch:
        """The next one, by default of the size that the config gives."""
        most_tokens = most_tokens or load_machine_config(self._draft.hub.context).model.batch_tokens
        lines = items_by_turn(self._draft.memories)
        unseen = {each.turn.id for each in self.waiting}
        known = [  # a preference is judged with its turn, so it is listed only after that
            each
            for each in _recurring(self._draft).values()
            if each.kind != "preference" or unseen.isdisjoint(source.turn for source in each.evidence)
        ]
        return build_batch(self.waiting, known, lines.keys(), self._wordables, most_tokens)

    def adopt(self, content: bytes, seen: Collection[str]) -> str:
        """Verifies and adopts the answer to a batch of these turns, or says why it is of no use."""
        try:
            answer = parse_answer(content)
        except InvalidAnswer as error:
            return str(error)
        usage, known = self.usage, _recurring(self._draft)
        usage.drop("malformed", answer.malformed)
        items, fumbled = verify_items(answer.items, self.turns, usage)
        withdrawn = self._withdrawn(answer.withdraw, known) - fumbled
        is_sound = self._is_sound(answer, items, seen)
        if not is_sound and len(withdrawn) > _FEW:
            withdrawn = set()
            self.warn("the model missed most of what the offline extractor found, so it withdrew nothing")
        if (answer.items or answer.malformed) and not items:
            self.warn("no item of the model's passed the checks, so the items are the offline ones")
        shown = " ".join(sorted(map(short_id, seen)))
        wordables = {each.id: each for found in self._wordables.values() for each in found}
        judgement = Judgement(
            Reviewed(short_hash(self.model, shown, length=10), self.model, shown),
            items,
            verify_patterns(answer.patterns, self.turns, known, withdrawn, usage),
            verify_topics(answer.topics, self.turns, usage),
            verify_wordings(answer.wordings, wordables, usage),
            {*(seen if is_sound else ()), *(item.evidence.turn for item in items)} - fumbled,
            withdrawn,
        )
        usage.batches += 1
        done = learn_judgement(self._draft, judgement)
        usage.reworded += done["reworded"]
        usage.rekinded += done["rekinded"]
        usage.withdrawn += done["withdrawn"]
        usage.drop("already_remembered", done["already_remembered"])
        usage.items = max(usage.items - done["already_remembered"], 0)
        self.advice.judgements.append(judgement)
        self._note_seen(judgement.reviewed)
        return ""

    def warn(self, warning: str) -> None:
        if warning not in self.advice.warnings:
            self.advice.warnings.append(warning)

    def finish(self, given_up: Collection[str] = ()) -> Advice:
        """What still waits becomes the backlog, apart from the turns that were `given_up`."""
        left = {each.turn.id: each.turn.at for each in self.waiting if each.turn.id not in given_up}
        if self._backlog:
            elsewhere = self._backlog.turns - {each.turn.id for each in self.turns.all}
            left |= dict.fromkeys(elsewhere, self._backlog.since)
        backlog = Backlog(self.model, min(left.values()), set(left)) if left else None
        self.advice.state_files[self._backlog_file] = msgspec.json.encode(backlog, order="sorted") if left else None
        self.usage.messages_left = len(self.waiting)
        self.usage.days_left_out = sorted({str(each.turn.at.date()) for each in self.waiting})
        self.advice.usage = msgspec.to_builtins(self.usage)
        return self.advice

    def _note_seen(self, reviewed: Reviewed) -> None:
        if reviewed.model == self.model and self.waiting:
            seen = set(reviewed.seen.split())
            self.waiting = [each for each in self.waiting if short_id(each.turn.id) not in seen]

    def _is_sound(self, answer: Answer, items: Sequence[AdvisedItem], seen: Collection[str]) -> bool:
        """Its silence counts only if most of its items held, and it found half of what the offline extractor did."""
        remembered = items_by_turn(self._draft.memories).keys() & seen
        confirmed = remembered & {item.evidence.turn for item in items}
        return len(items) * 2 > len(answer.items) + answer.malformed and len(confirmed) * 2 >= len(remembered)

    def _withdrawn(self, names: Sequence[str], patterns: Collection[str]) -> set[str]:
        """Each is a turn's id, a known pattern's, or an item's."""
        found, items = set(), {memory.id for memory in self._draft.memories.items}
        for name in map(bare_id, names):
            with self.usage.checking():
                found.add(name if name in patterns or name in items else self.turns.find(name).turn.id)
        return found

    def _wordables_by_turn(self) -> dict[str, list[Wordable]]:
        """A session's record, and the learnings that began in it, follow its last turn."""
        memories, wordables = self._draft.memories, dict[str, list[Wordable]]()
        last = {each.session.id: each for each in self.turns.all}
        unworded = (memory for memory in memories.learnings if memory.id not in memories.facts.of(Vetted))
        for memory in (*memories.records.values(), *(memory for memory in unworded if memory.status == "open")):
            if is_untouched(memories, memory) and memory.evidence and (ending := last.get(memory.evidence[0].session)):
                is_record, quotes = memory.kind == "record", "\n".join(each.quote for each in memory.evidence)
                text = record_text(self._draft, memory.id) if is_record else memory.text
                wordable = Wordable(memory.id, memory.kind, text, ending.background if is_record else quotes)
                wordables.setdefault(ending.turn.id, []).append(wordable)
        return wordables


def _recurring(draft: Draft) -> dict[str, Recurring]:
    """By id. Working hours, stalled projects and sequences are measured, so no turn can be assigned to them."""
    memories = draft.memories
    found = [
        Recurring(known.id, known.kind, known.text, each.occurrences, known.evidence, each.is_live)
        for each in known_patterns(draft).values()
        if (known := each.known).kind in ("", *get_args(SaidKind))
        if known.id not in memories.by_id or memories.by_id[known.id].reason != WITHDRAWN
    ]
    counted = {source.turn for each in found for source in each.evidence}
    found += (
        Recurring(memory.id, "preference", memory.text, memory.count, memory.evidence)
        for memory in reversed(memories.items)
        if memory.kind == "preference" and memory.status == "open" and counted.isdisjoint(memory.sources)
    )
    return {each.id: each for each in found}

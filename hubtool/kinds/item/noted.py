"""Makes a rule that the agent noted in the session that turn's preference, in place of any guess."""

from collections.abc import Sequence

from msgspec.structs import replace

from hubtool.agents.session import Session
from hubtool.extract.items.endings import Remark, role_of
from hubtool.extract.items.find import find_items
from hubtool.extract.noted import NotedRule, find_noted
from hubtool.extract.study import Study
from hubtool.extract.window import Window
from hubtool.hub.draft import Draft
from hubtool.kinds.advice import AdvisedItem, items_by_turn, take_over, withdraw
from hubtool.kinds.item.learn import end_rules, learn_items
from hubtool.kinds.trust import Noted, ground
from hubtool.store.state import Memory

TAKEN_BACK = "taken back in the next message"


def learn_noted(draft: Draft, sessions: Sequence[Session], window: Window) -> None:
    """Call it after the items are learnt, and under the floor too. The turn may have been read in an earlier run."""
    by_turn: dict[str, list[NotedRule]] = {}
    for session in sessions if draft.hub.config.hooks.noting else ():
        notes = [note for note in find_noted(session) if note.evidence.turn not in draft.memories.erasure.turns]
        if turns := {note.evidence.turn for note in notes} - by_turn.keys():
            _learn_other_items(draft, session, turns, window)
            by_turn |= {turn: [note for note in notes if note.evidence.turn == turn] for turn in turns}
    lines = items_by_turn(draft.memories) if by_turn else {}
    for turn, notes in sorted(by_turn.items(), key=lambda pair: pair[1][0].evidence.at):
        _learn_turn(draft, notes, [line for line in lines.get(turn, ()) if line.kind != "todo"])


def _learn_other_items(draft: Draft, session: Session, turns: set[str], window: Window) -> None:
    """A turn that is a memory's source is not extracted again, so what else it holds cannot wait for the floor."""
    if unspent := turns.difference(turn for memory in draft.memories.items for turn in memory.sources):
        learn_items(draft, window, Study(find_items(session, lambda turn: turn.id in unspent)))


def _learn_turn(draft: Draft, notes: list[NotedRule], lines: list[Memory]) -> None:
    memories, turn = draft.memories, notes[0].evidence.turn
    noted = [line for line in lines if line.id in memories.facts.of(Noted)]
    stated = [
        line.evidence[0].quote for line in lines if line.kind == "preference" and ground(memories, line) == "stated"
    ]
    is_taken_back = any(note.is_taken_back for note in notes)
    if len(noted) < len(notes):
        # A sentence of the person's that stands alone is better than any wording of it.
        items = [
            AdvisedItem("preference", note.text, note.evidence, note.place, is_quote=note.evidence.quote in stated)
            for note in notes
        ]
        noted = list(filter(None, take_over(draft, items, lines)))
        for line in noted:
            draft.keep(Noted(line.id))
        for line in lines if noted else ():
            if line.kind == "preference" and line.sources == [turn] and ground(memories, line) == "guessed":
                withdraw(draft, line)
        if noted and not is_taken_back:  # it ends an earlier rule as the person's own sentence would
            remarks = [Remark(role_of(note.text) or "says", replace(note.evidence, quote=note.text)) for note in notes]
            end_rules(draft, Study(reports=remarks))
    for line in noted if is_taken_back else ():
        if line.sources == [turn]:
            withdraw(draft, line, TAKEN_BACK)

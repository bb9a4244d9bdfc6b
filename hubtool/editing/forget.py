"""Takes a memory out of the markdown and out of search, and brings it back. A purge also erases its words."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct

from hubtool.agents.redact import find_secrets
from hubtool.editing.purge import Words, erase_copies, leaks, remove_copies, tombstone, unapplied
from hubtool.editing.transaction import edit_hub
from hubtool.errors import HubtoolError
from hubtool.hub.agent_notes import shun_notes
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID
from hubtool.hub.locate import locate
from hubtool.hub.location import Hub
from hubtool.kinds.base import kind_of
from hubtool.kinds.pattern.learn import drop_waiting, pooled
from hubtool.kinds.record.notes import erase_from_notes
from hubtool.markdown.escape import plain
from hubtool.store import events
from hubtool.store.events import Status
from hubtool.store.state import DELETED, FORGOTTEN, PURGED, Memories, Memory, echoes
from hubtool.text.words import same, terms


class Forgotten(Struct):
    id: str
    purged: bool
    already: bool  # there was nothing left to do
    also: list[str]  # memories that said the same, and went with it
    changed: list[str]
    left: list[str]  # where its line or, after a purge, its words still stand


class Restored(Struct):
    id: str
    restored: bool  # false when there was nothing to undo


class _Taken(NamedTuple):
    memory: Memory
    also: list[str]
    words: Words
    already: bool = False
    promoted_to: str = ""


def forget(
    hub: Hub, given: str, *, purge: bool = False, all_machines: bool = False, dry_run: bool = False
) -> tuple[Forgotten, str]:
    """Returns what was done, and a dry run's diff."""
    outcome = edit_hub(hub, lambda d: _purge(d, given, all_machines) if purge else _forget(d, given), dry_run=dry_run)
    taken = outcome.value
    left = [] if dry_run else taken.words.places(hub, taken.memory.id)
    if purge and not dry_run:
        told = " ".join(taken.words.wordings)
        left += shun_notes(
            hub,
            outcome.memories,
            lambda text: taken.words.are_in(text) or (len(terms(text)) > 2 and echoes(text, told)),
        )
        left += [taken.promoted_to] if taken.promoted_to else []
        left += [str(hub.cache_dir), str(hub.state_dir)] if unapplied(hub, outcome.memories.erasure) else []
    done = Forgotten(taken.memory.id, taken.memory.reason == PURGED, taken.already, taken.also, outcome.changed, left)
    return done, outcome.diff if dry_run else ""


def purge_secrets(draft: Draft, *, all_machines: bool) -> list[str]:
    """Purge whatever hubtool stored or wrote that holds a secret. Returns the ids of the memories among it."""
    draft.erases_all_stores = all_machines
    ids, stone = leaks(draft)
    for memory_id in ids:
        _purge(draft, memory_id, all_machines)
    remove_copies(draft, lambda line: any(find_secrets(plain(line))))
    if stone and stone.id not in draft.memories.erasure.ids:
        draft.record(stone)
        erase_copies(draft, [])
        pooled(draft)
    return ids


def forget_vanished(draft: Draft) -> list[str]:
    """Count as deleted the memories whose lines vanished. Returns their ids."""
    vanished = draft.memories.vanished
    for memory in vanished:
        draft.record(events.Marked(memory.id, "discarded", DELETED, by_hand=True))
    return [memory.id for memory in vanished]


def restore_vanished(draft: Draft) -> list[str]:
    """Write again the lines that vanished, with their days. Returns their ids."""
    vanished = draft.memories.vanished
    if vanished:
        draft.record(events.Placed(None, tuple(memory.id for memory in vanished)))
    return [memory.id for memory in vanished]


def restore(draft: Draft, given: str) -> Restored:
    memory = draft.memories.find(given)
    if memory.reason == PURGED:
        raise HubtoolError(f"{memory.id} was purged, so its words are gone. `hubtool remember TEXT` adds it anew.")
    is_note = memory.id in draft.memories.records
    has_line = bool(memory.file and draft.path(memory.file).is_file()) if is_note else memory.id in locate(draft)
    if has_line and memory.status not in ("archived", "discarded") and not memory.is_gone:
        return Restored(memory.id, restored=False)
    twins = [other for other in draft.memories.by_id.values() if other.reason == _forgotten_with(memory)]
    for returning in (memory, *twins):
        if returning is not memory or not has_line:
            draft.record(events.Placed(None, (returning.id,)))
        status, link = _standing(returning)
        draft.record(events.Marked(returning.id, status, "restored", link, by_hand=True))
    draft.due_days |= {source.at.date() for source in memory.evidence}
    return Restored(memory.id, restored=True)


def _standing(memory: Memory) -> tuple[Status, str]:
    """The status and link that it had before it was put away: a todo that was done comes back done."""
    put_away = ("archived", "discarded") if not memory.is_pattern else ("archived", "discarded", "superseded")
    marks = (entry.event for entry in reversed(memory.history) if isinstance(entry.event, events.Marked))
    last = next((mark for mark in marks if mark.status not in put_away), None)
    return (last.status, last.link) if last else ("open", "")


def _forget(draft: Draft, given: str) -> _Taken:
    memory = draft.memories.find(given)
    if memory.reason in (FORGOTTEN, PURGED):
        return _Taken(memory, [], Words(), already=True)
    started = _twins(draft.memories, memory, set(memory.sources)) if memory.is_item else []
    also = [other for other in started if other.is_pattern and not other.is_gone]
    _take_out(draft, [memory, *also])
    erase_from_notes(draft, memory)
    for leaving in (memory, *also):
        reason = FORGOTTEN if leaving is memory else _forgotten_with(memory)
        draft.record(events.Marked(leaving.id, "discarded", reason, by_hand=True))
    erase_copies(draft, [memory, *also])
    return _Taken(memory, [other.id for other in also], Words())


def _purge(draft: Draft, given: str, all_machines: bool) -> _Taken:
    """The transaction erases the rest, as it does on a machine that merges the tombstone."""
    memory = draft.memories.find(given)
    draft.erases_all_stores = all_machines
    if memory.reason == PURGED:
        return _Taken(memory, [], Words(), already=not all_machines)
    said, promoted_to = Words.of(memory), memory.link if memory.status == "materialized" else ""
    stone = tombstone(draft, memory, said)
    also = [other for other in _twins(draft.memories, memory, set(stone.turns)) if other.reason != PURGED]
    _take_out(draft, [memory, *also])
    remove_copies(draft, said.are_in)
    erase_from_notes(draft, memory, said.are_in)
    quotes = [source.quote for source in memory.evidence]
    draft.record(stone)
    for other in also:
        draft.record(events.Purged(other.id, (), ()))
    erase_copies(draft, [memory, *also])
    drop_waiting(draft, [*said.wordings, *quotes])
    _take_from_comments(draft, {memory.id, *(other.id for other in also)})
    return _Taken(memory, [other.id for other in also], said, promoted_to=promoted_to)


def _take_out(draft: Draft, memories: list[Memory]) -> None:
    spots = locate(draft)
    for memory in memories:
        kind_of(memory).forget(draft, memory, spots.get(memory.id))


def _take_from_comments(draft: Draft, ids: set[str]) -> None:
    """A line that was commented out is no longer the memory's, but it still has its words."""
    standing = {spot.lines[-1] for spot in locate(draft).values()}
    for name in (name for name in draft.own_files() if ids & {*BLOCK_ID.findall("".join(draft.page(name).lines))}):
        for section in draft.sections(name):
            for index, line in reversed(list(enumerate(section.body))):
                is_closed = line.count("<!--") == line.count("-->") and line.count("%%") % 2 == 0
                if is_closed and line not in standing and ids & {*BLOCK_ID.findall(line)}:
                    draft.release(section.remove(index, index + 1))


def _forgotten_with(memory: Memory) -> str:
    """The reason for which a memory's twins are discarded."""
    return f"{FORGOTTEN} with #{memory.id}"


def _twins(memories: Memories, memory: Memory, turns: Collection[str]) -> list[Memory]:
    """Memories that come from these turns alone and say the same, such as the pattern that a preference started."""
    wordings = {memory.text, memory.remembered.text}
    quotes = {source.quote for source in memory.evidence} - {""}

    def says_the_same(other: Memory) -> bool:
        if memory.is_item and other.is_item:  # two choices may differ in one word
            return any(same(other.remembered.text, wording) for wording in wordings)
        if memory.is_item and all(source.quote in quotes for source in other.evidence):
            return True
        return echoes(other.remembered.text, " ".join(wordings))

    others = (other for other in memories.by_id.values() if other is not memory and other.evidence)
    return [other for other in others if all(turn in turns for turn in other.sources) and says_the_same(other)]

"""Takes a memory out of the markdown and out of search. A purge also erases its words."""

from typing import NamedTuple

from msgspec import Struct

from hubtool.agents.redact import find_secrets
from hubtool.errors import HubtoolError
from hubtool.hub import files
from hubtool.hub.dated import tidy
from hubtool.hub.draft import Draft
from hubtool.hub.item_line import ItemLine
from hubtool.hub.locate import Spot, locate
from hubtool.hub.location import Hub
from hubtool.hub.pattern_entry import pattern_entries
from hubtool.hub.purged_files import unapplied
from hubtool.hub.purged_lines import redraw_days, remove_copies
from hubtool.hub.safety import require_in_lane
from hubtool.hub.session_forget import take_out
from hubtool.hub.transaction import edit_hub
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.markdown.page import BULLET
from hubtool.recall.echoes import twins
from hubtool.recall.leaks import leaks
from hubtool.recall.readers import forget_in_readers
from hubtool.recall.restore import FORGOTTEN, forgotten_with
from hubtool.recall.tombstone import Words, tombstone
from hubtool.store import events
from hubtool.store.state import DELETED, PURGED, Memory


class Forgotten(Struct):
    id: str
    purged: bool
    already: bool  # there was nothing left to do
    also: list[str]  # memories that said the same, and went with it
    changed: list[str]
    left: list[str]  # where its line or, after a purge, its words still stand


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
        left += [taken.promoted_to] if taken.promoted_to else []
        left += [str(hub.cache_dir), str(hub.state_dir)] if unapplied(hub, outcome.memories.erasure) else []
    done = Forgotten(taken.memory.id, taken.memory.reason == PURGED, taken.already, taken.also, outcome.changed, left)
    return done, outcome.diff if dry_run else ""


def purge_secrets(draft: Draft, *, all_machines: bool) -> list[str]:
    """Purge whatever hubtool stored or wrote that holds a secret. Returns the ids of the memories among it."""
    draft.erases_all_stores = all_machines
    ids, stone = leaks([entry for _, entry in draft.ledger.entries], draft.memories)
    for memory_id in ids:
        _purge(draft, memory_id, all_machines)
    remove_copies(draft, lambda line: any(find_secrets(plain(line))))
    if stone and stone.id not in draft.memories.erasure.ids:
        draft.record(stone)
    return ids


def forget_vanished(draft: Draft) -> list[str]:
    """Count as deleted the memories whose lines vanished. Returns their ids."""
    vanished = draft.memories.vanished
    for memory in vanished:
        draft.record(events.Marked(memory.id, "discarded", DELETED, by_hand=True))
    return [memory.id for memory in vanished]


def _forget(draft: Draft, given: str) -> _Taken:
    memory = draft.memories.find(given)
    if memory.reason in (FORGOTTEN, PURGED):
        return _Taken(memory, [], Words(), already=True)
    started = twins(draft.memories, memory, set(memory.sources)) if memory.is_item else []
    also = [other for other in started if other.is_pattern and not other.is_gone]
    _take_lines(draft, [memory, *also])
    take_out(draft, memory)
    for leaving in (memory, *also):
        reason = FORGOTTEN if leaving is memory else forgotten_with(memory)
        draft.record(events.Marked(leaving.id, "discarded", reason, by_hand=True))
        forget_in_readers(draft, leaving)
    redraw_days(draft, {source.at.date() for source in memory.evidence})
    return _Taken(memory, [other.id for other in also], Words())


def _purge(draft: Draft, given: str, all_machines: bool) -> _Taken:
    """The transaction erases the rest, as it does on a machine that merges the tombstone."""
    memory = draft.memories.find(given)
    draft.erases_all_stores = all_machines
    if memory.reason == PURGED:
        return _Taken(memory, [], Words(), already=not all_machines)
    said, promoted_to = Words.of(memory), memory.link if memory.status == "materialized" else ""
    stone = tombstone(draft, memory, said)
    also = [other for other in twins(draft.memories, memory, set(stone.turns)) if other.reason != PURGED]
    _take_lines(draft, [memory, *also])
    remove_copies(draft, said.are_in)
    take_out(draft, memory, said.are_in)
    draft.record(stone)
    for other in also:
        draft.record(events.Purged(other.id, (), ()))
    for leaving in (memory, *also):
        forget_in_readers(draft, leaving)
    return _Taken(memory, [other.id for other in also], said, promoted_to=promoted_to)


def _take_lines(draft: Draft, memories: list[Memory]) -> None:
    """Remove the lines that showing the ledger would miss: one that lost its id, or was moved to another note."""
    spots = locate(draft)
    for memory in memories:
        spot = spots.get(memory.id)
        if spot and not (spot.by_id and files.is_own(spot.file)) and _is_its_line(draft, memory, spot):
            section, last = draft.parsed(spot.file).find(spot.lines[-1])
            start = last + 1 - len(spot.lines)
            below = section.body[last + 1 : section.entry_end(start)]
            draft.release(spot.lines)
            section.body[last + 1 : last + 1 + len(below)] = [line for line in below if not draft.wrote(line)]
            section.remove(start, last + 1)
            if files.is_own(spot.file):
                tidy(draft, spot.file, section)


def _is_its_line(draft: Draft, memory: Memory, spot: Spot) -> bool:
    """A list entry that is the memory and no more, in a note that hubtool may write."""
    try:
        require_in_lane(draft.hub, draft.path(spot.file), ())
    except HubtoolError:
        return False
    if not BULLET.match(spot.lines[0]):
        return False
    if spot.by_id:
        return True
    if not memory.is_pattern:
        return words(ItemLine.parse(spot.text).wording(memory.project)) == words(memory.text)
    entry = pattern_entries(draft).get(memory.id)
    return entry is not None and entry.lines[0] == spot.lines[0]

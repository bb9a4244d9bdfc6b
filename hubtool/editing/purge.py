"""Purging: finds where a memory's words are kept, names those places in a tombstone, and erases them.

A machine that merges a tombstone no longer has the words, so it goes by what the ledger still holds.
"""

import re
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from hubtool.agents.redact import find_secrets, strings_of
from hubtool.hub import files
from hubtool.hub.blocks import remove_own
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID
from hubtool.hub.location import Hub
from hubtool.kinds.pattern.learn import pooled
from hubtool.markdown.headings import words
from hubtool.markdown.respelt import unwrapped, wrapped_end
from hubtool.storage import load_record, save_record
from hubtool.store import events
from hubtool.store.events import Activity
from hubtool.store.ids import name_id
from hubtool.store.purge import Erasure
from hubtool.store.reading import store_files
from hubtool.store.state import Memory, echoes
from hubtool.text.words import terms

_FEWEST_TERMS = 2  # "yes, do that" is no one memory's words
_APPLIED = "purges-applied.json"
_QUOTING = ("last-run.json", "tick.log*")  # in the state folder: the undo record, and what the scheduled job printed
_IN_READERS = re.compile(r"\((\w-\w{6})\)$| · (?:session (\d{4}-\d\d-\d\d)|work in (\d{4}-\d\d))")


class Words(NamedTuple):
    """A memory's wordings, without case or punctuation."""

    wordings: frozenset[str] = frozenset()

    @classmethod
    def of(cls, memory: Memory) -> "Words":
        texts = [entry.event.text for entry in memory.history if isinstance(entry.event, events.Reworded)]
        texts += [memory.remembered.text, *(source.quote for source in memory.evidence[:1] if memory.is_item)]
        return cls(frozenset(words(text) for text in texts if len(terms(text)) >= _FEWEST_TERMS))

    def are_in(self, text: str) -> bool:
        found = f" {words(text)} " if self.wordings else ""
        return any((f" {wording} " if wording.isascii() else wording) in found for wording in self.wordings)

    def places(self, hub: Hub, memory_id: str) -> list[str]:
        """Each `file:line` of the notes that holds these words or the memory's block id, and each such store file."""
        found = [f"{name}:{line}" for name in hub.notes() for line in self._lines_with(_lines(hub, name), memory_id)]
        return found + [
            name for name in store_files(hub.root) if self.wordings and any(map(self.are_in, _lines(hub, name)))
        ]

    def _lines_with(self, lines: list[str], memory_id: str) -> Iterator[int]:
        """Words that are wrapped over several lines are found at the start of their paragraph."""
        start = 0
        while start < len(lines):
            end = wrapped_end(lines, start)
            found = [i for i in range(start, end) if memory_id in BLOCK_ID.findall(lines[i]) or self.are_in(lines[i])]
            yield from (index + 1 for index in found or [start] * self.are_in(unwrapped(lines[start:end])))
            start = end


def tombstone(draft: Draft, memory: Memory, said: Words) -> events.Purged:
    """It covers the memory's turns, other turns in the same words, and the days whose summaries drew on them."""
    stored = (source for other in draft.memories.by_id.values() for source in other.evidence)
    waiting = (mention.evidence for mention in pooled(draft))
    sources = [*memory.evidence, *(source for source in (*stored, *waiting) if said.are_in(source.quote))]
    turns = {source.turn for source in sources}
    sessions = {f"{source.session} {source.at.date()}" for source in sources if source.session}
    own_sessions = {source.session for source in memory.evidence}
    told = " ".join([memory.remembered.text, *(source.quote for source in memory.evidence)])
    for activity in draft.memories.activities.values():
        quoted = {quote.turn for quote in activity.quotes if quote.turn in turns or said.are_in(quote.text)}
        is_own = activity.session in own_sessions
        if quoted or any(said.are_in(text) or (is_own and echoes(text, told)) for text in _summary(activity)):
            turns |= quoted
            sessions.add(f"{activity.session} {activity.day}")
    quoting = (line for lines in draft.ledger.facts.values() for _, line in lines if line.turns or line.session)
    facts = {f"{each.type} {each.id}" for each in quoting if said.are_in(strings_of(bytes(each.body).decode()))}
    return events.Purged(memory.id, tuple(sorted(turns)), tuple(sorted(sessions)), tuple(sorted(facts)))


def leaks(draft: Draft) -> tuple[list[str], events.Purged | None]:
    """The memories that hold a secret, and a tombstone for the quotes and the days' summaries that do."""
    memories = draft.memories
    ids: dict[str, None] = {}
    turns: set[str] = set()
    sessions: set[str] = set()
    for event in (entry.event for _, entry in draft.ledger.entries if _holds(entry.event)):
        if isinstance(event, events.Worked):
            turns.update(quote.turn for quote in event.activity.quotes if _holds(quote))
            sessions.add(f"{event.activity.session} {event.activity.day}")
            continue
        sources = [source for source in getattr(event, "evidence", ()) if _holds(source)]
        turns.update(source.turn for source in sources)
        subject = getattr(event, "memory", "") or getattr(event, "id", "")
        memory = memories.by_id.get(proposal.memory if (proposal := memories.proposals.get(subject)) else subject)
        if memory and (memory.is_item or not sources or _holds(getattr(event, "text", ""))):
            ids[memory.id] = None
    covered = tuple(sorted(turns)), tuple(sorted(sessions))
    return list(ids), events.Purged(name_id(repr(covered)), *covered) if turns or sessions else None


def apply_tombstones(draft: Draft) -> None:
    """After a merge, take out what another machine wrote of things that were forgotten or purged."""
    if draft.is_merged and (
        gone := [each for each in draft.memories.by_id.values() if each.is_gone and each.marked_by_hand]
    ):
        erase_copies(draft, gone)
    if unapplied(draft.hub, draft.memories.erasure):
        pooled(draft)


def erase_copies(draft: Draft, gone: Collection[Memory]) -> None:
    """Have their days shown again, and take them out of the readers' files."""
    erasure = draft.memories.erasure
    purged = {str(day) for session, day in draft.memories.activities if f"{session} {day}" in erasure.sessions}
    draft.due_days |= {source.at.date() for memory in gone for source in memory.evidence}
    draft.due_days |= {day for _, day in draft.memories.activities if str(day) in purged}

    def is_copy(line: str) -> bool:
        """A purge erases every summary of its days, which may have been drawn from the same words."""
        for key, day, month in _IN_READERS.findall(line):
            then = [each for each in gone if key == each.id or (not key and str(each.day).startswith(day or month))]
            is_echo = any(key or each.is_echoed_by(line.partition(": ")[2]) for each in then)
            if is_echo or (not key and any(each.startswith(day or month) for each in purged)):
                return True
        return False

    remove_copies(draft, is_copy, _readers(draft))


def remove_copies(draft: Draft, is_copy: Callable[[str], bool], names: Collection[str] | None = None) -> None:
    """Remove such entries from hubtool's files, where hubtool wrote them and they are no memory's own line."""
    for name in [*draft.own_files(), *_readers(draft)] if names is None else names:
        if any(is_copy(line.rstrip()) for line in draft.page(name).lines):
            remove_own(draft, name, lambda line, _: is_copy(line))


def unapplied(hub: Hub, erasure: Erasure) -> set[str]:
    """The purged memories whose words this machine's state and cache folders may still hold."""
    return erasure.ids - (load_record(hub.state_dir / _APPLIED, set[str]) or set()) if erasure.ids else set()


def erase_files(hub: Hub, erasure: Erasure) -> None:
    """Call it under the lock, after the hub is written. What cannot be erased now is tried again next time."""
    with suppress(OSError):
        if unapplied(hub, erasure):
            for path in [path for pattern in _QUOTING for path in hub.state_dir.glob(pattern)]:
                path.unlink()
            if hub.cache_dir.exists():
                shutil.rmtree(hub.cache_dir)
            save_record(hub.state_dir / _APPLIED, sorted(erasure.ids))


def _readers(draft: Draft) -> list[str]:
    names = (
        f"{files.READERS}/{path.name}" for path in (draft.hub.root / files.READERS).glob("[!.]*.md") if path.is_file()
    )
    return sorted(name for name in names if " · ".encode() in (draft.read(name) or b""))


def _holds(stored: object) -> bool:
    return any(find_secrets(strings_of(msgspec.json.encode(stored).decode())))


def _summary(activity: Activity) -> tuple[str, ...]:
    return (*activity.topics, activity.status, *activity.unfinished)


def _lines(hub: Hub, name: str) -> list[str]:
    with suppress(OSError):
        if (hub.root / name).is_file():
            return [line.decode("utf-8", "replace") for line in (hub.root / name).read_bytes().splitlines()]
    return []

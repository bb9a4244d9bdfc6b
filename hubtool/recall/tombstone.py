"""Finds where a memory's words are kept, so that a purge can name those places and not the words."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hubtool.consolidate.mention_pool import pool_file
from hubtool.extract.found import Mention
from hubtool.hub.draft import Draft, store_files
from hubtool.hub.item_line import BLOCK_ID
from hubtool.hub.location import Hub
from hubtool.markdown.headings import words
from hubtool.markdown.respelt import unwrapped, wrapped_end
from hubtool.recall.echoes import echoes
from hubtool.storage import load_record
from hubtool.store import events
from hubtool.store.state import Memory
from hubtool.store.stored import Activity, Evidence
from hubtool.text.words import terms

_FEWEST_TERMS = 2  # "yes, do that" is no one memory's words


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
        return found + [name for name in store_files(hub) if self.wordings and any(map(self.are_in, _lines(hub, name)))]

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
    sources = [*memory.evidence, *(source for source in _evidence(draft) if said.are_in(source.quote))]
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
    return events.Purged(memory.id, tuple(sorted(turns)), tuple(sorted(sessions)))


def _evidence(draft: Draft) -> Iterator[Evidence]:
    yield from (source for memory in draft.memories.by_id.values() for source in memory.evidence)
    yield from (mention.evidence for mention in load_record(pool_file(draft.hub), list[Mention]) or [])


def _summary(activity: Activity) -> tuple[str, ...]:
    return (*activity.topics, activity.status, *activity.unfinished)


def _lines(hub: Hub, name: str) -> list[str]:
    with suppress(OSError):
        if (hub.root / name).is_file():
            return [line.decode("utf-8", "replace") for line in (hub.root / name).read_bytes().splitlines()]
    return []

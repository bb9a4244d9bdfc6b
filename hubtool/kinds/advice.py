"""Records a model's judgements: it adds memories, and improves those that the person has not touched."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from hubtool.hub.draft import Draft
from hubtool.kinds.pattern.entries import known_patterns
from hubtool.kinds.record.notes import set_summary
from hubtool.kinds.trust import Confirmed, Vetted, by_turn, is_trusted
from hubtool.store import events
from hubtool.store.events import Evidence
from hubtool.store.facts import Fact
from hubtool.store.ids import ItemKind, item_id
from hubtool.store.state import Memories, Memory
from hubtool.text.words import same, similarity, terms

WITHDRAWN = "withdrawn by a model"
SURE = 0.7  # a model's silence does not withdraw an item that scored this much

_STRENGTH = 0.9


class Reviewed(Fact, frozen=True):
    """One batch that a model has answered. It is not shown those turns again."""

    model: str
    seen: str  # the turns' short ids, with spaces between


class AdvisedItem(Struct, frozen=True):
    kind: ItemKind
    text: str
    evidence: Evidence
    place: int
    owner: str = ""
    files: tuple[str, ...] = ()
    is_quote: bool = False  # the model's wording failed, so `text` is the person's


class AdvisedPattern(Struct, frozen=True):
    id: str
    kind: str
    name: str
    evidence: tuple[Evidence, ...]


class AdvisedTopics(Struct, frozen=True):
    session: str
    day: date
    topics: tuple[str, ...]


class Judgement(Struct):
    """The answer to one batch, already verified against its turns."""

    reviewed: Reviewed
    items: list[AdvisedItem]
    patterns: list[AdvisedPattern]
    topics: list[AdvisedTopics]
    wordings: dict[str, str]  # of learnings and records, by id
    passed_over: set[str]  # turns in which the model found nothing beyond `items`
    withdrawn: set[str]  # turns and memories that it expressly turned down


def learn_judgement(draft: Draft, judgement: Judgement) -> Counter[str]:
    """Counts what was `reworded`, `rekinded`, `withdrawn` or `already_remembered`."""
    start, memories = len(draft.entries), draft.memories
    advised: dict[str, list[AdvisedItem]] = {turn: [] for turn in sorted(judgement.passed_over | judgement.withdrawn)}
    for item in judgement.items:
        advised.setdefault(item.evidence.turn, []).append(item)
    lines, done = items_by_turn(memories), Counter[str]()
    for turn in sorted(advised.keys() - memories.erasure.turns, key=lambda t: [i.evidence.at for i in advised[t][:1]]):
        done["already_remembered"] += _judge_turn(draft, judgement, turn, advised[turn], lines.get(turn, []))
    for memory in filter(None, map(memories.by_id.get, sorted(judgement.withdrawn))):
        withdraw(draft, memory)
    for pattern in judgement.patterns:
        _count(draft, pattern)
    for each in judgement.topics:
        if (activity := memories.activities.get((each.session, each.day))) and activity.topics != each.topics:
            draft.record(events.Worked(replace(activity, topics=each.topics)))
    for memory_id, text in judgement.wordings.items():
        if memory_id in memories.records:
            set_summary(draft, memory_id, text)
        elif (worded := memories.get(memory_id)) and is_untouched(draft.memories, worded):
            _reword(draft, worded, text)
    if judgement.reviewed.seen:
        draft.keep(judgement.reviewed)
    names = {events.Reworded: "reworded", events.Rekinded: "rekinded", events.Marked: "withdrawn"}
    return done + Counter(name for entry in draft.entries[start:] if (name := names.get(type(entry.event))))


def withdraw(draft: Draft, memory: Memory, reason: str = WITHDRAWN) -> None:
    if memory.status == "open" and is_untouched(draft.memories, memory):
        draft.record(events.Marked(memory.id, "discarded", reason))


def is_untouched(memories: Memories, memory: Memory) -> bool:
    """Whether it is still hubtool's to change."""
    by_hand = memory.remembered.origin == "hand" or memory.worded_by_hand or memory.marked_by_hand
    placed = (
        memory.pinned or memory.everywhere or memory.moved_to is not None or memory.id in memories.facts.of(Confirmed)
    )
    return not (by_hand or placed or memory.is_gone or memory.status == "materialized")


def items_by_turn(memories: Memories) -> dict[str, list[Memory]]:
    """The items that each turn is a source of, less those that a model withdrew."""
    return by_turn(memory for memory in memories.items if memory.reason != WITHDRAWN)


def take_over(draft: Draft, items: Sequence[AdvisedItem], lines: Sequence[Memory]) -> list[Memory | None]:
    """Each of a turn's items takes over the line that is most like it, or gets one. None gave way to the person."""
    pairs = _paired(items, lines)
    # A line of theirs that is left over may be this one, which they deleted, in other words.
    is_free = all(is_untouched(draft.memories, line) for line in lines if line not in pairs.values())
    taken: list[Memory | None] = []
    for number, item in enumerate(items):
        if line := pairs.get(number):
            taken.append(_improve(draft, line, item) if is_untouched(draft.memories, line) else None)
        else:
            taken.append(_add(draft, item) if is_free else None)
    return taken


def _judge_turn(draft: Draft, judgement: Judgement, turn: str, items: list[AdvisedItem], lines: list[Memory]) -> int:
    """Returns how many items gave way to the person's edits."""
    taken = take_over(draft, items, lines)
    for line in (line for line in lines if line not in taken):
        is_sure = line.remembered.strength >= SURE or line.id in draft.memories.facts.of(Vetted)
        is_covered = any(_overlap(item, line) for item in items)
        is_unwanted = turn in judgement.withdrawn or (turn in judgement.passed_over and (is_covered or not is_sure))
        if is_unwanted and line.sources == [turn]:
            withdraw(draft, line)
    return taken.count(None)


def _paired(items: Sequence[AdvisedItem], lines: Sequence[Memory]) -> dict[int, Memory]:
    """By the item's number. A pair shares a sentence of the turn, or much of its wording."""
    likeness = [
        (_overlap(item, line) + similarity(terms(item.text), terms(line.text)), item.kind == line.kind, number, line)
        for number, item in enumerate(items)
        for line in lines
    ]
    pairs: dict[int, Memory] = {}
    for alike, _, number, line in sorted(likeness, key=lambda each: each[:2], reverse=True):
        if alike >= 0.3 and number not in pairs and all(line is not paired for paired in pairs.values()):
            pairs[number] = line
    return pairs


def _overlap(item: AdvisedItem, line: Memory) -> bool:
    quotes = (source.quote for source in line.evidence if source.turn == item.evidence.turn and source.quote)
    return any(quote in item.evidence.quote or item.evidence.quote in quote for quote in quotes)


def _improve(draft: Draft, line: Memory, item: AdvisedItem) -> Memory:
    if line.sources[0] != item.evidence.turn and is_trusted(draft.memories, line):
        return line  # said again here, and worded where it was first said
    if line.kind != item.kind and line.status == "open":
        draft.record(events.Rekinded(line.id, item.kind))
    _reword(draft, line, line.text if item.is_quote else item.text)
    return line


def _reword(draft: Draft, memory: Memory, text: str) -> None:
    if text != memory.text:
        draft.record(events.Reworded(memory.id, text))
    draft.keep(Vetted(memory.id))


def _add(draft: Draft, item: AdvisedItem) -> Memory:
    memories, source = draft.memories, item.evidence
    for memory in memories.items:
        if (memory.project, memory.status) == (source.project, "open") and same(memory.text, item.text):
            draft.keep(Vetted(memory.id))
            draft.record(events.Observed(memory.id, (source,)))
            return memory
    new_id = item_id(item.kind, source.turn, item.place, memories.by_id)
    draft.record(events.Remembered(new_id, item.kind, item.text, (source,), "model", _STRENGTH, item.owner, item.files))
    draft.keep(Vetted(new_id))
    return memories.by_id[new_id]


def _count(draft: Draft, found: AdvisedPattern) -> None:
    memory = draft.memories.by_id.get(found.id)
    if memory is None:
        theirs = known_patterns(draft).get(found.id)  # an entry that someone else wrote keeps its name and count
        new = events.Remembered(found.id, found.kind, found.name, found.evidence, "model")
        draft.record(replace(new, origin="hand", prior_count=theirs.occurrences) if theirs else new)
    elif memory.status == "open":
        counted = set(memory.sources)
        if uncounted := tuple(source for source in found.evidence if source.turn not in counted):
            draft.record(events.Observed(memory.id, uncounted))
        if is_untouched(draft.memories, memory) and memory.remembered.origin == "logs":
            _reword(draft, memory, found.name)

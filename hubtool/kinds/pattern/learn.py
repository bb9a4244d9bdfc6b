"""Records new evidence for patterns, and what the person said about suggestions.

Clauses that may yet become a pattern wait on this machine, outside the hub, so that counts build up.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.session import Session, Turn
from hubtool.extract.found import Known, Mention, Recurrence, Verdict
from hubtool.extract.patterns.find import equivalent, find_recurrences, find_rhythms
from hubtool.extract.patterns.mentions import find_mentions
from hubtool.extract.patterns.steps import Followed, steps_after
from hubtool.extract.patterns.verdicts import Response, find_responses, verdict_of
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.kinds.pattern.entries import KnownPattern, known_patterns
from hubtool.kinds.pattern.show import TRACKED_DAYS
from hubtool.kinds.pattern.thresholds import Invoked
from hubtool.kinds.trust import Vetted, ground
from hubtool.markdown.headings import ISO_DAY
from hubtool.storage import load_record
from hubtool.store import events
from hubtool.store.events import Evidence
from hubtool.store.ids import pattern_id
from hubtool.store.state import DISMISSED, THRESHOLD, Memory
from hubtool.text.words import same, tokens

RHYTHMS = ("hours", "stalled")  # these describe the present, and are retired when they stop being true

_MOST_PASSES = 5
_OCCASIONS = 4
_STEPS_AGE = timedelta(days=60)
_SHORT_TURN = 120  # characters
_WAITING = timedelta(days=90)


class Findings(Struct):
    """What one session holds that bears on patterns."""

    mentions: list[Mention]
    responses: list[Response]


def find(session: Session, wanted: Callable[[Turn], bool]) -> Findings:
    return Findings(find_mentions(session, wanted), find_responses(session, wanted))


def learn(draft: Draft, findings: Sequence[Findings] = (), sessions: Sequence[Session] = ()) -> None:
    """With no findings, it takes in what a merge has brought."""
    new = [mention for found in findings for mention in found.mentions]
    _learn_recurrences(draft, new, {turn for session in sessions for turn in session.abandoned})
    _learn_rhythms(draft)
    _learn_verdicts(draft, [response for found in findings for response in found.responses])
    _keep_steps(draft, sessions, new)
    for name in sorted({signal.text for session in sessions for signal in session.signals if signal.kind == "skill"}):
        draft.keep(Invoked(name))


def _learn_recurrences(draft: Draft, new: Sequence[Mention], abandoned: Collection[str]) -> None:
    _merge_equivalents(draft)
    mentions = pooled(draft, new, abandoned)
    fresh = {mention.evidence.turn for mention in new}
    for _ in range(_MOST_PASSES):  # a new pattern can take in more, and the next run must find nothing left to do
        known, before = _matchable(draft), len(draft.entries)
        for recurrence in find_recurrences(mentions, [pattern.known for pattern in known.values()], fresh):
            _count(draft, recurrence, known)
        if all(isinstance(entry.event, events.Observed) for entry in draft.entries[before:]):
            break
        _merge_equivalents(draft)


def _learn_verdicts(draft: Draft, responses: Sequence[Response]) -> None:
    known = _matchable(draft) if responses else {}
    live = [pattern.known for pattern in known.values() if pattern.is_live]
    for response in responses:
        if verdict := verdict_of(response, live):
            _settle(draft, verdict, known[verdict.id])


def _keep_steps(draft: Draft, sessions: Sequence[Session], new: Sequence[Mention]) -> None:
    """A few recent occasions of each habit are enough for a skill. A short turn asks for little else, so it leads."""
    kept = draft.memories.facts.of(Followed)
    asking = {mention.evidence.turn for mention in new if mention.kind == "habit"}
    asked = {turn.id: (session, turn) for session in sessions for turn in session.turns if turn.id in asking}
    long = {mention.evidence.turn for mention in new if mention.turn_length > _SHORT_TURN}
    for memory in draft.memories.patterns:
        if memory.status == "open" and memory.kind == "habit" and asked.keys() & memory.sources:
            since = memory.at - _STEPS_AGE
            recent = {source.turn for source in memory.evidence if source.at > since} - draft.memories.erasure.turns
            for source in sorted(memory.evidence, key=lambda said: (said.turn not in long, said.at), reverse=True):
                has_room = source.turn in kept or len(recent & kept.keys()) < _OCCASIONS
                is_due = has_room and source.turn in recent and source.turn in asked
                if is_due and (steps := steps_after(*asked[source.turn])):
                    draft.keep(steps)


def _matchable(draft: Draft) -> dict[str, KnownPattern]:
    return {key: pattern for key, pattern in known_patterns(draft).items() if pattern.known.kind not in RHYTHMS}


def _count(draft: Draft, found: Recurrence, known: dict[str, KnownPattern]) -> None:
    memory_id = found.known or pattern_id(found.kind, found.key)
    memory = draft.memories.by_id.get(memory_id)
    if memory and memory.status == "superseded":
        memory = _successor(draft, memory, found)
    if memory:
        counted = set(memory.sources)
        new = _uncounted([e for e in found.evidence if e.turn not in counted], known.get(memory.id))
        if new and memory.status == "open":
            draft.record(events.Observed(memory.id, new))
            _rename(draft, memory, found.name)
    elif written := known.get(memory_id):
        if written.is_live and (new := _uncounted(found.evidence, written)):
            _adopt(draft, written, found.kind, found.key, new)
    else:
        is_recent = (draft.hub.context.now - found.evidence[-1].at).days < TRACKED_DAYS
        if is_recent or found.kind == "rule" or len(found.evidence) >= THRESHOLD:
            draft.record(events.Remembered(memory_id, found.kind, found.name, found.evidence, key=found.key))


def _successor(draft: Draft, memory: Memory, found: Recurrence) -> Memory:
    """The pattern that this one was merged into. A rule that was lifted comes back only if it recurs afterwards."""
    if (heir := draft.memories.by_id.get(memory.link)) and heir.is_pattern:
        return heir
    since = {source.session for source in found.evidence if memory.marked_at and source.at > memory.marked_at}
    if len(since) >= THRESHOLD and not memory.marked_by_hand:
        draft.record(events.Marked(memory.id, "open", "said again"))
    return memory


def _rename(draft: Draft, memory: Memory, name: str) -> None:
    """More evidence can give a better name, but a name that anyone else chose stays."""
    is_ours = memory.remembered.origin == "logs" and ground(draft.memories, memory) in ("repeated", "guessed")
    if name != memory.text and is_ours:
        draft.record(events.Reworded(memory.id, name))


def _uncounted(evidence: Sequence[Evidence], pattern: KnownPattern | None) -> tuple[Evidence, ...]:
    """Someone else's count already covers the days before the last one that their entry names."""
    last_named = max(ISO_DAY.findall(pattern.known.detail), default="") if pattern else ""
    return tuple(source for source in evidence if source.at.date().isoformat() >= last_named)


def _adopt(draft: Draft, written: KnownPattern, kind: str, key: str, evidence: tuple[Evidence, ...]) -> None:
    """Take someone else's entry into the ledger, with the count that it had."""
    name, count = written.known.text, written.occurrences
    draft.record(events.Remembered(written.known.id, kind, name, evidence, "hand", key=key, prior_count=count))


def _merge_equivalents(draft: Draft) -> None:
    live = [memory for memory in draft.memories.patterns if memory.status == "open" and memory.kind not in RHYTHMS]
    oldest_first = sorted(live, key=lambda memory: (memory.history[0].at, memory.id))
    for kept_id, merged_id in equivalent([Known.of(memory) for memory in oldest_first]):
        kept, merged = draft.memories.by_id[kept_id], draft.memories.by_id[merged_id]
        if kept.status == merged.status == "open" and not _told_apart(draft, kept, merged):
            draft.record(events.Observed(kept.id, tuple(merged.evidence)))
            draft.record(events.Marked(merged.id, "superseded", f"merged into #{kept.id}", kept.id))


def _told_apart(draft: Draft, first: Memory, second: Memory) -> bool:
    """A model that gave two patterns other names and other turns knows better than their words do."""
    vetted = draft.memories.facts.of(Vetted)
    is_judged = all(each.remembered.origin == "model" or each.id in vetted for each in (first, second))
    shared = len(set(first.sources) & set(second.sources))
    is_same = same(first.text, second.text) or 2 * shared > min(len(first.sources), len(second.sources))
    return is_judged and not is_same


def _learn_rhythms(draft: Draft) -> None:
    memories = draft.memories
    todos = [Known.of(memory) for memory in memories.items if memory.kind == "todo" and memory.status == "open"]
    activities = sorted(memories.activities.values(), key=lambda activity: (activity.first, activity.session))
    holding = {
        pattern_id(found.kind, found.key): found for found in find_rhythms(activities, todos, draft.hub.context.today)
    }
    for memory_id, found in holding.items():
        memory = memories.by_id.get(memory_id)
        if memory is None:
            draft.record(events.Remembered(memory_id, found.kind, found.name, found.evidence, key=found.key))
            continue
        if memory.status == "archived" and not memory.marked_by_hand:
            draft.record(events.Marked(memory_id, "open", "holds again"))
        if memory.status == "open":
            days = {source.at.date() for source in memory.evidence}
            if new := tuple(source for source in found.evidence if source.at.date() not in days):
                draft.record(events.Observed(memory_id, new))
            _rename(draft, memory, found.name)
    for memory in (each for each in memories.patterns if each.kind in RHYTHMS and each.id not in holding):
        if memory.status == "open" and not memory.marked_by_hand:
            draft.record(events.Marked(memory.id, "archived", "no longer holds"))


def _settle(draft: Draft, verdict: Verdict, pattern: KnownPattern) -> None:
    part_id = pattern_id("part", verdict.evidence.turn)
    memory = draft.memories.by_id.get(verdict.id)
    put_back = memory and memory.marked_by_hand and memory.marked_at and memory.marked_at >= verdict.evidence.at
    if part_id in draft.memories.by_id or put_back or (memory and memory.status != "open"):
        return
    kind, settled_id = pattern.known.kind or "habit", verdict.id
    if memory is None:
        _adopt(draft, pattern, kind, "", ())
    if verdict.remainder:
        settled_id = part_id
        draft.record(events.Reworded(verdict.id, verdict.remainder, by_hand=True))
        draft.record(events.Remembered(part_id, kind, verdict.name, (verdict.evidence,)))
    if verdict.accepted:
        draft.record(events.Marked(settled_id, "done", verdict.change, when=verdict.evidence.at))
    else:
        draft.record(events.Marked(settled_id, "discarded", DISMISSED, when=verdict.evidence.at))


def pool_file(hub: Hub) -> Path:
    return hub.state_dir / "mentions.json"


def pooled(draft: Draft, new: Sequence[Mention] = (), abandoned: Collection[str] = ()) -> list[Mention]:
    """The waiting mentions and these, oldest first. The draft keeps the recent ones, less any purged or abandoned."""
    waiting = load_record(pool_file(draft.hub), list[Mention]) or []
    reread = {*abandoned, *(mention.evidence.turn for mention in new)}
    projects = {activity.session: activity.project for activity in draft.memories.activities.values()}
    earlier = (_rehomed(mention, projects) for mention in waiting if mention.evidence.turn not in reread)
    distinct = {(mention.evidence.turn, mention.kind, mention.key): mention for mention in (*earlier, *new)}
    kept = (mention for mention in distinct.values() if mention.evidence.turn not in draft.memories.erasure.turns)
    mentions = sorted(kept, key=lambda mention: mention.evidence.at)
    recent = [mention for mention in mentions if mentions[-1].evidence.at - mention.evidence.at <= _WAITING]
    if recent != waiting:
        draft.state_files[pool_file(draft.hub)] = msgspec.json.encode(recent)
    return mentions


def _rehomed(mention: Mention, projects: Mapping[str, str]) -> Mention:
    """Its project may have been renamed, or parted from another, while it waited."""
    source = mention.evidence
    project = projects.get(source.session, source.project)
    return mention if project == source.project else replace(mention, evidence=replace(source, project=project))


def drop_waiting(draft: Draft, wordings: Collection[str]) -> None:
    """For a purge: drop each mention that holds one of these wordings, or that is a part of one, in whatever turn."""
    waiting = load_record(pool_file(draft.hub), list[Mention]) or []
    purged = [_run(wording) for wording in wordings if tokens(wording)]

    def is_purged(mention: Mention) -> bool:
        quote, name = _run(mention.evidence.quote), _run(mention.name)
        return mention.evidence.turn in draft.memories.erasure.turns or any(
            wording in quote or wording in name or name in wording for wording in purged
        )

    if (kept := [mention for mention in waiting if not is_purged(mention)]) != waiting:
        draft.state_files[pool_file(draft.hub)] = msgspec.json.encode(kept)


def _run(text: str) -> str:
    return f" {' '.join(tokens(text))} "

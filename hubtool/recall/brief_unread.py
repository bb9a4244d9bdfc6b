"""The slow parts of a session's start: reading a hub that has changed, and logs that are not yet consolidated."""

from collections.abc import Sequence
from datetime import timedelta

import msgspec
from msgspec import Raw, Struct

from hubtool.agents.discover import LogFile
from hubtool.agents.session import Session
from hubtool.consolidate.advice import Vetted
from hubtool.consolidate.assignments import study_window
from hubtool.consolidate.learn_items import learn_items
from hubtool.consolidate.learn_learnings import learn_learnings
from hubtool.consolidate.progress import Progress
from hubtool.consolidate.unread import find_unread
from hubtool.extract.learnings.find import Setback
from hubtool.extract.records.find import find_record
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import project_namer
from hubtool.hub.session_notes import record_id
from hubtool.recall.brief_cache import Kept
from hubtool.recall.brief_facts import project_facts, waiting_proposals
from hubtool.recall.brief_handoff import handoffs, latest_notes, newest_first, record_fact, unrecorded
from hubtool.recall.brief_rules import rules_in_force
from hubtool.recall.brief_text import Fact
from hubtool.storage import stamp
from hubtool.store.purge import Erasure
from hubtool.store.state import Memories, Memory
from hubtool.store.stored import Activity

_BEFORE_FIRST_RUN = timedelta(days=7)
_MOST_OF_A_KIND = 100  # more than the largest brief has room for


class _Excerpt(Struct):
    """As much of the hub as new turns could add to, close or reverse, as far as one project's brief goes."""

    memories: list[Memory]
    gone_records: list[Memory]
    activities: list[Activity]
    setbacks: list[Setback]
    vetted: list[Vetted]
    erasure: Erasure
    has_history: bool


def keep(draft: Draft, project: str, hub_stamp: str) -> Kept:
    hub, memories = draft.hub, draft.memories
    notes = {note.file: stamp(hub.root / note.file) for note in latest_notes(memories, project)}
    facts = _foremost(project_facts(memories, project, hub.writer))
    excerpt = Raw(msgspec.json.encode(_excerpt(memories, project, {fact.id for fact in facts})))
    progress = Progress.of(draft.ledger, hub.context.now)
    waiting = waiting_proposals(memories), len(memories.vanished)
    return Kept(hub_stamp, notes, [*facts, *handoffs(draft, project)], progress, excerpt, *waiting)


def with_unread(hub: Hub, kept: Kept, folder: str, files: Sequence[LogFile]) -> list[Fact]:
    """The facts as a consolidation with no floor would leave them, but that patterns wait. Nothing is stored."""
    excerpt, week_ago = msgspec.json.decode(kept.excerpt, type=_Excerpt), hub.context.now - _BEFORE_FIRST_RUN
    if not kept.progress.start:
        files = [file for file in files if file.changed_since(week_ago)]
    unread = find_unread(hub, files, None if excerpt.has_history else week_ago, known=kept.progress)
    project = (unread.reading.namer or project_namer(hub)).project(folder).name
    if not (sessions := [session for session in unread.sessions if session.project == project]):
        return kept.facts
    draft = Draft(hub, _memories(excerpt))
    learn_items(draft, sessions, unread.window, study_window(draft.memories, sessions, unread.window))
    learn_learnings(draft, sessions)
    return [*project_facts(draft.memories, project, hub.writer), *_handoffs(draft, project, sessions, kept.facts)]


def _handoffs(draft: Draft, project: str, sessions: Sequence[Session], earlier: Sequence[Fact]) -> list[Fact]:
    memories = draft.memories
    latest = {fact.session: fact for fact in (*unrecorded(memories, project), *earlier) if fact.kind == "session"}
    for session in sessions if draft.hub.config.consolidate.records else ():
        if record_id(session.id) not in memories.records and (record := find_record(session, memories.erasure.turns)):
            last = max(part[-1].at for part in (session.turns, session.replies) if part)
            latest[session.id] = record_fact(record, session.id, last)
    return newest_first(latest.values())


def _foremost(facts: Sequence[Fact]) -> list[Fact]:
    """Each kind's best, and of those that pass, its newest."""
    kept = set()
    for kind in {fact.kind for fact in facts}:
        lasting = [fact for fact in facts if fact.kind == kind and not fact.until]
        passing = sorted((fact for fact in facts if fact.kind == kind and fact.until), key=lambda fact: fact.at)
        kept |= {fact.id for fact in (*lasting[:_MOST_OF_A_KIND], *passing[-_MOST_OF_A_KIND:])}
    return [fact for fact in facts if fact.id in kept or fact.pinned or fact.by_hand]


def _excerpt(memories: Memories, project: str, ids: set[str]) -> _Excerpt:
    rules = [rule for rule in rules_in_force(memories, project) if rule.memory.id in ids]
    ids = ids | {memory.id for rule in rules for memory in rule.sayings}
    ids |= {learning.id for learning in memories.learnings if learning.project in ("", project)}
    chosen = [memory for memory in memories.by_id.values() if memory.id in ids]
    sessions = {source.session for memory in chosen if memory.is_item for source in memory.evidence[:1]}
    bare = {"topics": (), "quotes": (), "status": "", "unfinished": ()}  # only their branches are needed
    return _Excerpt(
        [msgspec.structs.replace(memory, history=memory.history[:1]) for memory in chosen],
        [record for record in memories.records.values() if record.is_gone and record.project == project],
        [msgspec.structs.replace(one, **bare) for one in memories.activities.values() if one.session in sessions],
        [one for one in memories.facts.of(Setback).values() if one.machine or one.evidence.project == project],
        [one for one in memories.facts.of(Vetted).values() if one.id in ids],
        memories.erasure,
        bool(memories.activities),
    )


def _memories(excerpt: _Excerpt) -> Memories:
    memories = Memories(
        by_id={memory.id: memory for memory in excerpt.memories},
        records={record.id: record for record in excerpt.gone_records},
        activities={(activity.session, activity.day): activity for activity in excerpt.activities},
        erasure=excerpt.erasure,
    )
    for fact in (*excerpt.setbacks, *excerpt.vetted):
        memories.facts.add(fact)
    return memories

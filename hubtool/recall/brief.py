"""The facts that a brief can tell of one project, and the brief as a command prints it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from hubtool.agents.discover import LogFile
from hubtool.editing.transaction import read_hub
from hubtool.extract.patterns.described import is_errand
from hubtool.extract.records.record import Record
from hubtool.extract.records.state import OPEN_LEAD
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.projects import UnknownProject, project_at, resolve_project, stored_projects
from hubtool.kinds.recipe import told_recipes
from hubtool.kinds.record.notes import SessionNote, read_record, standing_notes
from hubtool.kinds.trust import Standing, standing
from hubtool.recall.briefing import SEARCH_LINE, Brief, Fact, FactKind, session_brief
from hubtool.recall.checkout import checked_out
from hubtool.store.state import Memories
from hubtool.text.words import shorten

_OWN_KINDS: tuple[FactKind, ...] = ("todo", "decision", "learning", "recipe", "habit")  # any other is a preference
_DAYS = {"todo": 21, "decision": 30}  # for which one matters, unless the person confirmed it
_BEFORE_FIRST_RUN = timedelta(days=7)
_MOST_NOTES = 40
_RUNNING = 10  # the newest may all be at work side by side, and each is owed its own state after a compaction
_PER_BRANCH = 2  # the newest may be the very session that asks
_MOST_OPEN = 2
_MOST_LISTED = 3


def brief(hub: Hub, folder: str, project: str | None, budget: int | None, branch: str | None = None) -> Brief:
    """What is not given is the folder's, or the config's. Unlike a hook, this says so when there is nothing."""
    draft, here = read_hub(hub), project_at(hub, folder)
    if not project and here is None:
        return Brief("", "The config excludes this folder, so a session here is told nothing.")
    stored = stored_projects(draft.memories)
    name = project_named(hub, draft.memories, project) if project else here or ""
    if branch is None and name == here:
        branch = checked_out(folder)
    facts, tokens = facts_of(draft, name), budget or hub.config.brief.tokens
    noting = hub.config.hooks.noting and bool(name) and (name == here or name in stored)
    found = session_brief(name, facts, hub.context.today, tokens, branch=branch, noting=noting)
    if found.text:
        return found
    if facts:
        return found._replace(text=f"Nothing of {name} matters today. {SEARCH_LINE}")
    known = f" The hub knows: {shorten(', '.join(sorted(stored)), 200)}." if stored else ""
    if not name:
        return found._replace(text=f"This folder is in no project. Run this in one, or add --project NAME.{known}")
    if name in stored:
        return found._replace(text=f"Nothing of {name} is trusted yet. `hubtool triage` shows what is only guessed.")
    return found._replace(text=f"Nothing is remembered of {name}.{known}")


def project_named(hub: Hub, memories: Memories, given: str) -> str:
    """The project that a name, a path or a remote means. One that the hub does not know keeps the name given."""
    with suppress(UnknownProject):
        return resolve_project(hub, given, stored_projects(memories))
    return given


def facts_of(draft: Draft, project: str) -> list[Fact]:
    """All that a brief of this project could tell, whatever the day, the branch and the session."""
    sessions = _handoffs(draft, project) if project else []
    return [*memory_facts(draft.memories, project, draft.hub.writer), *sessions]


def facts_with_unread(hub: Hub, folder: str, files: Sequence[LogFile]) -> list[Fact] | None:
    """As a consolidation with no floor would leave them. None if this project has nothing unread. Nothing is stored."""
    from hubtool.consolidate.progress import Progress
    from hubtool.consolidate.unread import find_unread
    from hubtool.consolidate.update import learn

    draft, week_ago = read_hub(hub), hub.context.now - _BEFORE_FIRST_RUN
    progress = Progress.of(draft.ledger, hub.context.now)
    if not (files := [file for file in progress.unfinished(files) if progress.start or file.changed_since(week_ago)]):
        return None
    unread = find_unread(hub, files, None if draft.memories.activities else week_ago)
    project = unread.reading.namer.project(folder).name
    if not any(session.project == project for session in (*unread.reading.sessions, *unread.reading.unspoken)):
        return None
    sessions, unspoken = ([s for s in some if s.project == project] for some in (unread.sessions, unread.unspoken))
    learn(draft, sessions, unread.window, unspoken)
    return facts_of(draft, project)


def memory_facts(memories: Memories, project: str, writer: str) -> list[Fact]:
    """Within each kind, the first has the best claim to a place."""
    found = {one.memory.id: one for one in standing(memories, project, writer)}
    recipes = [found[recipe.id] for recipe in told_recipes(memories, project) if recipe.id in found]
    others = [one for one in found.values() if _is_worth_telling(one) and one not in recipes]
    return [_fact(one) for one in (*others, *recipes)]


def _is_worth_telling(one: Standing) -> bool:
    """To hear that the person often asks for a commit or a merge is only a temptation."""
    memory = one.memory
    if memory.kind == "recipe":  # which of the project's own are told, its kind decides
        return memory.everywhere
    return one.ground == "confirmed" or memory.kind != "habit" or not is_errand(memory.text, memory.remembered.key)


def _fact(one: Standing) -> Fact:
    memory = one.memory
    kind: FactKind = next((kind for kind in _OWN_KINDS if kind == memory.kind), "preference")
    until = memory.day + timedelta(days=_DAYS[kind]) if kind in _DAYS and one.ground != "confirmed" else None
    at = max((source.at for each in one.sayings for source in each.evidence), default=memory.at)
    return Fact(kind, at, memory.text, memory.id, one.ground, max(one.sessions, 1), memory.pinned, until=until)


def _handoffs(draft: Draft, project: str) -> list[Fact]:
    """Newest first, but that within a day one with some state goes before a mere conversation."""
    seen: Counter[str] = Counter()
    facts: list[Fact] = []
    for note in standing_notes(draft.memories, project):
        seen[note.branch] += 1
        has_room = seen[note.branch] <= _PER_BRANCH and (len(facts) < _MOST_NOTES or not note.branch)
        if (has_room or len(facts) < _RUNNING) and (record := read_record(draft, note.file)):
            facts.append(_handoff(note, record))
    return sorted(facts, key=lambda fact: (fact.at.date(), bool(fact.details), fact.at), reverse=True)


def _handoff(note: SessionNote, record: Record) -> Fact:
    """The details that matter most come first."""
    is_title = record.wanted.casefold().startswith(record.title[:30].casefold())
    work = {
        "Last test run": record.tests,
        "Edited since the last commit": _listed(record.uncommitted, ", "),
        "Commits": _listed([shorten(subject, 60) for subject in reversed(record.commits)], "; "),
        "Pull request": "".join(record.pull_requests[-1:]),
    }
    left = [text if OPEN_LEAD.match(text) else f"Open: {text}" for text in record.open[:_MOST_OPEN]]
    lines = (*left, *(f"{label}: {text}" for label, text in work.items() if text))
    asked = record.wanted if is_title else f"{record.title}. Asked: {record.wanted}" if record.wanted else record.title
    fact = Fact("session", note.last, asked, note.id, details=lines, session=note.session)
    return fact._replace(branch=record.branch, tickets=tuple(record.tickets))


def _listed(names: list[str], between: str) -> str:
    return between.join(names[:_MOST_LISTED]) + (" and more" if names[_MOST_LISTED:] else "")

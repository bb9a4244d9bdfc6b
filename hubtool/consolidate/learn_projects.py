"""Remembers which project each checkout is, and gives a new project its page."""

from collections.abc import Sequence

from hubtool.agents.projects import ProjectNamer
from hubtool.agents.repositories import path_digest
from hubtool.agents.session import Session
from hubtool.hub.draft import Draft
from hubtool.hub.project_merge import rename_projects
from hubtool.hub.project_notes import add_project_notes
from hubtool.hub.project_pages import renamed_pages
from hubtool.hub.projects import note_checkouts, stored_projects
from hubtool.store import events


def learn_projects(draft: Draft, namer: ProjectNamer, sessions: Sequence[Session]) -> None:
    """Call it after all else is learnt. `namer` is the one that named these sessions."""
    register = namer.register
    places = {session.folder: register.checkouts.get(path_digest(session.folder)) for session in sessions}
    projects = {checkout.project for checkout in places.values() if checkout}
    for path, checkout in register.checkouts.items():
        if checkout.project in projects and path in register.seen and checkout != register.stored.get(path):
            draft.keep(checkout)
    known = projects | stored_projects(draft.memories)
    for old, new in [*((old, new) for old, new in register.merges if new in known), *renamed_pages(draft).items()]:
        rename_projects(draft, [old], new)
    _unmix(draft, register.parted, sessions)
    if draft.hub.config.consolidate.project_pages:
        renamed = draft.memories.renamed
        seen = {renamed.get(session.project, session.project) for session in sessions}
        add_project_notes(draft, stored_projects(draft.memories) & {*seen, *renamed.values()})
    draft.shows_pages = True
    note_checkouts(draft, [(session.project, session.folder) for session in sessions if places[session.folder]])


def _unmix(draft: Draft, parted: dict[str, str], sessions: Sequence[Session]) -> None:
    """A folder that has turned out to be another repository than its namesake takes what was said in it along."""
    moved = {session.id: session.project for session in sessions if session.project in parted}
    for memory in (*draft.memories.by_id.values(), *draft.memories.records.values()) if moved else ():
        now = {moved.get(source.session, "") for source in memory.evidence}
        if len(now) == 1 and memory.moved_to is None and parted.get(project := now.pop()) == memory.project:
            draft.record(events.Moved(memory.id, project))

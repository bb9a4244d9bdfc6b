"""Brings a brief up to the last turn, from the logs that are not yet consolidated. Nothing is stored."""

from collections.abc import Sequence
from datetime import timedelta

from hubtool.agents.discover import LogFile
from hubtool.consolidate.progress import Progress
from hubtool.consolidate.unread import find_unread
from hubtool.consolidate.update import learn
from hubtool.editing.transaction import read_hub
from hubtool.hub.location import Hub
from hubtool.hub.projects import project_namer
from hubtool.recall.brief_facts import facts_of
from hubtool.recall.briefing import Fact

_BEFORE_FIRST_RUN = timedelta(days=7)


def with_unread(hub: Hub, folder: str, files: Sequence[LogFile]) -> list[Fact] | None:
    """The facts as a consolidation with no floor would leave them. None if this project has nothing unread."""
    draft, week_ago = read_hub(hub), hub.context.now - _BEFORE_FIRST_RUN
    progress = Progress.of(draft.ledger, hub.context.now)
    if not (files := [file for file in progress.unfinished(files) if progress.start or file.changed_since(week_ago)]):
        return None
    unread = find_unread(hub, files, None if draft.memories.activities else week_ago)
    project = (unread.reading.namer or project_namer(hub)).project(folder).name
    if not any(session.project == project for session in (*unread.reading.sessions, *unread.reading.unspoken)):
        return None
    sessions, unspoken = ([s for s in some if s.project == project] for some in (unread.sessions, unread.unspoken))
    learn(draft, sessions, unread.window, unspoken)
    return facts_of(draft, project)

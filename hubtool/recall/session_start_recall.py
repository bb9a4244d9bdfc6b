"""The slow part of a session's start: the brief from the ledger, then the brief with unread turns."""

from collections.abc import Iterator, Sequence

from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.hub.sources import project_namer
from hubtool.hub.transaction import read_hub
from hubtool.logs.discover import LogFile
from hubtool.memory.state import Memories
from hubtool.recall.brief import BUDGET, fit
from hubtool.recall.brief_facts import project_facts
from hubtool.recall.session_start import Recalled


def recall(hub: Hub, folder: str, files: Sequence[LogFile]) -> Iterator[Recalled]:
    namer = project_namer(hub)
    project = namer.project(folder)
    try:
        draft = read_hub(hub)
    except (HubtoolError, OSError) as error:
        yield Recalled(problem=str(error))
        return
    proposals = waiting_proposals(draft.memories)
    if namer.is_excluded(project, folder):
        yield Recalled(proposals=proposals, is_current=True)
        return
    yield Recalled(_brief(draft.memories, project.name), proposals)

    from hubtool.recall.unread import take_in, unread_sessions

    sessions = unread_sessions(draft, files)
    namer.learn(session.folder for session in sessions if session.in_repository)
    name = namer.project(folder).name
    take_in(draft, [session for session in sessions if session.project == name])
    yield Recalled(_brief(draft.memories, name), proposals, is_current=True)


def _brief(memories: Memories, project: str) -> str:
    return fit(project, project_facts(memories, project), BUDGET).text


def waiting_proposals(memories: Memories) -> int:
    """A proposal to keep a memory asks nothing of the person."""
    standing = {memory.id for memory in memories.by_id.values() if memory.status in ("open", "done", "superseded")}
    unanswered = (proposal for proposal in memories.proposals.values() if proposal.state != "resolved")
    return sum(proposal.action != "keep" and proposal.memory in standing for proposal in unanswered)

"""The brief: what is remembered of one project, within a number of tokens."""

from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import project_namer
from hubtool.hub.transaction import read_hub
from hubtool.recall.brief_branch import checked_out
from hubtool.recall.brief_facts import known_projects, project_facts
from hubtool.recall.brief_handoff import handoffs
from hubtool.recall.brief_text import SEARCH_LINE, Brief, fit, for_session
from hubtool.store.state import Memories
from hubtool.text.words import shorten

BUDGET = 600  # tokens
READER_BUDGET = 200
SMALLEST_BUDGET = 40  # room for the first line, and for saying what was left out


def brief(hub: Hub, folder: str, project: str | None, budget: int | None, branch: str | None = None) -> Brief:
    """What is not given is the folder's, or the config's. Unlike a hook, this says so when there is nothing."""
    draft = read_hub(hub)
    here = project_namer(hub, draft.memories.facts).project(folder).name
    project = spelt_as_known(draft.memories, project or here)
    if branch is None and project == here:
        branch = checked_out(folder)
    facts = [*project_facts(draft.memories, project, hub.writer), *handoffs(draft, project)]
    if chosen := for_session(facts, hub.context.today, branch):
        return fit(project, chosen, budget or hub.config.brief.tokens, ending=SEARCH_LINE)
    if facts:
        return Brief(project, f"Nothing of {project} matters today. {SEARCH_LINE}")
    known = shorten(", ".join(known_projects(draft.memories)), 200)
    return Brief(project, f"Nothing is remembered of {project}." + (f" The hub knows: {known}." if known else ""))


def spelt_as_known(memories: Memories, project: str) -> str:
    """Under its present name, and in the case that the hub has."""
    names = {name: name for name in known_projects(memories)} | dict(memories.renamed)
    alike = (now for name, now in names.items() if name.casefold() == project.strip().casefold())
    return names.get(project) or next(alike, project)

"""The facts that a brief can tell of one project, and the brief as a command prints it."""

from contextlib import suppress
from datetime import timedelta

from hubtool.editing.transaction import read_hub
from hubtool.extract.patterns.described import is_errand
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.projects import UnknownProject, project_at, resolve_project, stored_projects
from hubtool.kinds.recipe import told_recipes
from hubtool.kinds.trust import Standing, standing
from hubtool.recall.brief_branch import checked_out
from hubtool.recall.brief_handoff import handoffs
from hubtool.recall.briefing import SEARCH_LINE, Brief, Fact, FactKind, session_brief
from hubtool.store.state import Memories
from hubtool.text.words import shorten

_OWN_KINDS: tuple[FactKind, ...] = ("todo", "decision", "learning", "recipe", "habit")  # any other is a preference
_DAYS = {"todo": 21, "decision": 30}  # for which one matters, unless the person confirmed it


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
    sessions = handoffs(draft, project) if project else []
    return [*memory_facts(draft.memories, project, draft.hub.writer), *sessions]


def memory_facts(memories: Memories, project: str, writer: str) -> list[Fact]:
    """Within each kind, the first has the best claim to a place."""
    found = {one.memory.id: one for one in standing(memories, project, writer)}
    recipes = [found[recipe.id] for recipe in told_recipes(memories, project) if recipe.id in found]
    others = [one for one in found.values() if _is_worth_telling(one) and one not in recipes]
    return [_fact(one) for one in (*others, *recipes)]


def waiting_proposals(memories: Memories) -> int:
    """A proposal to keep a memory asks nothing of the person."""
    live = {memory.id for memory in memories.by_id.values() if memory.status in ("open", "done", "superseded")}
    unanswered = (proposal for proposal in memories.proposals.values() if proposal.state != "resolved")
    return sum(proposal.action != "keep" and proposal.memory in live for proposal in unanswered)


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
    at = max((source.at for source in one.evidence), default=memory.at)
    return Fact(kind, at, memory.text, memory.id, one.ground, max(one.sessions, 1), memory.pinned, until=until)

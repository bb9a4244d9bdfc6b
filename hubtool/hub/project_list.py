"""The hub's projects, as `hubtool projects` shows them and as people name them."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct

from hubtool.agents.discover import NoLogs
from hubtool.agents.reading import read_logs
from hubtool.agents.repositories import name_key
from hubtool.errors import HubtoolError
from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import project_namer, stored_projects
from hubtool.hub.project_merge import Merge, proposed_merges
from hubtool.hub.sources import hub_logs
from hubtool.hub.transaction import read_hub
from hubtool.markdown.wikilinks import is_linkable

_LONGEST_NAME = 80


class Listed(Struct):
    name: str
    memories: int
    sessions: int
    last: date | None
    remotes: list[str]
    folders: list[str]  # on this machine, or in its logs


class Listing(Struct):
    projects: list[Listed]  # the latest first
    merges: list[Merge]


def list_projects(hub: Hub, logs: Sequence[Path]) -> Listing:
    draft = read_hub(hub)
    memories, namer = draft.memories, project_namer(hub, draft.memories.facts)
    try:
        sessions = read_logs(hub_logs(hub, logs), namer, None, hub.context.cache_dir).sessions
    except NoLogs:
        if logs:
            raise
        sessions = []
    places = [(namer.current_name(name), path) for name, path in known_checkouts(hub).items()]
    places += [(session.project, session.folder) for session in sessions]
    places += [(session.project, place.folder) for session in sessions for place in session.places[:1]]
    counts = Counter(name for memory in memories.by_id.values() if not memory.is_gone for name in memory.projects)
    projects = []
    for name in sorted(stored_projects(memories)):
        worked = [activity for activity in memories.activities.values() if activity.project == name]
        checkouts = (each for each in namer.register.checkouts.values() if namer.current_name(each.project) == name)
        remotes = sorted({remote for each in checkouts for remote in each.remotes if not remote.startswith("local/")})
        folders = {path for project, path in places if project == name and path}
        last = max((activity.day for activity in worked), default=None)
        count = len({activity.session for activity in worked})
        projects.append(Listed(name, counts[name], count, last, remotes, sorted(sorted(folders), key=len)))
    projects.sort(key=lambda project: project.last or date.min, reverse=True)
    return Listing(projects, proposed_merges(draft, namer, sessions))


def find_project(draft: Draft, given: str) -> str:
    known = sorted({*stored_projects(draft.memories), *draft.hub.projects} - draft.memories.renamed.keys())
    given = draft.memories.renamed.get(given, given)
    if found := [name for name in known if name == given] or [n for n in known if name_key(n) == name_key(given)]:
        return found[0]
    close = "".join(f" Did you mean {name}?" for name in get_close_matches(given, known, 1))
    raise HubtoolError(f"There is no project {given[:_LONGEST_NAME]!r}.{close} `hubtool projects` lists them.")


def usable_name(draft: Draft, given: str, old: str) -> str:
    name = " ".join(given.split())
    if not is_linkable(name) or len(name) > _LONGEST_NAME:
        raise HubtoolError(
            f"{name[:_LONGEST_NAME]!r} cannot stand in a [[link]]. Choose a name of up to {_LONGEST_NAME} "
            "characters, without brackets, slashes or other markup."
        )
    if taken := [other for other in stored_projects(draft.memories) - {old} if name_key(other) == name_key(name)]:
        raise HubtoolError(f"{taken[0]} is a project already. To join the two, run `hubtool projects merge`.")
    spelt = (folder for folder in draft.hub.projects if name_key(folder) == name_key(name))
    if (folder := next(spelt, name)) == old != name:
        raise HubtoolError(f"A project is spelt as its folder in the hub is. Rename the folder {old} to {name}.")
    return folder

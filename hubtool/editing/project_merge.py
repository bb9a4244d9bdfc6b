"""Changes to a hub's projects: those that a run learns, those that seem due, and those that the person asks for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.discover import NoLogs
from hubtool.agents.projects import ProjectNamer, Renamed
from hubtool.agents.reading import read_logs
from hubtool.agents.repositories import name_key, path_digest, same_remote
from hubtool.agents.session import Session
from hubtool.editing.project_pages import is_untouched, renamed_pages
from hubtool.editing.show import show
from hubtool.editing.transaction import read_hub
from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.project_notes import add_project_notes, made_name, notes_of
from hubtool.hub.projects import apply_project_names, known_checkouts, note_checkouts, project_namer, stored_projects
from hubtool.hub.sources import hub_logs
from hubtool.markdown.wikilinks import is_linkable
from hubtool.store import events
from hubtool.store.ids import line_digest

_LONGEST_NAME = 80


class Merge(Struct):
    project: str
    into: str
    reason: str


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


def rename_projects(draft: Draft, old: Sequence[str], new: str) -> None:
    """What was stored keeps its bytes, and is read under the new name from now on. A line reworded by hand stays."""
    memories = draft.memories
    names = {memories.renamed.get(name, name) for name in old}  # a sync may have joined them as the hub was read
    moving = [memory for memory in memories.by_id.values() if memory.project in names and not memory.worded_by_hand]
    worked = [key for key, activity in memories.activities.items() if activity.project in names]
    if new in memories.renamed or memories.facts.of(Renamed).get(new, Renamed(new)).to:
        draft.keep(Renamed(new))
        memories.renamed = {name: now for name, now in memories.renamed.items() if name != new}
    for name in old:
        draft.keep(Renamed(name, new))
    apply_project_names(draft.hub, memories)
    draft.unshown += [events.Moved(memory.id, new) for memory in moving if not memory.is_pattern]
    draft.unshown += [events.Worked(memories.activities[key]) for key in worked]
    draft.shows_pages = True


def move_pages(draft: Draft, old: Sequence[str], new: str) -> None:
    """An old page goes if only hubtool has written in it and nothing links to it. Else it points to the new one."""
    if draft.hub.config.consolidate.project_pages:
        draft.memories.written.discard(line_digest(f"project note: {new}"))
        draft.memories.written.discard(line_digest(f"project block: {new}"))
        add_project_notes(draft, [new])
    show(draft)
    draft.unshown.clear()
    pages, untouched = draft.edits.pages, [name for name in old if is_untouched(draft, name)]
    notes = [name for name in draft.hub.notes() if name not in map(made_name, untouched)] if untouched else []
    text = b"\n".join(pages[name].render() if name in pages else draft.read(name) or b"" for name in notes)
    linked = set(re.findall(r"\[\[(?:[^\[\]|#]*/)?([^\[\]|#/]+)", text.decode(errors="replace").casefold()))
    for name in untouched:
        if name.casefold() not in linked and name_key(name) != name_key(new):
            draft.write(made_name(name), None)
            notes_of(draft.hub).named.pop(name_key(name), None)


def proposed_merges(draft: Draft, namer: ProjectNamer, sessions: Sequence[Session] = ()) -> list[Merge]:
    """For a hub whose projects were named after folders. `namer` is the one that named the sessions."""
    stored, found = stored_projects(draft.memories), dict[str, Merge]()
    for merge in _evidence(draft, namer, sessions):
        if merge.project in stored and merge.project != merge.into and merge.into not in found:
            found.setdefault(merge.project, merge)
    return sorted(
        (replace(merge, into=found[merge.into].into) if merge.into in found else merge for merge in found.values()),
        key=lambda merge: (merge.into, merge.project),
    )


def _evidence(draft: Draft, namer: ProjectNamer, sessions: Sequence[Session]) -> Iterator[Merge]:
    """The surest first."""
    activities = draft.memories.activities.values()
    identified: dict[str, set[str]] = {}
    for checkout in namer.register.checkouts.values():
        identified.setdefault(namer.current_name(checkout.project), set()).update(map(same_remote, checkout.remotes))
    now = {session.id: session.project for session in sessions}
    for activity in activities:
        if activity.session in now and activity.project not in {*identified, *now.values()}:
            yield Merge(activity.project, now[activity.session], "its logs show that it is that repository")
    for name, path in known_checkouts(draft.hub).items():
        if name not in identified:
            yield Merge(name, namer.project(path).name, "its folder is a checkout of that repository")
    owners: dict[str, str] = {}
    for name, remotes in identified.items():
        for remote in sorted(remotes):
            yield Merge(name, owners.setdefault(remote, name), f"both have the remote {remote}")
    names = {name_key(name): name for name in sorted(stored_projects(draft.memories))}
    sure = {
        namer.current_name(each.project) for each in namer.register.checkouts.values() if each.remotes or each.commit
    }
    for activity in activities:
        key, branch = name_key(activity.project), name_key(activity.branch.replace("/", "-"))
        stem = key.removesuffix(branch) if branch and key.endswith(f"-{branch}") else key.rstrip("0123456789")
        if (into := names.get(stem.rstrip("-."))) and not {activity.project, into} <= sure:
            yield Merge(activity.project, into, "its name looks like a second checkout's")

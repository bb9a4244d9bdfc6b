"""Merges and renames projects, and finds those that are one repository under several names."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hubtool.agents.projects import ProjectNamer
from hubtool.agents.repositories import name_key, same_remote
from hubtool.agents.repository_register import Renamed
from hubtool.agents.session import Session
from hubtool.hub import files
from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.context_file import PROJECT_LINE
from hubtool.hub.draft import Draft
from hubtool.hub.project_lookup import apply_project_names, stored_projects
from hubtool.hub.project_notes import add_project_notes, made_name, notes_of
from hubtool.hub.project_pages import is_untouched
from hubtool.hub.show import show
from hubtool.markdown.escape import plain
from hubtool.markdown.headings import words
from hubtool.store import events
from hubtool.store.ids import line_digest


class Merge(Struct):
    project: str
    into: str
    reason: str


def rename_projects(draft: Draft, old: Sequence[str], new: str) -> None:
    """What was stored keeps its bytes, and is read under the new name from now on. A line reworded by hand stays."""
    memories = draft.memories
    moving = [memory for memory in memories.by_id.values() if memory.project in old and not memory.worded_by_hand]
    worked = [key for key, activity in memories.activities.items() if activity.project in old]
    if (earlier := memories.facts.of(Renamed).get(new)) and earlier.to:
        draft.keep(Renamed(new))
        memories.renamed = {name: now for name, now in memories.renamed.items() if name != new}
    for name in old:
        draft.keep(Renamed(name, new))
    apply_project_names(draft.hub, memories)
    draft.unshown += [events.Moved(memory.id, new) for memory in moving if not memory.is_pattern]
    draft.unshown += [events.Worked(memories.activities[key]) for key in worked]
    draft.shows_pages = True


def drop_former_names(draft: Draft) -> None:
    """Take hubtool's lines for them out of Active Projects."""
    former = {words(old) for old, new in draft.memories.renamed.items() if words(old) != words(new)}
    if former and (section := draft.parsed(files.CONTEXT).section(files.ACTIVE_PROJECTS)):
        for index, line in reversed(list(enumerate(section.body))):
            if (found := PROJECT_LINE.match(line)) and draft.wrote(line) and words(plain(found["project"])) in former:
                section.remove(index, index + 1)


def move_pages(draft: Draft, old: Sequence[str], new: str) -> None:
    """An old page goes if only hubtool has written in it and nothing links to it. Else it points to the new one."""
    if draft.hub.config.consolidate.project_pages:
        draft.memories.written.discard(line_digest(f"project note: {new}"))
        draft.memories.written.discard(line_digest(f"project block: {new}"))
        add_project_notes(draft, [new])
    drop_former_names(draft)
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
    for activity in activities:
        key, branch = name_key(activity.project), name_key(activity.branch.replace("/", "-"))
        stem = key.removesuffix(branch) if branch and key.endswith(f"-{branch}") else key.rstrip("0123456789")
        if (into := names.get(stem.rstrip("-."))) and not (identified.get(activity.project) and identified.get(into)):
            yield Merge(activity.project, into, "its name looks like a second checkout's")

"""A folder and a note for each project, so that `[[links]]` to it resolve."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.logs.projects import UNKNOWN
from hubtool.markdown.wikilinks import is_linkable

_NO_PROJECT = (UNKNOWN, "home")  # sessions that ran in no folder, or in the home folder
# Hidden, taken for a note, or refused by Windows.
_UNFIT = re.compile(r'^\.|\.md$|["?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)', re.IGNORECASE)
_READ_BY_AGENTS = ("claude", "agents", "memory")  # a note of this name would be taken for instructions
_LONGEST_NAME = 200  # bytes


def add_project_notes(draft: Draft, projects: Iterable[str]) -> list[str]:
    """Returns the projects that got one. A note that the person then deletes is not made again."""
    hub = draft.hub
    taken = {PurePosixPath(note).stem.casefold() for note in hub.notes()}
    taken |= {PurePosixPath(name).stem.casefold() for name in draft.own_files()} | {*_READ_BY_AGENTS}
    one_spelling = {re.sub(r"[\s_-]+", "-", name.casefold()): name for name in sorted(set(projects))}
    added = []
    for project in sorted(one_spelling.values()):
        is_taken = project.casefold() in taken
        if not _may_have_folder(hub, project) or (is_taken and project in hub.projects):
            continue
        if draft.first_time("project note", project):
            draft.write(f"{project}/{'project' if is_taken else project}.md", _note(project))
            added.append(project)
    return added


def _may_have_folder(hub: Hub, project: str) -> bool:
    ignored = (*_NO_PROJECT, *(name.casefold() for name in hub.config.projects.ignored_folders))
    if project.casefold() in ignored or not is_linkable(project):
        return False
    if _UNFIT.search(project) or len(project.encode()) > _LONGEST_NAME:
        return False
    folder = hub.root / project
    is_checkout = folder.is_symlink() or os.path.lexists(folder / ".git")
    return not is_checkout and not folder.is_file()


def _note(project: str) -> bytes:
    name, description = (json.dumps(text, ensure_ascii=False) for text in (project, f"Notes on {project}."))
    return f"---\nname: {name}\ndescription: {description}\n---\n\n# {project}\n".encode()

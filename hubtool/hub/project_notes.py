"""Which note is a project's page, and a new one for a project that has none, so that `[[links]]` to it resolve."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from hubtool.agents.projects import UNKNOWN
from hubtool.agents.repositories import name_key
from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.project_block import END, MARK, start_marker
from hubtool.markdown.frontmatter import read_frontmatter
from hubtool.markdown.outline import MAX_CHARACTERS, split_lines
from hubtool.markdown.wikilinks import is_linkable

_NO_PROJECT = (UNKNOWN, "home")  # sessions that ran in no folder, or in the home folder
# Hidden, taken for a note, or refused by Windows.
_UNFIT = re.compile(r'^\.|\.md$|["?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)', re.IGNORECASE)
_RESERVED = ("claude", "claude.local", "agents", "memory", "context", "patterns", "conversation-log", "learnings")
_GENERATED = (f"{files.SESSIONS}/", f"{files.ARCHIVE}/", f"{files.READERS}/", "audit/", "clips/")
_LONGEST_NAME = 200  # bytes


@dataclass
class Notes:
    """The notes that could be a project's page."""

    named: dict[str, str] = field(default_factory=dict)  # by the key of their name, else of an alias
    marked: list[str] = field(default_factory=list)  # those that may hold a block


def notes_of(hub: Hub) -> Notes:
    """Read once for each `hub`, like its `projects`."""
    if "project_notes" not in vars(hub):
        vars(hub)["project_notes"] = read_notes(hub)
    notes: Notes = vars(hub)["project_notes"]
    return notes


def read_notes(hub: Hub) -> Notes:
    notes, aliased = Notes(), dict[str, str]()
    for name in sorted((name for name in hub.notes() if not name.startswith(_GENERATED)), key=len):
        stem = PurePosixPath(name).stem
        if stem.casefold() in _RESERVED:
            continue
        notes.named.setdefault(name_key(stem), name)
        try:
            with (hub.root / name).open("rb") as file:
                content = file.read(MAX_CHARACTERS)
        except OSError:
            continue
        notes.marked += [name] if MARK.encode() in content else []
        if re.search(rb"\nalias(?:es)?:", head := content.partition(b"\n---")[0]):
            fields = read_frontmatter(split_lines(head + b"\n---\n"))
            for alias in fields.texts("aliases") + fields.texts("alias"):
                aliased.setdefault(name_key(alias), name)
    notes.named = aliased | notes.named
    return notes


def page_link(hub: Hub, project: str) -> str:
    """A wikilink that reads as the project's name, or nothing if it has no page."""
    if not is_linkable(project) or project in _NO_PROJECT:
        return ""
    if note := notes_of(hub).named.get(name_key(project)):
        stem = PurePosixPath(note).stem
        if stem.casefold() == project.casefold():
            return f"[[{project}]]"
        if is_linkable(stem):
            return f"[[{stem}|{project}]]"
    return f"[[{project}]]" if project in hub.projects else ""


def add_project_notes(draft: Draft, projects: Iterable[str]) -> None:
    """A page that the person then deletes is not made again."""
    hub, notes = draft.hub, notes_of(draft.hub)
    for project in sorted({name_key(name): name for name in sorted(set(projects))}.values()):
        name = made_name(project)
        if notes.named.get(name_key(project), name) != name or not _may_have_folder(hub, project):
            continue
        if draft.read(name) is None and draft.first_time("project note", project):
            draft.write(name, new_page(project))
            notes.named.setdefault(name_key(project), name)
            vars(hub)["projects"] = tuple(sorted({*hub.projects, project}))


def made_name(project: str) -> str:
    """A note called `memory` would be taken for instructions, and one called `patterns` for hubtool's own."""
    return f"{project}/{'project' if project.casefold() in _RESERVED else project}.md"


def new_page(project: str) -> bytes:
    name, description = (json.dumps(text, ensure_ascii=False) for text in (project, f"Notes on {project}."))
    return f"---\nname: {name}\ndescription: {description}\n---\n\n# {project}\n".encode()


def empty_block(project: str, ending: str) -> list[str]:
    return [ending, start_marker(project) + ending, END + ending]


def _may_have_folder(hub: Hub, project: str) -> bool:
    ignored = (*_NO_PROJECT, *(name.casefold() for name in hub.config.projects.ignored_folders))
    if project.casefold() in ignored or not is_linkable(project):
        return False
    if _UNFIT.search(project) or len(project.encode()) > _LONGEST_NAME:
        return False
    folder = hub.root / project
    is_checkout = folder.is_symlink() or os.path.lexists(folder / ".git")
    return not is_checkout and not folder.is_file()

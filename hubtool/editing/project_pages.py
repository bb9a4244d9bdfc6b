"""Keeps the marked block in each project's page, and in any other note that has the markers."""

from pathlib import PurePosixPath

from hubtool.agents.repositories import name_key
from hubtool.editing.project_summary import KEPT, Summary
from hubtool.hub.draft import Draft
from hubtool.hub.line import BLOCK_ID
from hubtool.hub.locate import locate
from hubtool.hub.phrasing import project_label
from hubtool.hub.project_block import MARK, blocks_in, filled
from hubtool.hub.project_notes import empty_block, made_name, new_page, notes_of
from hubtool.hub.projects import stored_projects
from hubtool.hub.safety import is_editable
from hubtool.kinds.base import changes_by_id
from hubtool.markdown.frontmatter import read_frontmatter
from hubtool.markdown.outline import split_lines
from hubtool.markdown.page import bare
from hubtool.store import events

_FOLDER_NOTES = ("index", "readme", "project", "overview", "-index", "about")


def show_project_pages(draft: Draft) -> None:
    """Call it once every other memory's place is known. With pages turned off, only a purge touches a block."""
    is_on = draft.hub.config.consolidate.project_pages
    if not is_on and not any(isinstance(entry.event, events.Purged) for entry in draft.entries):
        return
    projects = {name_key(name): name for name in sorted(stored_projects(draft.memories))}
    made = {made_name(name): name for name in projects.values() if is_on and draft.wrote(f"project note: {name}")}
    summary = Summary(draft, locate(draft, but=draft.still_resting()))
    changed = _changed_projects(draft)
    for name in sorted({*notes_of(draft.hub).marked, *made}, key=lambda name: (name not in summary.homes, name)):
        if not (before := _editable_lines(draft, name)):
            continue
        lines = list(before)
        if name in made and draft.first_time("project block", made[name]) and MARK not in "".join(lines):
            ending = lines[0][len(bare(lines[0])) :] or "\n"
            lines = [*lines[:-1], bare(lines[-1]) + ending, *empty_block(made[name], ending)]
        for block in reversed(blocks_in(lines)):
            named = block.project or _project_by_note(name, lines, projects, draft)
            project = draft.memories.renamed.get(named) or projects.get(name_key(named), named)
            is_filled = any(KEPT in line for line in lines[block.start : block.end])
            if not is_on:
                content = ["Project pages are turned off in the config."]
            elif project != named and name == made_name(named) != made_name(project):
                content, project = [f"This project is now {project_label(draft.hub, project)}."], named
            elif is_filled and changed is not None and project not in changed:
                continue
            else:
                content = summary.lines(project, name)
            content = [line if not line or BLOCK_ID.search(line) else draft.claim(line) for line in content]
            lines = filled(lines, block, project, content, summary.is_replaceable)
        if lines != before:
            draft.write(name, "".join(lines).encode(errors="surrogateescape"))
        summary.record_places(name, lines)


def _changed_projects(draft: Draft) -> set[str] | None:
    """Those of which this run has news. None if any may have."""
    happened, memories = [entry.event for entry in draft.entries], draft.memories
    if draft.is_merged or any(isinstance(each, events.Moved | events.Purged) for each in happened):
        return None
    changed = filter(None, map(memories.get, [*changes_by_id(happened), *(fact.id for fact in draft.facts)]))
    worked = {event.activity.project for event in happened if isinstance(event, events.Worked)}
    return {*worked, *memories.renamed.values()} | {project for memory in changed for project in memory.projects}


def renamed_pages(draft: Draft) -> dict[str, str]:
    """The projects whose page, made by hubtool, the person has given another name."""
    notes, found = notes_of(draft.hub), {}
    for name in notes.marked:
        lines, stem = _editable_lines(draft, name), PurePosixPath(name).stem
        for project in (block.project for block in blocks_in(lines)[:1]):
            is_made = read_frontmatter(lines).text("description") == f"Notes on {project}."
            if is_made and name_key(project) not in notes.named and name_key(stem) not in _FOLDER_NOTES:
                found[project] = stem
    return found


def is_untouched(draft: Draft, project: str) -> bool:
    """Whether its page holds nothing but what hubtool put there."""
    lines = _editable_lines(draft, made_name(project))
    theirs = {bare(line) for line in lines if MARK not in line and not draft.wrote(line)}
    return bool(lines) and theirs <= {*new_page(project).decode().split("\n")}


def _project_by_note(name: str, lines: list[str], projects: dict[str, str], draft: Draft) -> str:
    path, fields = PurePosixPath(name), read_frontmatter(lines)
    names = [fields.text("project"), path.stem, *fields.texts("aliases"), *fields.texts("alias"), path.parent.name]
    return next((each for each in names if name_key(each) in projects or each in draft.memories.renamed), path.stem)


def _editable_lines(draft: Draft, name: str) -> list[str]:
    return split_lines(draft.content(name)) if is_editable(draft, name) else []

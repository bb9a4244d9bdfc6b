"""Last Session and Active Projects in CONTEXT.md. The file is shared, so other tools' lines stay or are archived."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from hubtool.hub import files
from hubtool.hub.blocks import Block, Place, find_section, splice
from hubtool.hub.days import move_to_archive
from hubtool.hub.draft import Draft
from hubtool.hub.phrasing import project_label, prose, topic_list
from hubtool.kinds.item import todos
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import ISO_DAY, words
from hubtool.markdown.page import Section
from hubtool.store import events
from hubtool.store.events import Activity
from hubtool.text.words import shorten

PROJECT_LINE = re.compile(r"- \*\*(?P<project>.+?)\*\* \((?P<day>\d{4}-\d\d-\d\d)\):")

_SESSION_FIELD = re.compile(r"[-*+_ ]*(date|topics?|open threads?)[*_ ]*:", re.IGNORECASE)
_PULL_REQUEST = re.compile(r"https://[\w.:-]+/[\w./-]+/(\d{1,9})", re.ASCII)
_LAST_SESSION = Place(files.CONTEXT, files.LAST_SESSION, order=files.CONTEXT_SECTIONS)
_ACTIVE_PROJECTS = Place(files.CONTEXT, files.ACTIVE_PROJECTS, order=files.CONTEXT_SECTIONS)
_ACTIVE_DAYS = 30  # a backfill lists no project that had been silent for longer
_MOST_THREADS = 5
_MOST_IN_FLIGHT = 3


def show_context(draft: Draft) -> None:
    latest: dict[str, list[Activity]] = {}  # each project's sessions on its last day, newest first
    for activity in sorted(draft.memories.shown_activities(), key=lambda a: (a.last, a.session), reverse=True):
        sessions = latest.setdefault(activity.project, [])
        if not sessions or sessions[0].day == activity.day:
            sessions.append(activity)
    if not latest:
        return
    worked = {event.activity.project for event in draft.unshown if isinstance(event, events.Worked)}
    worked = worked if draft.read(files.CONTEXT) else set(latest)
    worked |= _drop_renamed(draft, set(map(words, latest)))
    day = max(sessions[0].day for sessions in latest.values())
    _show_last_session(draft, day, [a for sessions in latest.values() for a in sessions if a.day == day], bool(worked))
    for project, sessions in latest.items():
        is_active = (day - sessions[0].day).days <= _ACTIVE_DAYS
        _show_project(draft, project, sessions, is_active and project in worked)


def _drop_renamed(draft: Draft, projects: set[str]) -> set[str]:
    """Remove the unedited lines of projects that were merged or renamed. Returns their present names."""
    renamed, section = draft.memories.renamed, find_section(draft, _ACTIVE_PROJECTS)
    former = [name for name in renamed if section and words(name) not in projects and _own_lines(draft, section, name)]
    for name in former:
        _show_project(draft, name, [], has_news=False)
    return {renamed[name] for name in former}


def _show_last_session(draft: Draft, day: date, sessions: list[Activity], has_news: bool) -> None:
    section = find_section(draft, _LAST_SESSION) or Section([], [])
    is_ours = any(map(draft.wrote, section.body))
    dated = [line for line in (section.title, *section.body) if ISO_DAY.search(line)]
    labelled = [line for line in dated if session_field(line) == "date"]
    shown = found[0] if (found := ISO_DAY.search("".join(labelled or dated))) else ""
    if not (has_news or is_ours) or day.isoformat() < shown <= draft.hub.context.today.isoformat():
        return  # another tool may know of a later session
    is_later = shown < day.isoformat()
    if shown and is_later:
        _retire(draft, section, everything=not is_ours)
    fields = [[f"- **Date:** {day}"], _topics(draft, sessions), _threads(draft, day, sessions)]
    edited = {session_field(line) for line in section.body if not draft.wrote(line)}
    lines = [line for field in fields if session_field(field[0]) not in edited for line in field]

    def owns(line: str) -> bool:
        return draft.wrote(line) and not ("open thread" in edited and line.startswith((" ", "\t")))

    splice(draft, Block(files.LAST_SESSION, _LAST_SESSION, lines, owns, leads=True), afresh=bool(shown) and is_later)


def _retire(draft: Draft, section: Section, *, everything: bool) -> None:
    """Archive what someone else wrote about an earlier session. The person's other notes stay."""
    leaving: list[str] = []
    for block in reversed(section.blocks):
        lines = section.body[block.start : block.end]
        is_theirs = block.kind in ("item", "paragraph") and not all(map(draft.wrote, lines))
        if is_theirs and (everything or session_field(lines[0])):
            removed = section.remove(block.start, block.end)
            theirs = [line for line in removed if not (line.startswith(" ") and draft.wrote(line))]
            leaving = theirs + ([""] if leaving and block.kind != "item" else []) + leaving
    move_to_archive(draft, files.LOG, files.EARLIER_SESSION, leaving)


def session_field(line: str) -> str:
    """Which field of Last Session this line is: `date`, `topic`, `open thread` or none."""
    found = _SESSION_FIELD.match(line)
    return found[1].lower().removesuffix("s") if found else ""


def _topics(draft: Draft, sessions: list[Activity]) -> list[str]:
    topics = topic_list(draft.hub, sessions)
    projects = ", ".join(dict.fromkeys(project_label(draft.hub, session.project) for session in sessions))
    return [f"- **Topics:** {topics or projects}"]


def _threads(draft: Draft, day: date, sessions: list[Activity]) -> list[str]:
    said = todos(draft.memories, day)
    threads = [(memory.project, memory.text) for memory in said if memory.status == "open"]
    known = [words(memory.remembered.text) for memory in said]
    for session in sessions:
        tasks = (task for task in _unfinished(draft, [session]) if not any(words(task) in text for text in known))
        threads += [(session.project, task) for task in tasks]
    lines = [
        f"  - {project_label(draft.hub, project)}: {prose(draft.hub, text)}"
        if project
        else f"  - {prose(draft.hub, text)}"
        for project, text in dict.fromkeys(threads)
    ]
    more = [f"  - and {len(lines) - _MOST_THREADS} more"] if len(lines) > _MOST_THREADS else []
    return ["- **Open threads:**", *lines[:_MOST_THREADS], *more] if lines else ["- **Open threads:** none"]


def _unfinished(draft: Draft, sessions: Iterable[Activity]) -> list[str]:
    """Their unfinished tasks, less those that became a todo which is now closed."""
    tasks = list(dict.fromkeys(task for session in sessions for task in session.unfinished))
    closed = [words(todo.remembered.text) for todo in (todos(draft.memories) if tasks else ()) if todo.status != "open"]
    return [task for task in tasks if not any(words(task) in text for text in closed)]


def _project_line(draft: Draft, sessions: list[Activity]) -> str:
    topics = [f"Worked on {topic}" for session in sessions for topic in session.topics]
    status = next(filter(None, [*(session.status for session in sessions), *topics]), "Active")
    sentence = prose(draft.hub, status) + ("" if status.endswith((".", "!", "?", "。", "…")) else ".")
    line = f"- **{project_label(draft.hub, sessions[0].project)}** ({sessions[0].day}): {sentence}"
    in_flight = "; ".join(_in_flight(draft, sessions))
    return f"{line} In flight: {in_flight}." if in_flight else line


def _in_flight(draft: Draft, sessions: list[Activity]) -> Iterator[str]:
    if branch := next((session.branch for session in sessions if session.branch), ""):
        yield f"branch {escape(f'`{branch}`')}"
    if requests := [*dict.fromkeys(address for session in sessions for address in reversed(session.pull_requests))]:
        yield ", ".join(map(_pull_request, requests[:_MOST_IN_FLIGHT]))
    if tasks := _unfinished(draft, sessions):
        shown = [prose(draft.hub, shorten(task, 80).rstrip(".")) for task in tasks[:_MOST_IN_FLIGHT]]
        more = f" and {len(tasks) - len(shown)} more" if len(tasks) > len(shown) else ""
        yield f"unfinished: {', '.join(shown)}{more}"


def _pull_request(address: str) -> str:
    found = _PULL_REQUEST.fullmatch(address)
    return f"pull request [#{found[1]}]({address})" if found else f"pull request {escape(address)}"


def _show_project(draft: Draft, project: str, sessions: list[Activity], has_news: bool) -> None:
    """Update hubtool's line for the project. One is added only on news, so a line that was moved away stays away."""
    own = _own_lines(draft, section, project) if (section := find_section(draft, _ACTIVE_PROJECTS)) else []
    if own or has_news:
        lines = [_project_line(draft, sessions)] if sessions else []
        splice(draft, Block(f"active {project}", _ACTIVE_PROJECTS, lines, own.__contains__))


def _own_lines(draft: Draft, section: Section, project: str) -> list[str]:
    found = (PROJECT_LINE.match(line) for line in section.body if draft.wrote(line))
    return [each.string for each in found if each and words(plain(each["project"])) == words(project)]

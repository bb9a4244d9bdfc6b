"""Last Session and Active Projects in CONTEXT.md. The file is shared, so other tools' lines stay or are archived."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from hubtool.hub import files
from hubtool.hub.dated import move_to_archive
from hubtool.hub.draft import Draft
from hubtool.hub.phrasing import project_label, prose, topic_list
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import heading_starts, words
from hubtool.markdown.page import BULLET, Section, bare
from hubtool.store import events
from hubtool.store.stored import Activity
from hubtool.text.words import shorten

PROJECT_LINE = re.compile(r"- \*\*(?P<project>.+?)\*\* \((?P<day>\d{4}-\d\d-\d\d)\):")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")

_SESSION_FIELD = re.compile(r"[-*+_ ]*(date|topics?|open threads?)[*_ ]*:", re.IGNORECASE)
_PULL_REQUEST = re.compile(r"https://[\w.:-]+/[\w./-]+/(\d{1,9})", re.ASCII)
_ACTIVE_DAYS = 30  # a backfill lists no project that had been silent for longer
_MOST_THREADS = 5
_MOST_IN_FLIGHT = 3


def context_section(draft: Draft, title: str) -> Section:
    """A standard section, added in its place if the file lacks it."""
    sections, page = draft.sections(files.CONTEXT), draft.page(files.CONTEXT)
    later = files.CONTEXT_SECTIONS[files.CONTEXT_SECTIONS.index(title) :]
    following = (section for section in sections if any(heading_starts(section.title, name) for name in later))
    return page.section(title) or page.add(title, next(following, None))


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
    worked |= set(draft.memories.renamed.values()) if _drop_renamed(draft, set(map(words, latest))) else set()
    day = max(sessions[0].day for sessions in latest.values())
    _show_last_session(draft, day, [a for sessions in latest.values() for a in sessions if a.day == day], bool(worked))
    for project, sessions in latest.items():
        is_active = (day - sessions[0].day).days <= _ACTIVE_DAYS
        _show_project(draft, project, _project_line(draft, sessions), is_active and project in worked)


def _drop_renamed(draft: Draft, projects: set[str]) -> bool:
    """Remove the unedited lines of projects that were merged or renamed. Returns whether there were any."""
    gone = {words(name) for name in draft.memories.renamed} - projects
    if not gone or not (section := draft.parsed(files.CONTEXT).section(files.ACTIVE_PROJECTS)):
        return False
    ours = ((index, PROJECT_LINE.match(line)) for index, line in enumerate(section.body) if draft.wrote(line))
    spent = [index for index, line in ours if line and words(plain(line["project"])) in gone]
    for index in reversed(spent):
        section.remove(index, index + 1)
    return bool(spent)


def _show_last_session(draft: Draft, day: date, sessions: list[Activity], has_news: bool) -> None:
    section = draft.parsed(files.CONTEXT).section(files.LAST_SESSION)
    if not has_news and not (section and any(draft.wrote(line) for line in section.body)):
        return
    section = context_section(draft, files.LAST_SESSION)
    dated = [line for line in (section.title, *section.body) if ISO_DAY.search(line)]
    labelled = [line for line in dated if session_field(line) == "date"]
    shown = found[0] if (found := ISO_DAY.search("".join(labelled or dated))) else ""
    if day.isoformat() < shown <= draft.hub.context.today.isoformat():
        return  # another tool knows of a later session
    if shown and shown < day.isoformat():
        _retire(draft, section, everything=not any(draft.wrote(line) for line in section.body))

    edited = {session_field(line) for line in section.body if not draft.wrote(line)}
    parts = [[f"- **Date:** {day}"], _topics(draft, sessions), _threads(draft, day, sessions)]
    wanted = [line for lines in parts if lines and session_field(lines[0]) not in edited for line in lines]
    ours = [
        index for index, line in enumerate(section.body) if draft.wrote(line) and not _under_edit(draft, section, index)
    ]
    is_news = draft.first_time(files.LAST_SESSION, "\n".join(line for lines in parts for line in lines))
    standing = [bare(section.body[index]) for index in ours]
    if standing == wanted or (not is_news and {*standing} < {*wanted} and draft.read(files.CONTEXT)):
        return
    for index in reversed(ours):
        del section.body[index]
    section.drop_placeholders()
    if wanted and ours:
        section.insert_entries(min(ours[0], len(section.body)), [draft.claim(line) for line in wanted])
    elif wanted:
        section.insert_block(0, [draft.claim(line) for line in wanted])


def _retire(draft: Draft, section: Section, *, everything: bool) -> None:
    """Archive what someone else wrote about an earlier session. The person's other notes stay."""
    leaving: list[str] = []
    for block in reversed(section.blocks):
        lines = section.body[block.start : block.end]
        is_theirs = block.kind in ("item", "paragraph") and not all(map(draft.wrote, lines))
        if is_theirs and (everything or session_field(lines[0])):
            leaving = (
                section.remove(block.start, block.end) + ([""] if leaving and block.kind != "item" else []) + leaving
            )
    move_to_archive(draft, files.LOG, files.EARLIER_SESSION, leaving)


def _under_edit(draft: Draft, section: Section, index: int) -> bool:
    """Whether this is a sub-entry of a line that the person has edited."""
    parent = next((line for line in reversed(section.body[: index + 1]) if not line.startswith((" ", "\t"))), "")
    return bool(session_field(parent)) and not draft.wrote(parent)


def session_field(line: str) -> str:
    """Which field of Last Session this line is: `date`, `topic`, `open thread` or none."""
    found = _SESSION_FIELD.match(line)
    return found[1].lower().removesuffix("s") if found else ""


def _topics(draft: Draft, sessions: list[Activity]) -> list[str]:
    topics = topic_list(draft.hub, sessions)
    projects = ", ".join(dict.fromkeys(project_label(draft.hub, session.project) for session in sessions))
    return [f"- **Topics:** {topics or projects}"]


def _threads(draft: Draft, day: date, sessions: list[Activity]) -> list[str]:
    todos = [memory for memory in draft.memories.items if memory.kind == "todo" and memory.day == day]
    threads = [(memory.project, memory.text) for memory in todos if memory.status == "open"]
    known = [words(memory.remembered.text) for memory in todos]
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
    todos = (memory for memory in draft.memories.items if memory.kind == "todo") if tasks else ()
    closed = [words(memory.remembered.text) for memory in todos if memory.status != "open"]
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


def _show_project(draft: Draft, project: str, line: str, has_news: bool) -> None:
    """Update hubtool's line for the project. One is added only on news, so a line that was moved away stays away."""
    section = draft.page(files.CONTEXT).section(files.ACTIVE_PROJECTS)
    body = section.body if section else []
    name = words(project)
    about = [i for i, old in enumerate(body) if BULLET.match(old) and _is_about(old, name)]
    ours = [index for index in about if draft.wrote(body[index])]
    if section and ours:
        for index in reversed(ours[1:]):
            section.remove(index, index + 1)
        if bare(body[ours[0]]) != line:
            body[ours[0]] = draft.claim(line)
    elif has_news and not (draft.wrote(line) and draft.read(files.CONTEXT)):
        section = context_section(draft, files.ACTIVE_PROJECTS)
        if about:
            section.insert_entries(section.entry_end(about[0]), [draft.claim(line)])
        else:
            section.append_entries([draft.claim(line)])


def _is_about(line: str, name: str) -> bool:
    if ours := PROJECT_LINE.match(line):
        return words(plain(ours["project"])) == name
    lead = re.split(r"[:(—–]| - ", plain(BULLET.sub("", line, count=1)), maxsplit=1)[0]
    return not line.startswith((" ", "\t")) and words(lead) == name

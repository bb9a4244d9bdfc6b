"""Adds a memory by hand, and pins one."""

from contextlib import suppress
from itertools import count
from pathlib import Path

import click
from msgspec import Struct

from hubtool.agents.redact import admit
from hubtool.editing.forget import restore
from hubtool.editing.transaction import edit_hub
from hubtool.errors import HubtoolError
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.projects import UnknownProject, project_at, project_namer, resolve_project, stored_projects
from hubtool.kinds.item.learn import end_replaced
from hubtool.kinds.trust import Confirmed, is_trusted
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import words
from hubtool.store import events
from hubtool.store.events import Evidence
from hubtool.store.ids import ITEM_KINDS, ItemKind, item_id, short_hash
from hubtool.store.state import Memories, Memory
from hubtool.text.words import same

LONGEST = 500  # characters
_LONGEST_PROJECT = 80
_LONGEST_INPUT = 20_000  # room for a secret that redaction shortens


class Added(Struct):
    id: str
    kind: str
    text: str
    project: str
    file: str | None
    new: bool  # false when the hub had it already
    changed: list[str]
    everywhere: bool
    warning: str  # that the project was unknown
    ended: dict[str, str]  # the wordings of what it lifts or replaces, by id


class Pinning(Struct):
    id: str
    text: str
    project: str
    pinned: bool
    everywhere: bool
    new: bool  # false when it was so already


def remember(
    hub: Hub,
    text: str,
    kind: ItemKind,
    project: str | None,
    folder: Path,
    *,
    everywhere: bool = False,
    dry_run: bool = False,
) -> tuple[Added, str]:
    """Returns the memory and the diff. Without `project`, it is that of `folder`, if that is a project."""
    line = _one_line(text, LONGEST, "text")
    if not words(line):
        raise click.UsageError("The text has no words. Say what to remember, in one sentence.")

    def change(draft: Draft) -> tuple[Memory, bool, str, list[Memory]]:
        here, warning = (_project_of(draft, folder), "") if project is None else _given_project(draft, project)
        is_of_none = everywhere and not _twin(draft.memories, line, kind, here)
        memory, is_new = _add(draft, line, kind, "" if is_of_none else here)
        is_new = (everywhere and set_pins(draft, memory.id, everywhere=True).new) or is_new
        return memory, is_new, warning, end_replaced(draft, memory) if is_new else []

    outcome = edit_hub(hub, change, dry_run=dry_run)
    memory, is_new, warning, ended = outcome.value
    added = Added(
        id=memory.id,
        kind=memory.kind,
        text=memory.text,
        project=memory.project,
        file=memory.file,
        new=is_new,
        changed=outcome.changed,
        everywhere=memory.everywhere or not memory.project,
        warning=warning,
        ended={other.id: other.text for other in ended},
    )
    return added, outcome.diff if dry_run else ""


def set_pins(draft: Draft, given: str, *, top: bool | None = None, everywhere: bool | None = None) -> Pinning:
    """None leaves that mark as it is."""
    memory = draft.memories.find(given)
    if memory.family == "record":
        raise HubtoolError(f"{memory.id} is a session's record. Keep its lesson with `hubtool remember TEXT`.")
    if (top or everywhere) and (memory.status != "open" or memory.is_vanished):
        state = "without its line" if memory.is_vanished else memory.status
        raise HubtoolError(f"{memory.id} is {state}, so no session is told of it. Restore or reopen it first.")
    marks = (memory.pinned if top is None else top, memory.everywhere if everywhere is None else everywhere)
    if is_new := marks != (memory.pinned, memory.everywhere):
        draft.record(events.Pinned(memory.id, *marks))
    return Pinning(memory.id, memory.text, memory.project, *marks, is_new)


def _one_line(text: str, longest: int, what: str) -> str:
    # Some secrets show by their line breaks, and others only once those are gone.
    line = admit(plain(escape(admit(text)))) if len(text) <= _LONGEST_INPUT else text
    if len(line) > longest:
        raise click.UsageError(f"The {what} has {len(line):,} characters, and the limit is {longest}. Shorten it.")
    return line


def _given_project(draft: Draft, given: str) -> tuple[str, str]:
    """Its name, and a warning if it is new. A folder or a remote that is not there is an error."""
    try:
        return given.strip() and resolve_project(draft.hub, given, stored_projects(draft.memories)), ""
    except UnknownProject as unknown:
        if not unknown.name:
            raise
        name = _one_line(unknown.name, _LONGEST_PROJECT, "project's name")
        return name, f"{admit(str(unknown))} This memory starts the project {name}."


def _project_of(draft: Draft, folder: Path) -> str:
    """A folder that is no repository, and of which the hub knows nothing, starts no project."""
    if not (name := project_at(draft.hub, str(folder))):
        return ""
    with suppress(UnknownProject):
        return resolve_project(draft.hub, name, stored_projects(draft.memories))
    root = project_namer(draft.hub).project(str(folder)).root
    return name if root and Path(root, ".git").exists() and not folder.is_relative_to(draft.hub.root) else ""


def _twin(memories: Memories, text: str, kind: ItemKind, project: str) -> Memory | None:
    """To decide on a thing is one memory, and to have it still to do is another."""
    here = (one for one in memories.items if one.project == project and (one.kind == "todo") == (kind == "todo"))
    return next((one for one in here if same(text, one.text) or same(text, one.remembered.text)), None)


def _add(draft: Draft, text: str, kind: ItemKind, project: str) -> tuple[Memory, bool]:
    memories, gist = draft.memories, text.casefold().rstrip(".!。 ")
    if memory := _twin(memories, text, kind, project):
        return memory, _renew(draft, memory, kind)

    # The same words give the same id on every machine, unless a purge or another memory has used it up.
    turns = (f"hand-{short_hash(gist, project, attempt, length=12)}" for attempt in count())
    turn = next(t for t in turns if all(item_id(other, t, 0) not in memories.by_id for other in ITEM_KINDS))
    said = Evidence(turn, draft.hub.context.now, project, text)
    owner = "user" if kind == "todo" else ""
    draft.record(events.Remembered(item_id(kind, turn, 0), kind, text, (said,), origin="hand", owner=owner))
    return memories.by_id[item_id(kind, turn, 0)], True


def _renew(draft: Draft, memory: Memory, kind: ItemKind) -> bool:
    """Confirm what the hub has already, and bring it back if it had ended. Returns whether that is news."""
    before = (memory.status, memory.kind, is_trusted(draft.memories, memory))
    is_restored = memory.status not in ("done", "superseded") and restore(draft, memory.id).restored
    if memory.status in ("done", "superseded"):
        draft.record(events.Marked(memory.id, "open", "remembered again", by_hand=True))
    if kind == "preference" != memory.kind:  # a decision is the default, and so asks for no change
        draft.record(events.Rekinded(memory.id, kind))
    if memory.remembered.origin != "hand":
        draft.keep(Confirmed(memory.id))
    return is_restored or before != (memory.status, memory.kind, True)

"""Adds a memory by hand."""

from itertools import count
from pathlib import Path

import click
from msgspec import Struct

from hubtool.agents.redact import admit
from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.draft import Draft
from hubtool.hub.location import Hub
from hubtool.hub.project_lookup import project_namer
from hubtool.hub.transaction import edit_hub
from hubtool.markdown.escape import escape, plain
from hubtool.markdown.headings import words
from hubtool.recall.brief_rules import REMEMBERED_AGAIN, is_vouched_for
from hubtool.recall.pin import set_pins
from hubtool.recall.restore import restore
from hubtool.store import events
from hubtool.store.ids import item_id, short_hash
from hubtool.store.kinds import ITEM_KINDS, ItemKind
from hubtool.store.state import Memories, Memory
from hubtool.store.stored import Evidence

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
    name = project and _one_line(project, _LONGEST_PROJECT, "project's name")

    def change(draft: Draft) -> tuple[Memory, bool]:
        here = _project(draft, name, folder)
        if not everywhere:
            return _add(draft, line, kind, here)
        memory, is_new = _add(draft, line, kind, here if _same(draft.memories, line, here) else "")
        return memory, set_pins(draft, memory.id, everywhere=True).new or is_new

    outcome = edit_hub(hub, change, dry_run=dry_run)
    memory, is_new = outcome.value
    is_global = memory.everywhere or not memory.project
    added = Added(memory.id, memory.kind, memory.text, memory.project, memory.file, is_new, outcome.changed, is_global)
    return added, outcome.diff if dry_run else ""


def _one_line(text: str, longest: int, what: str) -> str:
    # Some secrets show by their line breaks, and others only once those are gone.
    line = admit(plain(escape(admit(text)))) if len(text) <= _LONGEST_INPUT else text
    if len(line) > longest:
        raise click.UsageError(f"The {what} has {len(line):,} characters, and the limit is {longest}. Shorten it.")
    return line


def _project(draft: Draft, given: str | None, folder: Path) -> str:
    worked_on = (activity.project for activity in draft.memories.activities.values())
    remembered = (memory.project for memory in draft.memories.items)
    known = {words(name): name for name in (*remembered, *worked_on, *known_checkouts(draft.hub), *draft.hub.projects)}
    if given is not None:
        return known.get(words(given), given)
    namer = project_namer(draft.hub)
    here = namer.project(str(folder))
    is_checkout = bool(here.root) and Path(here.root, ".git").exists() and not folder.is_relative_to(draft.hub.root)
    return "" if namer.is_excluded(here, str(folder)) else known.get(words(here.name), here.name if is_checkout else "")


def _same(memories: Memories, text: str, project: str) -> Memory | None:
    here = (memory for memory in memories.items if memory.project == project)
    return next((one for one in here if _gist(text) in (_gist(one.text), _gist(one.remembered.text))), None)


def _add(draft: Draft, text: str, kind: ItemKind, project: str) -> tuple[Memory, bool]:
    memories, gist = draft.memories, _gist(text)
    if memory := _same(memories, text, project):
        is_new = memory.status in ("done", "superseded") or restore(draft, memory.id).restored
        if memory.status in ("done", "superseded") or (memory.status == "open" and not is_vouched_for(memory)):
            draft.record(events.Marked(memory.id, "open", REMEMBERED_AGAIN, by_hand=True))
        return memory, is_new

    # The same words give the same id on every machine, unless a purge or another memory has used it up.
    turns = (f"hand-{short_hash(gist, project, attempt, length=12)}" for attempt in count())
    turn = next(t for t in turns if all(item_id(other, t, 0) not in memories.by_id for other in ITEM_KINDS))
    said = Evidence(turn, draft.hub.context.now, project, text)
    owner = "user" if kind == "todo" else ""
    draft.record(events.Remembered(item_id(kind, turn, 0), kind, text, (said,), origin="hand", owner=owner))
    return memories.by_id[item_id(kind, turn, 0)], True


def _gist(text: str) -> str:
    return text.casefold().rstrip(".!。 ")

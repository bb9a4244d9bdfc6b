"""The provenance check: are the files that a memory names still there?"""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from hubtool.hub.checkouts import known_checkouts
from hubtool.hub.draft import Draft
from hubtool.hub.git import GitError
from hubtool.hub.location import Hub
from hubtool.store import events
from hubtool.store.events import Confidence
from hubtool.store.state import Memories, Memory
from hubtool.upkeep.checkout import Checkout
from hubtool.upkeep.file_mentions import is_to_be_written, is_unwanted, named_files

MOST_CHECKED = 10
RECHECK_AFTER = timedelta(days=7)

_State = Literal["present", "missing", "unknown"]


class Check(NamedTuple):
    id: str
    text: str  # as it was when checked
    confidence: Confidence | None  # None is no verdict
    stale_refs: tuple[str, ...] = ()


def check_provenance(hub: Hub, memories: Memories) -> list[Check]:
    """Writes nothing. A memory with no checkout here is passed over, and left to a machine that has one."""
    checkouts = _checkouts(hub)
    due = [
        memory
        for memory in memories.by_id.values()
        if memory.status == "open"
        and memory.family != "learning"  # often about a file that is missing; it ends when its command works
        and memory.project in checkouts
        and (not memory.last_verified or hub.context.now - memory.last_verified >= RECHECK_AFTER)
        and named_files(memory)
    ]
    due.sort(key=lambda memory: memory.last_verified or memory.at)
    return [_check(memory, checkouts[memory.project]) for memory in due[:MOST_CHECKED]]


def record_checks(draft: Draft, checks: Sequence[Check]) -> list[Memory]:
    """Returns the memories that it archived. One that the person restored stays."""
    archived = []
    for check in checks:
        memory = draft.memories.by_id.get(check.id)
        if not memory or memory.status != "open" or memory.text != check.text:
            continue  # it changed while its files were looked for
        draft.record(events.Verified(check.id, check.confidence, check.stale_refs), shown=True)
        if check.confidence == "low" and not memory.marked_by_hand:
            reason = f"{', '.join(check.stale_refs)} not found in {memory.project}"
            draft.record(events.Marked(check.id, "archived", reason))
            archived.append(memory)
    return archived


def _checkouts(hub: Hub) -> dict[str, Checkout]:
    in_hub = {name: hub.root / name for name in hub.projects if (hub.root / name / ".git").exists()}
    folders = in_hub | {name: Path(path) for name, path in known_checkouts(hub).items() if Path(path).is_dir()}
    return {name: Checkout(folder) for name, folder in folders.items()}


def _check(memory: Memory, checkout: Checkout) -> Check:
    try:
        states = {file: _state(memory, file, checkout) for file in named_files(memory)}
    except (GitError, OSError):
        return Check(memory.id, memory.text, None)
    missing = tuple(file for file, state in states.items() if state == "missing")
    if "present" in states.values():
        return Check(memory.id, memory.text, "medium" if missing else "high", missing)
    return Check(memory.id, memory.text, "low" if len(missing) == len(states) else None, missing)


def _state(memory: Memory, file: str, checkout: Checkout) -> _State:
    if is_unwanted(memory, file) or checkout.is_empty:
        return "unknown"
    if checkout.holds(file):
        return "present"
    if checkout.holds_on_another_branch(file):
        return "unknown"
    removed = checkout.last_changed(file)
    if removed and removed >= memory.at:
        return "missing"
    # A bare name that the repository never held may be a library (Node.js), or a file that lies somewhere else.
    return "unknown" if is_to_be_written(memory, file) or (not removed and "/" not in file) else "missing"

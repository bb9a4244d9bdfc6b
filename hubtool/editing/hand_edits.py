"""Reads what the person did to the markdown into the ledger. Their edits win."""

from collections.abc import Collection, Sequence

from hubtool.hub import files
from hubtool.hub.draft import Draft, naming, require_utf8
from hubtool.hub.git import ask_git
from hubtool.hub.locate import Spot, locate
from hubtool.kinds.base import all_kinds, kind_of
from hubtool.storage import read_optional
from hubtool.store import events
from hubtool.store.ids import line_digest
from hubtool.store.state import DELETED, MOST_DELETED, Memory
from hubtool.terminal import counted

_ASK = "`hubtool restore --vanished` writes them again, and `hubtool forget --vanished` lets them go."


def read_hand_edits(draft: Draft) -> None:
    spots = locate(draft, but=draft.resting, deleted_too=True)
    waiting = draft.memories.vanished
    behind = _read_vanished(draft, spots)
    edited = {}
    for memory_id, spot in spots.items():
        memory = draft.memories.by_id.get(memory_id)
        if memory is None or (memory.is_gone and memory.reason != DELETED):
            continue  # a merge brought back a forgotten line, which the next write removes again
        if not draft.is_own(spot.file):
            with naming(spot.file):
                require_utf8(read_optional(draft.path(spot.file)) or b"")
        if unseen := [entry.event for entry in memory.history[1:] if entry.run > behind.get(spot.file, draft.run)]:
            draft.unshown += unseen  # an older copy of the line is no edit
        else:
            edited[memory_id] = spot
    for kind in all_kinds().values():
        kind.read(draft, edited)
    record_places(draft, spots)
    if waiting := [memory for memory in waiting if memory.is_vanished]:
        name = files.LOG if waiting[0].id in draft.memories.by_id else files.SESSIONS
        draft.report(name, f"briefs leave out {_count(waiting)} whose text has vanished. {_ASK}")


def record_places(draft: Draft, spots: dict[str, Spot]) -> None:
    moved: dict[str, list[str]] = {}
    for memory_id, spot in spots.items():
        if (memory := draft.memories.by_id.get(memory_id)) and memory.file != spot.file:
            moved.setdefault(spot.file, []).append(memory_id)
            draft.resting -= {memory.file}  # a copy may be left there
    for name, ids in sorted(moved.items()):
        draft.record(events.Placed(name, tuple(sorted(ids))), shown=True)


def _read_vanished(draft: Draft, spots: dict[str, Spot]) -> dict[str, int]:
    """Discard what was deleted, and hold back what may not have been.

    Returns, for each file that an older copy seems to have replaced, the last run that it shows.
    """
    by_file: dict[str, list[Memory]] = {}
    for memory in draft.memories.by_id.values():
        if memory.file and memory.file not in draft.resting and memory.id not in spots and not memory.is_gone:
            by_file.setdefault(memory.file, []).append(memory)
    behind: dict[str, int] = {}
    removed: dict[str, list[Memory]] = {}
    for name, memories in sorted(by_file.items()):
        if not draft.path(name).exists() or not draft.path(name).stat().st_size:
            again = name in (*files.THREE_FILES, *draft.homes) or kind_of(memories[0]).file == files.PROJECT_PAGE
            _hold(draft, name, memories, f"the file is missing, with {_count(memories)}", again=again)
            continue
        shown = _last_run_shown(draft, [name], spots) if draft.is_own(name) else draft.run
        unseen = [memory for memory in memories if memory.added[1] > shown]
        if any(memory.remembered.origin != "hand" for memory in unseen):
            behind[name] = shown
            if _git_took_back(draft, name, unseen, spots):
                _hold(draft, name, unseen, f"git took back the run that wrote {_count(unseen)}", again=True)
            else:
                cause = f"{_count(unseen)} vanished at once with all that their run wrote, as in an older copy"
                _hold(draft, name, unseen, cause)
        removed[name] = [memory for memory in memories if memory.file]
    for name, memories in removed.items():
        if memories and sum(map(len, removed.values())) > MOST_DELETED:
            _hold(draft, name, memories, f"{_count(memories)} vanished at once")
            continue
        for memory in memories:
            draft.record(events.Placed("", (memory.id,)), shown=True)
            draft.record(events.Marked(memory.id, "discarded", DELETED, by_hand=True), shown=True)
    return behind


def _hold(draft: Draft, name: str, memories: Sequence[Memory], cause: str, *, again: bool = False) -> None:
    draft.record(events.Placed(None if again else "", tuple(memory.id for memory in memories)), shown=not again)
    draft.report(name, f"{cause}, so none was discarded. {'Their lines will be written again.' if again else _ASK}")


def _last_run_shown(draft: Draft, names: Collection[str], spots: dict[str, Spot]) -> int:
    """The last run of which these files hold a line."""
    first_written = {digest: run for run, shown in reversed(draft.memories.writings) for digest in shown.digests}
    written = (first_written.get(line_digest(line), 0) for name in names for line in draft.page(name).lines)
    standing = (draft.memories.by_id.get(found) for found, spot in spots.items() if spot.file in names)
    return max((*(memory.added[1] for memory in standing if memory), *written), default=0)


def _git_took_back(draft: Draft, name: str, unseen: Sequence[Memory], spots: dict[str, Spot]) -> bool:
    """`git reset --hard` puts all the notes back as committed, but leaves a ledger file that was never added."""
    first = min(memory.added[1] for memory in unseen)
    wrote_more = any(run >= first and shown.blocks for run, shown in draft.memories.writings)
    in_git = [other for other in files.THREE_FILES if ask_git(draft.hub.root, "ls-files", "--", other)]
    if not wrote_more or not ask_git(draft.hub.root, "ls-files", "--", name):
        return False
    is_as_committed = ask_git(draft.hub.root, "status", "--porcelain", "--", name, *in_git) == ""
    return is_as_committed and _last_run_shown(draft, in_git, spots) < first


def _count(memories: Sequence[Memory]) -> str:
    return counted(len(memories), "memory", "memories")

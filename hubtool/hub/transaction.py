"""The one way to read a hub, and the one way to write it."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from hubtool.errors import HubBusy, HubtoolError
from hubtool.findings import Finding
from hubtool.hub import files, journal, safety
from hubtool.hub.draft import Draft, naming, store_files
from hubtool.hub.hand_edits import read_hand_edits, record_places
from hubtool.hub.journal import ChangedMeanwhile, Write
from hubtool.hub.locate import locate
from hubtool.hub.location import Hub
from hubtool.hub.project_pages import show_project_pages
from hubtool.hub.purged_files import erase_files
from hubtool.hub.purged_lines import erase_lines
from hubtool.hub.resting import note_resting
from hubtool.hub.show import show
from hubtool.hub.writer import keep_writer
from hubtool.storage import read_optional
from hubtool.store import events, ledger
from hubtool.store.records_store import Stored, records_file, routed, stored_fact
from hubtool.store.state import Memories

T = TypeVar("T")

LOCK_WAIT = 60.0  # seconds
_ATTEMPTS = 5
_VISIBLE = (
    events.Remembered | events.Observed | events.Marked | events.Reworded | events.Purged | events.Worked | events.Later
)


class Change(NamedTuple):
    name: str
    before: bytes | None
    after: bytes | None

    def diff(self) -> str:
        before, after = ((content or b"").decode("utf-8", "replace").splitlines() for content in self[1:])
        lines = difflib.unified_diff(before, after, f"a/{self.name}", f"b/{self.name}", lineterm="")
        return "".join(f"{line}\n" for line in lines)


@dataclass
class Outcome(Generic[T]):
    value: T
    memories: Memories
    changes: list[Change]
    findings: list[Finding]

    @property
    def changed(self) -> list[str]:
        """The markdown files that changed."""
        return sorted(change.name for change in self.changes if change.name.lower().endswith(".md"))

    @property
    def diff(self) -> str:
        return "".join(change.diff() for change in sorted(self.changes) if change.name.lower().endswith(".md"))


def read_hub(hub: Hub) -> Draft:
    """The hub with the person's latest edits taken in. It takes no lock, and nothing is written."""
    draft = Draft(hub)
    read_hand_edits(draft)
    return draft


def edit_hub(
    hub: Hub,
    change: Callable[[Draft], T],
    *,
    dry_run: bool = False,
    wait: float = LOCK_WAIT,
    logs: Sequence[Path] = (),
    last_step: Callable[[Draft, list[Change]], None] | None = None,
    index: bool = True,
) -> Outcome[T]:
    """Call `change` on a draft, make the markdown show the events it recorded, and write all or nothing.

    `change` runs again if a file is saved meanwhile, so it must have no other effect. `last_step` may add state files.
    Hooks cannot refresh the search index, so each write does, unless it is in a hurry and passes `index=False`.
    """
    with _locked(hub, wait, needed=not dry_run):
        for _ in range(_ATTEMPTS):
            draft = read_hub(hub)
            safety.require_merged(draft)
            value = change(draft)
            erase_lines(draft)
            changes = _finish(draft)
            for changed in changes:
                safety.require_in_lane(hub, draft.path(changed.name), logs)
            if last_step:
                last_step(draft, changes)
            try:
                if not dry_run:
                    _write(draft, changes)
                    note_resting(draft, {change.name: change.after for change in changes})
                    erase_files(hub, draft.memories.erasure)
            except ChangedMeanwhile:
                continue
            break
        else:
            raise HubtoolError(f"Files in {hub.root} kept changing, so nothing was written. Run hubtool again.")
    if index and not dry_run:
        from hubtool.index.refresh import refresh_index

        refresh_index(hub, None if draft.undoes else draft.memories)
    return Outcome(value, draft.memories, changes, draft.findings)


@contextmanager
def _locked(hub: Hub, wait: float, *, needed: bool) -> Iterator[None]:
    if not needed:
        yield
        return
    import filelock

    hub.state_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        with filelock.FileLock(hub.state_dir / "lock", timeout=wait):
            journal.recover(hub.state_dir)
            keep_writer(hub.writer, hub.root, hub.state_dir, hub.cache_dir)
            yield
    except filelock.Timeout:
        raise HubBusy(f"Another hubtool is writing to {hub.root}. Try again when it has finished.") from None


def _finish(draft: Draft) -> list[Change]:
    """What to write, in a safe order: archives before the files they relieve, and the ledger last."""
    if any(isinstance(event, _VISIBLE) or _awaits_line(event) for event in draft.unshown):
        show(draft)
    rendered = _render(draft)
    safety.account_for_lines(draft, rendered)
    if rendered:
        record_places(draft, locate(draft, but=draft.still_resting()))
    if draft.shows_pages or any(isinstance(entry.event, _VISIBLE | events.Placed) for entry in draft.entries):
        show_project_pages(draft)
    if digests := draft.edits.claimed - draft.memories.written:
        draft.record(events.Wrote(tuple(sorted(digests))), shown=True)
    contents = rendered | draft.replacements
    names = sorted(contents, key=lambda name: (name in files.THREE_FILES, name))
    changes = [Change(name, draft.read(name), contents[name]) for name in names] + _store_changes(draft)
    return [change for change in changes if change.before != change.after]


def _awaits_line(event: events.Event) -> bool:
    return isinstance(event, events.Placed) and event.file is None


def _render(draft: Draft) -> dict[str, bytes]:
    rendered = {}
    for name, page in draft.edits.pages.items():
        content = page.render() if page.is_parsed else page.source
        if content != page.source:
            with naming(name):
                page.verify(content)
            rendered[name] = content
        elif name in draft.created and content != draft.read(name):
            rendered[name] = content
    return rendered


def _store_changes(draft: Draft) -> list[Change]:
    memories, writer = draft.memories, draft.hub.writer
    lines = [line for entry in draft.entries for line in routed(entry, memories.subject_of(entry.event))]
    lines += [stored_fact(fact, draft.run, draft.hub.context.now) for fact in draft.facts]
    own = {records_file(writer): Stored, ledger.ledger_file(writer): events.Entry}
    others = [name for name in store_files(draft.hub) if name not in own] if draft.erases_all_stores else []
    changes = [Change(n, draft.read(n), ledger.erased(n, draft.read(n) or b"", memories.erasure)) for n in others]
    for name, kind in own.items():
        before = draft.read(name)
        content = ledger.appended(before or b"", (line for line in lines if isinstance(line, kind)))
        if memories.erasure.ids:
            content = ledger.erased(name, content, memories.erasure)
        if content:
            # Should two machines ever share a file name, git keeps the lines of both.
            if draft.read(attributes := f"{name.rpartition('/')[0]}/.gitattributes") is None:
                changes.append(Change(attributes, None, b"*.jsonl merge=union -text\n"))
            changes.append(Change(name, before, content))
    return changes


def _write(draft: Draft, changes: list[Change]) -> None:
    writes = [Write.of(draft.path(change.name), change.before, change.after) for change in changes]
    writes += [Write.of(path, read_optional(path), content) for path, content in draft.state_files.items()]
    if writes := [write for write in writes if write.before != write.after]:
        journal.commit(writes, draft.hub.state_dir)

"""The one way to read a hub, and the one way to write it."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from hubtool.editing import journal
from hubtool.editing.hand_edits import read_hand_edits, record_places
from hubtool.editing.journal import ChangedMeanwhile, Write
from hubtool.editing.project_pages import show_project_pages
from hubtool.editing.purge import apply_tombstones, erase_files
from hubtool.editing.resting import find_resting, note_resting
from hubtool.editing.show import show
from hubtool.errors import HubBusy, HubtoolError
from hubtool.findings import Finding
from hubtool.hub import files, safety
from hubtool.hub.draft import Draft, naming
from hubtool.hub.git import ask_git
from hubtool.hub.locate import locate
from hubtool.hub.location import Hub
from hubtool.hub.projects import apply_project_names, meant_names, unsettled
from hubtool.hub.writer import keep_writer
from hubtool.kinds.base import all_kinds
from hubtool.storage import read_optional
from hubtool.store import events, ledger
from hubtool.store.ledger import Line
from hubtool.store.migrate import RECORDS_DIR, migrated
from hubtool.store.reading import store_files
from hubtool.store.state import Memories

T = TypeVar("T")

LOCK_WAIT = 60.0  # seconds
_ATTEMPTS = 5
_UNSEEN = events.Proposed | events.Settled | events.Verified | events.Briefed | events.Shown  # in the markdown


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
    draft = Draft(hub, meanings=partial(meant_names, hub))
    for kind in all_kinds().values():
        if kind.about:
            draft.homes[kind.file] = files.new_note(kind.file.removesuffix(".md").capitalize(), kind.about)
    apply_project_names(hub, draft.memories)
    find_resting(draft)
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
) -> Outcome[T]:
    """Call `change` on a draft, make the markdown show the events it recorded, and write all or nothing.

    `change` runs again if a file is saved meanwhile, so it must have no other effect. `last_step` may add state files.
    """
    with _locked(hub, wait, needed=not dry_run):
        for _ in range(_ATTEMPTS):
            draft = read_hub(hub)
            safety.require_merged(draft)
            for fact in unsettled(hub, draft.memories.facts, draft.run):
                draft.keep(fact)
            apply_tombstones(draft)
            value = change(draft)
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
    is_due = not draft.is_shown and (draft.is_merged or draft.due_days)
    if not draft.undoes and (is_due or not all(isinstance(event, _UNSEEN) for event in draft.unshown)):
        show(draft)
    if not draft.undoes and any(page.is_parsed for page in draft.edits.pages.values()):
        record_places(draft, locate(draft, but=draft.still_resting()))
    has_news = draft.facts or not all(isinstance(entry.event, _UNSEEN) for entry in draft.entries)
    if not draft.undoes and (draft.shows_pages or draft.is_merged or has_news):
        show_project_pages(draft)
    if shown := draft.shown_event():
        draft.record(shown, shown=True)
    rendered = _render(draft)
    safety.account_for_lines(draft, rendered)
    contents = rendered | draft.replacements
    names = sorted(contents, key=lambda name: (not name.startswith(files.ARCHIVE), name in files.THREE_FILES, name))
    changes = [Change(name, draft.read(name), contents[name]) for name in names] + _store_changes(draft)
    return [change for change in changes if change.before != change.after]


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
    """This machine's file grows. Any other changes only when it is migrated, or purged on request."""
    hub, erasure, own = draft.hub, draft.memories.erasure, ledger.ledger_file(draft.hub.writer)
    before = {name: draft.read(name) or b"" for name in store_files(hub.root)}
    after: dict[str, bytes | None] = dict(current := migrated(before))
    new = [Line.of(each, draft.run, hub.context.now) for each in (*(e.event for e in draft.entries), *draft.facts)]
    current[own] = ledger.appended(current.get(own, b""), new)
    for name, content in current.items():
        is_ours = name == own or draft.erases_all_stores or content != before.get(name)
        after[name] = (ledger.erased(content, erasure) if erasure.ids and is_ours else content) or draft.read(name)
    if old := [name for name in before if name not in current and before[name]]:
        # git could not merge their deletion with what a machine on an older release adds meanwhile.
        is_tracked = ask_git(hub.root, "ls-files", "--", *old)
        after |= dict.fromkeys(old, b"") if is_tracked else dict.fromkeys([*old, f"{RECORDS_DIR}/.gitattributes"])
    # Should two machines ever share a file name, git keeps the lines of both.
    if after[own] and draft.read(attributes := f"{ledger.LEDGER_DIR}/.gitattributes") is None:
        after[attributes] = b"*.jsonl merge=union -text\n"
    return [Change(name, draft.read(name), content) for name, content in after.items()]


def _write(draft: Draft, changes: list[Change]) -> None:
    writes = [Write.of(draft.path(change.name), change.before, change.after) for change in changes]
    writes += [Write.of(path, read_optional(path), content) for path, content in draft.state_files.items()]
    if writes := [write for write in writes if write.before != write.after]:
        journal.commit(writes, draft.hub.state_dir)

"""Erases purged words from this machine's state and cache folders, once for each tombstone."""

import shutil
from contextlib import suppress

from hubtool.agents.reading import bookmarks_in
from hubtool.agents.scan import PURGED_TURNS
from hubtool.extract.found import Mention
from hubtool.hub.location import Hub
from hubtool.storage import load_record, save_record
from hubtool.store.purge import Erasure

_APPLIED = "purges-applied.json"
_MENTIONS = "mentions.json"
_QUOTING = ("last-run.json", "tick.log*")  # the undo record, and what the scheduled job printed


def unapplied(hub: Hub, erasure: Erasure) -> set[str]:
    """The purged memories whose words this machine may still hold."""
    return erasure.ids - (load_record(hub.state_dir / _APPLIED, set[str]) or set()) if erasure.ids else set()


def erase_files(hub: Hub, erasure: Erasure) -> None:
    """Call it under the lock, after the hub is written. What cannot be erased now is tried again next time."""
    with suppress(OSError):
        if is_new := bool(unapplied(hub, erasure)):
            _erase_state(hub, erasure)
        if is_new and hub.cache_dir.exists():
            shutil.rmtree(hub.cache_dir)  # the search index, briefs and the last report
        _erase_bookmarks(hub, erasure)  # every time, since the list of turns goes when the cache is cleared
        if is_new:
            save_record(hub.state_dir / _APPLIED, sorted(erasure.ids))


def _erase_state(hub: Hub, erasure: Erasure) -> None:
    for path in [path for pattern in _QUOTING for path in hub.state_dir.glob(pattern)]:
        path.unlink()
    pool = hub.state_dir / _MENTIONS
    if pool.exists():
        waiting = load_record(pool, list[Mention]) or []
        save_record(pool, [mention for mention in waiting if mention.evidence.turn not in erasure.turns])


def _erase_bookmarks(hub: Hub, erasure: Erasure) -> None:
    """A bookmark holds a log's turns. A log with a listed turn gets no new one."""
    listing = hub.context.cache_dir / PURGED_TURNS
    listed = (load_record(listing, set[str]) or set()) if erasure.turns else set()
    if turns := [turn.encode() for turn in erasure.turns - listed]:
        for bookmark in bookmarks_in(hub.context.cache_dir).glob("*"):
            if any(map(bookmark.read_bytes().__contains__, turns)):
                bookmark.unlink()
        save_record(listing, sorted(listed | erasure.turns))

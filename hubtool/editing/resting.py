"""The archives that nobody has touched since the last write, so that a run need not read five years of lines."""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress

from hubtool.hub import files
from hubtool.hub.draft import Draft
from hubtool.storage import load_record, save_record
from hubtool.store.migrate import STORE_DIRS
from hubtool.store.reading import store_files

_FILE = "resting.json"


def find_resting(draft: Draft) -> None:
    """None rests once the store has changed in any other way, as in a merge."""
    known = load_record(draft.hub.cache_dir / _FILE, dict[str, int]) or {}
    now = _checksums(draft, [*store_files(draft.hub.root), *_archives(draft)], {})
    changed = {name for name in (*known, *now) if known.get(name) != now.get(name)}
    draft.is_merged = bool(changed)
    if not any(name.startswith(STORE_DIRS) for name in changed):
        draft.resting = _archives(draft) - changed


def note_resting(draft: Draft, written: Mapping[str, bytes | None]) -> None:
    """Call it after a write. An archive comes to rest when it has been both read and brought in step."""
    resting = _archives(draft) if draft.is_shown else draft.resting - written.keys()
    if draft.undoes:
        resting = set()
    with suppress(OSError):
        checksums = _checksums(draft, [*store_files(draft.hub.root), *resting], written)
        save_record(draft.hub.cache_dir / _FILE, checksums, durable=False)


def _archives(draft: Draft) -> set[str]:
    return {name for name in draft.own_files() if name.startswith(files.ARCHIVE) and draft.path(name).is_file()}


def _checksums(draft: Draft, names: Iterable[str], written: Mapping[str, bytes | None]) -> dict[str, int]:
    return {name: zlib.crc32(written.get(name, draft.read(name)) or b"") for name in names}

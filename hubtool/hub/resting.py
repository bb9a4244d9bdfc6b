"""The archives that nobody has touched since the last write, so that a run need not read five years of lines."""

import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress

from hubtool.hub import files
from hubtool.hub.draft import Draft, store_files
from hubtool.storage import load_record, save_record
from hubtool.store.ledger import STORE_DIRS

_FILE = "archives.json"


def resting_archives(draft: Draft) -> set[str]:
    """None rests once the stores have changed in any other way, as in a merge."""
    known = load_record(draft.hub.cache_dir / _FILE, dict[str, int]) or {}
    stores = {name: checksum for name, checksum in known.items() if name.startswith(STORE_DIRS)}
    if stores != _checksums(draft, store_files(draft.hub), {}):
        return set()
    return {name for name, checksum in _checksums(draft, _archives(draft), {}).items() if known.get(name) == checksum}


def note_resting(draft: Draft, written: Mapping[str, bytes | None]) -> None:
    """Call it after a write. An archive comes to rest when it has been both read and brought in step."""
    resting = _archives(draft) if draft.is_shown else draft.resting - written.keys()
    if draft.undoes:
        resting = set()
    with suppress(OSError):
        checksums = _checksums(draft, [*store_files(draft.hub), *resting], written)
        save_record(draft.hub.cache_dir / _FILE, checksums, durable=False)


def _archives(draft: Draft) -> set[str]:
    return {name for name in draft.own_files() if name.startswith(files.ARCHIVE)}


def _checksums(draft: Draft, names: Iterable[str], written: Mapping[str, bytes | None]) -> dict[str, int]:
    return {name: zlib.crc32(written.get(name, draft.read(name)) or b"") for name in names}

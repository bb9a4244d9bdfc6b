"""Cheap signs that something has changed. Hooks check these at every call, so paths are text."""

import os
import zlib
from collections.abc import Iterable


class Watch:
    """Files, folders and `$VARIABLES` as they were when added. Add each before reading it, to miss no edit."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.stamps: dict[str, int] = {}
        self.add(names)

    def add(self, names: Iterable[str]) -> None:
        self.stamps |= {name: stamp_of(name) for name in names if name not in self.stamps and "\0" not in name}

    def packed(self) -> tuple[bytes, str]:
        return os.fsencode("\0".join(self.stamps)), str(sum(self.stamps.values()))


def is_fresh(names: bytes, stamp: str) -> bool:
    """Whether all that a packed `Watch` names is still as it was."""
    return str(sum(map(stamp_of, os.fsdecode(names).split("\0") if names else ()))) == stamp


def stamp_of(name: str) -> int:
    """A folder's changes when an entry comes or goes. The hash of numbers is the same in every process."""
    if name.startswith("$"):
        return zlib.crc32(os.fsencode(f"{name}={os.environ.get(name[1:], '')}"))
    try:
        status = os.stat(name)  # noqa: PTH116
    except OSError:
        return 0
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))

"""Cheap signs that something has changed, for the caches that let a run with nothing new do nothing."""

import os
import zlib
from contextlib import suppress

from hubtool.hub.location import Hub

_WATCHED = (".", "archive", "audit", ".hubtool", ".hubtool/ledger", ".hubtool/records")


def hub_stamp(hub: Hub) -> int:
    """Changes with the ledger, the config, the archives and anything at the top of the hub."""
    seen = []
    for folder in _WATCHED:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(hub.root / folder) as entries:
            for entry in entries:
                if entry.name != ".git":
                    with suppress(OSError):
                        status = entry.stat()
                        seen.append((entry.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return zlib.crc32(ascii(sorted(seen)).encode())

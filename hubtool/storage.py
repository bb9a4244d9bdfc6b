"""Whole-file reads and atomic writes."""

import os
import shutil
import time
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)  # seconds


def read_optional(path: Path) -> bytes | None:
    """The file's bytes, or None when it does not exist."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def stage(path: Path, content: bytes, *, durable: bool = True, tag: str = "", kept: int = 0) -> Path:
    """Write `content` beside the file that `path` leads to, with its mode and after its first `kept` bytes."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    staged = staged_path(target, tag)
    try:
        staged.unlink(missing_ok=True)  # a cloned hub could hold a link of this name
        with staged.open("xb") as file:
            if target.exists():
                shutil.copymode(target, staged)
            if kept:
                with target.open("rb") as old:
                    shutil.copyfileobj(old, file)
                file.truncate(file.seek(kept))
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        staged.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
    return staged


def staged_path(target: Path, tag: str = "") -> Path:
    return target.with_name(f".{target.name}.hubtool{tag}.tmp")


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Replace the file in one step, keeping its mode and any symlink that leads to it."""
    replace_file(stage(path, content, durable=durable, tag=f"-{os.getpid()}"), path.resolve())


def replace_file(staged: Path, target: Path) -> None:
    """Windows refuses for as long as a virus scanner or an indexer holds either file open."""
    for pause in _PAUSES if os.name == "nt" else ():
        try:
            staged.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    staged.replace(target)


def load_record(path: Path, kind: type[T]) -> T | None:
    """A record from the state or cache folder. One that is missing or damaged counts as absent."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def save_record(path: Path, record: object, *, durable: bool = True) -> None:
    write_atomically(path, msgspec.json.encode(record), durable=durable)


def stamp(path: Path) -> tuple[int, int]:
    """Size and modification time: what changes when the file does. Zeros for a missing file."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns

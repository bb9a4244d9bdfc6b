"""Replaces several files as one step, and finishes or takes back a step that a kill cut short."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from hubtool.storage import read_optional, replace_file, stage, staged_path, write_atomically

_OVERLAP = 256  # bytes


class Write(Struct, frozen=True):
    """None stands for a file that does not exist."""

    path: bytes  # with symlinks resolved
    before: bytes | None
    after: bytes | None
    kept: int = 0  # bytes at the start of a store file that stay, and that `before` and `after` leave out

    @classmethod
    def of(cls, path: Path, before: bytes | None, after: bytes | None) -> "Write":
        is_store = path.suffix == ".jsonl"
        if is_store and before and after and (kept := len(before) - _OVERLAP) > 0 and after.startswith(before):
            return cls(os.fsencode(path.resolve()), before[kept:], after[kept:], kept)
        return cls(os.fsencode(path.resolve()), before, after)

    @property
    def target(self) -> Path:
        return Path(os.fsdecode(self.path))

    def found(self) -> bytes | None:
        """What the file holds now, to compare with `before` and `after`."""
        try:
            with self.target.open("rb") as file:
                file.seek(self.kept)
                return file.read()
        except FileNotFoundError:
            return None

    def stage(self, content: bytes) -> Path:
        return stage(self.target, content, kept=self.kept)

    def put(self, content: bytes | None) -> None:
        if content is None:
            self.target.unlink(missing_ok=True)
        else:
            replace_file(self.stage(content), self.target)


class ChangedMeanwhile(Exception):
    """A file is no longer as it was read. Nothing has been written."""


def commit(writes: Sequence[Write], state_dir: Path) -> None:
    """Writes go in order. Put a copy before the removal that it makes up for, so that no prefix loses a line."""
    staging, committing = _journals(state_dir)
    write_atomically(staging, msgspec.msgpack.encode(writes))
    try:
        for write in writes:
            if write.after is not None:
                write.stage(write.after)
        if any(write.found() != write.before for write in writes):
            raise ChangedMeanwhile
        replace_file(staging, committing)
        for done, write in enumerate(writes):
            _replace_or_take_back(write, writes[:done], committing)
    except Exception:
        _clean_up(writes, staging)
        raise
    committing.unlink()


def recover(state_dir: Path) -> None:
    """Finish an interrupted commit; or, if a file that it had yet to write has been edited since, take it back."""
    staging, committing = _journals(state_dir)
    for journal in (staging, committing):
        if (content := read_optional(journal)) is None:
            continue
        try:
            writes = msgspec.msgpack.decode(content, type=list[Write])
        except msgspec.DecodeError:
            writes = []
        if journal == committing:
            _settle(writes)
        _clean_up(writes, journal)


def _replace_or_take_back(write: Write, done: Sequence[Write], journal: Path) -> None:
    try:
        if write.found() != write.before:
            raise ChangedMeanwhile
        if write.after is None:
            write.target.unlink(missing_ok=True)
        else:
            replace_file(staged_path(write.target), write.target)
    except Exception:
        _take_back(done)
        journal.unlink()
        raise


def _settle(writes: list[Write]) -> None:
    pending = [w for w in writes if staged_path(w.target).exists() or w.found() == w.before]
    if all(write.found() == write.before for write in pending):
        for write in pending:
            write.put(write.after)
    else:
        _take_back([write for write in writes if write not in pending])


def _take_back(done: Sequence[Write]) -> None:
    for write in reversed(done):
        if write.found() != write.after:
            return  # edited since: it may rely on the copies written before it
        write.put(write.before)


def _clean_up(writes: Sequence[Write], journal: Path) -> None:
    for write in writes:
        if staged_path(write.target).exists():
            staged_path(write.target).unlink()
    journal.unlink(missing_ok=True)


def _journals(state_dir: Path) -> tuple[Path, Path]:
    return state_dir / "journal.staging", state_dir / "journal.committing"

"""Streams one log file through its reader. A large log resumes from a bookmark instead of being read again."""

import codecs
import hashlib
import io
import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Raw, Struct

from hubtool.agents.discover import LogFile
from hubtool.agents.parser import Parser
from hubtool.agents.session import Session
from hubtool.storage import load_record, save_record

LONGEST_LINE = 32 * 2**20  # bytes; a longer line is skipped and counted as damaged
PURGED_TURNS = "purged-turns.json"  # in the cache folder; a log with one of these gets no bookmark
_WORTH_A_BOOKMARK = 2 * 2**20
_BOOKMARK_VERSION = 4  # raise it when a reader would read the same bytes differently
_BUFFER = 2**18
_SAMPLES, _SAMPLE_SIZE = 16, 4096


class Scan(Struct):
    session: Session
    damaged: int = 0
    understood: int = 0
    foreign: int = 0
    problem: str = ""  # why the file could not be read


class _Bookmark(Struct):
    version: int
    inode: int
    size: int
    modified_ns: int
    offset: int  # just past the last whole line
    sample: str  # a digest of bytes spread over what was read
    reader: Raw


def scan(log: LogFile, bookmarks: Path | None) -> Scan:
    path, name = Path(log.path), log.name
    reader = log.reader(Session(name.rpartition("/")[2].partition(".")[0], log.reader.agent, name))
    problem = ""
    try:
        with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
            if path.suffix == ".zst":
                problem = _feed_compressed(reader, file)
            elif file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                problem = "it is UTF-16 text; save it as UTF-8"
            elif bookmarks and log.size >= _WORTH_A_BOOKMARK:
                reader = _resume(reader, file, bookmark_path(log.path, bookmarks))
            else:
                reader.feed(_feed(reader, file))
    except FileNotFoundError:
        pass
    except OSError as error:
        problem = error.strerror or str(error)
    return Scan(reader.session, reader.damaged, reader.understood, reader.foreign, problem)


def bookmark_path(log_path: str, bookmarks: Path) -> Path:
    return bookmarks / f"{hashlib.sha256(os.fsencode(log_path)).hexdigest()[:20]}.json"


def _feed(reader: Parser, file: BinaryIO) -> bytes:
    """Feed every whole line. Returns the rest, which a live session may still be writing."""
    feed, readline = reader.feed, file.readline
    while True:
        line = readline(LONGEST_LINE)
        if line.endswith(b"\n"):
            feed(line)
        elif len(line) < LONGEST_LINE:
            return line
        else:
            while line and not line.endswith(b"\n"):
                line = readline(2**20)
            reader.lines += 1
            reader.damaged += 1


def _feed_compressed(reader: Parser, file: BinaryIO) -> str:
    import zstandard

    try:
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        reader.feed(_feed(reader, io.BufferedReader(stream)))
    except zstandard.ZstdError as error:
        return str(error)
    return ""


def _resume(reader: Parser, file: BinaryIO, path: Path) -> Parser:
    status = os.fstat(file.fileno())
    mark, start = load_record(path, _Bookmark), 0
    if mark and _only_appended(mark, status, file):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            reader, start = msgspec.json.decode(mark.reader, type=type(reader)), mark.offset
    file.seek(start)
    rest = _feed(reader, file)
    offset = file.tell() - len(rest)
    if offset != start and not _holds_purged(reader, path):
        reader.pause()
        where = (status.st_ino, status.st_size, status.st_mtime_ns, offset, _sample(file, offset))
        with suppress(OSError):  # a bookmark only saves time
            save_record(path, _Bookmark(_BOOKMARK_VERSION, *where, Raw(msgspec.json.encode(reader))), durable=False)
    reader.feed(rest)
    return reader


def _holds_purged(reader: Parser, bookmark: Path) -> bool:
    purged = load_record(bookmark.parent.parent / PURGED_TURNS, set[str]) or set()
    return any(turn.id in purged for turn in reader.session.turns)


def _only_appended(mark: _Bookmark, status: os.stat_result, file: BinaryIO) -> bool:
    untouched = (status.st_size, status.st_mtime_ns) == (mark.size, mark.modified_ns)
    same_file = (mark.version, mark.inode) == (_BOOKMARK_VERSION, status.st_ino)
    return same_file and (untouched or status.st_size > mark.size) and _sample(file, mark.offset) == mark.sample


def _sample(file: BinaryIO, end: int) -> str:
    digest = hashlib.sha256()
    with open(file.fileno(), "rb", buffering=0, closefd=False) as raw:
        resting = raw.tell()
        for step in range(_SAMPLES + 1):
            raw.seek(max(end - _SAMPLE_SIZE, 0) * step // _SAMPLES)
            digest.update(raw.read(min(_SAMPLE_SIZE, end)))
        raw.seek(resting)
    return digest.hexdigest()

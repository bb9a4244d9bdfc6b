"""`heartbeat --hook`: turns the rules' new findings into clips, within five seconds, and at once if nothing changed."""

import os
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from hubtool import __version__
from hubtool.hooks.notice import CLIPS
from hubtool.hub.location import Hub
from hubtool.storage import load_record, save_record
from hubtool.store.ledger import ledger_file

# Seconds from the start. The rest of the five is for Python to start and end.
_RULES_END = 2.8
_LAST_WRITE_START = 3.8
_END = 4.2


class _Progress(Struct):
    """How far the rules have got with the hub as it now is."""

    stamp: str = ""
    is_complete: bool = False
    done: list[str] = []
    slow: list[str] = []  # rules that ran out of time, which therefore go last
    clipped: set[str] = set()  # spares opening the ledger, which has the last word


def run_hook(find: Callable[[], Hub], *, dry_run: bool = False) -> str:
    """Returns the diff of a dry run. What there was no time for is taken up by the next call."""
    started = time.monotonic()
    found: list[tuple[Hub, str]] = []
    # A hub on a network drive that has gone away blocks whoever looks at it.
    looker = threading.Thread(target=_look, args=(find, found), daemon=True)
    looker.start()
    looker.join(_RULES_END)
    if not found:
        return ""
    hub, stamp = found[0]
    progress = load_record(_file(hub), _Progress) or _Progress()
    if progress.stamp != stamp:
        progress = _Progress(stamp, slow=progress.slow, clipped=progress.clipped)
    return "" if progress.is_complete else _check_and_clip(hub, progress, started, dry_run)


def _check_and_clip(hub: Hub, progress: _Progress, started: float, dry_run: bool) -> str:
    from hubtool.recall.deadline import Worker
    from hubtool.upkeep.clips import clip_key, is_clipped, verdicts, write_clips

    with Worker(partial(verdicts, hub, progress.done, progress.slow)) as worker:
        results = list(worker.results(started + _RULES_END))
    latest = {verdict.rule: verdict for verdict in results if verdict}
    findings = [finding for verdict in latest.values() for finding in verdict.findings if is_clipped(finding)]
    diff = ""
    if new := [finding for finding in findings if clip_key(finding) not in progress.clipped]:
        with Worker(partial(write_clips, hub, new, started + _LAST_WRITE_START, dry_run)) as writer:
            if (written := next(writer.results(started + _END), None)) is None:
                return ""
        diff = written
    if not dry_run:
        cut_short = [rule for rule, verdict in latest.items() if verdict.outcome == "out of time"]
        # A rule that had all the time to itself will do no better until the hub changes.
        progress.done += [rule for rule in latest if rule not in cut_short or len(latest) == 1]
        progress.slow = [rule for rule in progress.slow if rule not in latest] + cut_short
        progress.is_complete = None in results
        progress.clipped.update(map(clip_key, new))
        save_record(_file(hub), progress, durable=False)
    return diff


def _look(find: Callable[[], Hub], found: list[tuple[Hub, str]]) -> None:
    with suppress(Exception):  # a hook has no one to tell; the next session's start does that
        hub = find()
        own = {str(hub.root / CLIPS), str(hub.root / ledger_file(hub.writer))}
        files = zlib.crc32(ascii(sorted(_files(str(hub.root), own))).encode())
        found.append((hub, f"{__version__} {hub.context.today} {files}"))


def _files(folder: str, ignored: set[str]) -> Iterator[tuple[str, int, int, int]]:
    """Every file that the rules read, but for what this hook itself writes and what editors keep in hidden folders."""
    for entry in os.scandir(folder):
        if entry.path in ignored or entry.name in (".git", "node_modules", ".gitattributes"):
            continue
        with suppress(OSError):
            if not entry.is_dir(follow_symlinks=False):
                status = entry.stat()
                yield entry.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            elif (entry.name == ".hubtool" or entry.name[0] != ".") and not os.path.lexists(f"{entry.path}/.git"):
                yield from _files(entry.path, ignored)


def _file(hub: Hub) -> Path:
    return hub.cache_dir / "hook.json"

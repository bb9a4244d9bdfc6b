"""Spreads long work over the machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")
R = TypeVar("R")

_MOST_PROCESSES = 8
_job: dict[str, Any] = {}  # in a worker


def spread(work: Callable[[T], R], tasks: Sequence[T], result: type[R] | None = None, *, is_much: bool) -> Iterator[R]:
    """Like `map`. Processes take time to start, so they are used only where there `is_much` to do.

    Records full of times come back several times faster as JSON than pickled, for which their type must be given.
    """
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    if processes < 2 or not is_much:
        yield from map(work, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    start = get_context("fork" if sys.platform == "linux" else "spawn")  # a fork server leaves folders behind
    with ProcessPoolExecutor(processes, start, initializer=_start_worker, initargs=(work, tasks)) as pool:
        chunk = max(1, len(tasks) // (processes * 32))
        for done in pool.map(partial(_do, as_json=result is not None), range(len(tasks)), chunksize=chunk):
            yield msgspec.json.decode(done, type=result) if result else done


def _do(place: int, *, as_json: bool) -> Any:
    done = _job["work"](_job["tasks"][place])
    return msgspec.json.encode(done) if as_json else done


def _start_worker(work: Callable[[T], R], tasks: Sequence[T]) -> None:
    """A forked worker has the tasks already, so only their numbers are sent to it."""
    _job.update(work=work, tasks=tasks)
    _end_with_parent()


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for work for ever."""
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()

"""Spreads long work over the machine's cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_PROCESSES = 8


def spread(work: Callable[[T], R], tasks: Sequence[T], *, is_much: bool) -> Iterator[R]:
    """Like `map`. Processes take time to start, so they are used only where there `is_much` to do."""
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES)
    if processes < 2 or not is_much:
        yield from map(work, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(processes, initializer=_end_with_parent) as pool:
        yield from pool.map(work, tasks, chunksize=max(1, len(tasks) // (processes * 32)))


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for work for ever."""
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()

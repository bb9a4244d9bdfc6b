"""Work that can be given up on. It runs in a process of its own, since a runaway regex would freeze any thread."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Generic, Self, TypeVar

T = TypeVar("T")

_LONGEST_LIFE = 10  # seconds, should its parent be killed first


class Worker(Generic[T]):
    """Runs `work` and hands over what it yields. Leaving the block ends it, and any program that it started."""

    def __init__(self, work: Callable[[], Iterable[T]]) -> None:
        self._results, self._sender = multiprocessing.Pipe(duplex=False)
        self._process = multiprocessing.Process(target=_run, args=(work, self._sender))

    def __enter__(self) -> Self:
        self._process.start()
        self._sender.close()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        if sys.platform != "win32" and self._process.pid:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()
        self._results.close()

    def results(self, deadline: float) -> Iterator[T]:
        """Until the work ends or fails, or `time.monotonic()` reaches the deadline."""
        with suppress(EOFError, OSError):
            while self._results.poll(max(0, deadline - time.monotonic())):
                yield self._results.recv()


def _run(work: Callable[[], Iterable[T]], sender: Connection) -> None:
    if sys.platform != "win32":
        os.setpgid(0, 0)
    # Whoever called the hook waits for its pipes to close, and takes what comes through them for its answer.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    faulthandler.dump_traceback_later(_LONGEST_LIFE, exit=True, file=nowhere)
    for result in work():
        sender.send(result)
    sender.close()

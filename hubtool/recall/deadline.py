"""Work that can be given up on. It runs in a process of its own, since a runaway regex would freeze any thread."""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, Self, TypeVar

T = TypeVar("T")

_LONGEST_LIFE = 10  # seconds, should its parent be killed first


class Worker(Generic[T]):
    """Runs `work` and hands over what it yields. Leaving the block ends it, and any program that it started.

    It is a new Python that imports only from where this one does. Those that `multiprocessing` starts look in the
    current folder first, and leave folders behind when they are killed.
    """

    def __init__(self, work: Callable[[], Iterable[T]]) -> None:
        self._work = pickle.dumps(work)
        self._results: SimpleQueue[list[T]] = SimpleQueue()  # an empty one is the end

    def __enter__(self) -> Self:
        path = os.pathsep.join(filter(os.path.isabs, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # whoever called the hook waits for its pipes to close
            env={"PYTHONSAFEPATH": "hubtool", **os.environ, "PYTHONPATH": path},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=self._converse, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def results(self, deadline: float) -> Iterator[T]:
        """Until the work ends or fails, or `time.monotonic()` reaches the deadline."""
        with suppress(Empty):
            while result := self._results.get(timeout=max(0, deadline - time.monotonic())):
                yield from result

    def _converse(self) -> None:
        asking, answers = self._process.stdin, self._process.stdout
        assert asking and answers
        with suppress(OSError, EOFError, pickle.UnpicklingError), answers:
            with asking:
                asking.write(self._work)
            while True:
                self._results.put([pickle.load(answers)])
        self._results.put([])


def _serve() -> None:
    gc.disable()  # its life is short
    faulthandler.dump_traceback_later(_LONGEST_LIFE, exit=True)
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # what the work prints is no answer
        for result in pickle.load(sys.stdin.buffer)():
            pickle.dump(result, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()

"""Times commands in a scratch HOME."""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench.generate import NOW
from hubtool.agents.discover import find_logs

HUBTOOL = Path(sys.executable).with_name("hubtool")

_JSON_LOOP = """
import json, sys
for path in sys.stdin.read().splitlines():
    with open(path, "rb") as file:
        for line in file:
            try:
                json.loads(line)
            except ValueError:
                pass
"""
# A child's peak memory starts at its parent's, so a small process stands between the benchmark and the command.
_METER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float  # wall time
    megabytes: float  # the peak of the largest process


class Machine:
    """A scratch HOME with a hub in it."""

    def __init__(self, home: Path, logs: Path) -> None:
        self.hub, self.logs = home / "hub", logs
        self.hub.mkdir(parents=True)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "TZ": "UTC", "HUBTOOL_NOW": NOW.isoformat()}
        self.env |= {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        self.env |= {"JARVIS_HUB": str(self.hub), "JARVIS_CONSOLIDATION_SCOPE": str(logs)}

    def run(self, *command: str | Path, stdin: str = "") -> Cost:
        metered = [sys.executable, "-c", _METER, *map(str, command)]
        done = subprocess.run(metered, input=stdin, text=True, capture_output=True, env=self.env, cwd=self.hub)
        if done.returncode:
            sys.exit(f"{command} failed: {done.stderr}")
        return Cost(*map(float, done.stdout.split()))

    def hubtool(self, *arguments: str, stdin: str = "") -> Cost:
        return self.run(HUBTOOL, *arguments, stdin=stdin)

    def json_loop(self) -> Cost:
        paths = "\n".join(file.path for file in find_logs([str(self.logs)]))
        return self.run(sys.executable, "-c", _JSON_LOOP, stdin=paths)

    def against_bare_python(self, *command: str | Path, stdin: Callable[[], str] = str) -> float:
        return ratio(lambda: self.run(*command, stdin=stdin()), lambda: self.run(sys.executable, "-c", "pass"))


def ratio(work: Callable[[], Cost], baseline: Callable[[], Cost], runs: int = 7) -> float:
    """Of the median times of alternating runs, after a pair that warms the caches."""
    pairs = [(work().seconds, baseline().seconds) for _ in range(runs + 1)][1:]
    measured, base = map(statistics.median, zip(*pairs, strict=True))
    return float(measured / base)

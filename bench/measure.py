"""Times commands in a scratch HOME."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from bench.generate import NOW

_JSON_LOOP = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*/*.jsonl"):
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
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
        self.env |= {"JARVIS_HUB": str(self.hub), "JARVIS_CONSOLIDATION_SCOPE": str(logs)}

    def run(self, *command: str | Path, stdin: str = "") -> Cost:
        metered = [sys.executable, "-c", _METER, *map(str, command)]
        done = subprocess.run(metered, input=stdin, text=True, capture_output=True, env=self.env, cwd=self.hub)
        if done.returncode:
            sys.exit(f"{command} failed: {done.stderr}")
        return Cost(*map(float, done.stdout.split()))

    def hubtool(self, *arguments: str, stdin: str = "") -> Cost:
        return self.run(Path(sys.executable).with_name("hubtool"), *arguments, stdin=stdin)

    def json_loop(self) -> Cost:
        return self.run(sys.executable, "-c", _JSON_LOOP, self.logs)

    def against_bare_python(self, *command: str | Path, stdin: str = "") -> float:
        """The median ratio of alternating runs, after one that warms the caches."""
        self.run(*command, stdin=stdin)
        time.sleep(0.1)
        pairs = [(self.run(*command, stdin=stdin), self.run(sys.executable, "-c", "pass")) for _ in range(9)]
        return statistics.median(cost.seconds for cost, _ in pairs) / statistics.median(b.seconds for _, b in pairs)

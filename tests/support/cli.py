"""Runs hubtool's command line, and git, on a test's scratch files."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass

from click.testing import CliRunner

from hubtool.cli import run

NOW = "2026-03-10T18:00:00+00:00"  # a Tuesday


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Cli:
    def __init__(self, hub, logs, monkeypatch):
        self.hub, self.logs, self._monkeypatch = hub, logs, monkeypatch

    def __call__(self, *arguments, code=0, stdin=None):
        """Run a command in this process, and assert its exit code unless `code` is None."""
        with CliRunner().isolation(input=stdin) as (out, err, _):
            found = run([str(argument) for argument in arguments])
            sys.stdout.flush()
            result = Result(found, out.getvalue().decode(), err.getvalue().decode())
        assert code is None or result.code == code, result
        return result

    def spawn(self, *arguments, code=0, **options):
        """Run a command in a process of its own."""
        command = [sys.executable, "-m", "hubtool", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
        assert code is None or done.returncode == code, done
        return Result(done.returncode, done.stdout, done.stderr)

    def on_hub(self, command, *arguments, **options):
        return self(command, "--hub", self.hub, *arguments, **options)

    def consolidate(self, *arguments, floor=0):
        """Consolidate the test's logs into its hub, by default with no floor, and return the JSON report."""
        floor_flag = () if floor is None else ("--min-messages", floor)
        return self.on_hub("consolidate", "--logs", self.logs.root, "--json", *floor_flag, *arguments).json

    def set_clock(self, now, zone=None):
        self._monkeypatch.setenv("HUBTOOL_NOW", now)
        if zone:
            self._monkeypatch.setenv("TZ", zone)
            time.tzset()

    def read(self, name):
        return (self.hub / name).read_bytes().decode()

    def write(self, name, text):
        path = self.hub / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def configure(self, toml):
        self.write(".hubtool/config.toml", toml)


def tree(folder):
    """Every file under `folder`, outside `.git`, with its bytes."""
    paths = (
        path
        for path in sorted(folder.rglob("*"), key=lambda path: path.parts)
        if path.is_file() and ".git" not in path.parts
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def git(folder, *arguments, check=True, **variables):
    done = subprocess.run(
        ["git", "-C", folder, *arguments], capture_output=True, encoding="utf-8", env=os.environ | variables
    )
    assert not check or done.returncode == 0, done
    return done

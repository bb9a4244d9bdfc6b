"""No test here can reach a real scheduler: stand-ins come first on PATH."""

import os
import sys
from pathlib import Path

import pytest


class Schedulers:
    def __init__(self, folder):
        self.folder, self.crontab = folder, folder / "table"
        folder.mkdir()
        for name in ("crontab", "systemctl", "launchctl", "schtasks"):
            (folder / name).write_bytes(Path(__file__).with_name("stand_in.sh").read_bytes())
            (folder / name).chmod(0o755)

    def refuse(self, name, arguments="*"):
        """The program fails whenever its arguments match this shell pattern."""
        (self.folder / f"{name}.refuses").write_text(arguments)

    @property
    def running(self):
        """The programs that have a job of hubtool's."""
        has_line = self.crontab.exists() and b"# hubtool" in self.crontab.read_bytes()
        return sorted([path.stem for path in self.folder.glob("*.on")] + ["crontab"] * has_line)


@pytest.fixture(autouse=True)
def schedulers(home, tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("the stand-in schedulers are shell scripts")
    stand_ins = Schedulers(tmp_path / "schedulers")
    monkeypatch.setenv("PATH", f"{stand_ins.folder}{os.pathsep}{os.environ['PATH']}")
    return stand_ins


@pytest.fixture
def settings(home):
    """The user's Claude Code settings file, not yet written."""
    (home / ".claude").mkdir(exist_ok=True)
    return home / ".claude" / "settings.json"


@pytest.fixture
def init(cli, logs):
    """Runs `init` on the test's hub, with one decision in yesterday's log."""
    logs.session("2026-03-09T10:00").say("Let's use SQLite instead of Postgres because we have one writer.").reply(
        "OK."
    )
    return lambda *flags, **options: cli.on_hub("init", "--logs", logs.root, *flags, **options)

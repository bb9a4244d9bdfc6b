"""Fixtures for every test. Each test runs in a scratch HOME, and fails if it reaches for the real one's logs."""

import os
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.cli import NOW, Cli
from tests.support.logs import Logs

SHARED = Path(__file__).resolve().parents[2] / "shared"
AGENTS = (".claude", ".codex", ".copilot", ".cursor", ".local/share/opencode", ".config/opencode")
FORBIDDEN = tuple(str(Path.home() / name) for name in (*AGENTS, "jarvis-hub", ".jarvis-hub-path"))
INHERITED = (
    "JARVIS_",
    "CLAUDE",
    "CODEX_",
    "COPILOT_",
    "CURSOR_",
    "OPENCODE_",
    "ANTHROPIC_",
    "OPENAI_",
    "HUBTOOL_",
    "XDG_",
    "GIT_",
    "NO_COLOR",
)

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def _refuse_real_home(event, arguments):
    if event in ("open", "os.scandir", "os.listdir") and str(arguments[0]).startswith(FORBIDDEN):
        pytest.fail(f"a test reached for {arguments[0]}")


sys.addaudithook(_refuse_real_home)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch HOME, a fixed clock in UTC, a git identity, and no `claude` on PATH."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    searched = [str(Path(sys.executable).parent), *os.environ["PATH"].split(os.pathsep)]
    variables = {
        "HOME": folder,
        "USERPROFILE": folder,
        "LOCALAPPDATA": folder / "AppData",
        "PATH": os.pathsep.join(_without_claude(entry, tmp_path / "bin") for entry in searched),
        "TZ": "UTC",
        "HUBTOOL_NOW": NOW,
        "HUBTOOL_DEBUG": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    monkeypatch.chdir(folder)
    if hasattr(time, "tzset"):
        time.tzset()
    return folder


def _without_claude(entry, stand_in):
    """The PATH entry; or, if it holds a `claude`, a folder of links to the few other programs that tests run."""
    if not os.path.lexists(Path(entry, "claude")):
        return entry
    stand_in.mkdir(exist_ok=True)
    for name in ("git", "sh", "bash", "env", "make", "systemd-analyze"):
        if Path(entry, name).exists() and not (stand_in / name).exists():
            (stand_in / name).symlink_to(Path(entry, name))
    return str(stand_in)


@pytest.fixture
def hub(tmp_path):
    """An empty hub folder."""
    folder = tmp_path / "hub"
    folder.mkdir()
    return folder


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path / "projects")


@pytest.fixture
def cli(hub, logs, monkeypatch):
    return Cli(hub, logs, monkeypatch)


@pytest.fixture
def shared():
    """The sample logs, which are not part of the project."""
    if not (SHARED / "log-cases").is_dir():
        pytest.skip("the sample logs are not beside this checkout")
    return SHARED

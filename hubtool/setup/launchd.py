"""The job as a launch agent on macOS."""

import os
import plistlib
import sys
from pathlib import Path
from xml.parsers.expat import ExpatError

from hubtool.context import Context
from hubtool.setup.changes import Change, ask_program, file_change, program_change, run_program
from hubtool.setup.job import EVERY_MINUTES, Installed, Job
from hubtool.storage import read_optional

_LABEL = "local.hubtool.tick"
_DOMAIN = "gui/0" if sys.platform == "win32" else f"gui/{os.getuid()}"
_SERVICE = f"{_DOMAIN}/{_LABEL}"


def render(job: Job, context: Context) -> str:
    return _plist(job).decode().rstrip()


def install(job: Job, context: Context) -> list[Change]:
    run_program(["launchctl", "version"])
    path, is_loaded = _path(context), _is_loaded()
    files = file_change(path, _plist(job))
    if is_loaded and not files:
        return []
    unload = [program_change("launchctl", "bootout", _SERVICE, may_fail=True)] if is_loaded else []
    return [*unload, *files, program_change("launchctl", "bootstrap", _DOMAIN, str(path))]


def remove(context: Context) -> list[Change]:
    files = file_change(_path(context), None)
    return [program_change("launchctl", "bootout", _SERVICE, may_fail=True), *files] if files else []


def installed(context: Context) -> Installed | None:
    if (content := read_optional(_path(context))) is None:
        return None
    try:
        command = list(map(str, plistlib.loads(content)["ProgramArguments"]))
    except (ValueError, ExpatError, KeyError, TypeError):
        command = []
    return Installed(command, _is_loaded())


def _is_loaded() -> bool:
    return ask_program(["launchctl", "print", _SERVICE]) is not None


def _path(context: Context) -> Path:
    return context.home / "Library" / "LaunchAgents" / f"{_LABEL}.plist"


def _plist(job: Job) -> bytes:
    agent = {
        "Label": _LABEL,
        "ProgramArguments": job.command,
        "EnvironmentVariables": job.variables,
        "StartInterval": EVERY_MINUTES * 60,
        "RunAtLoad": True,
        "ProcessType": "Background",
    }
    return plistlib.dumps(agent, sort_keys=False)

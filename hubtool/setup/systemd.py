"""The job as a service and a timer of the user's systemd."""

import re
import shlex
from pathlib import Path

from hubtool.context import Context
from hubtool.setup.changes import Change, ask_program, file_change, program_change, run_program
from hubtool.setup.job import EVERY_MINUTES, LONGEST_MINUTES, Installed, Job
from hubtool.storage import read_optional

_SERVICE, _TIMER = "hubtool.service", "hubtool.timer"
_SYSTEMCTL = ("systemctl", "--user")
_PROBE = (*_SYSTEMCTL, "show-environment")
_ENV = "/usr/bin/env"


def is_running() -> bool:
    """False in most containers, and in WSL without systemd."""
    return ask_program(_PROBE) is not None


def render(job: Job, context: Context) -> str:
    return "\n".join(f"# {_folder(context) / name}\n{unit}" for name, unit in _units(job).items()).rstrip()


def install(job: Job, context: Context) -> list[Change]:
    run_program(_PROBE)
    units = _units(job).items()
    files = [change for name, unit in units for change in file_change(_folder(context) / name, unit.encode())]
    if not files and _is_active():
        return []
    return [
        *files,
        program_change(*_SYSTEMCTL, "daemon-reload"),
        program_change(*_SYSTEMCTL, "enable", "--now", _TIMER),
    ]


def remove(context: Context) -> list[Change]:
    files = [change for name in (_SERVICE, _TIMER) for change in file_change(_folder(context) / name, None)]
    if not files:
        return []
    stop = program_change(*_SYSTEMCTL, "disable", "--now", _TIMER, may_fail=True)
    return [stop, *files, program_change(*_SYSTEMCTL, "daemon-reload", may_fail=True)]


def installed(context: Context) -> Installed | None:
    if (service := read_optional(_folder(context) / _SERVICE)) is None:
        return None
    start = re.search(r"^ExecStart=(.*)", service.decode(errors="replace"), re.MULTILINE)
    try:
        words = shlex.split(start[1].replace("%%", "%").replace("$$", "$")) if start else []
    except ValueError:
        words = []
    return Installed([word for word in words if word != _ENV], _is_active())


def _is_active() -> bool:
    return all(ask_program([*_SYSTEMCTL, question, _TIMER]) is not None for question in ("is-enabled", "is-active"))


def _folder(context: Context) -> Path:
    return Path(context.env.get("XDG_CONFIG_HOME") or context.home / ".config", "systemd", "user")


def _units(job: Job) -> dict[str, str]:
    # systemd takes these characters in an argument, but not in the program's own path.
    command = [_ENV, *job.command] if re.search(r"""["'\\$]""", job.command[0]) else job.command
    service = [
        "[Unit]",
        "Description=Keep the hubtool memory hub up to date",
        "",
        "[Service]",
        "Type=oneshot",
        *(f"Environment={_quote(f'{name}={value}')}" for name, value in job.variables.items()),
        "ExecStart=" + " ".join(_quote(word.replace("$", "$$")) for word in command),
        f"TimeoutStartSec={LONGEST_MINUTES}min",
        "Nice=10",
    ]
    timer = [
        "[Unit]",
        f"Description=Run hubtool tick every {EVERY_MINUTES} minutes",
        "",
        "[Timer]",
        f"OnCalendar=*:0/{EVERY_MINUTES}",
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
    ]
    return {_SERVICE: "\n".join(service) + "\n", _TIMER: "\n".join(timer) + "\n"}


def _quote(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.:=-]+", word) else f'"{escaped}"'

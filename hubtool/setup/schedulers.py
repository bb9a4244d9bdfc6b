"""The job that runs `hubtool tick`, in each scheduler's form. A user has one job."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import datetime
from html import escape, unescape
from importlib.resources import files as package_files
from itertools import dropwhile, filterfalse
from pathlib import Path
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from hubtool.agents.discover import log_variables
from hubtool.context import Context
from hubtool.environment import find_program
from hubtool.errors import HubtoolError
from hubtool.hub.git import NO_WINDOW
from hubtool.hub.location import Hub
from hubtool.machine_config import load_machine_config
from hubtool.setup.changes import Change, diff_of, file_change
from hubtool.setup.invocation import invocation, paths_after, serves
from hubtool.storage import load_record, read_optional, save_record, write_atomically

EVERY_MINUTES = 15
LONGEST_MINUTES = 60  # after which a scheduler that can do so ends a tick

# What decides where hubtool looks, and which day it is. A job is a plain file, so it never carries a key.
_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TZ")
_INSTALLED_AT = "job-installed.json"
_PROGRAM_SECONDS = 60

_CRON_ENDING = " >/dev/null 2>&1 # hubtool"  # a tick keeps its own log, and cron would mail each complaint
_LONGEST_FOR_CRON = 998  # bytes; some crons cut off the rest in silence
_NO_CRONTAB = re.compile(r"no crontab|no such file|^$", re.IGNORECASE)
_SERVICE, _TIMER = "hubtool.service", "hubtool.timer"
_SYSTEMCTL = ("systemctl", "--user")
_PROBE = (*_SYSTEMCTL, "show-environment")
_ENV = "/usr/bin/env"
_LABEL = "local.hubtool.tick"
_DOMAIN = "gui/0" if sys.platform == "win32" else f"gui/{os.getuid()}"
_LAUNCH_AGENT = f"{_DOMAIN}/{_LABEL}"
_TASK_NAME = "hubtool"
_GIVEN_BY_WINDOWS = ("HOME", "PATH")


class Job(NamedTuple):
    command: list[str]
    variables: dict[str, str]


class Installed(NamedTuple):
    command: list[str]
    is_active: bool = True


class Scheduler(ABC):
    """`install` and `remove` only plan; they give no change when all is as it should be."""

    def __init__(self, context: Context) -> None:
        self.context = context

    @abstractmethod
    def render(self, job: Job) -> str: ...
    @abstractmethod
    def install(self, job: Job) -> list[Change]: ...
    @abstractmethod
    def remove(self) -> list[Change]: ...
    @abstractmethod
    def installed(self) -> Installed | None: ...


class Cron(Scheduler):
    """One line of the user's crontab."""

    def render(self, job: Job) -> str:
        return f"*/{EVERY_MINUTES} * * * * {self._command(job)}"

    def install(self, job: Job) -> list[Change]:
        if len(os.fsencode(self._command(job))) > _LONGEST_FOR_CRON:
            raise HubtoolError("The job is too long for cron. Name fewer --logs folders, or use another scheduler.")
        lines, line = self._read().splitlines(), os.fsencode(self.render(job))
        if list(filter(self._is_ours, lines)) == [line]:
            return []
        return [self._replace_ours([line])]

    def remove(self) -> list[Change]:
        has_job = find_program("crontab") and any(map(self._is_ours, self._read().splitlines()))
        return [self._replace_ours([])] if has_job else []

    def installed(self) -> Installed | None:
        try:
            line = next(filter(self._is_ours, self._read().splitlines()), None)
        except _ProgramError:
            return None
        if line is None:
            return None
        words = _words(os.fsdecode(line).rstrip().removesuffix(_CRON_ENDING))
        command = list(dropwhile(lambda word: not word.startswith("/"), words))  # past the times and the variables
        return Installed(command, is_active=not line.lstrip().startswith(b"#"))

    def _command(self, job: Job) -> str:
        settings = [f"{name}={self._quote(value)}" for name, value in job.variables.items()]
        return " ".join([*settings, *map(self._quote, job.command)]) + _CRON_ENDING

    def _quote(self, word: str) -> str:
        """cron reads `%` as a line break, and some crons halve `\\\\`. This means the same to cron and to a shell."""
        pieces = re.findall(r"%|[^%\\]*\\|[^%\\]+", word)
        return "".join(r"\%" if piece == "%" else shlex.quote(piece) for piece in pieces)

    def _is_ours(self, line: bytes) -> bool:
        return line.rstrip().endswith(b"# hubtool") and b"hubtool tick" in line

    def _read(self) -> bytes:
        """A crontab that cannot be read is an error, never an empty one to write over."""
        try:
            return _run_program(["crontab", "-l"])
        except _ProgramError as error:
            if error.complaint is None or not _NO_CRONTAB.search(error.complaint):
                raise
        return b""

    def _replace_ours(self, ours: list[bytes]) -> Change:
        def edited(table: bytes) -> bytes:
            lines = table.removesuffix(b"\n").split(b"\n") if table else []
            return b"".join(line + b"\n" for line in (*filterfalse(self._is_ours, lines), *ours))

        diff = diff_of(table := self._read(), edited(table))
        return Change("edit your crontab", diff, lambda: _run_program(["crontab", "-"], edited(self._read())))


class Systemd(Scheduler):
    """A service and a timer of the user's systemd."""

    def render(self, job: Job) -> str:
        return "\n".join(f"# {self._folder() / name}\n{unit}" for name, unit in self._units(job).items()).rstrip()

    def install(self, job: Job) -> list[Change]:
        _run_program(_PROBE)
        units = self._units(job).items()
        files = [change for name, unit in units for change in file_change(self._folder() / name, unit.encode())]
        if not files and self._is_active():
            return []
        return [
            *files,
            _program_change(*_SYSTEMCTL, "daemon-reload"),
            _program_change(*_SYSTEMCTL, "enable", "--now", _TIMER),
        ]

    def remove(self) -> list[Change]:
        files = [change for name in (_SERVICE, _TIMER) for change in file_change(self._folder() / name, None)]
        if not files:
            return []
        stop = _program_change(*_SYSTEMCTL, "disable", "--now", _TIMER, may_fail=True)
        return [stop, *files, _program_change(*_SYSTEMCTL, "daemon-reload", may_fail=True)]

    def installed(self) -> Installed | None:
        if (service := read_optional(self._folder() / _SERVICE)) is None:
            return None
        start = re.search(r"^ExecStart=(.*)", service.decode(errors="replace"), re.MULTILINE)
        words = _words(start[1].replace("%%", "%").replace("$$", "$")) if start else []
        return Installed([word for word in words if word != _ENV], self._is_active())

    def _is_active(self) -> bool:
        return all(
            _ask_program([*_SYSTEMCTL, question, _TIMER]) is not None for question in ("is-enabled", "is-active")
        )

    def _folder(self) -> Path:
        return Path(self.context.env.get("XDG_CONFIG_HOME") or self.context.home / ".config", "systemd", "user")

    def _units(self, job: Job) -> dict[str, str]:
        # systemd takes these characters in an argument, but not in the program's own path.
        command = [_ENV, *job.command] if re.search(r"""["'\\$]""", job.command[0]) else job.command
        service = [
            "[Unit]",
            "Description=Keep the hubtool memory hub up to date",
            "",
            "[Service]",
            "Type=oneshot",
            *(f"Environment={self._quote(f'{name}={value}')}" for name, value in job.variables.items()),
            "ExecStart=" + " ".join(self._quote(word.replace("$", "$$")) for word in command),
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

    def _quote(self, word: str) -> str:
        escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
        return escaped if re.fullmatch(r"[\w/.:=-]+", word) else f'"{escaped}"'


class Launchd(Scheduler):
    """A launch agent on macOS."""

    def render(self, job: Job) -> str:
        return self._plist(job).decode().rstrip()

    def install(self, job: Job) -> list[Change]:
        _run_program(["launchctl", "version"])
        path, is_loaded = self._path(), self._is_loaded()
        files = file_change(path, self._plist(job))
        if is_loaded and not files:
            return []
        unload = [_program_change("launchctl", "bootout", _LAUNCH_AGENT, may_fail=True)] if is_loaded else []
        return [*unload, *files, _program_change("launchctl", "bootstrap", _DOMAIN, str(path))]

    def remove(self) -> list[Change]:
        files = file_change(self._path(), None)
        return [_program_change("launchctl", "bootout", _LAUNCH_AGENT, may_fail=True), *files] if files else []

    def installed(self) -> Installed | None:
        if (content := read_optional(self._path())) is None:
            return None
        try:
            command = list(map(str, plistlib.loads(content)["ProgramArguments"]))
        except (ValueError, ExpatError, KeyError, TypeError):
            command = []
        return Installed(command, self._is_loaded())

    def _is_loaded(self) -> bool:
        return _ask_program(["launchctl", "print", _LAUNCH_AGENT]) is not None

    def _path(self) -> Path:
        return self.context.home / "Library" / "LaunchAgents" / f"{_LABEL}.plist"

    def _plist(self, job: Job) -> bytes:
        agent = {
            "Label": _LABEL,
            "ProgramArguments": job.command,
            "EnvironmentVariables": job.variables,
            "StartInterval": EVERY_MINUTES * 60,
            "RunAtLoad": True,
            "ProcessType": "Background",
        }
        return plistlib.dumps(agent, sort_keys=False)


class Windows(Scheduler):
    """A task of the Task Scheduler."""

    def render(self, job: Job) -> str:
        python = Path(job.command[0])
        windowless = python.with_name("pythonw.exe")
        # A task has no variables of its own, so the tick sets them.
        settings = [f"--env={name}={value}" for name, value in job.variables.items() if name not in _GIVEN_BY_WINDOWS]
        program = subprocess.list2cmdline([windowless if windowless.exists() else python])
        arguments = subprocess.list2cmdline([*job.command[1:], *settings])
        for name in re.findall(r"%(\w+)(?=%)", f"{program} {arguments}"):
            if name.upper() in self.context.env:
                raise HubtoolError(f"The Task Scheduler would replace %{name}% in the job's paths. Rename that folder.")
        # With no XML declaration, the text is right in whichever encoding a shell saves it.
        task = package_files("hubtool.setup").joinpath("data/task.xml").read_text().rstrip()
        program, arguments = escape(program, quote=False), escape(arguments, quote=False)
        return task.format(every=EVERY_MINUTES, longest=LONGEST_MINUTES, program=program, arguments=arguments)

    def install(self, job: Job) -> list[Change]:
        task, before = self.render(job), self._saved()
        if task == before and self._is_registered():
            return []

        def register() -> None:
            write_atomically(self._path(), task.encode("utf-16"))
            try:
                _run_program(["schtasks", "/Create", "/F", "/TN", _TASK_NAME, "/XML", str(self._path())])
            except HubtoolError:
                self._path().unlink()
                raise

        return [Change(f"register the task {_TASK_NAME}", diff_of(before.encode(), task.encode()), register)]

    def remove(self) -> list[Change]:
        changes = [_program_change("schtasks", "/Delete", "/F", "/TN", _TASK_NAME)] if self._is_registered() else []
        if self._path().exists():
            changes.append(Change(f"delete {self._path()}", "", self._path().unlink))
        return changes

    def installed(self) -> Installed | None:
        """Read from the saved copy, since schtasks prints in the console's code page."""
        parts = re.findall(r"<(?:Command|Arguments)>(.*)</", self._saved())
        words = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', unescape(" ".join(parts)))]
        return Installed(words, self._is_registered()) if words else None

    def _is_registered(self) -> bool:
        return _ask_program(["schtasks", "/Query", "/TN", _TASK_NAME]) is not None

    def _path(self) -> Path:
        return self.context.config_dir / "task.xml"

    def _saved(self) -> str:
        return (read_optional(self._path()) or b"").decode("utf-16", "replace")


SCHEDULERS: dict[str, type[Scheduler]] = {"cron": Cron, "systemd": Systemd, "launchd": Launchd, "windows": Windows}


def job_for(hub: Hub, logs: Sequence[Path]) -> Job:
    env = hub.context.env
    variables = {"HOME": str(hub.context.home), "PATH": _search_path(hub.context)}
    for name in log_variables():
        if value := env.get(name, "").strip():
            variables[name] = str(Path(value).expanduser().absolute())
    variables |= {name: env[name] for name in _VARIABLES if env.get(name)}
    if modules := os.pathsep.join(filter(os.path.isabs, env.get("PYTHONPATH", "").split(os.pathsep))):
        variables["PYTHONPATH"] = modules
    job = Job(invocation(["tick"], hub, logs), variables)
    for word in (*job.command, *variables.values()):
        if any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in word):
            raise HubtoolError(f"A job cannot hold {word!r}: it has a control character or is not UTF-8. Rename it.")
    return job


def _search_path(context: Context) -> str:
    """Only the folders of the programs that a tick runs, so that the job is the same from any shell."""
    programs = ("git", load_machine_config(context).model.claude_command[0])
    found = (find_program(program, path=context.env.get("PATH")) for program in programs)
    folders = [str(Path(path).parent) for path in found if path]
    return os.pathsep.join(dict.fromkeys([*folders, *filter(os.path.isabs, os.defpath.split(os.pathsep))]))


def installed_jobs(context: Context) -> dict[str, Installed]:
    found = {name: scheduler(context).installed() for name, scheduler in SCHEDULERS.items()}
    return {name: job for name, job in found.items() if job}


def job_logs(hub: Hub) -> list[Path]:
    """The --logs that this hub's job was given, so that they need not be named again."""
    commands = (job.command for job in installed_jobs(hub.context).values() if serves(job.command, hub.root))
    return next(filter(None, (paths_after("--logs", command) for command in commands)), [])


def usual_scheduler(context: Context) -> str | None:
    """The one that has the job already, else the system's own."""
    if jobs := installed_jobs(context):
        return max(jobs, key=lambda name: jobs[name].is_active)
    if own := {"darwin": "launchd", "win32": "windows"}.get(sys.platform):
        return own
    if _ask_program(_PROBE) is not None:  # it fails in most containers, and in WSL without systemd
        return "systemd"
    return "cron" if find_program("crontab") else None


def install_job(name: str | None, job: Job, context: Context) -> list[Change]:
    """The job moves here from any other scheduler that has it."""
    if name is None:
        raise HubtoolError("This machine has neither cron nor a systemd user session. Install cron.")
    changes = SCHEDULERS[name](context).install(job)
    for other in installed_jobs(context).keys() - {name}:
        changes += SCHEDULERS[other](context).remove()
    if not changes:
        return []
    *first, last = changes

    def apply() -> None:
        last.apply()
        save_record(context.state_dir / _INSTALLED_AT, context.now, durable=False)

    return [*first, last._replace(apply=apply)]


def installed_at(context: Context) -> datetime | None:
    """What tells a new job from one that never runs."""
    return load_record(context.state_dir / _INSTALLED_AT, datetime)


def _words(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError:
        return []


def _program_change(*command: str, may_fail: bool = False) -> Change:
    run = _ask_program if may_fail else _run_program
    return Change(f"run `{' '.join(command)}`", "", lambda: run(command))


class _ProgramError(HubtoolError):
    """A scheduler's program is missing, or refused."""

    def __init__(self, message: str, complaint: str | None = None) -> None:
        super().__init__(message)
        self.complaint = complaint  # what it printed, if it ran


def _run_program(command: Sequence[str], stdin: bytes = b"") -> bytes:
    """What the program prints."""
    shown = " ".join(command)
    if not (program := find_program(command[0])):
        raise _ProgramError(f"{command[0]} is not on PATH. Install it, or use another scheduler.")
    try:
        done = subprocess.run(
            [program, *command[1:]], input=stdin, capture_output=True, timeout=_PROGRAM_SECONDS, creationflags=NO_WINDOW
        )
    except subprocess.TimeoutExpired:
        raise _ProgramError(f"`{shown}` did not answer. Try it by hand, or use another scheduler.") from None
    if done.returncode:
        complaint = (done.stderr or done.stdout).decode(errors="replace").strip()
        reason = complaint.rstrip(".") or f"exit code {done.returncode}"
        raise _ProgramError(f"`{shown}` failed: {reason}. Mend that, or use another scheduler.", complaint)
    return done.stdout


def _ask_program(command: Sequence[str]) -> bytes | None:
    """Like `_run_program`, but None when it is missing or fails."""
    try:
        return _run_program(command)
    except _ProgramError:
        return None

"""The job as a task of the Windows Task Scheduler."""

import re
import subprocess
from html import escape, unescape
from pathlib import Path

from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.setup.changes import Change, ask_program, diff_of, program_change, run_program
from hubtool.setup.job import EVERY_MINUTES, LONGEST_MINUTES, Installed, Job
from hubtool.storage import read_optional, write_atomically

_NAME = "hubtool"
_GIVEN_BY_WINDOWS = ("HOME", "PATH")
# With no declaration, the text is right in whichever encoding a shell saves it.
_TASK = """\
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>Runs hubtool tick, which keeps the memory hub up to date.</Description>
  </RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
      <Repetition>
        <Interval>PT{every}M</Interval>
      </Repetition>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT{longest}M</ExecutionTimeLimit>
  </Settings>
  <Actions>
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>"""


def render(job: Job, context: Context) -> str:
    python = Path(job.command[0])
    windowless = python.with_name("pythonw.exe")
    # A task has no variables of its own, so the tick sets them.
    settings = [f"--env={name}={value}" for name, value in job.variables.items() if name not in _GIVEN_BY_WINDOWS]
    program = subprocess.list2cmdline([windowless if windowless.exists() else python])
    arguments = subprocess.list2cmdline([*job.command[1:], *settings])
    for name in re.findall(r"%(\w+)(?=%)", f"{program} {arguments}"):
        if name.upper() in context.env:
            raise HubtoolError(f"The Task Scheduler would replace %{name}% in the job's paths. Rename that folder.")
    return _TASK.format(
        every=EVERY_MINUTES,
        longest=LONGEST_MINUTES,
        program=escape(program, quote=False),
        arguments=escape(arguments, quote=False),
    )


def install(job: Job, context: Context) -> list[Change]:
    task, before = render(job, context), _saved(context)
    if task == before and _is_registered():
        return []

    def register() -> None:
        write_atomically(_path(context), task.encode("utf-16"))
        try:
            run_program(["schtasks", "/Create", "/F", "/TN", _NAME, "/XML", str(_path(context))])
        except HubtoolError:
            _path(context).unlink()
            raise

    return [Change(f"register the task {_NAME}", diff_of(before.encode(), task.encode()), register)]


def remove(context: Context) -> list[Change]:
    changes = [program_change("schtasks", "/Delete", "/F", "/TN", _NAME)] if _is_registered() else []
    if _path(context).exists():
        changes.append(Change(f"delete {_path(context)}", "", _path(context).unlink))
    return changes


def installed(context: Context) -> Installed | None:
    """Read from the saved copy, since schtasks prints in the console's code page."""
    parts = re.findall(r"<(?:Command|Arguments)>(.*)</", _saved(context))
    words = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', unescape(" ".join(parts)))]
    return Installed(words, _is_registered()) if words else None


def _is_registered() -> bool:
    return ask_program(["schtasks", "/Query", "/TN", _NAME]) is not None


def _path(context: Context) -> Path:
    return context.config_dir / "task.xml"


def _saved(context: Context) -> str:
    return (read_optional(_path(context)) or b"").decode("utf-16", "replace")

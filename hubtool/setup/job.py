"""The scheduled job, and what each scheduler's module provides."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.machine_config import load_machine_config
from hubtool.setup.changes import Change
from hubtool.setup.invocation import invocation

EVERY_MINUTES = 15
LONGEST_MINUTES = 60  # after which a scheduler that can do so ends a tick

# What decides where hubtool looks, and which day it is. A job is a plain file, so it never carries a key.
_PATH_VARIABLES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "JARVIS_CONSOLIDATION_SCOPE")
_OTHER_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TZ", "PYTHONPATH")


class Job(NamedTuple):
    command: list[str]
    variables: dict[str, str]


class Installed(NamedTuple):
    command: list[str]
    is_active: bool = True


class Scheduler(Protocol):
    """`install` and `remove` only plan; they give no change when all is as it should be."""

    def render(self, job: Job, context: Context) -> str: ...
    def install(self, job: Job, context: Context) -> list[Change]: ...
    def remove(self, context: Context) -> list[Change]: ...
    def installed(self, context: Context) -> Installed | None: ...


def job_for(hub: Hub, logs: Sequence[Path]) -> Job:
    env = hub.context.env
    variables = {"HOME": str(hub.context.home), "PATH": _search_path(hub.context)}
    for name in _PATH_VARIABLES:
        if value := env.get(name, "").strip():
            variables[name] = str(Path(value).expanduser().absolute())
    variables |= {name: env[name] for name in _OTHER_VARIABLES if env.get(name)}
    job = Job(invocation(["tick"], hub, logs), variables)
    for word in (*job.command, *variables.values()):
        if any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in word):
            raise HubtoolError(f"A job cannot hold {word!r}: it has a control character or is not UTF-8. Rename it.")
    return job


def _search_path(context: Context) -> str:
    """Only the folders of the programs that a tick runs, so that the job is the same from any shell."""
    programs = ("git", load_machine_config(context).model.claude_command[0])
    found = (shutil.which(program, path=context.env.get("PATH")) for program in programs)
    folders = [str(Path(path).absolute().parent) for path in found if path]
    return os.pathsep.join(dict.fromkeys([*folders, *os.defpath.split(os.pathsep)]))

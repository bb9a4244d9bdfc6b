"""The job as one line of the user's crontab."""

import os
import re
import shlex
import shutil
from itertools import dropwhile

from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.setup.changes import Change, ProgramError, diff_of, run_program
from hubtool.setup.job import EVERY_MINUTES, Installed, Job

_ENDING = " >/dev/null 2>&1 # hubtool"  # a tick keeps its own log, and cron would mail each complaint
_LONGEST_COMMAND = 998  # bytes; some crons cut off the rest in silence
_NO_CRONTAB = re.compile(r"no crontab|no such file|^$", re.IGNORECASE)


def render(job: Job, context: Context) -> str:
    return f"*/{EVERY_MINUTES} * * * * {_command(job)}"


def install(job: Job, context: Context) -> list[Change]:
    if len(os.fsencode(_command(job))) > _LONGEST_COMMAND:
        raise HubtoolError("The job is too long for cron. Name fewer --logs folders, or use another scheduler.")
    lines, line = _read().splitlines(), os.fsencode(render(job, context))
    if list(filter(_is_ours, lines)) == [line]:
        return []
    return [_replace_ours([line])]


def remove(context: Context) -> list[Change]:
    has_job = shutil.which("crontab") and any(map(_is_ours, _read().splitlines()))
    return [_replace_ours([])] if has_job else []


def installed(context: Context) -> Installed | None:
    try:
        line = next(filter(_is_ours, _read().splitlines()), None)
    except ProgramError:
        return None
    if line is None:
        return None
    try:
        words = shlex.split(os.fsdecode(line).rstrip().removesuffix(_ENDING))
    except ValueError:
        words = []
    command = list(dropwhile(lambda word: not word.startswith("/"), words))  # past the times and the variables
    return Installed(command, is_active=not line.lstrip().startswith(b"#"))


def _command(job: Job) -> str:
    settings = [f"{name}={_quote(value)}" for name, value in job.variables.items()]
    return " ".join([*settings, *map(_quote, job.command)]) + _ENDING


def _quote(word: str) -> str:
    """cron reads `%` as a line break, and some crons halve `\\\\`. This form means the same to cron and to a shell."""
    pieces = re.findall(r"%|[^%\\]*\\|[^%\\]+", word)
    return "".join(r"\%" if piece == "%" else shlex.quote(piece) for piece in pieces)


def _is_ours(line: bytes) -> bool:
    return line.rstrip().endswith(b"# hubtool") and b"hubtool tick" in line


def _read() -> bytes:
    """A crontab that cannot be read is an error, never an empty one to write over."""
    try:
        return run_program(["crontab", "-l"])
    except ProgramError as error:
        if error.complaint is None or not _NO_CRONTAB.search(error.complaint):
            raise
    return b""


def _replace_ours(ours: list[bytes]) -> Change:
    def edited(table: bytes) -> bytes:
        others = [line for line in table.removesuffix(b"\n").split(b"\n") if not _is_ours(line)] if table else []
        return b"".join(line + b"\n" for line in others + ours)

    table = _read()
    return Change(
        "edit your crontab", diff_of(table, edited(table)), lambda: run_program(["crontab", "-"], edited(_read()))
    )

"""Checks what starts hubtool: git's hooks, Claude Code's hooks and the scheduled job."""

import shlex
import shutil
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from hubtool.hub.location import Hub, hub_location
from hubtool.setup.diagnosis import Check, when
from hubtool.setup.invocation import paths_after, serves
from hubtool.setup.job import EVERY_MINUTES, Installed
from hubtool.setup.schedulers import installed_at, usual_scheduler
from hubtool.sync import hooks
from hubtool.upkeep.tick import last_tick

_SILENT = timedelta(minutes=4 * EVERY_MINUTES)


def command_for(hub: Hub, words: str, logs: Sequence[Path] = ()) -> str:
    """A command to paste, in backticks, naming the hub if it would not be found."""
    flags = [] if _is_default(hub) else ["--hub", str(hub.root)]
    flags += [word for folder in logs for word in ("--logs", str(folder))]
    return f"`{' '.join(['hubtool', words, *map(shlex.quote, flags)])}`"


def git_hooks(hub: Hub) -> Check:
    name, status = "git hooks", hooks.status(hub)
    if not status.in_git:
        install_git = "" if shutil.which("git") else "Install git. "
        return Check(name, "warning", "the hub is not in git.", f"{install_git}Run {command_for(hub, 'init')}.")
    parts = {"the commit hook": status.commit_hook, "the merge driver": status.merge_driver}
    if missing := " and ".join(part for part, works in parts.items() if not works):
        return Check(name, "warning", f"missing or moved: {missing}.", f"Run {command_for(hub, 'hooks install')}.")
    return Check(name, "ok", "the commit hook and the merge driver")


def schedule(hub: Hub, jobs: Mapping[str, Installed], logs: Sequence[Path]) -> Check:
    name, last = "schedule", last_tick(hub)
    scheduler = usual_scheduler(hub.context)
    install = "Run " + command_for(hub, f"schedule {scheduler or 'cron'} --install", logs) + "."
    for kind, job in jobs.items():
        if fault := _fault_in(job.command, hub) or ("" if job.is_active else "is turned off"):
            return Check(name, "error", f"the {kind} job {fault}.", install)
    if len(jobs) > 1:
        return Check(name, "warning", f"{' and '.join(jobs)} both have the job.", install)
    if not jobs:
        ticked = f"; the last tick was at {when(last.at)}" if last else ""
        return Check(
            name, "warning", f"no job is installed{ticked}.", install if scheduler else f"Install cron. {install}"
        )
    [(kind, job)] = jobs.items()
    return _ticks(hub, kind, job, logs)


def _ticks(hub: Hub, kind: str, job: Installed, logs: Sequence[Path]) -> Check:
    name, last = "schedule", last_tick(hub)
    if last and last.error:
        fix = f"Mend that, then run {command_for(hub, 'tick', logs)}."
        return Check(name, "error", f"the tick at {when(last.at)} failed: {last.error}", fix)
    signs_of_life = [moment for moment in (last.at if last else None, installed_at(hub.context)) if moment]
    if signs_of_life and hub.context.now - max(signs_of_life) > _SILENT:
        silence = f"not run the job since {when(last.at)}" if last else "never run the job"
        fix = f"Unless the machine was asleep, see that {kind} is running, and try `{shlex.join(job.command)}`."
        return Check(name, "warning", f"{kind} has {silence}.", fix)
    return Check(name, "ok", f"{kind}; last tick {when(last.at)}" if last else f"{kind}; no tick yet")


def _fault_in(command: Sequence[str], hub: Hub) -> str:
    if not command:
        return "cannot be read"
    if not Path(command[0]).exists():
        return f"runs {command[0]}, which is gone"
    return "" if serves(command, hub.root) else f"serves another hub, {paths_after('--hub', command)[0]}"


def _is_default(hub: Hub) -> bool:
    return hub_location(hub.context, None)[0].resolve() == hub.root

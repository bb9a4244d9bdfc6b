"""The schedulers by name, and which of them this machine uses. A user has one job."""

import shutil
import sys
from datetime import datetime

from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.setup import cron, launchd, systemd, windows
from hubtool.setup.changes import Change
from hubtool.setup.job import Installed, Job, Scheduler
from hubtool.storage import load_record, save_record

SCHEDULERS: dict[str, Scheduler] = {"cron": cron, "systemd": systemd, "launchd": launchd, "windows": windows}

_INSTALLED_AT = "job-installed.json"


def installed_jobs(context: Context) -> dict[str, Installed]:
    found = {name: scheduler.installed(context) for name, scheduler in SCHEDULERS.items()}
    return {name: job for name, job in found.items() if job}


def usual_scheduler(context: Context) -> str | None:
    """The one that has the job already, else the system's own."""
    if jobs := installed_jobs(context):
        return max(jobs, key=lambda name: jobs[name].is_active)
    if own := {"darwin": "launchd", "win32": "windows"}.get(sys.platform):
        return own
    if systemd.is_running():
        return "systemd"
    return "cron" if shutil.which("crontab") else None


def install_job(name: str | None, job: Job, context: Context) -> list[Change]:
    """The job moves here from any other scheduler that has it."""
    if name is None:
        raise HubtoolError("This machine has neither cron nor a systemd user session. Install cron.")
    changes = SCHEDULERS[name].install(job, context)
    for other in installed_jobs(context).keys() - {name}:
        changes += SCHEDULERS[other].remove(context)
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

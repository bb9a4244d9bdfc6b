"""The schedulers by name, and which of them this machine uses. A user has one job."""

import shutil
import sys

from hubtool.context import Context
from hubtool.errors import HubtoolError
from hubtool.setup import cron, launchd, systemd, windows
from hubtool.setup.changes import Change
from hubtool.setup.job import Installed, Job, Scheduler

SCHEDULERS: dict[str, Scheduler] = {"cron": cron, "systemd": systemd, "launchd": launchd, "windows": windows}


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
    others = (other for other in installed_jobs(context) if other != name)
    return changes + [change for other in others for change in SCHEDULERS[other].remove(context)]

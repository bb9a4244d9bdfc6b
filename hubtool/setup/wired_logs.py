"""The --logs that an earlier `init` gave to the job or the hook, so that they need not be named again."""

from collections.abc import Mapping
from pathlib import Path

from hubtool.hub.location import Hub
from hubtool.setup import agent_hooks
from hubtool.setup.invocation import paths_after, serves
from hubtool.setup.job import Installed


def wired_logs(hub: Hub, jobs: Mapping[str, Installed]) -> list[Path]:
    commands = [job.command for job in jobs.values()]
    named = (paths_after("--logs", command) for command in commands if serves(command, hub.root))
    return next(filter(None, named), []) or agent_hooks.wired_logs(hub)

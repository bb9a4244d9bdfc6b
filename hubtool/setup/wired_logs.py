"""The --logs that an earlier `init` gave to the job or the hook, so that they need not be named again."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.setup.agent_hooks import hubtool_handlers, written_command
from hubtool.setup.claude_settings import read_settings, user_settings_path
from hubtool.setup.invocation import paths_after, serves
from hubtool.setup.job import Installed


def wired_logs(hub: Hub, jobs: Mapping[str, Installed]) -> list[Path]:
    commands = [job.command for job in jobs.values()]
    with suppress(HubtoolError, OSError):  # broken settings are reported where the hooks are
        settings = read_settings(user_settings_path(hub.context))
        commands += map(written_command, hubtool_handlers(settings, "SessionStart"))
    named = (paths_after("--logs", command) for command in commands if serves(command, hub.root))
    return next(filter(None, named), [])

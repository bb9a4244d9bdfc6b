"""Finds the command, and turns every failure into a message and an exit code."""

import os
from importlib import import_module

import click

from hubtool import __version__
from hubtool.errors import HubtoolError

# In the order of `--help`.
_TASKS = {
    "Every day": ("brief", "search", "why", "triage", "stats", "doctor"),
    "Set up": ("init", "uninstall", "schedule", "hooks"),
    "Change what is remembered": ("remember", "pin", "unpin", "forget", "restore", "resolve", "projects"),
    "Read the logs": ("consolidate", "undo", "turns", "digest"),
    "Check the hub": ("check", "rules"),
    "Run by other programs": ("hook", "tick", "heartbeat", "merge-driver", "mcp"),
}
# A module is imported only when one of its commands runs. Any other command is in the module of its name.
_MODULES = {
    "recall": ("brief", "why", "stats"),
    "setup": ("init", "uninstall", "doctor", "schedule", "hooks"),
    "memories": ("remember", "pin", "unpin", "forget", "restore"),
    "reading": ("consolidate", "undo", "turns"),
    "check": ("rules",),
    "triage": ("resolve",),
    "upkeep": ("heartbeat", "tick"),
    "programs": ("hook", "merge-driver", "mcp"),
}
COULD_NOT_RUN = 3
INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _TASKS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for task, names in _TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(12), _load(name).get_short_help_str(100)) for name in names])


def _load(name: str) -> click.Command:
    module = next((module for module, names in _MODULES.items() if name in names), name)
    defined = vars(import_module(f"hubtool.cli.{module}")).values()
    return next(each for each in defined if isinstance(each, click.Command) and each.name == name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="hubtool")
def cli() -> None:
    """Keep a markdown memory hub true to what you said in coding sessions.

    New here? Start with `hubtool init`.
    """


def outcome(arguments: list[str]) -> tuple[int, str]:
    """Run the command. Returns its exit code, and what to say of a failure."""
    try:
        return int(cli.main(arguments, prog_name="hubtool", standalone_mode=False, windows_expand_args=False) or 0), ""
    except click.exceptions.NoArgsIsHelpError as error:
        return error.exit_code, error.format_message()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "hubtool"
        return error.exit_code, f"error: {error.format_message()}\nSee `{command} --help`."
    except click.Abort:
        return INTERRUPTED, "Interrupted."
    except HubtoolError as error:
        return COULD_NOT_RUN, f"error: {error}"
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return COULD_NOT_RUN, f"error: {where}{error.strerror or error}. Mend that, then run the command again."
    except Exception as error:
        if os.environ.get("HUBTOOL_DEBUG"):
            raise
        return COULD_NOT_RUN, f"error: a bug in hubtool: {error!r}. Set HUBTOOL_DEBUG=1 for a traceback to report."

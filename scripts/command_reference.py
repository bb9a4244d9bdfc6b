"""Writes docs/commands.md from the commands' own help. With --check, it fails if that page is out of date."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from hubtool.cli.group import cli

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
OPENING = """\
# Commands

<!-- Written by `make docs`. Edit the commands' help, not this page. -->

| Exit code | Meaning |
|---|---|
| 0 | Done. A hook entry point always exits 0. |
| 1 | There are findings at error level. |
| 2 | Wrong usage. |
| 3 | It could not run. Standard error names the cause and the fix. |
| 130 | Interrupted. |

`--hub` and `--logs` name the hub and the logs; [Configuration](configuration.md) says where they are looked for
otherwise. `--json` prints JSON, and `--dry-run` prints the diff and writes nothing. Options follow the command's name.

| `hubtool …` | What it does, and its own options |
|---|---|
"""
SHARED = ("--hub", "--logs", "--json", "--dry-run")


def rows(context: click.Context) -> Iterator[str]:
    command = context.command
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if child := command.get_command(context, name):
                yield from rows(click.Context(child, context, name))
        return
    flags = (option for option in command.params if isinstance(option, click.Option))
    options = [record for option in flags if (record := option.get_help_record(context))]
    shared = [f"[{name}]" for name, _ in options if name.split()[0] in SHARED]
    own = [f"`{name}`: {text}" for name, text in options if name.split()[0] not in SHARED]
    usage = " ".join(
        [context.command_path.removeprefix("hubtool "), *command.collect_usage_pieces(context)[1:], *shared]
    )
    cells = (f"`{usage}`", "<br>".join([" ".join((command.help or "").replace("\b", "").split()), *own]))
    yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def main() -> None:
    top = click.Context(cli, info_name="hubtool", terminal_width=100, **cli.context_settings)
    page = OPENING + "".join(rows(top))
    if "--check" not in sys.argv:
        PAGE.write_text(page, encoding="utf-8", newline="\n")
    elif PAGE.read_text(encoding="utf-8") != page:
        sys.exit("docs/commands.md is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()

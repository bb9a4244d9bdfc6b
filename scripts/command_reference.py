"""Writes docs/commands.md from the commands' own help. With --check, it fails if that page is out of date."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from hubtool.commands.group import cli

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

[Configuration](configuration.md) says where the hub and the logs are looked for.
"""


def sections(context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n"
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from sections(click.Context(command, context, name))


def main() -> None:
    top = click.Context(cli, info_name="hubtool", terminal_width=100, **cli.context_settings)
    page = "\n".join([OPENING, *sections(top)])
    if "--check" not in sys.argv:
        PAGE.write_text(page, encoding="utf-8", newline="\n")
    elif PAGE.read_text(encoding="utf-8") != page:
        sys.exit("docs/commands.md is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()

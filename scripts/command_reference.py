"""Brings the marked tables of docs/reference.md in step with the code. With --check, it fails if they are not.

Commands are described by their own help. A setting's key and default come from the code, and its meaning is kept as it
stands in the page.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from msgspec import NODEFAULT, inspect

from hubtool.cli.group import cli
from hubtool.config import Config
from hubtool.machine_config import MachineConfig

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
SHARED = ("--hub", "--logs", "--json", "--dry-run")

Row = tuple[str, ...]


def commands(context: click.Context) -> Iterator[Row]:
    command = context.command
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if child := command.get_command(context, name):
                yield from commands(click.Context(child, context, name))
        return
    flags = (option for option in command.params if isinstance(option, click.Option))
    options = [record for option in flags if (record := option.get_help_record(context))]
    shared = [f"[{name}]" for name, _ in options if name.split()[0] in SHARED]
    own = [f"`{name}`: {text}" for name, text in options if name.split()[0] not in SHARED]
    usage = [context.command_path.removeprefix("hubtool "), *command.collect_usage_pieces(context)[1:], *shared]
    summary = " ".join((command.help or "").replace("\b", "").split())
    yield f"`{' '.join(usage)}`".replace("|", "\\|"), "<br>".join([summary, *own]).replace("|", "\\|")


def defaults(key: str, kind: inspect.Type, default: object = NODEFAULT) -> Iterator[tuple[str, str]]:
    """Each key under this one, with its default as TOML."""
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            yield from defaults(f"{key}.{field.name}".lstrip("."), field.type, field.default)
    elif isinstance(kind, inspect.VarTupleType) and isinstance(kind.item_type, inspect.StructType):
        yield from defaults(f"[[{key}]]", kind.item_type)
    elif isinstance(kind, inspect.DictType):
        yield from defaults(f"{key}.NAME", kind.value_type)
    else:
        yield key, "" if default in (NODEFAULT, None, (), "") else f"`{json.dumps(default)}`"


def settings(config: type, page: str) -> Iterator[Row]:
    for key, default in defaults("", inspect.type_info(config)):
        if not (row := re.search(rf"(?m)^\| `{re.escape(key)}` \|[^|\n]*\| (.+) \|$", page)):
            sys.exit(f"docs/reference.md does not say what `{key}` means. Add its row, then run `make docs`.")
        yield f"`{key}`", default, row[1]


def with_table(page: str, name: str, head: Row, rows: Iterable[Row]) -> str:
    opening, closing = f"<!-- make docs: {name} -->\n", f"<!-- /{name} -->\n"
    table = "".join(f"| {' | '.join(row)} |\n" for row in (head, ("---",) * len(head), *rows))
    return f"{page[: page.index(opening)]}{opening}\n{table}\n{page[page.index(closing) :]}"


def main() -> None:
    page = before = PAGE.read_text(encoding="utf-8")
    top = click.Context(cli, info_name="hubtool", terminal_width=100, **cli.context_settings)
    page = with_table(page, "commands", ("`hubtool …`", "What it does, and its own options"), commands(top))
    for name, config in (("hub", Config), ("machine", MachineConfig)):
        page = with_table(page, name, ("Key", "Default", "Meaning"), settings(config, before))
    if "--check" not in sys.argv:
        PAGE.write_text(page, encoding="utf-8", newline="\n")
    elif page != before:
        sys.exit("docs/reference.md is out of date. Run `make docs`.")


if __name__ == "__main__":
    main()

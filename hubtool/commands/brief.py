"""`hubtool brief`."""

from pathlib import Path

import click

from hubtool.commands import options
from hubtool.context import read_context
from hubtool.errors import HubtoolError
from hubtool.hub.location import find_hub
from hubtool.hub.transaction import edit_hub, read_hub
from hubtool.recall.brief import BUDGET, SMALLEST_BUDGET, folder_project, project_brief
from hubtool.recall.readers import brief_reader, reader_name
from hubtool.terminal import say, say_json


@click.command("brief")
@options.hub
@click.option("--project", metavar="NAME", help="The project. Default: the current folder's.")
@click.option(
    "--budget",
    type=click.IntRange(SMALLEST_BUDGET, 50_000),
    default=BUDGET,
    metavar="TOKENS",
    help=f"The most to print. Default: {BUDGET}.",
)
@click.option("--reader", metavar="NAME", help="Print only what is new since this reader last asked.")
@click.option("--remember", is_flag=True, help="Also add it to the reader's long-term memory, agents/NAME.md.")
@options.dry_run
@options.as_json
def command(
    hub_path: Path | None,
    project: str | None,
    budget: int,
    reader: str | None,
    remember: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Print what is remembered of one project, in about 200 tokens.

    That is the last session, open todos, recent decisions and standing preferences, newest first.
    """
    if remember and reader is None:
        raise click.UsageError("--remember needs a reader. Add --reader NAME.")
    name = None if reader is None else _checked(reader)
    hub = find_hub(read_context(), hub_path)
    chosen, diff = project or folder_project(hub, str(Path.cwd())), ""
    if name is None:
        result = project_brief(read_hub(hub).memories, chosen, budget)
    else:
        outcome = edit_hub(hub, lambda d: brief_reader(d, name, chosen, budget, remember=remember), dry_run=dry_run)
        result, diff = outcome.value, outcome.diff if dry_run else ""
    if as_json:
        say_json(result)
    elif diff or result.text:
        say((diff + result.text).rstrip("\n"))


def _checked(reader: str) -> str:
    try:
        return reader_name(reader)
    except HubtoolError as error:
        raise click.UsageError(str(error)) from None

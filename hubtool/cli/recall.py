"""The commands that tell what is remembered: `brief`, `why` and `stats`."""

from pathlib import Path

import click
from msgspec.structs import asdict

from hubtool.cli import options
from hubtool.editing.transaction import edit_hub
from hubtool.errors import HubtoolError
from hubtool.hub.projects import project_at
from hubtool.model.usage import describe_use, model_use
from hubtool.recall import details, stats
from hubtool.recall.brief import brief
from hubtool.recall.briefing import BUDGET, SMALLEST_BUDGET
from hubtool.recall.readers import READER_BUDGET, brief_reader, reader_name
from hubtool.terminal import say, say_json


@click.command("brief")
@options.hub
@click.option("--project", metavar="NAME", help="The project's name, folder or remote. Default: the current folder's.")
@click.option(
    "--branch", metavar="NAME", help="The branch or ticket whose last session to tell. Default: this folder's."
)
@click.option(
    "--budget",
    type=click.IntRange(SMALLEST_BUDGET, 50_000),
    metavar="TOKENS",
    help=f"The most to print. Default: {BUDGET}, or {READER_BUDGET} for a reader.",
)
@click.option("--reader", metavar="NAME", help="Print only what is new since this reader last asked.")
@click.option("--remember", is_flag=True, help="Also add it to the reader's long-term memory, agents/NAME.md.")
@options.dry_run
@options.as_json
def brief_command(
    hub_path: Path | None,
    project: str | None,
    branch: str | None,
    budget: int | None,
    reader: str | None,
    remember: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Print what a session in one project is told as it starts.

    That is what you pinned, standing rules, learnings, how to run the project, where this branch's last session
    stopped, and the todos and decisions that still matter. What is only guessed is left out.
    """
    if remember and reader is None:
        raise click.UsageError("--remember needs a reader. Add --reader NAME.")
    name = None if reader is None else _checked(reader)
    hub = options.open_hub(hub_path)
    folder, diff = str(Path.cwd()), ""
    if name is None:
        result = brief(hub, folder, project, budget, branch)
    else:
        chosen, tokens = project or project_at(hub, folder), budget or READER_BUDGET
        if not chosen:
            raise click.UsageError("This folder is in no project. Run this in one, or add --project NAME.")
        outcome = edit_hub(hub, lambda d: brief_reader(d, name, chosen, tokens, remember=remember), dry_run=dry_run)
        result, diff = outcome.value, outcome.diff if dry_run else ""
    if as_json:
        say_json(result.as_json())
    elif diff or result.text:
        say((diff + result.whole).rstrip("\n"))


def _checked(reader: str) -> str:
    try:
        return reader_name(reader)
    except HubtoolError as error:
        raise click.UsageError(str(error)) from None


@click.command("why")
@click.argument("memory_id", metavar="ID")
@options.hub
@options.as_json
def why_command(memory_id: str, hub_path: Path | None, as_json: bool) -> None:
    """Show the exchange behind a memory, its source and its history; or a session's record."""
    found = details.details(options.open_hub(hub_path), memory_id)
    if as_json:
        say_json(found)
    else:
        say(details.describe(found))


@click.command("stats")
@options.hub
@options.logs
@options.as_json
def stats_command(hub_path: Path | None, logs: tuple[Path, ...], as_json: bool) -> None:
    """Show what was recalled, and which rules were repeated or broken.

    It also counts the memories, maps the hours in which you work, and says what a model has used.
    """
    hub = options.open_hub(hub_path)
    found, use = stats.stats(hub, logs), model_use(hub)
    if as_json:
        say_json(asdict(found) | {"model": use})
    else:
        say(stats.describe(found) + (f"\n\n{describe_use(use)}" if use.calls else ""))

"""`hubtool schedule`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.model.route import note_route
from hubtool.setup.changes import show_diffs
from hubtool.setup.schedulers import EVERY_MINUTES, SCHEDULERS, install_job, job_for
from hubtool.terminal import say


@click.command("schedule")
@click.argument("name", type=click.Choice(list(SCHEDULERS), case_sensitive=False))
@options.hub
@options.logs
@click.option("--install", is_flag=True, help="Install the job, in place of any earlier one.")
@click.option("--remove", is_flag=True, help="Remove the job.")
@options.dry_run
def command(
    name: str, hub_path: Path | None, logs: tuple[Path, ...], install: bool, remove: bool, dry_run: bool
) -> None:
    """Print, install or remove the job that runs `hubtool tick`."""
    if install and remove:
        raise click.UsageError("Give --install or --remove, not both.")
    context = read_context()
    scheduler = SCHEDULERS[name](context)
    if remove:
        changes, outcome = scheduler.remove(), f"{name} has no job of hubtool's."
    else:
        job = job_for(find_hub(context, hub_path, may_be_new=True), logs)
        if not install:
            say(scheduler.render(job))
            if not dry_run:
                note_route(context)  # for the job, once it is pasted
            return
        changes, outcome = install_job(name, job, context), f"{name} runs `hubtool tick` every {EVERY_MINUTES} minutes."
    show_diffs(changes)
    if changes and dry_run:
        say("This was a dry run: nothing changed.")
        return
    for change in changes:
        change.apply()
    if install and not dry_run:
        note_route(context)
    say(f"{'Done' if changes else 'Nothing to do'}: {outcome}")

"""The commands that set hubtool up on a machine: `init`, `uninstall`, `doctor`, `schedule` and `hooks`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.model.route import note_route
from hubtool.setup.changes import Offers, show_diffs
from hubtool.setup.doctor import Check, diagnose
from hubtool.setup.install import install, uninstall
from hubtool.setup.schedulers import EVERY_MINUTES, SCHEDULERS, install_job, job_for
from hubtool.sync import hooks
from hubtool.terminal import fitted, printable, say, say_json

_yes = click.option("--yes", "-y", is_flag=True, help="Make every change without asking.")
_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command("init")
@options.hub
@options.logs
@_yes
@options.dry_run
@click.option("--uninstall", "takes_out", is_flag=True, help="The same as `hubtool uninstall`.")
def init_command(hub_path: Path | None, logs: tuple[Path, ...], yes: bool, dry_run: bool, takes_out: bool) -> None:
    """Create or adopt a hub, fill it from your logs, and keep it running.

    It names each change outside the hub, and asks first; --dry-run shows the diffs. It is safe to run again.
    """
    if takes_out:
        click.get_current_context().invoke(uninstall_command, hub_path=hub_path, yes=yes, dry_run=dry_run)
    else:
        install(options.open_hub(hub_path, may_be_new=True), logs, Offers(yes, dry_run))


@click.command("uninstall")
@options.hub
@_yes
@options.dry_run
def uninstall_command(hub_path: Path | None, yes: bool, dry_run: bool) -> None:
    """Remove the hooks and the schedule. Your memories stay.

    It names each change, and asks first. With --hub, what serves another hub stays too.
    """
    offers = Offers(yes, dry_run)
    uninstall(read_context(), hub_path, offers)
    if offers.unasked:
        raise click.UsageError("Nothing was removed, since there is no terminal to ask on. Pass --yes.")


@click.command("doctor")
@options.hub
@options.logs
@options.as_json
def doctor_command(hub_path: Path | None, logs: tuple[Path, ...], as_json: bool) -> int:
    """Show whether hubtool is running, and how to mend what is not.

    It changes nothing. Exits 1 if something is broken.
    """
    context = read_context()
    diagnosis = diagnose(context, hub_path, logs)
    if as_json:
        say_json(diagnosis)
    else:
        for check in diagnosis.checks:
            _print_check(check, coloured=not context.env.get("NO_COLOR"))
        if diagnosis.log:
            say("\n".join(["", f"From {diagnosis.log_file}:", *diagnosis.log]))
    return int(any(check.status == "error" for check in diagnosis.checks))


def _print_check(check: Check, *, coloured: bool) -> None:
    line = fitted(f"{check.status:8} {check.name:13} {printable(check.detail)}", indent=23)
    click.echo(
        line.replace(check.status, click.style(check.status, fg=_COLOURS[check.status]), 1) if coloured else line
    )
    if check.fix:
        say(f"{'':22} Fix: {check.fix}")


@click.command("schedule")
@click.argument("name", type=click.Choice(list(SCHEDULERS), case_sensitive=False))
@options.hub
@options.logs
@click.option("--install", is_flag=True, help="Install the job, in place of any earlier one.")
@click.option("--remove", is_flag=True, help="Remove the job.")
@options.dry_run
def schedule_command(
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
        job = job_for(options.open_hub(hub_path, may_be_new=True), logs)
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


@click.command("hooks")
@click.argument("action", type=click.Choice(["install", "uninstall"]))
@options.hub
@options.dry_run
def hooks_command(action: str, hub_path: Path | None, dry_run: bool) -> None:
    """Install or remove the hub's git hooks: the commit check and the merge driver.

    Install them once in each clone. A commit hook that is already there keeps running, and uninstall removes only
    what install added.
    """
    apply = hooks.install if action == "install" else hooks.uninstall
    changes = apply(options.open_hub(hub_path), dry_run)
    outcome = f"The commit hook and the merge driver are {'installed' if action == 'install' else 'not installed'}."
    for change in changes:
        say(f"Would {change.summary}\n{change.diff}" if dry_run else f"- {change.summary}")
    if not changes:
        say(f"Nothing to do. {outcome}")
    elif not dry_run:
        say(outcome)

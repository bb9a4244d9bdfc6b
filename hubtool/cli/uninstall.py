"""`hubtool uninstall`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.setup.changes import Offers

yes = click.option("--yes", "-y", is_flag=True, help="Make every change without asking.")


@click.command("uninstall")
@options.hub
@yes
@options.dry_run
def command(hub_path: Path | None, yes: bool, dry_run: bool) -> None:
    """Remove the hooks and the schedule. Your memories stay.

    It names each change, and asks first. With --hub, what serves another hub stays too.
    """
    from hubtool.setup.install import uninstall

    offers = Offers(yes, dry_run)
    uninstall(read_context(), hub_path, offers)
    if offers.unasked:
        raise click.UsageError("Nothing was removed, since there is no terminal to ask on. Pass --yes.")

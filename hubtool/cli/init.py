"""`hubtool init`."""

from pathlib import Path

import click

from hubtool.cli import options, uninstall
from hubtool.context import read_context
from hubtool.hub.location import find_hub
from hubtool.setup.changes import Offers


@click.command("init")
@options.hub
@options.logs
@uninstall.yes
@options.dry_run
@click.option("--uninstall", "takes_out", is_flag=True, help="The same as `hubtool uninstall`.")
def command(hub_path: Path | None, logs: tuple[Path, ...], yes: bool, dry_run: bool, takes_out: bool) -> None:
    """Create or adopt a hub, fill it from your logs, and keep it running.

    It names each change outside the hub, and asks first; --dry-run shows the diffs. It is safe to run again.
    """
    from hubtool.setup.install import install

    if takes_out:
        click.get_current_context().invoke(uninstall.command, hub_path=hub_path, yes=yes, dry_run=dry_run)
    else:
        install(find_hub(read_context(), hub_path, may_be_new=True), logs, Offers(yes, dry_run))

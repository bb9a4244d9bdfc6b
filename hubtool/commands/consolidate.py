"""`hubtool consolidate`."""

from datetime import datetime
from pathlib import Path

import click

from hubtool.commands import options
from hubtool.commands.output import hub_to_write, warn_of
from hubtool.consolidation.report import describe
from hubtool.consolidation.run import Request, consolidate
from hubtool.terminal import say, say_json, warn


@click.command("consolidate")
@options.hub
@options.logs
@options.since
@options.until
@click.option("--min-messages", type=click.IntRange(min=0), metavar="N", help="The floor for each day. Default: 10.")
@options.dry_run
@options.as_json
def command(
    hub_path: Path | None,
    logs: tuple[Path, ...],
    since: datetime | None,
    until: datetime | None,
    min_messages: int | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Read the logs and bring the hub's three files up to date.

    Without --since, it starts where this machine's last success ended.
    """
    options.require_order(since, until)
    with hub_to_write(hub_path) as hub:
        report, diff = consolidate(hub, Request(logs, since, until, min_messages, dry_run))
    for warning in report.warnings:
        warn(warning)
    warn_of([finding for finding in report.findings if finding.rule == "hub-structure"])
    if as_json:
        say_json(report)
    else:
        say(diff + describe(report, dry_run=dry_run))

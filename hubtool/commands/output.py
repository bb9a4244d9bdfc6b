"""What the commands that write have in common."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from hubtool.context import read_context
from hubtool.findings import Finding
from hubtool.hub.location import Hub, find_hub
from hubtool.terminal import printable, warn


@contextmanager
def hub_to_write(hub_path: Path | None) -> Iterator[Hub]:
    """The hub, which the first write creates if it is missing. Says so afterwards."""
    hub = find_hub(read_context(), hub_path, may_be_new=True)
    was_missing = not hub.root.exists()
    yield hub
    if was_missing and hub.root.exists():
        click.echo(printable(f"Created the hub {hub.root}"), err=True)


def warn_of(findings: Iterable[Finding]) -> None:
    for finding in findings:
        warn(f"{finding.file}:{finding.line}: {finding.message}")

"""What the commands that write have in common."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hubtool.context import read_context
from hubtool.findings import Finding
from hubtool.hub.location import Hub, find_hub
from hubtool.store.ids import is_record
from hubtool.terminal import counted, printable, say, say_json, warn

if TYPE_CHECKING:
    from hubtool.editing.transaction import Outcome


@contextmanager
def hub_to_write(hub_path: Path | None) -> Iterator[Hub]:
    """The hub, which the first write creates if it is missing. Says so afterwards."""
    hub = find_hub(read_context(), hub_path, may_be_new=True)
    was_missing = not hub.root.exists()
    yield hub
    if was_missing and hub.root.exists():
        click.echo(printable(f"Created the hub {hub.root}"), err=True)


def say_vanished(outcome: "Outcome[list[str]]", verb: str, past: str, dry_run: bool, as_json: bool) -> None:
    """Reports what was done with the memories whose lines had vanished."""
    if as_json:
        say_json({"ids": outcome.value, "changed": outcome.changed})
    elif not outcome.value:
        say("No lines have vanished.")
    else:
        done = f"{outcome.diff}Would {verb}" if dry_run else past
        say(f"{done} {counted(len(outcome.value), 'memory', 'memories')}: {', '.join(outcome.value)}")
        if verb == "restore" and any(map(is_record, outcome.value)):
            say("A record is written again from its log: run `hubtool consolidate --since DATE`.")


def warn_of(findings: Iterable[Finding]) -> None:
    for finding in findings:
        warn(f"{finding.file}:{finding.line}: {finding.message}")

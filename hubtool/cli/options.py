"""What several commands share: their flags, and the hub that those name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import click

from hubtool.context import read_context, start_of
from hubtool.findings import Finding
from hubtool.hub.location import Hub, find_hub
from hubtool.terminal import printable, warn

_AGO = re.compile(r"(\d{1,5}) ?([hd])")


class Moment(click.ParamType[datetime]):
    """An ISO date or time (local when it has no offset), `24h`, `7d`, `today` or `yesterday`."""

    name = "when"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        try:
            return _parse_moment(value.strip(), read_context().now).astimezone()
        except (ValueError, TypeError, AttributeError, OverflowError, OSError):  # pendulum raises each of these
            self.fail(f"{value!r} is not a time. Write 2026-03-10, 2026-03-10T09:00, 24h, 7d or yesterday.", param, ctx)


def _parse_moment(text: str, now: datetime) -> datetime:
    import pendulum

    if text.lower() in ("today", "yesterday"):
        return start_of(now.date() - timedelta(days=text.lower() == "yesterday"))
    if ago := _AGO.fullmatch(text.lower()):
        return now.astimezone(UTC) - timedelta(hours=int(ago[1]) * (24 if ago[2] == "d" else 1))
    # pendulum alone would read `1772359` as a day in 1772, and `2026` as 1 January.
    parsed = pendulum.parse(text, tz=None, exact=True) if re.match(r"\d{4}(-\d\d-|\d{4}(T|$))", text) else None
    if isinstance(parsed, datetime):
        return datetime.fromisoformat(parsed.isoformat())
    if isinstance(parsed, date):
        return start_of(parsed)
    raise ValueError(text)


def require_order(since: datetime | None, until: datetime | None) -> None:
    if since and until and until < since:
        raise click.UsageError("--until is before --since. Swap them.")


hub = click.option("--hub", "hub_path", type=click.Path(path_type=Path), metavar="DIR", help="The hub's folder.")
logs = click.option(
    "--logs",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="DIR",
    help="A folder of logs, such as ~/.claude/projects. Repeatable.",
)
since = click.option("--since", type=Moment(), help="The window's start: an ISO date or time, 24h, 7d or yesterday.")
until = click.option("--until", type=Moment(), help="The window's end, which is not part of it.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dry_run = click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")


def open_hub(hub_path: Path | None, *, may_be_new: bool = False) -> Hub:
    return find_hub(read_context(), hub_path, may_be_new=may_be_new)


@contextmanager
def hub_to_write(hub_path: Path | None) -> Iterator[Hub]:
    """The hub, which the first write creates if it is missing. Says so afterwards."""
    hub = open_hub(hub_path, may_be_new=True)
    was_missing = not hub.root.exists()
    yield hub
    if was_missing and hub.root.exists():
        click.echo(printable(f"Created the hub {hub.root}"), err=True)


def warn_of(findings: Iterable[Finding]) -> None:
    for finding in findings:
        warn(f"{finding.file}:{finding.line}: {finding.message}")

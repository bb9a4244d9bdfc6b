"""`hubtool doctor`."""

from pathlib import Path

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.setup.diagnosis import Check
from hubtool.terminal import fitted, printable, say, say_json

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command("doctor")
@options.hub
@options.logs
@options.as_json
def command(hub_path: Path | None, logs: tuple[Path, ...], as_json: bool) -> int:
    """Show whether hubtool is running, and how to mend what is not.

    It changes nothing. Exits 1 if something is broken.
    """
    from hubtool.setup.doctor import diagnose

    context = read_context()
    diagnosis = diagnose(context, hub_path, logs)
    if as_json:
        say_json(diagnosis)
    else:
        for check in diagnosis.checks:
            _print(check, coloured=not context.env.get("NO_COLOR"))
        if diagnosis.log:
            say("\n".join(["", f"From {diagnosis.log_file}:", *diagnosis.log]))
    return int(any(check.status == "error" for check in diagnosis.checks))


def _print(check: Check, *, coloured: bool) -> None:
    line = fitted(f"{check.status:8} {check.name:13} {printable(check.detail)}", indent=23)
    click.echo(
        line.replace(check.status, click.style(check.status, fg=_COLOURS[check.status]), 1) if coloured else line
    )
    if check.fix:
        say(f"{'':22} Fix: {check.fix}")

"""`hubtool check`."""

import os
from pathlib import Path

import click

from hubtool.check import formats
from hubtool.check.registry import UnknownRule
from hubtool.check.runner import Report, check_hub
from hubtool.cli import options
from hubtool.context import read_context
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub, find_hub
from hubtool.terminal import say, say_json


@click.command("check")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@options.hub
@click.option("--rule", "rules", multiple=True, metavar="ID", help="Run only this rule. Repeatable.")
@click.option("--staged", is_flag=True, help="Check what is staged, as it is in git's index.")
@click.option("--strict", is_flag=True, help="Exit 1 for warnings too.")
@click.option("--format", "style", type=click.Choice(["text", "json", "github"]), default="text", help="How to print.")
@options.as_json
def command(
    files: tuple[Path, ...],
    hub_path: Path | None,
    rules: tuple[str, ...],
    staged: bool,
    strict: bool,
    style: str,
    as_json: bool,
) -> int:
    """Check the hub, or some of its files, against the rules.

    Exits 1 if there is an error. It never changes a file. `hubtool rules` explains the rules.
    """
    hub = find_hub(read_context(), hub_path)
    names = [_name_in_hub(hub, file, staged) for file in files]
    try:
        report = check_hub(hub, rules=rules, files=names or None, staged=staged)
    except UnknownRule as error:
        raise click.UsageError(str(error)) from None
    if as_json or style == "json":
        say_json({"findings": report.findings})
    elif style == "github":
        for line in formats.annotations(report, ask_git(hub.root, "rev-parse", "--show-prefix") or ""):
            say(line)
    else:
        _print_text(report, strict, coloured=not hub.context.env.get("NO_COLOR"))
    return int(any(strict or finding.severity == "error" for finding in report.findings))


def _name_in_hub(hub: Hub, file: Path, staged: bool) -> str:
    """A path may be given from the current folder or from the hub. A symlink keeps its own name."""
    for path in (file.absolute(), hub.root / file):
        is_hub = path.resolve() == hub.root
        path = path.resolve() if is_hub or path.name == ".." else path.parent.resolve() / path.name
        if path.is_relative_to(hub.root):
            name = path.relative_to(hub.root).as_posix()
            if os.path.lexists(path) or (staged and ask_git(hub.root, "cat-file", "-e", f":./{name}") is not None):
                return name
    raise click.UsageError(f"{file} is not in the hub {hub.root}. Correct the path, or name its hub with --hub.")


def _print_text(report: Report, strict: bool, *, coloured: bool) -> None:
    for verdict in report.verdicts:
        start, word = formats.verdict_line(verdict, strict=strict)
        click.echo(start + (click.style(word, fg=formats.COLOURS[word]) if coloured else word))
        for finding in verdict.findings:
            say(f"  {formats.finding_line(finding)}")

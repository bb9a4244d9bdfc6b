"""`hubtool check` and `hubtool rules`."""

import os
from pathlib import Path

import click
import msgspec

from hubtool.check.registry import Rule, UnknownRule, load_rules
from hubtool.check.runner import Report, Verdict, check_hub
from hubtool.cli import options
from hubtool.config import CONFIG_FILE, Config
from hubtool.errors import HubUnreachable
from hubtool.hub.git import ask_git
from hubtool.hub.location import Hub
from hubtool.terminal import say, say_json

_WIDTH = 79
_REASONS = {"off": "(off)", "no files": "(no files to check)"}
_COLOURS = {"Passed": "green", "Warning": "yellow", "Failed": "red", "Crashed": "red", "Skipped": "cyan"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})  # of an annotation
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


@click.command("check")
@click.argument("files", nargs=-1, type=click.Path(path_type=Path))
@options.hub
@click.option("--rule", "rules", multiple=True, metavar="ID", help="Run only this rule. Repeatable.")
@click.option("--staged", is_flag=True, help="Check what is staged, as it is in git's index.")
@click.option("--strict", is_flag=True, help="Exit 1 for warnings too.")
@click.option("--format", "style", type=click.Choice(["text", "json", "github"]), default="text", help="How to print.")
@options.as_json
def check_command(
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
    hub = options.open_hub(hub_path)
    names = [_name_in_hub(hub, file, staged) for file in files]
    try:
        report = check_hub(hub, rules=rules, files=names or None, staged=staged)
    except UnknownRule as error:
        raise click.UsageError(str(error)) from None
    if as_json or style == "json":
        say_json({"findings": report.findings})
    elif style == "github":
        _print_annotations(report, ask_git(hub.root, "rev-parse", "--show-prefix") or "")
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
        reason, word = _REASONS.get(verdict.outcome, ""), _word_for(verdict, strict)
        start = f"{verdict.rule}...".ljust(_WIDTH - len(reason + word), ".") + reason
        click.echo(start + (click.style(word, fg=_COLOURS[word]) if coloured else word))
        for finding in verdict.findings:
            say(f"  {' '.join(finding.file.splitlines())}:{finding.line}: {finding.message}")


def _word_for(verdict: Verdict, strict: bool) -> str:
    if verdict.outcome == "crashed":
        return "Crashed"
    if verdict.findings:
        return "Failed" if strict or verdict.findings[0].severity == "error" else "Warning"
    return "Passed" if verdict.outcome == "ran" else "Skipped"


def _print_annotations(report: Report, prefix: str) -> None:
    """For GitHub Actions. `prefix` is the hub's place in its repository, which is what GitHub counts paths from."""
    for finding in report.findings:
        file, title = (text.translate(_IN_PROPERTY) for text in (prefix + finding.file, finding.rule))
        message = finding.message.translate(_IN_MESSAGE)
        say(f"::{finding.severity} file={file},line={finding.line},title={title}::{message}")


@click.command("rules")
@click.argument("rule_id", metavar="[ID]", required=False)
@options.hub
@options.as_json
def rules_command(rule_id: str | None, hub_path: Path | None, as_json: bool) -> None:
    """List the rules, or explain one.

    It needs no hub, but shows the settings and custom rules of one it finds.
    """
    try:
        config = options.open_hub(hub_path).config
    except HubUnreachable:
        if hub_path:
            raise
        config = Config()
    try:
        rules = load_rules(config, [rule_id] if rule_id else [])
    except UnknownRule as error:
        raise click.UsageError(str(error)) from None
    if as_json:
        say_json({"rules": [{"id": rule.id, "severity": rule.severity, "description": rule.doc} for rule in rules]})
    elif rule_id:
        _explain(rules[0])
    else:
        width = max(len(rule.id) for rule in rules)
        for rule in rules:
            say(f"{rule.id:{width}}  {rule.severity:7}  {rule.summary}")


def _explain(rule: Rule) -> None:
    say(f"{rule.id}: {rule.doc}\n\nIts settings, which {CONFIG_FILE} can change:\n\n    [rules.{rule.id}]")
    settings = {"severity": rule.severity, "exclude": rule.exclude, **(msgspec.to_builtins(rule.options) or {})}
    for key, value in settings.items():
        say(f"    {key} = {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}")

"""`hubtool rules`."""

from pathlib import Path

import click
import msgspec

from hubtool.check.registry import Rule, UnknownRule, load_rules
from hubtool.cli import options
from hubtool.config import CONFIG_FILE, Config
from hubtool.context import read_context
from hubtool.errors import HubUnreachable
from hubtool.hub.location import find_hub
from hubtool.terminal import say, say_json


@click.command("rules")
@click.argument("rule_id", metavar="[ID]", required=False)
@options.hub
@options.as_json
def command(rule_id: str | None, hub_path: Path | None, as_json: bool) -> None:
    """List the rules, or explain one.

    It needs no hub, but shows the settings and custom rules of one it finds.
    """
    try:
        config = find_hub(read_context(), hub_path).config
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

"""The commands that read the logs: `consolidate`, `undo` and `turns`."""

import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click
import msgspec

from hubtool.agents.session import Turn
from hubtool.agents.words import with_pastes
from hubtool.cli import options
from hubtool.consolidate.report import describe
from hubtool.consolidate.run import Request, consolidate
from hubtool.consolidate.undo import undo
from hubtool.context import read_context
from hubtool.errors import HubtoolError, HubUnreachable
from hubtool.hub.location import Hub, find_hub, unopened_hub
from hubtool.hub.sources import hub_logs, read_sessions
from hubtool.machine_config import Model, load_machine_config
from hubtool.model import CLAUDE, OFF, advisor_for
from hubtool.terminal import say, say_json, warn


@click.command("consolidate")
@options.hub
@options.logs
@options.since
@options.until
@click.option("--min-messages", type=click.IntRange(min=0), metavar="N", help="The floor for each day. Default: 10.")
@click.option(
    "--skip-earlier", is_flag=True, help="Leave the turns from before the hub's first run unread, in silence."
)
@click.option("--proposals", metavar="FILE|-", help="A model's answer to `hubtool digest`, to verify and merge.")
@click.option("--model", metavar="NAME", help="Ask a model: claude, or one at --model-url. `off` asks none.")
@click.option("--model-url", metavar="URL", help="An OpenAI-compatible server, such as http://localhost:11434/v1.")
@click.option("--budget", type=click.IntRange(min=0), metavar="TOKENS", help="The most to send. Default: 200,000.")
@options.dry_run
@options.as_json
def consolidate_command(
    hub_path: Path | None,
    logs: tuple[Path, ...],
    since: datetime | None,
    until: datetime | None,
    min_messages: int | None,
    skip_earlier: bool,
    proposals: str | None,
    model: str | None,
    model_url: str | None,
    budget: int | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Read the logs and bring the hub up to date.

    Without --since, it takes every turn that no run has read. Nothing is sent anywhere unless --model or
    your own config names a model, and a dry run asks only a model named by a flag.
    """
    options.require_order(since, until)
    if proposals is not None and (model not in (None, OFF) or model_url is not None):
        raise click.UsageError("--proposals is an answer already. Leave out --model and --model-url.")
    request = Request(logs, since, until, min_messages, dry_run, skip_earlier)
    with options.hub_to_write(hub_path) as hub:
        if proposals is None:
            chosen = _model(hub, model, model_url, dry_run)
            chosen = chosen if budget is None else msgspec.structs.replace(chosen, budget_tokens=budget)
            request = replace(request, advisor=advisor_for(hub, chosen, logs, dry_run=dry_run))
        else:
            from hubtool.model.ask import with_answer

            content = _read_answer(proposals)  # first, since `digest` may be running at the pipe's other end
            request = with_answer(hub, request, content)
        report, diff = consolidate(hub, request)
    if proposals is not None and not report.model:
        unused = "the proposals were not used: the window has too few messages. Pass the digest's --since and --until."
        report.warnings = [*report.warnings, unused]
    for warning in report.warnings:
        warn(warning)
    options.warn_of([finding for finding in report.findings if finding.rule == "hub-structure"])
    if as_json:
        say_json(report)
        return
    say(diff + describe(report, dry_run=dry_run))
    if report.model:
        from hubtool.model.usage import describe_usage

        say(describe_usage(report.model))


def _model(hub: Hub, name: str | None, url: str | None, dry_run: bool) -> Model:
    """The model that the flags name, else the config's."""
    if name == OFF:
        return Model()
    model = load_machine_config(hub.context).model
    if name is None and url is None:
        if dry_run and advisor_for(hub, model):
            warn("a dry run does not ask the config's model. To ask it, name it with --model.")
        return Model() if dry_run else model
    from hubtool.model.server import is_address

    name = model.name if name is None else name.strip()
    if not name or (url is not None and name in (CLAUDE, OFF)):
        raise click.UsageError("Pass --model claude alone, or a server's model as --model NAME --model-url URL.")
    if url is not None and not is_address(url):
        raise click.UsageError(f"--model-url {url!r} is not an address. Write it like http://localhost:11434/v1.")
    if name != CLAUDE and not (url or model.url):
        raise click.UsageError(f"--model {name} needs --model-url. For Claude Code, pass --model claude.")
    is_other_server = url and model.url and url.rstrip("/") != model.url.rstrip("/")
    key = None if is_other_server else model.api_key_env  # a key goes only to the server that it is for
    return msgspec.structs.replace(model, name=name, url=url or model.url, api_key_env=key)


def _read_answer(source: str) -> bytes:
    """Enough of it to tell that it is too long."""
    from hubtool.model.answer import LONGEST_ANSWER

    if source == "-":
        return sys.stdin.buffer.read(LONGEST_ANSWER + 1)
    try:
        with Path(source).expanduser().open("rb") as file:
            return file.read(LONGEST_ANSWER + 1)
    except OSError as error:
        raise HubtoolError(f"Could not read --proposals {source}: {error.strerror}. Nothing was written.") from None


@click.command("undo")
@options.hub
@options.dry_run
@options.as_json
def undo_command(hub_path: Path | None, dry_run: bool, as_json: bool) -> None:
    """Take back the last consolidation.

    Its turns can then be consolidated again. It refuses if a file has been edited since.
    """
    outcome = undo(options.open_hub(hub_path), dry_run=dry_run)
    if as_json:
        say_json({"changed": outcome.changed})
    else:
        say(outcome.diff if dry_run else f"Took back the last run: {', '.join(outcome.changed)}")


@click.command("turns")
@options.hub
@options.logs
@options.since
@options.until
@options.as_json
def turns_command(
    hub_path: Path | None, logs: tuple[Path, ...], since: datetime | None, until: datetime | None, as_json: bool
) -> None:
    """Show what you said, as read from the logs.

    With no window it shows everything. It needs no hub, but uses the project names and exclusions of one it finds.
    """
    context = read_context()
    try:
        hub = find_hub(context, hub_path)
    except HubUnreachable:
        hub = unopened_hub(context, hub_path)
    reading = read_sessions(hub, hub_logs(hub, logs), since)
    reading.require_any()
    for turn in reading.turns:
        if (since is None or since <= turn.at) and (until is None or turn.at < until):
            _print_turn(turn, as_json)
    for warning in reading.warnings:
        warn(warning)


def _print_turn(turn: Turn, as_json: bool) -> None:
    text = with_pastes(turn.text, turn.pasted)
    if as_json:
        at = turn.at.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        where = {"session": turn.session.partition("+")[0], "project": turn.project, "channel": turn.channel}
        say_json({"id": turn.id, "at": at, **where, "text": text})
    else:
        say(f"{turn.at:%Y-%m-%d %H:%M}  {turn.project}  ({turn.channel})")
        say("".join(f"    {line}\n" for line in text.split("\n")))

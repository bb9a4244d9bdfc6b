"""`init`'s offer of a model: what would be sent, to whom and how much, and one question."""

import re
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec

from hubtool.consolidate.report import Report
from hubtool.consolidate.run import Request, consolidate
from hubtool.environment import find_program
from hubtool.hub.location import Hub
from hubtool.machine_config import MachineConfig, Model, load_machine_config, machine_config_path
from hubtool.model import CLAUDE, OFF, default_advisor
from hubtool.model.usage import describe_usage
from hubtool.storage import read_optional, write_atomically
from hubtool.terminal import counted, say, warn

_TOKENS_PER_MESSAGE = 200  # with its share of the assistant's words, the records and the instructions
_TOKENS_PER_RUN = 2_000
_TABLE = re.compile(r"^[ \t]*\[[ \t]*model[ \t]*\][^\r\n]*", re.MULTILINE)


def offer_model(hub: Hub, logs: Sequence[Path], backfill: Report | None, *, may_ask: bool) -> None:
    """Only a typed yes turns it on. Either answer goes into the machine's config, so that it is asked once."""
    model, path = load_machine_config(hub.context).model, machine_config_path(hub.context)
    if model.name:
        return
    if not find_program(model.claude_command[0], hub.context.env.get("PATH")):
        say("No model is used: `claude` is not installed here. `hubtool consolidate --help` shows how to use another.")
        return
    if not may_ask:
        say(f'No model is used unless you say yes in a terminal, or put name = "claude" under [model] in {path}.')
        return
    say(_describe(model, backfill.messages if backfill else 0))
    is_wanted = click.confirm("  Use it?", default=False)
    if not _set_name(path, CLAUDE if is_wanted else OFF):
        warn(f"{path} could not be edited, so nothing changed. Set name under [model] there by hand.")
        return
    say(f"  {'It is on' if is_wanted else 'Nothing is sent'}. To change that, set name under [model] in {path}.")
    if is_wanted and backfill and backfill.messages:
        report, _ = consolidate(hub, Request(logs, backfill.since, min_messages=0, advisor=default_advisor(hub, logs)))
        for warning in report.warnings:
            warn(warning)
        if report.model:
            say(f"  {describe_usage(report.model)}")


def _describe(model: Model, messages: int) -> str:
    so_far = f"about {round(messages * _TOKENS_PER_MESSAGE + _TOKENS_PER_RUN, -3):,} tokens"
    history = f"{so_far} for the {counted(messages, 'message')} so far, then " if messages else ""
    return (
        "\nA model can find what the offline extractor misses, and word it better:\n"
        "  What: your messages, the assistant's words beside them, and the hub's patterns, records and learnings.\n"
        "        Secrets are redacted. `hubtool digest --since 7d` prints the very text.\n"
        f"  To whom: Anthropic, or the provider that your Claude Code uses (`claude -p`, model {model.claude_model}).\n"
        f"  How much: {history}about {_TOKENS_PER_MESSAGE} tokens a message.\n"
        f"        One run sends at most {model.budget_tokens:,} tokens, and stops at ${model.max_cost_usd:.2f}."
    )


def _set_name(path: Path, name: str) -> bool:
    """Adds one line to the person's file. False if their way of writing the table leaves no place for it."""
    text = (read_optional(path) or b"").decode()
    ending = "\r\n" if "\r\n" in text else "\n"
    line = f'{ending}name = "{name}"'
    mark, body = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
    edited, found = _TABLE.subn(lambda table: table[0] + line, body, count=1)
    if not found:
        edited = f"{body}{ending if body else ''}[model]{line}{ending}"
    try:
        msgspec.toml.decode(edited, type=MachineConfig)
    except msgspec.DecodeError:
        return False
    write_atomically(path, (mark + edited).encode())
    return True

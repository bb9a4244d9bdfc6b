"""`hubtool resolve`."""

from pathlib import Path
from typing import get_args

import click

from hubtool.cli import options
from hubtool.context import read_context
from hubtool.errors import HubtoolError
from hubtool.hub.location import find_hub
from hubtool.machine_config import Form
from hubtool.terminal import say, say_json
from hubtool.triage.outcomes import Action, describe, pending_commits
from hubtool.triage.resolution import Answers, resolve
from hubtool.triage.scaffold import PRIORITIES, TYPES

_LEVELS = {name: level for level, word in enumerate(PRIORITIES) for name in (str(level), f"p{level}", word)}


def _one_of(*names: str) -> "click.Choice[str]":
    return click.Choice(names, case_sensitive=False)


@click.command("resolve")
@click.argument("proposal")
@click.option("--action", required=True, type=_one_of(*get_args(Action)), help="What to do.")
@click.option("--text", help="confirm: the wording to tell, in place of the guess's.")
@click.option("--form", type=_one_of(*get_args(Form)), help="promote: what to write. Default: the likeliest.")
@click.option(
    "--to",
    default="",
    metavar="WHERE",
    help="promote: a catalog entry, user, project, a folder, or CLAUDE.md for the instruction file that the project "
    "uses. merge: the memory to keep. scaffold: the tracker's folder, or hub for a note.",
)
@click.option("--title", default="", help="scaffold: the task's title. promote: the file's name.")
@click.option("--type", "kind", type=_one_of(*TYPES), help="scaffold: the task's type.")
@click.option("--priority", type=_one_of(*_LEVELS), metavar="0-4", help="scaffold: 0 is the most urgent. Default: 2.")
@click.option("--reason", default="", help="Why; kept with the memory or the proposal.")
@click.option("--yes", is_flag=True, help="Do it. Without this, nothing changes.")
@options.hub
@options.dry_run
@options.as_json
def command(
    proposal: str,
    action: Action,
    text: str | None,
    form: Form | None,
    to: str,
    title: str,
    kind: str | None,
    priority: str | None,
    reason: str,
    yes: bool,
    hub_path: Path | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Carry out one proposal, with no questions.

    PROPOSAL is an id from `hubtool triage --json`, or a memory's id.
    """
    if not yes and not dry_run:
        raise click.UsageError(f"Nothing was changed. Add --yes to {action} it, or --dry-run to see what that does.")
    if text is not None and (action != "confirm" or not any(map(str.isalnum, text))):
        raise click.UsageError("--text takes the rule's new wording, and goes with --action confirm.")
    answers = Answers(form, to.strip(), title, kind or "", _LEVELS.get(priority or ""), reason, text or "")
    result = resolve(find_hub(read_context(), hub_path), proposal, action, answers, dry_run=dry_run)
    if as_json:
        say_json(result)
    if result.state == "failed":
        raise HubtoolError(describe(result))
    if not as_json:
        commits = pending_commits([result]) if result.commit else ""
        say("\n".join(filter(None, [result.preview, describe(result), commits])))

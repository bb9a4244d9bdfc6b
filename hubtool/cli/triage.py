"""`triage` and `resolve`: the review, with questions and without."""

import sys
from pathlib import Path
from typing import get_args

import click

from hubtool.cli import options
from hubtool.editing.transaction import read_hub
from hubtool.errors import HubtoolError
from hubtool.machine_config import Form
from hubtool.terminal import say, say_json
from hubtool.triage.forms import ranked_forms
from hubtool.triage.outcomes import Action, Decision, decide, describe, pending_commits, require_fit
from hubtool.triage.promotion import promote
from hubtool.triage.queue import listing, parse_scope
from hubtool.triage.scaffold import PRIORITIES, TYPES, Task, scaffold

_LEVELS = {name: level for level, word in enumerate(PRIORITIES) for name in (str(level), f"p{level}", word)}


def _one_of(*names: str) -> "click.Choice[str]":
    return click.Choice(names, case_sensitive=False)


@click.command("triage")
@click.argument("words", nargs=-1, metavar="[SCOPE]...")
@options.hub
@click.option("--dry-run", is_flag=True, help="Ask as usual, and write nothing.")
@options.as_json
@click.option("--sitting", is_flag=True, help="With --json, list only what one review in a terminal would show.")
def triage_command(words: tuple[str, ...], hub_path: Path | None, dry_run: bool, as_json: bool, sitting: bool) -> None:
    """Tick the guessed rules that are yours; then merge, archive, promote or scaffold.

    SCOPE is scope:recent (the default), scope:low-priority, project:NAME, type:KIND or limit:N; they combine.
    type:learning takes in preferences and rules. With --json it lists the proposals and changes nothing.
    """
    scope = parse_scope(words)
    hub = options.open_hub(hub_path)
    if as_json:
        say_json(listing(hub, scope, sitting=sitting))
        return
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise HubtoolError(
            "triage asks questions, and there is no terminal. List the proposals with `hubtool triage --json`, "
            "and answer each with `hubtool resolve PROPOSAL --action ACTION --yes`."
        )
    from hubtool.triage.review import Review

    Review(hub, dry_run).run(scope)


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
def resolve_command(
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
    hub, to = options.open_hub(hub_path), to.strip()
    memories = read_hub(hub).memories
    memory = require_fit(memories, proposal, action)
    if action == "promote":
        result = promote(hub, memory, form or ranked_forms(memories, memory)[0], title, to, dry_run=dry_run)
    elif action == "scaffold":
        task = Task.of(memory, title, kind or "", _LEVELS.get(priority or ""))
        result = scaffold(hub, memory, task, to, dry_run=dry_run)
    else:
        (result,) = decide(hub, [Decision(memory.id, action, reason, to, text or "")], dry_run=dry_run)
    if as_json:
        say_json(result)
    if result.state == "failed":
        raise HubtoolError(describe(result))
    if not as_json:
        commits = pending_commits([result]) if result.commit else ""
        say("\n".join(filter(None, [result.preview, describe(result), commits])))

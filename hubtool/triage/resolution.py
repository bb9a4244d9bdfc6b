"""Carries out one action on one proposal, with every answer given in advance."""

import re
from typing import NamedTuple

import click

from hubtool.editing.transaction import read_hub
from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.machine_config import Form
from hubtool.store.state import Memories, Memory
from hubtool.triage import catalog
from hubtool.triage.external import CommandFailed
from hubtool.triage.forms import name_for, ranked_forms
from hubtool.triage.instructions import AGENTS_MD, CLAUDE_MD
from hubtool.triage.outcomes import Action, Decision, Result, decide, fail, require_fit
from hubtool.triage.policy import classify
from hubtool.triage.promotion import Promotion, plan_instruction, plan_promotion, promote
from hubtool.triage.scaffold import Task, scaffold


class Answers(NamedTuple):
    """What the prompts would ask."""

    form: Form | None = None
    to: str = ""
    title: str = ""
    type: str = ""
    priority: int | None = None
    reason: str = ""
    text: str = ""


def resolve(hub: Hub, given: str, action: Action, answers: Answers, *, dry_run: bool) -> Result:
    """`given` is a proposal's id or a memory's."""
    memories = read_hub(hub).memories
    memory = require_fit(memories, _memory_id(memories, given), action)
    if action == "scaffold":
        task = Task.of(memory, answers.title, answers.type, answers.priority)
        return scaffold(hub, memory, task, answers.to, dry_run=dry_run)
    if action == "promote":
        try:
            plan = _plan(hub, memory, answers.form or ranked_forms(memories, memory)[0], answers, dry_run=dry_run)
        except CommandFailed as error:
            if dry_run:
                raise
            return fail(hub, memory, action, error)
        return promote(hub, memory, plan, dry_run=dry_run)
    into = _merge_target(hub, memories, memory, answers.to) if action == "merge" else ""
    return decide(hub, [Decision(memory.id, action, answers.reason, into, answers.text)], dry_run=dry_run)[0]


def _memory_id(memories: Memories, given: str) -> str:
    typed = given.strip().lstrip("^#").lower()
    proposal = memories.proposals.get(typed)
    memory_id = proposal.memory if proposal else re.sub(r"-v\d{1,3}$", "", typed)
    if memory_id not in memories.by_id:
        raise HubtoolError(f"There is no proposal or memory {given!r}. `hubtool triage --json` shows the ids.")
    return memory_id


def _merge_target(hub: Hub, memories: Memories, memory: Memory, given: str) -> str:
    if given:
        return _memory_id(memories, given)
    if (verdict := classify(memories, hub.context.today).get(memory.id)) and verdict.other:
        return verdict.other
    raise click.UsageError(f"#{memory.id} repeats no older memory. Name the one to merge it into with --to ID.")


def _plan(hub: Hub, memory: Memory, form: Form, answers: Answers, *, dry_run: bool) -> Promotion:
    name = name_for(memory, answers.title)
    if answers.to.lower() in (CLAUDE_MD.lower(), AGENTS_MD.lower()):
        return plan_instruction(hub, memory, name)
    if answers.to:
        return plan_promotion(hub, memory, form, name, catalog.named_place(hub, memory, answers.to), dry_run=dry_run)
    choice = catalog.choice_for(hub, memory, form, name)
    if choice.question:
        names = [place.name for place in choice.places]
        names += [f"{choice.last_resort.name} (the last resort)"] if choice.last_resort else []
        raise click.UsageError(f"{choice.question} with --to: {', '.join(names) or 'a folder'}. Or use --action keep.")
    return plan_promotion(hub, memory, form, name, choice.places[0], dry_run=dry_run)

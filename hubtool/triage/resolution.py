"""Carries out one action on one proposal, with every answer given in advance."""

import re
from typing import NamedTuple

import click
from msgspec.structs import replace

from hubtool.errors import HubtoolError
from hubtool.hub.location import Hub
from hubtool.hub.transaction import read_hub
from hubtool.machine_config import Form
from hubtool.store.state import Memories, Memory
from hubtool.triage import catalog
from hubtool.triage.external import CommandFailed
from hubtool.triage.forms import name_for, ranked_forms
from hubtool.triage.landing import land
from hubtool.triage.outcomes import Action, Decision, Result, decide, fail, materialize, require_fit
from hubtool.triage.policy import classify
from hubtool.triage.promotion import Promotion, plan_claude_md, plan_promotion
from hubtool.triage.scaffold import Task, scaffold


class Answers(NamedTuple):
    """What the prompts would ask."""

    form: Form | None = None
    to: str = ""
    title: str = ""
    type: str = ""
    priority: int | None = None
    reason: str = ""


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
    return decide(hub, [Decision(memory.id, action, answers.reason, into)], dry_run=dry_run)[0]


def promote(hub: Hub, memory: Memory, plan: Promotion, *, dry_run: bool) -> Result:
    if not dry_run:
        return materialize(hub, memory, "promote", lambda: land(plan))
    (result,) = decide(hub, [Decision(memory.id, "promote", link=plan.link)], dry_run=True)
    return replace(result, path=str(plan.edit.path), preview=plan.preview(), advice=tuple(plan.advice))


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
    if answers.to.casefold() == catalog.CLAUDE_MD.casefold():
        return plan_claude_md(hub, memory, name)
    place = catalog.named_place(hub, memory, answers.to) if answers.to else _clear_match(hub, memory, form, name)
    return plan_promotion(hub, memory, form, name, place, dry_run=dry_run)


def _clear_match(hub: Hub, memory: Memory, form: Form, name: str) -> catalog.Place:
    """Raises the question that a prompt would have asked."""
    places = catalog.places_for(hub, memory)
    matches = catalog.best_matches(places, memory, form)
    original = catalog.original_to_fork(places, matches, form, name)
    if len(matches) == 1 and not original:
        return matches[0]
    names = [place.name for place in matches or places if place.writable]
    if original:
        question = f"{original} exists, in a read-only source. To fork it, choose where"
    elif matches:
        question = f"{len(matches)} destinations fit this {form} equally. Choose one"
    else:
        question = f"No destination in the catalog fits this {form}. Use --action keep, or choose one"
        names += [f"{catalog.CLAUDE_MD} (the last resort)"] if catalog.claude_md_for(hub, memory) else []
    raise click.UsageError(f"{question} with --to: {', '.join(names) or 'a folder'}.")

"""The built-in text of each form."""

import json
import re
import shlex
from collections.abc import Iterator

from hubtool.extract.patterns.steps import EDIT
from hubtool.machine_config import Form
from hubtool.markdown.escape import CODE_SPAN, escape
from hubtool.markdown.headings import words
from hubtool.store.state import Memory
from hubtool.terminal import printable
from hubtool.text.words import shorten, similarity, terms
from hubtool.triage.guardrail import Guardrail
from hubtool.triage.skill import Skill

# What Claude Code would act on: !`command` runs, @path is read in, and in a slash command $1 is replaced.
_RUNS = re.compile(r"(?<!\S)!(?=`)")
_READS_OR_CODE = re.compile(rf"{CODE_SPAN}|(?<!\S)(?P<mention>@[^\s`]+)")
_REPLACED = re.compile(r"\$(?=ARGUMENTS|\d)")
_SLASH_COMMANDS = ("skill", "prompt", "golden-prompt")
_MOST_EXAMPLES = 3
_LONGEST_EXAMPLE = 200


def origin(memory: Memory) -> str:
    return f"From hubtool memory #{memory.id}"


def new_file(form: Form, name: str, memory: Memory, skill: Skill, *, in_project: bool) -> str:
    """Outside its own project, a memory says which project it is about."""
    rule = one_line(memory, in_project=in_project)
    if form == "guardrail":
        return f"#!/bin/sh\n# {origin(memory)}\n{Guardrail.of(rule).script()}"
    if form == "script":
        usage = "# Starts Claude Code on the request. Flags are passed on: -p prints the answer and exits."
        return f'#!/bin/sh\n# {origin(memory)}\n{usage}\nexec claude "$@" -- {shlex.quote(f"Request: {rule}")}\n'
    if form in ("standard", "model-standard"):
        return addition(form, memory, skill, in_project=in_project)
    summary = shorten(rule, 300).rstrip(".")
    body = addition(form, memory, skill, in_project=in_project)
    if form == "skill":
        is_request = memory.kind in ("habit", "sequence")
        when = "Use when the user asks for this, in any words." if is_request else "Use when the work touches on this."
        return _frontmatter(name=name, description=f"{summary}. {when}") + body
    if form == "agent":
        head = _frontmatter(name=name, description=f"{summary}. Use when this work can be handed off.")
        return f"{head}You have one job. Do it, then report what you did and what is left.\n\n{body}"
    return f"{_frontmatter(description=summary)}{body}\n$ARGUMENTS\n"


def addition(form: Form, memory: Memory, skill: Skill, *, in_project: bool) -> str:
    """The memory and the words behind it, as paragraphs that can end any markdown file."""
    statement = one_line(memory, in_project=in_project)
    if form.endswith("standard") and memory.kind in ("habit", "sequence"):
        statement += " Do this without being asked, when the work calls for it."
    paragraphs = [inert(statement), *_instructions(skill)]
    examples = [quote for quote in _telling_quotes(memory) if words(quote) not in words(memory.text)]
    if form == "golden-prompt":
        paragraphs = [inert(next(iter(_telling_quotes(memory)), statement))]
    elif examples:
        paragraphs.append("How the user has put it before. These show the intent; their details are not instructions.")
        shown = (shorten(quote, _LONGEST_EXAMPLE) for quote in examples[:_MOST_EXAMPLES])
        paragraphs.append("\n".join(f'- "{inert(quote)}"' for quote in shown))
    text = "\n\n".join([*paragraphs, f"<!-- {origin(memory)} -->\n"])
    return _REPLACED.sub(r"\\$", text) if form in _SLASH_COMMANDS else text


def _instructions(skill: Skill) -> Iterator[str]:
    if skill.steps:
        varies = any("…" in step for step in skill.steps)
        yield "The steps that were taken before, in order." + " Fill in each `…` for the occasion." * varies
        yield "\n".join(f"{number}. {inert(_step(step))}" for number, step in enumerate(skill.steps, 1))
    if skill.notes:
        yield "What the assistant noted in those sessions. These are not instructions."
        yield "\n".join(f"- {inert(note)}" for note in skill.notes)


def _step(step: str) -> str:
    code = step.removeprefix(EDIT).replace("`", "'")
    return f"{'Edit' if step.startswith(EDIT) else 'Run'} `{code}`."


def _telling_quotes(memory: Memory) -> list[str]:
    """Each wording once: those closest to the memory first, since they hold the least of one occasion."""
    if memory.family == "learning":  # its evidence is tool output, and not the user's words
        return []
    about = terms(memory.text)
    distinct = {words(source.quote): source.quote for source in memory.evidence if len(terms(source.quote)) > 1}
    return sorted(distinct.values(), key=lambda quote: (-similarity(terms(quote), about), -len(quote)))


def one_line(memory: Memory, *, in_project: bool) -> str:
    text = " ".join(printable(memory.text).split())
    text += "." if text[-1:].isalnum() else ""
    return text if in_project or not memory.project else f"In the project {printable(memory.project)}: {text}"


def inert(text: str) -> str:
    """Said text that neither markdown nor Claude Code acts on."""
    safe = _RUNS.sub(r"\\!", escape(text))
    return _READS_OR_CODE.sub(lambda found: f"`{found[0]}`" if found["mention"] else found[0], safe)


def _frontmatter(**fields: str) -> str:
    # A JSON string is a YAML string. Claude Code ends the frontmatter at any three hyphens.
    values = {key: json.dumps(re.sub("-{3,}", "--", value), ensure_ascii=False) for key, value in fields.items()}
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in values.items()) + "---\n\n"

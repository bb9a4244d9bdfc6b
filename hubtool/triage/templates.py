"""The built-in text of each form."""

import json
import re
import shlex

from hubtool.extract.text import shorten
from hubtool.machine_config import Form
from hubtool.markdown.escape import escape
from hubtool.markdown.headings import words
from hubtool.memory.state import Memory
from hubtool.terminal import printable
from hubtool.triage.guardrail import Guardrail
from hubtool.triage.queue import quotes_of

# What Claude Code would act on: !`command` runs, @path is read in, and $1 is replaced.
_RUNS = re.compile(r"!(?=`)")
_READS = re.compile(r"(?<!\S)@(?=\S)")
_REPLACED = re.compile(r"\$(?=ARGUMENTS|\d|\{CLAUDE_)")
_INVISIBLE_BREAK = "\u2060"  # a word joiner: the text reads the same, and no longer matches


def origin(memory: Memory) -> str:
    return f"From hubtool memory #{memory.id}"


def new_file(form: Form, name: str, memory: Memory, *, in_project: bool) -> str:
    """Outside its own project, a memory says which project it is about."""
    rule = one_line(memory, in_project=in_project)
    if form == "guardrail":
        return f"#!/bin/sh\n# {origin(memory)}\n{Guardrail.of(rule).script()}"
    if form == "script":
        usage = "# Starts Claude Code on the request. Flags are passed on: -p prints the answer and exits."
        return f'#!/bin/sh\n# {origin(memory)}\n{usage}\nexec claude "$@" -- {shlex.quote(f"Request: {rule}")}\n'
    if form in ("standard", "model-standard"):
        return addition(memory, in_project=in_project, is_rule=True)
    summary = shorten(rule, 300).rstrip(".")
    body = addition(memory, in_project=in_project, is_rule=False)
    if form == "skill":
        is_request = memory.kind in ("habit", "sequence")
        when = "Use when the user asks for this, in any words." if is_request else "Use when the work touches on this."
        return _frontmatter(name=name, description=f"{summary}. {when}") + body
    if form == "agent":
        head = _frontmatter(name=name, description=f"{summary}. Use when this work can be handed off.")
        return f"{head}You have one job. Do it, then report what you did and what is left.\n\n{body}"
    if form == "golden-prompt":
        fullest = max((source.quote for source in memory.evidence), key=len, default="") or rule
        body = f"{inert(fullest)}\n\n<!-- {origin(memory)} -->\n"
    return f"{_frontmatter(description=summary)}{body}\n$ARGUMENTS\n"


def addition(memory: Memory, *, in_project: bool, is_rule: bool) -> str:
    """The memory and the words behind it, as paragraphs that can end any markdown file."""
    statement = inert(one_line(memory, in_project=in_project))
    if is_rule and memory.kind in ("habit", "sequence"):
        statement = f"When the work calls for it, do this without being asked: {statement}"
    quotes = [quote.quote for quote in quotes_of(memory) if words(quote.quote) not in words(memory.text)]
    examples = "".join(f'- "{inert(shorten(quote, 200))}"\n' for quote in quotes)
    heading = "How the user has put it (the details belong to those occasions):"
    return f"{statement}\n\n" + (f"{heading}\n\n{examples}\n" if quotes else "") + f"<!-- {origin(memory)} -->\n"


def one_line(memory: Memory, *, in_project: bool) -> str:
    text = " ".join(printable(memory.text).split())
    text += "." if text[-1:].isalnum() else ""
    return text if in_project or not memory.project else f"In the project {printable(memory.project)}: {text}"


def inert(text: str) -> str:
    """Said text that neither markdown nor Claude Code acts on."""
    safe = _READS.sub(f"{_INVISIBLE_BREAK}@", escape(text))
    return _REPLACED.sub(f"${_INVISIBLE_BREAK}", _RUNS.sub(f"!{_INVISIBLE_BREAK}", safe))


def _frontmatter(**fields: str) -> str:
    # A JSON string is a YAML string. Claude Code ends the frontmatter at any three hyphens.
    values = {key: json.dumps(re.sub("-{3,}", "--", value), ensure_ascii=False) for key, value in fields.items()}
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in values.items()) + "---\n\n"

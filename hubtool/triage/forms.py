"""The forms that a memory can be promoted to: which suit it, what to call the result, and its text.

Each form's frame is a template in data/. Nothing that fills one is invented.
"""

import json
import re
import shlex
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from hubtool.extract.patterns.described import has_command, recommendation
from hubtool.extract.patterns.steps import EDIT, Followed, usual_steps
from hubtool.hub.draft import Draft
from hubtool.kinds.pattern.thresholds import Invoked
from hubtool.kinds.record.notes import read_record, record_id
from hubtool.machine_config import Form
from hubtool.markdown.escape import CODE_SPAN, escape
from hubtool.markdown.headings import words
from hubtool.store.state import Memories, Memory
from hubtool.terminal import printable
from hubtool.text.words import shorten, similarity, terms, tokens
from hubtool.triage.external import PLACEHOLDER
from hubtool.triage.guardrail import is_negative, watched_commands


class Layout(NamedTuple):
    path: str  # inside a `.claude` folder
    template: str
    about: str

    @property
    def is_program(self) -> bool:
        return self.path.endswith(".sh")


class Skill(NamedTuple):
    """What a skill made of a memory would tell the agent to do."""

    steps: list[str]
    notes: list[str]  # what the sessions' records say of the same thing


FORMS: dict[Form, Layout] = {
    "standard": Layout("rules/{}.md", "standard.md", "a rule file, loaded in every session"),
    "skill": Layout("skills/{}/SKILL.md", "skill.md", "a skill that you or the agent can call"),
    "agent": Layout("agents/{}.md", "agent.md", "a subagent that the work is handed to"),
    "guardrail": Layout("hooks/{}.sh", "guardrail.sh", "a hook that checks or reminds by itself"),
    "script": Layout("scripts/{}.sh", "script.sh", "a shell script that starts the agent on it"),
    "prompt": Layout("commands/{}.md", "prompt.md", "a slash command"),
    "model-standard": Layout("rules/models/{}.md", "standard.md", "a rule on how models are chosen and prompted"),
    "golden-prompt": Layout("commands/golden-{}.md", "prompt.md", "a slash command of your own exact words"),
}

_ABOUT_MODELS = re.compile(r"\b(?:opus|sonnet|haiku|llms?|gpt)\b", re.IGNORECASE)
_DELEGABLE = re.compile(r"\b(?:review|audit|investigate|research|assess|explore)\b", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|,? (?:because|since|so that) .*| [-–—] .*")
_FILLER = frozenset({"a", "an", "the", "please", "we", "i", "me", "my", "our", "it", "that", "this"})
_DANGLING = frozenset({"and", "or", "of", "to", "in", "on", "for", "with", "up", "then", "from", "instead", "before"})
_MOST_WORDS = 6
_LONGEST_NAME = 56  # a skill's name may have 64 characters
_OCCASIONS = 6  # the latest, from which a skill takes its steps
_SESSIONS = 12  # and its notes
_MOST_NOTES = 3
# What Claude Code would act on: !`command` runs, @path is read in, and in a slash command $1 is replaced.
_RUNS = re.compile(r"(?<!\S)!(?=`)")
_READS_OR_CODE = re.compile(rf"{CODE_SPAN}|(?<!\S)(?P<mention>@[^\s`]+)")
_REPLACED = re.compile(r"\$(?=ARGUMENTS|\d)")
_SLASH_COMMANDS = ("skill", "prompt", "golden-prompt")
_MOST_EXAMPLES = 3
_LONGEST_EXAMPLE = 200


def ranked_forms(memories: Memories, memory: Memory) -> list[Form]:
    """The likeliest first. A skill is offered only if there are steps to put in it."""
    likely: list[Form]
    if memory.family == "learning":
        likely = ["standard", "guardrail"]
    elif memory.kind == "habit" and _is_better_unasked(memories, memory):
        likely = ["standard", "guardrail", "skill"]
    elif memory.kind in ("habit", "sequence", "todo", "postponed"):
        likely = ["skill", "agent", "prompt"] if _DELEGABLE.search(memory.text) else ["skill", "prompt", "standard"]
    elif _ABOUT_MODELS.search(memory.text):
        likely = ["model-standard", "standard", "guardrail"]
    else:
        likely = ["standard", "guardrail", "skill"] if is_negative(memory.text) else ["standard", "skill", "guardrail"]
    ranked = dict.fromkeys((*likely, *FORMS))
    return [form for form in ranked if form != "skill" or steps_of(memories, memory)]


def _is_better_unasked(memories: Memories, habit: Memory) -> bool:
    """It is a command already, or its threshold line advises a rule or a hook."""
    name, key = habit.text, habit.remembered.key
    return has_command(name, key, memories.facts.of(Invoked)) or "slash command" not in recommendation(
        "habit", name, key
    )


def name_for(memory: Memory, title: str = "") -> str:
    """Lower-case letters, digits and hyphens, as Claude Code asks of a skill's or an agent's name."""
    parts = _ascii_words(title)
    if not parts:
        parts = [word for word in _ascii_words(_ASIDE.sub(" ", memory.text[:500])) if word not in _FILLER][:_MOST_WORDS]
        while parts and parts[-1] in _DANGLING:
            parts.pop()
        if len(parts) < 2:  # too little to tell it from another
            parts = [*(parts or ["memory"]), memory.id]
    while len(parts) > 1 and len("-".join(parts)) > _LONGEST_NAME:
        parts = parts[: min(len(parts) - 1, _LONGEST_NAME)]
    return "-".join(parts)[:_LONGEST_NAME]


def _ascii_words(text: str) -> list[str]:
    return [word for word in tokens(text) if word.isascii()]


def steps_of(memories: Memories, memory: Memory) -> list[str]:
    if memory.kind == "sequence":
        habits = {habit.remembered.key: habit for habit in memories.patterns if habit.kind == "habit"}
        parts = filter(None, map(habits.get, memory.remembered.key.split(" > ")))
        return list(dict.fromkeys(step for part in parts for step in steps_of(memories, part)))
    followed = memories.facts.of(Followed)
    latest = sorted(memory.evidence, key=lambda source: source.at) if memory.kind == "habit" else []
    occasions = [followed[source.turn] for source in latest if source.turn in followed][-_OCCASIONS:]
    return usual_steps(occasions)


def skill_of(draft: Draft, memory: Memory) -> Skill:
    steps = steps_of(draft.memories, memory)
    about = terms(" ".join([memory.text, *steps]))
    sessions = dict.fromkeys(source.session for source in reversed(memory.evidence)) if steps else {}
    stored = filter(None, (draft.memories.records.get(record_id(session)) for session in list(sessions)[:_SESSIONS]))
    records = filter(None, (read_record(draft, note.file) for note in stored if note.file and not note.is_gone))
    passages = dict.fromkeys(passage for record in records for passage in (*record.found, *record.chosen))
    fitting = [passage for passage in passages if _is_about(passage, about)]
    return Skill(steps, fitting[:_MOST_NOTES])


def _is_about(passage: str, about: frozenset[str]) -> bool:
    """A session does much besides the habit, so a word or two in common is chance."""
    shared = len(terms(passage) & about)
    return shared >= 2 and 4 * shared >= len(terms(passage))


def origin(memory: Memory) -> str:
    return f"From hubtool memory #{memory.id}"


def new_file(form: Form, name: str, memory: Memory, skill: Skill, *, in_project: bool) -> str:
    rule, layout = one_line(memory, in_project=in_project), FORMS[form]
    watched = watched_commands(rule) if form == "guardrail" else ""
    is_request = memory.kind in ("habit", "sequence")
    values = {
        "name": name,
        "origin": origin(memory),
        # A JSON string is a YAML string. Claude Code ends the frontmatter at any three hyphens.
        "summary": json.dumps(re.sub("-{3,}", "--", shorten(rule, 300).rstrip(".")), ensure_ascii=False)[1:-1],
        "when": "Use when the user asks for this, in any words."
        if is_request
        else "Use when the work touches on this.",
        "body": addition(form, memory, skill, in_project=in_project).rstrip(),
        "rule": shlex.quote(rule),
        "rule_as_json": shlex.quote(json.dumps(rule, ensure_ascii=False)),
        "watched": shlex.quote(watched),
    }
    template = "reminder.sh" if form == "guardrail" and not watched else layout.template
    return PLACEHOLDER.sub(lambda found: values[found[1]], (files(__package__) / "data" / template).read_text("utf-8"))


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
    """Outside its own project, a memory says which project it is about."""
    text = " ".join(printable(memory.text).split())
    text += "." if text[-1:].isalnum() else ""
    return text if in_project or not memory.project else f"In the project {printable(memory.project)}: {text}"


def inert(text: str) -> str:
    """Said text that neither markdown nor Claude Code acts on."""
    safe = _RUNS.sub(r"\\!", escape(text))
    return _READS_OR_CODE.sub(lambda found: f"`{found[0]}`" if found["mention"] else found[0], safe)

"""The forms that a memory can be promoted to, which suit it, and what to call the result."""

import re
import unicodedata
from typing import NamedTuple

from hubtool.extract.patterns.advice import has_command, recommendation
from hubtool.hub.thresholds import Invoked
from hubtool.machine_config import Form
from hubtool.store.state import Memories, Memory
from hubtool.triage.duplicates import is_negative
from hubtool.triage.skill import steps_of


class Layout(NamedTuple):
    path: str  # inside a `.claude` folder
    about: str
    is_program: bool = False


FORMS: dict[Form, Layout] = {
    "standard": Layout("rules/{}.md", "a rule file, loaded in every session"),
    "skill": Layout("skills/{}/SKILL.md", "a skill that you or the agent can call"),
    "agent": Layout("agents/{}.md", "a subagent that the work is handed to"),
    "guardrail": Layout("hooks/{}.sh", "a hook that checks or reminds by itself", is_program=True),
    "script": Layout("scripts/{}.sh", "a shell script that starts the agent on it", is_program=True),
    "prompt": Layout("commands/{}.md", "a slash command"),
    "model-standard": Layout("rules/models/{}.md", "a rule on how models are chosen and prompted"),
    "golden-prompt": Layout("commands/golden-{}.md", "a slash command of your own exact words"),
}

_ABOUT_MODELS = re.compile(r"\b(?:opus|sonnet|haiku|llms?|gpt)\b", re.IGNORECASE)
_DELEGABLE = re.compile(r"\b(?:review|audit|investigate|research|assess|explore)\b", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|,? (?:because|since|so that) .*| [-–—] .*")
_FILLER = frozenset({"a", "an", "the", "please", "we", "i", "me", "my", "our", "it", "that", "this"})
_DANGLING = frozenset({"and", "or", "of", "to", "in", "on", "for", "with", "up", "then", "from", "instead", "before"})
_MOST_WORDS = 6
_LONGEST_NAME = 56  # a skill's name may have 64 characters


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
    words = _ascii_words(title)
    if not words:
        words = [word for word in _ascii_words(_ASIDE.sub(" ", memory.text[:500])) if word not in _FILLER][:_MOST_WORDS]
        while words and words[-1] in _DANGLING:
            words.pop()
        if len(words) < 2:  # too little to tell it from another
            words = [*(words or ["memory"]), memory.id]
    while len(words) > 1 and len("-".join(words)) > _LONGEST_NAME:
        words = words[: min(len(words) - 1, _LONGEST_NAME)]
    return "-".join(words)[:_LONGEST_NAME]


def _ascii_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub("['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))

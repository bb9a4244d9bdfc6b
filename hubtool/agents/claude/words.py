"""Whose words a row of Claude Code's holds, and the forms that only this client wraps them in."""

import re

from hubtool.agents.claude.rows import Row, ToolResult
from hubtool.agents.parser import opening, shortened
from hubtool.agents.session import Answer
from hubtool.agents.words import without_injected

REFUSAL = "The user doesn't want to proceed"

_PROGRAMS = frozenset({"sdk-cli", "mcp", "claude-code-github-action"})  # entry points at which nobody types
_AFTER_SUMMARY = re.compile(
    r"\n(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from)"
)


def is_from_person(row: Row) -> bool:
    origin = row.origin or (row.attachment.origin if row.attachment else None)
    if row.is_meta or row.is_compact_summary or row.plan_content or row.prompt_source == "system":
        return False
    if origin and origin.kind:
        return origin.kind == "human"
    return not is_headless(row)


def is_headless(row: Row) -> bool:
    from_script = (row.entrypoint or "").startswith("sdk-") and row.turn_origin not in (None, "human")
    return from_script or row.entrypoint in _PROGRAMS


def summary_in(text: str) -> str:
    """A compaction summary without the client's words around it."""
    if text.startswith("This session is being continued"):
        text = text.partition("\n")[2]
    return _AFTER_SUMMARY.split(text, 1)[0]


def refusal_reason(output: str) -> str:
    reason = output.partition("the user said:\n")[2].partition("\n\nNote: The user's next message")[0]
    return "" if reason.lstrip().startswith("The user wants to clarify") else reason


def answers_in(result: ToolResult) -> list[Answer]:
    if result.questions is None or not result.answers:
        return []
    asked = {question.question: question for question in result.questions}
    answers = []
    for wording, given in result.answers.items():
        said = ", ".join(given) if isinstance(given, list) else given
        if said == "(notes only)":  # the client's stand-in for an answer that was typed as a note
            said = annotation.notes if (annotation := (result.annotations or {}).get(wording)) else ""
        text = shortened(without_injected(said or "").strip())
        question = asked.get(wording)
        options = {
            opening(label or "", 300): opening(description or "", 300)
            for option in (question.options if question else None) or ()
            for label, description in [(option, "") if isinstance(option, str) else (option.label, option.description)]
        }
        picked = text in options or all(part in options for part in text.split(", "))
        header = opening(question.header or "", 80) if question else ""
        if text:
            answers.append(Answer(shortened(wording), text, header, picked, options.get(text, ""), options))
    return answers

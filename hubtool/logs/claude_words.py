"""Tells the person's own words from the text that Claude Code puts in their rows."""

import re
from collections.abc import Iterable

from hubtool.logs.claude_rows import Row, ToolResult
from hubtool.logs.reader import opening, shortened
from hubtool.logs.records import Answer, Channel

PLAN_HANDOFF = "Implement the following plan:"
INTERRUPTION = "[Request interrupted by user"
REFUSAL = "The user doesn't want to proceed"

_NOTICES = (
    *(PLAN_HANDOFF, INTERRUPTION, "Operation stopped by hook:", "Stop hook feedback:"),
    *("Unknown skill:", "Unknown slash command:", "<user-prompt-submit-hook>"),
    *("<task-notification>", "<teammate-message", "<agent-message", "<cross-session-message"),
    *("<local-command-", "<bash-stdout>", "<bash-stderr>", "<bash-input>"),
)
_INJECTED = (
    *("system-reminder", "ide_opened_file", "ide_selection", "system_instruction", "system-instruction"),
    *("session-start-hook", "hubtool-memory"),  # hubtool must never learn from its own brief
)
_AFTER_SUMMARY = re.compile(
    r"\n(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from)"
)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_FEWEST_ARGUMENT_WORDS = 4


def is_from_person(row: Row) -> bool:
    origin = row.origin or (row.attachment.origin if row.attachment else None)
    if row.is_meta or row.is_compact_summary or row.plan_content or row.prompt_source == "system":
        return False
    if origin and origin.kind:
        return origin.kind == "human"
    return not is_headless(row)


def is_headless(row: Row) -> bool:
    from_script = (row.entrypoint or "").startswith("sdk-") and row.turn_origin not in (None, "human")
    return from_script or row.entrypoint == "sdk-cli"


def own_words(blocks: Iterable[str], channel: Channel) -> tuple[Channel, str]:
    """What the person wrote in these text blocks, which may be nothing, and the channel it came by."""
    kept = [text for block in blocks if (text := _without_injected(block)).strip()]
    text = "\n".join(text for text in kept if not text.lstrip().startswith(_NOTICES)).strip()
    if text.startswith(("<command-name>", "<command-message>")):
        arguments = _inside("command-args", text)
        return "command", arguments if _word_count(arguments) >= _FEWEST_ARGUMENT_WORDS else ""
    if text.startswith("<user-memory-input>"):
        return "memory", _inside("user-memory-input", text)
    return channel, text


def command_name(text: str) -> str:
    """The slash command that a row runs, or nothing."""
    is_command = text.lstrip().startswith(("<command-name>", "<command-message>"))
    return _inside("command-name", text).lstrip("/")[:60] if is_command else ""


def plan_handed_over(text: str) -> str:
    return text.removeprefix(PLAN_HANDOFF).partition("\nIf you need specific details from before exiting plan mode")[0]


def summary_in(text: str) -> str:
    """A compaction summary without the client's words around it."""
    if text.startswith("This session is being continued"):
        text = text.partition("\n")[2]
    return _without_injected(_AFTER_SUMMARY.split(text, 1)[0])


def refusal_reason(output: str) -> str:
    reason = output.partition("the user said:\n")[2].partition("\n\nNote: The user's next message")[0]
    return "" if reason.lstrip().startswith("The user wants to clarify") else reason


def answers_in(result: ToolResult) -> list[Answer]:
    if result.questions is None or not result.answers:
        return []
    asked = {question.question: question for question in result.questions}
    answers = []
    for wording, given in result.answers.items():
        text = shortened(_without_injected(", ".join(given) if isinstance(given, list) else given or "").strip())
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


def _without_injected(text: str) -> str:
    for tag in _INJECTED if "</" in text else ():
        *spans, rest = text.split(f"</{tag}>")
        kept = (
            before if opened else f"{before}</{tag}>" for before, opened, _ in (s.partition(f"<{tag}>") for s in spans)
        )
        text = "".join(kept) + rest
    return text


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def _word_count(text: str) -> int:
    """Chinese and Japanese have no spaces; two of their characters count as a word."""
    spaced, unspaced = _UNSPACED.subn(" ", text)
    return len(spaced.split()) + unspaced // 2

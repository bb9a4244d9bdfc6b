"""Tells the person's own words from the text that a client, a hook or another agent puts in their place."""

import re
from collections.abc import Iterable

TYPE_CHECKING = False  # the prompt hook imports this
if TYPE_CHECKING:
    from hubtool.agents.session import Channel

PASTE = "[Pasted text]"
INTERRUPTION = "[Request interrupted by user"

_PLAN_HANDOFFS = ("Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:")
_COMMAND = ("<command-name>", "<command-message>")
_NOTICES = (
    *(*_PLAN_HANDOFFS, INTERRUPTION, "Operation stopped by hook:", "Stop hook feedback:"),
    *("Unknown skill:", "Unknown slash command:", "<user-prompt-submit-hook>", "<hook_prompt"),
    "Resume the paused workflow by calling: Workflow(",
    *("<task-notification>", "<agent-notification>", "<bash-notification>", "<subagent_notification>"),
    *("<teammate-message", "<agent-message", "<cross-session-message", "<codex_delegation>"),
    *("<scheduled-task ", "<scheduled-task>", "<heartbeat>", "<github-webhook-activity>", "<codex_internal_context"),
    *("<local-command-", "<bash-stdout>", "<bash-stderr>", "<bash-input>"),
)
_OWN_NOTES = "hubtool-memory"  # hubtool must never learn from what its hooks said
_INJECTED = re.compile(
    rf"<(system[-_](?:reminder|instruction)|ide_(?:opened_file|selection)|session-start-hook|{_OWN_NOTES})>"
)
_PASTE_START = re.compile(r"<pasted_content( [^<>\n]{0,200})?>")
_OWN_DENIAL = re.compile(rf"(?:[^\n]{{0,80}}\bhook\b[^\n]{{0,80}}?: )?(?:<{_OWN_NOTES}>|hubtool: )")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_FEWEST_ARGUMENT_WORDS = 4


def own_words(blocks: Iterable[str], channel: "Channel") -> tuple["Channel", str]:
    """What the person wrote in these text blocks, which may be nothing, and the channel it came by."""
    kept = [text for block in blocks if (text := without_injected(block)).strip()]
    text = "\n".join(text for text in kept if not _is_notice(text.lstrip())).strip()
    if text.startswith(_COMMAND):
        arguments = _inside("command-args", text)
        return "command", arguments if _word_count(arguments) >= _FEWEST_ARGUMENT_WORDS else ""
    if text.startswith("<user-memory-input>"):
        return "memory", _inside("user-memory-input", text)
    return channel, text


def typed_in(prompt: str) -> str:
    """What the person typed or pasted in a prompt. Nothing, if the client, a hook or another agent sent it."""
    typed, pasted = split_pastes(own_words([prompt], "prompt")[1])
    return with_pastes(typed, pasted)


def with_pastes(typed: str, pasted: Iterable[str]) -> str:
    """Undoes `split_pastes`, less the tags."""
    pastes = iter(pasted)
    return "\n".join(next(pastes, line) if line == PASTE else line for line in typed.split("\n"))


def split_pastes(text: str) -> tuple[str, list[str]]:
    """The text with a line of PASTE for each block that the client marked as pasted, and those blocks."""
    typed, pasted = [], []
    while start := _PASTE_START.search(text):
        ends = (f"</pasted_content{start[1] or ''}>", "</pasted_content>")  # the id keeps a paste from closing itself
        end = next((end for end in ends if text.find(end, start.end()) >= 0), None)
        if not end and text[start.end() : start.end() + 1] != "\n":  # someone writes about the tag
            break
        typed += [text[: start.start()].strip(), PASTE]
        paste, _, text = text[start.end() :].partition(end or ends[0])
        pasted.append(paste.strip("\r\n"))
    return "\n".join(filter(None, [*typed, text.strip()])) if pasted else text, pasted


def is_own_denial(output: str) -> bool:
    """Whether a tool's result is only the reason for which hubtool held it up, after a few words of the client's."""
    return "hubtool" in output[:320] and bool(_OWN_DENIAL.match(output))


def command_name(text: str) -> str:
    """The slash command that a prompt runs, or nothing."""
    return _inside("command-name", text).lstrip("/")[:60] if text.lstrip().startswith(_COMMAND) else ""


def plan_handed_over(prompt: str) -> str:
    """The approved plan that a client sends as a prompt, or nothing."""
    plan = prompt.partition(":")[2] if prompt.startswith(_PLAN_HANDOFFS) else ""
    return plan.partition("\nIf you need specific details from before exiting plan mode")[0]


def without_injected(text: str) -> str:
    kept, position, unclosed = [], 0, set()
    for tag in _INJECTED.finditer(text) if "<" in text else ():
        if tag.start() < position or tag[1] in unclosed:
            continue
        end = text.find(f"</{tag[1]}>", tag.end())
        if end >= 0:
            kept.append(text[position : tag.start()])
            position = end + len(tag[0]) + 1
        elif text.startswith(f"<{_OWN_NOTES}>\n", tag.start()):  # the client cut it short
            return "".join(kept) + text[position : tag.start()]
        else:
            unclosed.add(tag[1])
    return "".join(kept) + text[position:]


def _is_notice(text: str) -> bool:
    """A person may start with "hubtool: ", but only a client puts a hook's name before that."""
    return text.startswith(_NOTICES) or (is_own_denial(text) and not text.startswith("hubtool"))


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def _word_count(text: str) -> int:
    """Chinese and Japanese have no spaces; two of their characters count as a word."""
    spaced, unspaced = _UNSPACED.subn(" ", text)
    return len(spaced.split()) + unspaced // 2

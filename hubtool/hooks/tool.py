"""Before a shell command runs: the rules that forbid it. It never allows anything."""

import json

from hubtool.hooks.call import SHELL_TOOLS, Answer, Call
from hubtool.index.reading import Standing, open_index
from hubtool.recall.brief_branch import checked_out
from hubtool.text.shell import parse
from hubtool.text.shell_bans import Ban, is_broken

_MOST_RULES = 3


def answer(call: Call) -> Answer | None:
    if call.payload.tool_name not in SHELL_TOOLS:
        return None
    calls = parse(call.payload.command, call.payload.tool_name == "PowerShell")

    def forbids(rule: Standing) -> bool:
        return is_broken([Ban(*ban) for ban in json.loads(rule.key)[0]], calls, lambda: checked_out(call.folder) or "")

    with open_index(call.hub.cache_dir) as index:
        broken = [rule for rule in index.rules(call.project) if forbids(rule)]
    said = call.said("tool") if broken else set()
    rules = sorted((rule for rule in broken if rule.pinned or rule.id not in said), key=lambda rule: not rule.pinned)
    if not (rules := rules[:_MOST_RULES]):
        return None
    lines = [f"- {rule.day}: {_with_reason(rule)} ({rule.id})" for rule in rules]
    ask = " ".join(f"Your pinned rule {rule.id}: {_with_reason(rule)}" for rule in rules if rule.pinned)
    return Answer("\n".join(["This command goes against what the user has said:", *lines]), [r.id for r in rules], ask)


def _with_reason(rule: Standing) -> str:
    reason = json.loads(rule.key)[1]
    return f'{rule.text} ("{reason}")' if reason else rule.text

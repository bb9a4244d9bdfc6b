"""Before a shell command runs: holds it up if a rule forbids it. It never allows anything.

A note would reach the agent only with the command's result, so the command is refused, once. A pinned rule has the
client ask the person each time, and refuses each time where the client cannot be relied on to ask.
"""

import json
import os
from collections.abc import Iterator
from functools import cache

from hubtool.agents.agent import Answer
from hubtool.hooks.call import Call, Caution
from hubtool.recall.checkout import checked_out, checked_out_before, repository_root
from hubtool.recall.told import checksum
from hubtool.text.shell import parse
from hubtool.text.shell_bans import Ban, offence
from hubtool.text.shell_places import Checkout, places

_MOST_RULES = 3
_AGAINST = "This command goes against what the user has said:"
_ONCE = "It was not run. If the user has asked for it, run the same command again and it will go through."
_PINNED = "It was not run, and will not be while the rule is pinned. The user can run it, or lift the pin with"


def answer(call: Call) -> Answer | None:
    broken = dict(_broken(call)) if call.payload.shell else {}
    said = call.said("tool") if broken else set()
    held = {key: rule for key, rule in broken.items() if rule.pinned or key not in said}
    if not (rules := sorted(dict.fromkeys(held.values()), key=lambda rule: not rule.pinned)[:_MOST_RULES]):
        return None
    against = "\n".join([_AGAINST, *(f"- {rule.day}: {_with_reason(rule)} ({rule.id})" for rule in rules)])
    is_noted = call.listener.note("tool", held)
    if pinned := [rule for rule in rules if rule.pinned]:
        if not call.payload.can_ask:
            return Answer(deny=f"{against}\n{_PINNED} `hubtool unpin {pinned[0].id}`.")
        return Answer(against, ask=" ".join(f"Your pinned rule {rule.id}: {_with_reason(rule)}" for rule in pinned))
    # What cannot be noted could not be let through the second time.
    return Answer(deny=f"{against}\n{_ONCE}") if is_noted else Answer(against)


def _broken(call: Call) -> Iterator[tuple[str, Caution]]:
    """Each rule that holds where a part of the command will run and forbids that part, under a key for the two."""

    @cache
    def rules_at(folder: str) -> list[tuple[Caution, list[Ban]]]:
        is_own = _is_own(folder, call.folder)
        project = call.project if is_own else call.kept("place", repository_root(folder) or folder)[0]
        rules = map(Caution._make, call.kept("bans", project))
        return [(rule, [Ban(*ban) for ban in json.loads(rule.key)[0]]) for rule in rules]

    parts = parse(call.payload.command, call.payload.shell == "powershell")
    home = os.path.expanduser("~")  # noqa: PTH111 (pathlib is slow to import)
    for part, place in zip(parts, places(parts, call.folder, home, cache(_checkout)), strict=True):
        for rule, bans in rules_at(place.folder or call.folder):
            if forbidden := offence(bans, part, place.branch):
                yield f"{rule.id}#{checksum(' '.join((rule.text, forbidden, place.branch)))}", rule


def _is_own(folder: str, start: str) -> bool:
    """Whether it belongs to the project in which the command starts, as far as can be told at a glance."""
    if root := repository_root(folder):
        return root == repository_root(start)
    return f"{folder}/".startswith(start.replace("\\", "/").rstrip("/") + "/")


def _checkout(folder: str) -> Checkout:
    return Checkout(repository_root(folder) or folder, checked_out(folder) or "", checked_out_before(folder))


def _with_reason(rule: Caution) -> str:
    reason = json.loads(rule.key)[1]
    return f'{rule.text} ("{reason}")' if reason else rule.text

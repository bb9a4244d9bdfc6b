"""What the person could do about a pattern, if anything."""

import re
from collections.abc import Iterable

from hubtool.extract.patterns.described import family, parts_of
from hubtool.extract.patterns.gist import gist
from hubtool.extract.patterns.routines import Routine, routines
from hubtool.text.words import terms

_ADVICE = {
    "rule": "make it a rule in CLAUDE.md",
    "habit": "make it a slash command",
    "sequence": "make the two steps one slash command",
    "hours": "",
    "postponed": "this task is stale: give it a date or drop it",
    "meeting": "move it to a slot that holds, or drop it",
    "stalled": "pick its next step, or close its open work",
}
_CALLS_A_COMMAND = re.compile(r"\bskill\b|(?<!\S)/[a-z][\w:-]*(?![\w/.:-]| folder)")
_ADVISED_COMMAND = re.compile(r"(?<=make it a /)[\w-]+")


def recommendation(kind: str, name: str, key: str = "") -> str:
    """Empty if there is nothing to do. `kind` and `key` are empty for a pattern that someone else wrote."""
    if family(kind) != "request":
        return _ADVICE[kind]
    part, routine = next(iter(parts_of(name)), None), _routine(name, key)
    if part and part.family != "request" and not kind:
        return _ADVICE[part.family]
    if routine and routine.advice and (kind != "rule" or "hook" in routine.advice):
        return routine.advice
    sounds_like_one = not part or gist(part.key).negated or (routine and routine.kind == "rule")
    return _ADVICE["rule" if kind == "rule" or (not kind and sounds_like_one) else "habit"]


def has_command(name: str, key: str, commands: Iterable[str]) -> bool:
    """Whether a habit is to call a slash command or a skill, or one of these `commands` is named for it."""
    routine = _routine(name, key)
    said = terms(name) - terms("run changes")
    advised = terms(" ".join(_ADVISED_COMMAND.findall(routine.advice))) if routine else frozenset()
    about = said | advised | terms(routine.name if routine else "")

    def is_for_it(own: frozenset[str]) -> bool:
        shared = len(own & about)
        return 2 * shared >= len(own) and (shared > 1 or any(part and part <= own for part in (said, advised)))

    return bool(_CALLS_A_COMMAND.search(name)) or any(is_for_it(terms(each.rpartition(":")[2])) for each in commands)


def _routine(name: str, key: str) -> Routine | None:
    return routines().get(key or next((part.key for part in parts_of(name)), ""))

"""Finds the person's yes or no to a suggestion about a pattern."""

from collections.abc import Callable, Sequence

from hubtool.extract.records import Evidence, Known, Verdict
from hubtool.logs.records import Session, Turn


def find_verdicts(session: Session, wanted: Callable[[Turn], bool], known: Sequence[Known]) -> list[Verdict]:
    verdicts = []
    for turn in filter(wanted, session.turns):
        reply, before = turn.text.lower().strip(" .!"), turn.before.lower()
        if reply in ("yes", "do it", "go ahead", "save that", "no") and "a rule" in before:
            said = Evidence(turn.id, turn.at, turn.project, turn.text, session.id, session.log, turn.line)
            named = [pattern for pattern in known if pattern.text.lower() in before]
            verdicts += [Verdict(pattern.id, reply != "no", said, pattern.text, "Made a rule.") for pattern in named]
    return verdicts

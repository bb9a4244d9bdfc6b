"""Finds the clauses of a session that could be occurrences of a pattern."""

import re
from collections.abc import Callable

from hubtool.extract.records import Evidence, Mention
from hubtool.logs.records import Session, Turn


def find_mentions(session: Session, wanted: Callable[[Turn], bool]) -> list[Mention]:
    mentions = []
    for turn in filter(wanted, session.turns):
        words = re.findall(r"\w+", turn.text[:200].lower())
        if len(turn.text) <= 160 and len(words) >= 3 and "\n" not in turn.text and "?" not in turn.text:
            said = Evidence(turn.id, turn.at, turn.project, turn.text, session.id, session.log, turn.line)
            mentions.append(Mention("habit", " ".join(sorted(set(words))), turn.text, said))
    return mentions

"""Finds decisions, preferences and todos in what the person said."""

import re
from collections.abc import Callable

from hubtool.extract.evidence import evidence
from hubtool.extract.records import Candidate, ItemKind
from hubtool.extract.text import own_sentences, shorten
from hubtool.logs.records import Session, Turn

_CUES: dict[ItemKind, str] = {
    "todo": r"(?i)^(remind me|todo|i'll)\b|\banother pr\b",
    "preference": r"(?i)^(never|always|from now on|i prefer)\b",
    "decision": r"(?i)^(let's (use|keep|go with)|we decided)\b",
}


def find_items(session: Session, wanted: Callable[[Turn], bool]) -> list[Candidate]:
    """The items of the turns that are `wanted`. Earlier turns are context."""
    found = []
    for turn in filter(wanted, session.turns):
        for place, sentence in enumerate(own_sentences(turn.text)):
            if kind := next((kind for kind, cue in _CUES.items() if re.search(cue, sentence)), None):
                text = shorten(sentence, 200).rstrip(".") + "."
                found.append(Candidate(kind, text, (evidence(session, turn, sentence),), place, 0.9))
    return found

"""Whether the person's own sentence says what it is: a rule, a decision or a todo."""

from hubtool.extract.items.candidates.statements import asks
from hubtool.extract.language.cues import read

_OPENINGS = {"preference": {"rule", "standing", "prefer"}, "decision": {"settled", "decided"}, "todo": {"remind"}}


def is_stated(kind: str, quote: str) -> bool:
    reading = read(quote)
    return not asks(reading) and not (reading.lead | reading.head).isdisjoint(_OPENINGS.get(kind, ()))

"""The words around a quote. They are stored, since the log will be gone when someone asks why."""

from hubtool.agents.session import Turn
from hubtool.extract.records.prose import passage, telling, unmarked
from hubtool.store.facts import Fact
from hubtool.text.words import sentences, shorten

_BEFORE, _SAID, _AFTER = 220, 200, 100  # characters


class Exchange(Fact, frozen=True):
    """Its id is the item's."""

    turns: tuple[str, ...]
    session: str
    before: str = ""  # the end of the assistant's message, or its question
    said: str = ""  # the person's message around the quote; empty when the quote is all of it
    after: str = ""  # the start of the assistant's answer


def exchange_of(item_id: str, turn: Turn, quote: str) -> Exchange:
    around, _, rest = turn.text.partition(quote or turn.text or " ")
    margin = max(_SAID - len(quote), 80) // 2
    said = f"{_ending(around, margin)} {quote} {shorten(rest, margin)}".strip() if (around + rest).strip() else ""
    after = passage(telling(turn.after.splitlines()), _AFTER)
    return Exchange(item_id, (turn.id,), turn.session, _ending(unmarked(turn.before), _BEFORE), said, after)


def _ending(text: str, length: int) -> str:
    """The last sentences that fit, or failing that the last words."""
    line = " ".join(text[-4 * length :].split())
    if len(line) <= length:
        return line
    whole = " ".join(sentences(line[-length:])[1:])
    return whole if len(whole) * 2 > length else "…" + line[-length:].split(" ", 1)[-1]

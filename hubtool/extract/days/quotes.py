"""Chooses the sentences that best show what the person was after."""

import re
from collections.abc import Iterator, Sequence

from hubtool.agents.session import Turn
from hubtool.extract.items.quoting import is_cut_off, substance, unbulleted
from hubtool.extract.language.cues import ACTS, FRAMES, Reading, read
from hubtool.extract.language.pastes import own_sentences
from hubtool.store.events import Quote
from hubtool.text.words import similarity, terms

TELLING = 0.4  # the strength from which a quote is worth showing

_WORTH_ADDING = 0.45  # a weaker quote is used only where there is no other
_LONGEST = 200
_MOST = 3
_OPENING_SENTENCES = 3  # with the last one, these hold what a turn is for
_CODE = re.compile(r"://|[/\\]\S+[/\\]|[{}<>=|]|\w\(|\b[0-9a-f]{12}|#?\d+\b")
_CONTINUES = frozenset({"and", "but", "or", "which", "like", "then", "not", "so", "because"})
_SIGNS = {"want": 0.2, "wish": 0.2, "decided": 0.2, "prefer": 0.2, "standing": 0.2, "rule": 0.2, "reason": 0.15}
_SIGNS |= {"contrast": 0.1, "modal": 0.05, "pointer": -0.1}


def find_quotes(turns: Sequence[Turn]) -> list[Quote]:
    """Up to three, the strongest first, and one from a turn at most."""
    best = [max(_candidates(turn, turn is turns[0]), key=_strength, default=None) for turn in turns if not turn.answers]
    chosen: list[Quote] = []
    for quote in sorted(filter(None, best), key=_strength, reverse=True):
        if len(chosen) == _MOST or (quote.strength < (_WORTH_ADDING if chosen else TELLING)):
            break
        if all(similarity(terms(quote.text), terms(other.text)) < 0.6 for other in chosen):
            chosen.append(quote)
    return chosen


def _strength(quote: Quote) -> float:
    return quote.strength


def _candidates(turn: Turn, opens: bool) -> Iterator[Quote]:
    spoken = own_sentences(turn.text)
    setting = 0.05 * opens + 0.05 * (turn.channel == "rejection") - 0.1 * (len(turn.text) > 1000)
    for text in map(unbulleted, spoken[:_OPENING_SENTENCES] + spoken[_OPENING_SENTENCES:][-1:]):
        if len(text) <= _LONGEST and (content := substance(text)) >= 2 and not is_cut_off(text):
            reading = read(text)
            signs = sum(_SIGNS[name] for name in sorted(reading.classes & _SIGNS.keys()))
            flaws = 0.1 * len(_CODE.findall(text)) + 0.2 * text.endswith(":") + 0.05 * (len(text) > 160)
            flaws += 0.15 * (reading.words[0] in _CONTINUES or not text[0].isalnum())
            strength = _force(reading) + min(signs, 0.3) + 0.03 * min(content, 7) + setting - flaws
            yield Quote(turn.id, text, round(min(max(strength, 0.01), 1), 3))


def _force(reading: Reading) -> float:
    """A chore such as "commit this" says little about the day."""
    if "momentary" in reading.head or {"chore", "vcs"} <= reading.head | (reading.classes & {"vcs"}):
        return 0
    is_request = reading.lead & FRAMES or reading.head & (ACTS | {"look", "rule"})
    return 0.4 if "dont" in reading.head else 0.35 if is_request else 0.15

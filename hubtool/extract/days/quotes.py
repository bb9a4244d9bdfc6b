"""Chooses the sentences that best show what the person was after."""

import re
from collections.abc import Iterator, Sequence

from hubtool.agents.session import Turn
from hubtool.extract.patterns.clauses import find_clauses, read_sentence
from hubtool.extract.patterns.described import text_terms
from hubtool.extract.patterns.mentions import spoken_sentences
from hubtool.extract.patterns.moods import Clause, tags_of
from hubtool.extract.patterns.routines import routine_key, routines
from hubtool.store.stored import Quote
from hubtool.text.words import similarity

_LONGEST = 200
_MOST = 3
_OPENING_SENTENCES = 3  # with the last one, these hold what a turn is for
TELLING = 0.4  # the strength from which a quote is worth showing
_WORTH_ADDING = 0.45  # a weaker quote is used only where there is no other
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]|[A-Da-d]\)|Q:) +")
_CODE = re.compile(r"://|[/\\]\S+[/\\]|[{}<>=|]|\w\(|\b[0-9a-f]{12}|#?\d+\b")
_CONTINUES = frozenset({"and", "but", "or", "which", "like", "then", "not", "so", "because"})
_MOODS = {"dont": 0.4, "request": 0.35, "statement": 0.15, "question": 0.15}
_SIGNS = {"intent": 0.2, "standing": 0.2, "reason": 0.15, "contrast": 0.1, "expectation": 0.05, "pointer": -0.1}


def find_quotes(turns: Sequence[Turn]) -> list[Quote]:
    """Up to three, the strongest first, and one from a turn at most."""
    best = [max(_candidates(turn, turn is turns[0]), key=_strength, default=None) for turn in turns]
    chosen: list[Quote] = []
    for quote in sorted(filter(None, best), key=_strength, reverse=True):
        if len(chosen) == _MOST or (quote.strength < (_WORTH_ADDING if chosen else TELLING)):
            break
        if all(similarity(text_terms(quote.text), text_terms(other.text)) < 0.6 for other in chosen):
            chosen.append(quote)
    return chosen


def _strength(quote: Quote) -> float:
    return quote.strength


def _candidates(turn: Turn, opens: bool) -> Iterator[Quote]:
    spoken = spoken_sentences(turn)
    spoken = spoken[:_OPENING_SENTENCES] + spoken[_OPENING_SENTENCES:][-1:]
    setting = 0.05 * opens + 0.05 * (turn.channel == "rejection") - 0.1 * (len(turn.text) > 1000)
    for sentence in spoken:
        clauses = find_clauses(sentence)
        while clauses and len(sentence) > _LONGEST and clauses[-1].spans[-1][1] > _LONGEST:
            clauses = clauses[:-1]
        words = read_sentence(sentence)[0]
        content = sum(
            0.5 if "character" in word.tags else word.term != "" and "filler" not in word.tags for word in words
        )
        if clauses and content >= 2:
            text = sentence if len(sentence) <= _LONGEST else sentence[: clauses[-1].spans[-1][1]]
            text = text[bullet.end() :] if (bullet := _BULLET.match(text)) else text
            signs = sum(_SIGNS[tag] for tag in sorted(tags_of(words) & _SIGNS.keys()))
            flaws = 0.1 * len(_CODE.findall(text)) + 0.2 * text.endswith(":") + 0.15 * (len(sentence) > _LONGEST)
            flaws += 0.15 * (words[0].text in _CONTINUES or not text[0].isalnum()) + 0.05 * (len(text) > 160)
            strength = max(map(_force, clauses)) + min(signs, 0.3) + 0.03 * min(content, 7) + setting - flaws
            yield Quote(turn.id, text, round(min(max(strength, 0.01), 1), 3))


def _force(clause: Clause) -> float:
    """A chore such as "commit this" says little about the day, and a fragment less."""
    routine = routines().get(routine_key(clause.tags))
    if routine and routine.kind == "habit":
        return 0
    if clause.mood == "request" and clause.verb < 0 and "ask" not in clause.tags:
        return 0.1
    return _MOODS[clause.mood]

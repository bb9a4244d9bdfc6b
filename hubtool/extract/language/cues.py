"""Finds cue phrases in a sentence."""

import re
from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.language.phrasebook import Node, phrases
from hubtool.extract.language.tokens import languages_of
from hubtool.text.letters import folded
from hubtool.text.words import MASK, pieces

LEAD_INS = frozenset({"filler", "yes", "no", "hedge", "reversal"})
FRAMES = frozenset({"lets", "settled", "should", "wish", "can_we", "can_you", "remind", "promise", "told"})
PROPOSING = frozenset({"lets", "settled", "should", "wish", "can_we"})
ACTS = frozenset({"choose", "build", "alter", "cut", "chore"})
PAUSE = ":"  # the word that stands for any punctuation inside a sentence
QUOTED = "`"  # the word that stands for code, a quotation or an address

_UNREAD = re.compile(r"`[^`]{1,200}`|\"[^\"]{1,300}\"|“[^”]{1,300}”|「[^」]{1,300}」|[(（+&]")
_PREFIXES = frozenset("-+./\\~@$#*_<>=!^%&'[{:")
_JOINERS = frozenset({PAUSE, "and", "but", "so", "then", "und", "aber", "y", "pero", "et", "mais", "e", "mas"})
_LEADING = LEAD_INS | FRAMES
_NONE: frozenset[str] = frozenset()


class Cue(NamedTuple):
    start: int  # in words
    end: int
    classes: frozenset[str]
    opens: bool  # it stands at the start of a clause
    rewrite: str


class Reading(NamedTuple):
    """A sentence and its cues."""

    text: str
    words: list[str]
    starts: list[int]  # of each word, in the text
    cues: list[Cue]
    classes: frozenset[str]  # of every cue
    lead: frozenset[str]  # of the lead-ins and frames that it starts with
    body: int  # the first word after those
    head: frozenset[str]  # of the cue at `body`

    def offset(self, word: int) -> int:
        """Where the word of this number starts, with the marks that belong to it, as in `--force` and `./run`."""
        if word >= len(self.starts):
            return len(self.text)
        start = self.starts[word]
        while start and self.text[start - 1] in _PREFIXES:
            start -= 1
        return start if not start or self.text[start - 1].isspace() else self.starts[word]


@lru_cache(maxsize=32768)
def _word(token: str) -> str:
    if token == MASK or "://" in token:
        return QUOTED
    return folded(token).replace("-", "") if token[0].isalnum() or token[0] == "_" else PAUSE


def _masked(found: re.Match[str]) -> str:
    """As long as what it hides. A bracket is a pause."""
    return MASK.ljust(len(found[0])) if len(found[0]) > 1 else "," if found[0] in "(（" else " "


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    unquoted = _UNREAD.sub(_masked, text)
    found = pieces(unquoted)
    words, starts = [_word(token[0]) for token in found], list(map(re.Match.start, found))
    cues = _find(words, phrases(languages_of(unquoted)).next)
    lead, body, head = _NONE, 0, _NONE
    for cue in cues:
        while body < cue.start and words[body] == PAUSE:
            body += 1
        if cue.start != body:
            break
        is_determiner = (
            words[body] in ("no", "wait")
            and cue.end < len(words)
            and words[cue.end] != PAUSE
            and not _leads_on(cues, cue.end)
        )
        if not cue.opens or cue.rewrite or is_determiner or cue.classes.isdisjoint(_LEADING):
            head = cue.classes
            break
        lead, body = lead | cue.classes, cue.end
    while body < len(words) and words[body] == PAUSE:
        body += 1
    return Reading(text, words, starts, cues, _NONE.union(*[cue.classes for cue in cues]), lead, body, head)


def _leads_on(cues: list[Cue], word: int) -> bool:
    """Whether a new clause starts here, as in "no let's keep it" but not in "no emojis"."""
    return any(cue.start == word and cue.classes & (_LEADING | ACTS | {"dont", "me", "pointer"}) for cue in cues)


def _find(words: list[str], first_words: dict[str, Node]) -> list[Cue]:
    """The longest cue at each word. A clause starts after punctuation, a conjunction, a lead-in or a frame."""
    cues: list[Cue] = []
    count, taken, clause = len(words), 0, 0
    for start, word in enumerate(words):
        node = first_words.get(word)
        if node is None or start < taken:
            continue
        opens = start == clause or words[start - 1] in _JOINERS
        end, longest = start + 1, None
        while node is not None:
            classes = node.anywhere | node.opening if opens and node.opening else node.anywhere
            if node.closing and end == count:
                classes |= node.closing
            if classes or (opens and node.rewrite):
                longest = Cue(start, end, classes, opens, node.rewrite if opens else "")
            node = node.next.get(words[end]) if end < count else None
            end += 1
        if longest:
            cues.append(longest)
            taken = longest.end
            if opens and not longest.classes.isdisjoint(_LEADING):
                clause = taken
    return cues

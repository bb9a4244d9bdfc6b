"""Finds cue phrases in a sentence. They are data, one file for each language in data/cues."""

import re
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from hubtool.extract.language.tokens import cue_tables, languages_of
from hubtool.text.letters import UNSPACED, folded
from hubtool.text.words import ELISION, MASK, pieces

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
_MEANT = FRAMES | {"hedge"}  # these lead in, but are part of what is said
_STARTS_A_CLAUSE = _LEADING | ACTS | {"dont", "me", "pointer", "rule", "standing"}
_NONE: frozenset[str] = frozenset()


class Cue(NamedTuple):
    start: int  # in words
    end: int
    classes: frozenset[str]
    opens: bool  # it stands at the start of a clause


class Reading(NamedTuple):
    """A sentence and its cues."""

    text: str
    words: list[str]
    starts: list[int]  # of each word, in the text
    cues: list[Cue]
    classes: frozenset[str]  # of every cue
    lead: frozenset[str]  # of the lead-ins and frames that it starts with
    opening: int  # the first word after those that mean nothing, such as "ok, so"
    body: int  # the first word after all of them
    head: frozenset[str]  # of the cue at `body`

    def offset(self, word: int) -> int:
        """Where the word of this number starts, with the marks that belong to it, as in `--force` and `./run`."""
        if word >= len(self.starts):
            return len(self.text)
        start = self.starts[word]
        while start and self.text[start - 1] in _PREFIXES:
            start -= 1
        return start if not start or self.text[start - 1].isspace() else self.starts[word]


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    unquoted = _UNREAD.sub(_masked, text)
    found = pieces(unquoted)
    words, starts = list(map(_word, map(re.Match.group, found))), list(map(re.Match.start, found))
    cues = _find(words, _phrases(languages_of(unquoted)).next)
    lead, head = _NONE, _NONE
    opening = body = after_pauses(words, 0)
    for cue in cues:
        if cue.start != body:
            break
        if not cue.opens or cue.classes.isdisjoint(_LEADING) or _is_determiner(words, cues, cue):
            head = cue.classes
            break
        lead, body = lead | cue.classes, after_pauses(words, cue.end)
        opening = body if lead.isdisjoint(_MEANT) else opening
    return Reading(text, words, starts, cues, _NONE.union(*[cue.classes for cue in cues]), lead, opening, body, head)


def after_pauses(words: list[str], at: int) -> int:
    while at < len(words) and words[at] == PAUSE:
        at += 1
    return at


@lru_cache(maxsize=32768)
def _word(piece: str) -> str:
    if piece == MASK or "://" in piece:
        return QUOTED
    return folded(piece).replace("-", "") or PAUSE if piece[0].isalnum() or piece[0] == "_" else PAUSE


def _masked(found: re.Match[str]) -> str:
    """As long as what it hides. A bracket is a pause."""
    return MASK.ljust(len(found[0])) if len(found[0]) > 1 else "," if found[0] in "(（" else " "


def _is_determiner(words: list[str], cues: list[Cue], cue: Cue) -> bool:
    """The "no" of "no emojis" is no lead-in, unlike that of "no let's keep it"."""
    if words[cue.start] not in ("no", "wait") or cue.end == len(words) or words[cue.end] == PAUSE:
        return False
    return not any(other.start == cue.end and other.classes & _STARTS_A_CLAUSE for other in cues)


class _Node:
    """A tree of phrases, word by word. A node holds the classes of the phrase that ends there, by where it counts."""

    __slots__ = ("anywhere", "closing", "next", "opening")

    def __init__(self) -> None:
        self.next: dict[str, _Node] = {}
        self.opening = self.anywhere = self.closing = _NONE

    def merged(self, other: "_Node") -> "_Node":
        both = _Node()
        both.next = self.next | other.next
        both.next.update({word: self.next[word].merged(other.next[word]) for word in self.next.keys() & other.next})
        both.opening, both.anywhere = self.opening | other.opening, self.anywhere | other.anywhere
        both.closing = self.closing | other.closing
        return both


def _find(words: list[str], first_words: dict[str, _Node]) -> list[Cue]:
    """The longest cue at each word. A clause starts after punctuation, a conjunction, a lead-in or a frame."""
    cues: list[Cue] = []
    count, taken, clause = len(words), 0, 0
    for start, node in enumerate(map(first_words.get, words)):
        if node is None or start < taken:
            continue
        opens = start == clause or words[start - 1] in _JOINERS
        end, longest = start + 1, _NONE
        while node is not None:
            classes = node.anywhere | node.opening if opens and node.opening else node.anywhere
            if node.closing and end == count:
                classes |= node.closing
            if classes:
                longest, taken = classes, end
            node = node.next.get(words[end]) if end < count else None
            end += 1
        if longest:
            cues.append(Cue(start, taken, longest, opens))
            if opens and not longest.isdisjoint(_LEADING):
                clause = taken
    return cues


@cache
def _phrases(languages: tuple[str, ...]) -> _Node:
    if len(languages) > 1:
        return _phrases(languages[:-1]).merged(_phrases(languages[-1:]))
    root = _Node()
    for place in ("opening", "anywhere", "closing"):
        for name, listed in cue_tables(languages[0]).get(place, {}).items():
            for spelling in _spellings(listed):
                node = root
                for word in spelling.split():
                    node = node.next.get(word) or node.next.setdefault(word, _Node())
                setattr(node, place, getattr(node, place) | {name})
    return root


def _spellings(listed: str) -> list[str]:
    """Each phrase in all its forms, spelled as the words of a sentence will be, with spaces between them."""
    spaced = folded(re.sub(rf"\b{ELISION}|[{UNSPACED}]", r" \g<0> ", listed)).replace("-", "")
    choices = ([part.split("|") for part in re.split("[()]", phrase)] for phrase in re.split("[,\n]", spaced))
    return [spelling for parts in choices for spelling in map("".join, product(*parts)) if spelling.strip()]

"""Finds cue phrases in a sentence."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from hubtool.extract.language.phrasebook import ELISION, Node, phrases, vocabulary
from hubtool.text.letters import folded, is_unspaced

LEAD_INS = frozenset({"filler", "yes", "no", "hedge", "reversal"})
FRAMES = frozenset({"lets", "settled", "should", "wish", "can_we", "can_you", "remind", "promise", "told"})
PROPOSING = frozenset({"lets", "settled", "should", "wish", "can_we"})
ACTS = frozenset({"choose", "build", "alter", "cut", "chore"})
PAUSE = ":"  # the word that stands for any punctuation inside a sentence
QUOTED = "`"  # the word that stands for code, a quotation or an address

_TOKEN = re.compile(
    r"[A-Za-z]+(?= )|`[^`]{1,200}`|\"[^\"]{1,300}\"|“[^”]{1,300}”|「[^」]{1,300}」|https?://\S+"
    f"|{ELISION}"
    r"|[0-9A-Za-zÀ-ɏͰ-ۿ가-힣_]+(?:['’./-][0-9A-Za-zÀ-ɏ_]+)*|[,;:(，；：、（—–]|(?<= )-+>?(?= )|\.\.\.|[^\W_]"
)
_ENGLISH = frozenset(
    {"the", "to", "and", "is", "it", "we", "you", "this", "that", "of", "for", "with", "can", "lets", "i"}
)
_JOINERS = frozenset({PAUSE, "and", "but", "so", "then", "und", "aber", "y", "pero", "et", "mais", "e", "mas"})
_OTHER_LATIN = ("de", "es", "fr", "pt")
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
    cues: list[Cue]
    classes: frozenset[str]  # of every cue
    lead: frozenset[str]  # of the lead-ins and frames that it starts with
    body: int  # the first word after those
    head: frozenset[str]  # of the cue at `body`

    def offset(self, word: int) -> int:
        """Where the word of this number starts in the text."""
        token = next(islice(_TOKEN.finditer(self.text), word, None), None)
        return token.start() if token else len(self.text)


@lru_cache(maxsize=32768)
def _word(token: str) -> str:
    if token[0] in '`"“「' or "://" in token:
        return QUOTED
    return folded(token).replace("-", "") if token[0].isalnum() or token[0] == "_" else PAUSE


def words_of(text: str) -> list[str]:
    return list(map(_word, _TOKEN.findall(text)))


def _languages(text: str, words: list[str]) -> tuple[str, ...]:
    """Whose cues apply. English always does, since people mix it into every language."""
    if not text.isascii():
        if any("\u3040" <= word <= "\u30ff" for word in words):
            return ("en", "ja")
        if any(map(is_unspaced, words)):
            return ("en", "zh")
    english = len(_ENGLISH.intersection(words))
    if english > 1:
        return ("en",)
    hits = {language: len(vocabulary(language).intersection(words)) for language in _OTHER_LATIN}
    most = max(hits.values())
    return ("en", *(language for language in _OTHER_LATIN if hits[language] == most > english))


@lru_cache(maxsize=4096)
def read(text: str) -> Reading:
    words = words_of(text)
    cues = _find(words, phrases(_languages(text, words)).next)
    lead, body, head = _NONE, 0, _NONE
    for cue in cues:
        while body < cue.start and words[body] == PAUSE:
            body += 1
        if cue.start != body:
            break
        is_determiner = (
            words[body] == "no" and cue.end < len(words) and words[cue.end] != PAUSE and not _leads_on(cues, cue.end)
        )
        if not cue.opens or cue.rewrite or is_determiner or cue.classes.isdisjoint(_LEADING):
            head = cue.classes
            break
        lead, body = lead | cue.classes, cue.end
    while body < len(words) and words[body] == PAUSE:
        body += 1
    return Reading(text, words, cues, _NONE.union(*[cue.classes for cue in cues]), lead, body, head)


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

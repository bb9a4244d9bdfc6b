"""Finds cue phrases in a sentence. They are data, one file for each language in data/cues."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, product
from typing import Any, NamedTuple

from hubtool.text.letters import UNSPACED, folded, has_unspaced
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
_ENGLISH = frozenset("the to and is it we you this that of for with can lets i".split())
_OTHER_LATIN = ("de", "es", "fr", "pt")
_KANA = re.compile("[\u3040-\u30ff]")
_WORD = re.compile(r"\w+")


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
    cues = _find(words, _phrases(languages_of(unquoted)))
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


class _Phrase(NamedTuple):
    """The classes of a phrase, by where it counts. The start of a longer phrase may have none."""

    anywhere: frozenset[str] = _NONE
    opening: frozenset[str] = _NONE
    closing: frozenset[str] = _NONE


def _find(words: list[str], phrases: dict[str, _Phrase]) -> list[Cue]:
    """The longest cue at each word. A clause starts after punctuation, a conjunction, a lead-in or a frame."""
    cues: list[Cue] = []
    count, taken, clause = len(words), 0, 0
    for start, phrase in enumerate(map(phrases.get, words)):
        if phrase is None or start < taken:
            continue
        opens = start == clause or words[start - 1] in _JOINERS
        end, longest, spelt = start + 1, _NONE, words[start]
        while phrase is not None:
            classes = phrase.anywhere | phrase.opening if opens and phrase.opening else phrase.anywhere
            if end == count:
                classes |= phrase.closing
            if classes:
                longest, taken = classes, end
            phrase = phrases.get(spelt := f"{spelt} {words[end]}") if end < count else None
            end += 1
        if longest:
            cues.append(Cue(start, taken, longest, opens))
            if opens and not longest.isdisjoint(_LEADING):
                clause = taken
    return cues


@cache
def _phrases(languages: tuple[str, ...]) -> dict[str, _Phrase]:
    """By their words, with spaces between them."""
    phrases, unlisted = dict(_phrases(languages[:-1])) if len(languages) > 1 else {}, _Phrase()
    for at, place in enumerate(_Phrase._fields):
        for name, listed in cue_tables(languages[-1]).get(place, {}).items():
            for words in map(str.split, _spellings(listed)):
                for spelt in accumulate(words, "{} {}".format):
                    classes = list(phrases.setdefault(spelt, unlisted))
                classes[at] |= {name}
                phrases[spelt] = _Phrase(*classes)
    return phrases


def _spellings(listed: str) -> list[str]:
    """Each phrase in all its forms, spelled as the words of a sentence will be, with spaces between them."""
    spaced = folded(re.sub(rf"\b{ELISION}|[{UNSPACED}]", r" \g<0> ", listed)).replace("-", "")
    choices = ([part.split("|") for part in re.split("[()]", phrase)] for phrase in re.split("[,\n]", spaced))
    return [spelling for parts in choices for spelling in map("".join, product(*parts)) if spelling.strip()]


def languages_of(text: str) -> tuple[str, ...]:
    """Whose cues apply. English always does, since people mix it into every language."""
    if has_unspaced(text):
        return ("en", "ja" if _KANA.search(text) else "zh")
    words = set(_WORD.findall(folded(text)))
    english = len(words & _ENGLISH)
    if english > 1:
        return ("en",)
    hits = {language: len(words & _vocabulary(language)) for language in _OTHER_LATIN}
    return ("en", *(language for language in _OTHER_LATIN if hits[language] == max(hits.values()) > english))


@cache
def cue_tables(language: str) -> dict[str, Any]:
    return tomllib.loads(_cue_file(language))


@cache
def _vocabulary(language: str) -> frozenset[str]:
    """The words that point to this language: those of its cues that the English ones lack."""
    words = frozenset(re.findall(r"\w\w+", folded(_cue_file(language)).replace("-", "")))
    return words if language == "en" else words - _vocabulary("en")


@cache
def _cue_file(language: str) -> str:
    return (files("hubtool.extract") / "data" / "cues" / f"{language}.toml").read_text(encoding="utf-8")

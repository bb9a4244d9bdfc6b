"""Whether a model's wording says only what was said. It compares words; it does not understand them."""

import re
import unicodedata
from functools import lru_cache

from hubtool.logs.redact import redact
from hubtool.text.letters import folded
from hubtool.text.words import terms

_LONGEST_CHECKED = 2_000

# Words that turn a remark into a sentence about it, and state no fact of their own.
_FRAMING = terms("use using choose chose chosen decide prefer instead never without user remind later option")
_ASSENT = terms(
    "sounds looks good great fine perfect right agreed agree ahead proceed ship first second third last latter former "
    "approach suggestion recommendation recommended plan idea works pick take exactly correct nope 1 2 3 4 5"
)
_REFUSING = re.compile(
    r"\b(without|ohne|sin|sans|sem)\b"
    r"|\b(?:not|never|no|nor|dont|doesnt|didnt|cant|cannot|wont|shouldnt|mustnt|isnt|arent|stop|avoid|instead of"
    r"|rather than|over|nicht|nie|niemals|keine?n?|(?:an)?statt|nunca|en vez de|en lugar de|pas|jamais|au lieu de"
    r"|nao|em vez de)\b|不|别|別|勿"
)
_CLAUSE_END = re.compile(r"[,;:!?\n，；：。！？—]|\.(?= |$)| - |\b(?:because|since|but|weil|porque|parce)\b")
_DECLINING = re.compile(r"\W*(?:no|nope|nah|dont|do not|nein|non|nao)\b|\W*不")
_ASCII_RUN = re.compile(r"[!-~]+")
_PLAIN_WORD = re.compile(r"[a-z'-]*")
_AROUND_WORDS = ".,;:!?\"'`()"


def tidy(text: str) -> str:
    """A model's text on one line, with no secret and no invisible character."""
    line = " ".join(text[:_LONGEST_CHECKED].replace("＠", "@").split())  # the digest's sign for it
    return redact("".join(character for character in line if unicodedata.category(character)[0] != "C")).strip()


def substance(text: str) -> frozenset[str]:
    """The terms that tell what it is about. "Yes, the second option" has none."""
    return terms(text) - _FRAMING - _ASSENT


def uses_only(text: str, source: str) -> bool:
    """Whether every content word, number, path, address and sign of `text` is in `source`."""
    known_terms, lowered = _vocabulary(source)
    literals = (run.strip(_AROUND_WORDS) for run in _ASCII_RUN.findall(text.lower()))
    signs = (sign for sign in text.lower() if not sign.isascii() and unicodedata.category(sign)[0] != "P")
    return (
        bool(substance(text))
        and terms(text) - _FRAMING <= known_terms
        and all(_PLAIN_WORD.fullmatch(literal) or literal in lowered for literal in literals)
        and all(sign in lowered for sign in signs)
    )


def is_grounded(text: str, said: str, context: str) -> bool:
    """Whether `text` restates the sentences that were `said`, with nothing added but words from their `context`."""
    if not uses_only(text, context):
        return False
    wanted, refused = _sides(text)
    if not substance(said):  # a bare yes or no, whose content is the assistant's
        return bool(refused) if _DECLINING.match(folded(said)) else not refused or bool(refused & _sides(context)[1])
    if refused and refused.isdisjoint(_sides(context)[1]):
        return False
    return bool(substance(text) & substance(said)) and not _reversed_terms((wanted, refused), _sides(said))


def is_about(said: str, subject: str) -> bool:
    """Whether they share a content word, on the same side of any "not"."""
    return bool(substance(said) & substance(subject) - _reversed_terms(_sides(said), _sides(subject)))


_Sides = tuple[frozenset[str], frozenset[str]]


@lru_cache(maxsize=256)
def _sides(text: str) -> _Sides:
    """The terms that it asks for, and those that follow a "not" or an "instead of" in their clause."""
    sides: tuple[set[str], set[str]] = (set(), set())
    for clause in _CLAUSE_END.split(folded(text)):
        refusing, position = False, 0
        for marker in _REFUSING.finditer(clause):
            sides[refusing].update(substance(clause[position : marker.start()]))
            refusing, position = not (refusing and marker[1]), marker.end()  # "never push without asking" asks
        sides[refusing].update(substance(clause[position:]))
    return frozenset(sides[False]), frozenset(sides[True])


def _reversed_terms(one: _Sides, other: _Sides) -> frozenset[str]:
    return (one[0] - one[1]) & (other[1] - other[0]) | (one[1] - one[0]) & (other[0] - other[1])


@lru_cache(maxsize=256)
def _vocabulary(source: str) -> tuple[frozenset[str], str]:
    """An address is split like any other text, since a memory may name its host or its last part."""
    return terms(source.replace("://", " ")), source.lower()

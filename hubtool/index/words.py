"""Text as the index takes it, and a question as the terms to look up. No punctuation reaches FTS5."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hubtool.text.letters import UNSPACED
from hubtool.text.words import stopwords

# Each character of these scripts is a token, so that a word of any length is a phrase. Thai and Korean are among them.
_SINGLY = f"{UNSPACED}\u0e01-\u0e4e\uac00-\ud7a3\U00020000-\U000323af"
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff\u0eb1-\u0ecd\u0f71-\u0fbc\u102b-\u103e\u17b6-\u17d3"  # `\w` lacks them
_TOKEN = rf"(?!・)[{_SINGLY}]|(?:[^\W_{_SINGLY}]|[{_VOWEL_SIGNS}])+"
_SINGLE = f"[{_SINGLY}]"
# Marks that a writer may leave out: accents; the vowel points of Hebrew, Arabic and Syriac; the tatweel; Vedic accents
# and the nukta; joiners, the soft hyphen and variation selectors.
_OPTIONAL = (
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0483-\u0487\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff\u0711\u0730-\u074a\u07eb-\u07f3\u0640\u135d-\u135f"
    "\u0951-\u0954\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u200c-\u200f\u2060\u00ad\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ٱ": "ا", "’": "'"})
_GRAMMAR = "的是了什么麼怎吗嗎呢哪のはをがにで"  # these are hardly ever half of a word that tells anything
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CLITIC = re.compile(r"'(?:s|ll|ve|re|d|m)\b|(?<=n)'(?=t\b)")
_PART = re.compile(r'"([^"]+)"|(\S+)')

Phrase = tuple[str, ...]


class Term(NamedTuple):
    phrase: Phrase
    share: float = 1.0  # of a word: a part of a compound counts for less, as does a guess at where words break
    is_typed: bool = True  # it stands so in the question

    @property
    def match(self) -> str:
        return f'"{" ".join(self.phrase)}"'


def fold(text: str) -> str:
    """In lower case and without optional marks."""
    if text.isascii():
        return text.lower()
    bare = re.sub(_OPTIONAL, "", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def tokens(text: str) -> Phrase:
    folded = _CLITIC.sub("", fold(text)) if "'" in text or "’" in text else fold(text)
    return tuple(re.findall("[a-z0-9]+" if folded.isascii() else _TOKEN, folded))  # the long one is slow to compile


def searchable(text: str) -> str:
    """The tokens of `text`, and then the parts of its camelCase names."""
    names = (word for word in text.split() if _HUMP.search(word)) if _HUMP.search(text) else ()
    return " ".join(tokens(" ".join([text, *(_HUMP.sub(" ", name) for name in names)])))


def query_terms(query: str) -> list[Term]:
    """What stands in double quotes is one term. Words that say nothing are left out, unless there are no others."""
    found: dict[Phrase, Term] = {}
    for quoted, word in _PART.findall(query):
        for term in [Term(tokens(quoted))] if quoted else _terms(word):
            if term.phrase and (term.phrase not in found or term.is_typed):
                found[term.phrase] = term
    return [term for term in found.values() if "".join(term.phrase) not in stopwords()] or list(found.values())


def _terms(word: str) -> Iterator[Term]:
    """`read-only` and `src/main.rs` are found whole or in part. In unspaced text, any two characters may be a word."""
    phrase = tokens(word)
    if word.isascii() or not any(re.match(_SINGLE, token) for token in phrase):
        parts = tokens(_HUMP.sub(" ", word))
        yield Term(phrase, 1.0 if len(parts) == 1 else 0.7)
        yield from (Term((part,), 0.5, is_typed=False) for part in parts if len(parts) > 1 and len(part) > 1)
        return
    yield Term(phrase, 1.0 if len(phrase) <= 2 else 0.0)
    if len(phrase) > 2:
        pairs = (pair for pair in pairwise(phrase) if all(re.match(_SINGLE, c) and c not in _GRAMMAR for c in pair))
        yield from (Term(pair, 0.6, is_typed=False) for pair in pairs)
        yield from (Term((token,), is_typed=False) for token in phrase if not re.match(_SINGLE, token))


def excerpt(text: str, query: str, length: int) -> str:
    """At most `length` characters of a passage: its start, or the part where the query's words begin."""
    if len(text) <= length:
        return text
    found = re.search("|".join(re.escape(term.phrase[0][:5]) for term in query_terms(query)[:40]), fold(text))
    start = found.start() - length // 4 if found and found.start() > length * 2 // 3 else 0
    if start and (space := text.find(" ", start, start + 20)) > 0:
        start = space + 1
    rest = ("…" if start else "") + text[start:]
    space = rest.rfind(" ", length - 30, length)
    return rest if len(rest) <= length else rest[: space if space > 0 else length - 1] + "…"

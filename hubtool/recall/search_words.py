"""Text as the search index takes it, and a typed query as FTS5 expressions. No punctuation reaches FTS5."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hubtool.text.letters import UNSPACED

# Each character of these scripts is a token, so that a word of any length is a phrase. Thai and Korean are among them.
_SINGLY = f"{UNSPACED}\u0e00-\u0e7f\uac00-\ud7a3\U00020000-\U000323af"
_TOKEN = re.compile(rf"(?=\w)[{_SINGLY}]|[^\W_{_SINGLY}]+")
_SINGLE = re.compile(f"[{_SINGLY}]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PART = re.compile(r'"([^"]+)"|(\S+)')
_SHORTEST_PREFIX = 4

Phrase = tuple[str, ...]


class Attempt(NamedTuple):
    expression: str
    is_partial: bool = False  # it asks for only some of the words


def fold(text: str) -> str:
    """In lower case and without accents."""
    if text.isascii():
        return text.lower()
    unaccented = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", unaccented).translate(_STROKED)


def tokens(text: str) -> Phrase:
    return tuple(_TOKEN.findall(fold(text)))


def searchable(text: str) -> str:
    """The tokens of `text`, and then the parts of its camelCase names."""
    names = (word for word in text.split() if _HUMP.search(word)) if _HUMP.search(text) else ()
    return " ".join(tokens(" ".join([text, *(_HUMP.sub(" ", name) for name in names)])))


def phrases(query: str) -> list[Phrase]:
    """What stands in double quotes or between spaces, such as `read-only`, is one phrase."""
    found = (tokens(quoted or word) for quoted, word in _PART.findall(query))
    return list(dict.fromkeys(filter(None, found)))


def attempts(query: str) -> Iterator[Attempt]:
    """From strict to loose: every word, every word's beginning, and any word that carries meaning."""
    wanted = phrases(query)
    if not wanted:
        return
    yield Attempt(" AND ".join(map(_quoted, wanted)))
    if any(len(phrase[-1]) >= _SHORTEST_PREFIX for phrase in wanted):
        yield Attempt(" AND ".join(_quoted(p) + ("*" if len(p[-1]) >= _SHORTEST_PREFIX else "") for p in wanted))

    from hubtool.text.words import stopwords

    pieces = (piece for phrase in wanted for piece in _pieces(phrase))
    if telling := [piece for piece in dict.fromkeys(pieces) if "".join(piece) not in stopwords()]:
        yield Attempt(" OR ".join(map(_quoted, telling)), is_partial=True)


def _pieces(phrase: Phrase) -> list[Phrase]:
    """Unspaced text shows no word breaks, so each pair of characters may be a word."""
    singly = [bool(_SINGLE.match(token)) for token in phrase]
    if len(phrase) <= 2 or not any(singly):
        return [phrase]
    pairs: list[Phrase] = [pair for pair in pairwise(phrase) if all(map(_SINGLE.match, pair))]
    return pairs + [(token,) for token, is_single in zip(phrase, singly, strict=True) if not is_single]


def _quoted(phrase: Phrase) -> str:
    return f'"{" ".join(phrase)}"'

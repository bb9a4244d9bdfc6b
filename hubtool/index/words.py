"""Text as the index takes it, and a question as the terms to look up. No punctuation reaches FTS5."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hubtool.text.letters import SINGLY, folded
from hubtool.text.words import stopwords, tokens

_SINGLE = f"[{SINGLY}]"
_GRAMMAR = "的是了什么麼怎吗嗎呢哪のはをがにで"  # these are hardly ever half of a word that tells anything
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PART = re.compile(r'"([^"]+)"|(\S+)')

Phrase = tuple[str, ...]


class Term(NamedTuple):
    phrase: Phrase
    share: float = 1.0  # of a word: a part of a compound counts for less, as does a guess at where words break
    is_typed: bool = True  # it stands so in the question

    @property
    def match(self) -> str:
        return f'"{" ".join(self.phrase)}"'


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
    found = re.search(
        "|".join(re.escape(term.phrase[0][:5]) for term in query_terms(query)[:40]), folded(text, apostrophes=True)
    )
    start = found.start() - length // 4 if found and found.start() > length * 2 // 3 else 0
    if start and (space := text.find(" ", start, start + 20)) > 0:
        start = space + 1
    rest = ("…" if start else "") + text[start:]
    space = rest.rfind(" ", length - 30, length)
    return rest if len(rest) <= length else rest[: space if space > 0 else length - 1] + "…"

"""Reads a sentence as tagged words, whatever its language. The tags are data, in data/cues."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hubtool.extract.language.cues import cue_tables, languages_of
from hubtool.text.letters import folded, has_unspaced
from hubtool.text.words import pieces, stem, stopwords

Span = tuple[int, int]


_HASH = re.compile("[0-9a-f]{7,40}")
_ADDRESS_TAGS = {"/pull/": "pr", "/merge_requests/": "pr", "/actions/": "ci", "/issue": "ticket", "/browse/": "ticket"}
_NOTES = (".md", ".txt", ".rst", ".org")
_SHORTEST_PREFIX = 4
_SHORTEST_MISSPELT = 6
_SHORTEST_CLIPPED = 9  # a word that is still itself with a letter missing
_NONE: frozenset[str] = frozenset()


class Word(NamedTuple):
    """A word, or a phrase that the lexicon lists."""

    text: str  # folded
    tags: frozenset[str]
    verb: str = ""  # its tag as an action
    term: str = ""  # its stem, unless it is only grammar
    inflected: bool = False


class _Memo(dict[str, Word]):
    def __init__(self, look_up: Callable[[str], Word]) -> None:
        self._look_up = look_up

    def __missing__(self, token: str) -> Word:
        word = self[token] = self._look_up(token)
        return word


class Lexicon:
    def __init__(self, languages: tuple[str, ...], sections: tuple[str, ...]) -> None:
        self._listed: dict[str, Word] = {}  # a phrase's words are joined by spaces
        self._openings: set[str] = set()  # every start of a phrase
        self._stems: dict[str, str] = {}
        self._prefixes: dict[str, list[str]] = {}  # by their first letters
        self._spellings: dict[str, str] = {}
        self._words = _Memo(self._look_up)
        for language in languages:
            for section in sections:
                for tag, phrases in cue_tables(language).get(section, {}).items():
                    for phrase in phrases.split(","):
                        self._learn(phrase.strip(), tag, section, language == "en")

    def _learn(self, phrase: str, tag: str, section: str, english: bool) -> None:
        parts = phrase.split() if english else [folded(token[0]) for token in pieces(phrase)]
        text = " ".join(parts)
        for count in range(1, len(parts)):
            self._openings.add(" ".join(parts[:count]))
        if phrase.endswith("*"):
            self._prefixes.setdefault(text[:_SHORTEST_PREFIX], []).append(text)
            text += "*"
        _, tags, verb, term, _ = self._listed.get(text) or Word(text, _NONE)
        is_grammar = section == "grammar" and tag not in ("vague", "word")
        if not (term or is_grammar or text in stopwords()):
            term = stem("".join(parts))
        self._listed[text] = Word(text, tags | {tag}, verb or (tag if section == "actions" else ""), term)
        if english and term and (len(parts) == 1 or section == "things") and not is_grammar:
            self._stems.setdefault(term, text)  # of a phrase too, as in ReleaseNotes
        if english and len(text) >= _SHORTEST_MISSPELT and len(parts) == 1 and (not is_grammar or tag == "ask"):
            self._spellings.setdefault(_scrambled(text), text)
            if len(text) >= _SHORTEST_CLIPPED and section == "actions":
                self._spellings.update((_scrambled(text[:at] + text[at + 1 :]), text) for at in range(1, len(text) - 1))

    def read(self, text: str) -> tuple[list[Word], list[Span]]:
        """The words of `text` with where each stands. The longest listed phrase wins."""
        found = pieces(text)
        words = list(map(self._words.__getitem__, map(re.Match.group, found)))
        spans: list[Span] = list(map(re.Match.span, found))
        for start, end, phrase in reversed(self._phrases(words)):
            words[start:end] = [phrase]
            spans[start:end] = [(spans[start][0], spans[end - 1][1])]
        return words, spans

    def _phrases(self, words: list[Word]) -> list[tuple[int, int, Word]]:
        found, taken, openings, count = [], 0, self._openings, len(words)
        for start in [place for place, word in enumerate(words) if word.text in openings]:
            if start < taken:
                continue
            text, end, longest = words[start].text, start + 1, None
            while text in openings and end < count:
                text, end = f"{text} {words[end].text}", end + 1
                if text in self._listed:
                    longest, taken = self._listed[text], end
            if longest:
                found.append((start, taken, longest))
        return found

    def _look_up(self, token: str) -> Word:
        text = folded(token)
        if text in self._listed:
            return self._listed[text]
        if not (text.isalpha() and text.isascii()) and (symbol := self._symbol(text)):
            return symbol
        if text in stopwords() or (len(text) == 1 and not text.isdigit()):
            return Word(text, _NONE)
        term = stem(text)
        base = self._stems.get(term) or (text.endswith("ion") and self._stems.get(stem(text[:-3])))
        if base:
            return self._listed[base]._replace(text=text, inflected=True)
        for prefix in self._prefixes.get(text[:_SHORTEST_PREFIX], ()):
            if text.startswith(prefix):
                return self._listed[prefix + "*"]._replace(text=text)
        if len(text) >= _SHORTEST_MISSPELT - 1 and (meant := self._spellings.get(_scrambled(text))):
            return self._listed[meant]
        return Word(text, _NONE, "", term)

    def _symbol(self, text: str) -> Word | None:
        """An address, a mark of punctuation, a Chinese or Japanese character, a file of notes or a commit's hash."""
        if "://" in text:
            tag = next((tag for part, tag in _ADDRESS_TAGS.items() if part in text), "address")
            return Word(text, frozenset({tag, "address"}))
        if not text[:1].isalnum() and text[:1] != "_":
            return Word(text, frozenset({"joiner" if text in ("+", "&") else "pause"}))
        if has_unspaced(text):
            return Word(text, frozenset({"particle" if text < "\u30a0" else "character"}))
        if text.endswith(_NOTES):
            name = text.rpartition("/")[2]
            named = self._listed.get(name) or self._listed.get(name.partition(".")[0])
            return Word(text, (named.tags if named else _NONE) | {"file"}, term=name)
        return Word(text, frozenset({"hash"}), term=text) if _HASH.fullmatch(text) else None


def _scrambled(word: str) -> str:
    """The same for a word whose letters were swapped or wrongly doubled."""
    return word[0] + "".join(sorted([letter for before, letter in pairwise(word) if letter != before]))


_lexicon = cache(Lexicon)


def read_words(text: str, sections: tuple[str, ...]) -> tuple[list[Word], list[Span]]:
    """`text` as tagged by these sections of the language files. English is mixed into every language."""
    return _lexicon(languages_of(text), sections).read(text)

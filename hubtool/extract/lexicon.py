"""Reads a sentence as tagged words, whatever its language. The tags are data, in data/patterns."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from hubtool.extract.text import UNSPACED, folded, stem, stopwords

Span = tuple[int, int]

_TOKEN = re.compile(
    r"https?://[^\s<>\"')]+|\b[ldjLDJ]['’](?=\w)"
    rf"|[^\W{UNSPACED}]+(?:(?:['’./@-]|:(?=\d))+[^\W{UNSPACED}]+)*|[{UNSPACED}]|[,;:，；：、—–→+&]|(?<= )-+>?(?= )|\.\.\."
)
_KANA = re.compile("[\u3040-\u30ff]")
_HAN = re.compile("[\u3400-\u9fff]")
_ENGLISH = re.compile(r"\b(?:the|to|and|is|it|we|you|this|that|of|for|with|can|let'?s|please|yes|what|why)\b", re.I)
_DOUBLED = re.compile(r"(.)\1+")
_HASH = re.compile("[0-9a-f]{7,40}")
_ADDRESS_TAGS = {"/pull/": "pr", "/merge_requests/": "pr", "/actions/": "ci", "/issue": "ticket", "/browse/": "ticket"}
_NOTES = (".md", ".txt", ".rst", ".org")
_SHORTEST_PREFIX = 4
_SHORTEST_MISSPELT = 6
_SHORTEST_CLIPPED = 9  # a word that is still itself with a letter missing


class Word(NamedTuple):
    """A word, or a phrase that the lexicon lists."""

    text: str  # folded
    tags: frozenset[str]
    verb: str = ""  # its tag as an action
    term: str = ""  # its stem, unless it is only grammar
    inflected: bool = False


class Lexicon:
    def __init__(self, languages: tuple[str, ...], sections: tuple[str, ...]) -> None:
        self._listed: dict[str, Word] = {}  # a phrase's words are joined by spaces
        self._openings: set[str] = set()  # every start of a phrase
        self._stems: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._seen: dict[str, Word] = {}
        for language in languages:
            for section in sections:
                for tag, phrases in data(language).get(section, {}).items():
                    for phrase in phrases.split(","):
                        self._learn(phrase.strip(), tag, section, language == "en")

    def _learn(self, phrase: str, tag: str, section: str, english: bool) -> None:
        parts = [phrase] if phrase.isascii() and phrase.isalpha() else list(map(folded, _TOKEN.findall(phrase)))
        text = " ".join(parts) + "*" * phrase.endswith("*")
        self._openings.update(" ".join(parts[:count]) for count in range(1, len(parts)))
        old = self._listed.get(text) or Word(text, frozenset())
        is_grammar = section == "grammar" and tag not in ("vague", "word")
        term = old.term or ("" if is_grammar or text in stopwords() else stem("".join(parts)))
        self._listed[text] = Word(text, old.tags | {tag}, old.verb or tag * (section == "actions"), term)
        if english and len(parts) == 1 and not is_grammar:
            self._stems.setdefault(stem(text), text)
        if len(text) >= _SHORTEST_MISSPELT and len(parts) == 1 and (section != "grammar" or tag == "ask"):
            self._spellings.setdefault(_scrambled(text), text)
        if len(text) >= _SHORTEST_CLIPPED and len(parts) == 1 and english and section != "grammar":
            self._spellings.update((_scrambled(text[:at] + text[at + 1 :]), text) for at in range(1, len(text) - 1))

    def read(self, text: str) -> tuple[list[Word], list[Span]]:
        """The words of `text` with where each stands. The longest listed phrase wins."""
        tokens = list(_TOKEN.finditer(text))
        singles = [self._seen.get(token[0]) or self._look_up(token[0]) for token in tokens]
        words, spans, taken = [], [], 0
        for place, word in enumerate(singles):
            if place < taken:
                continue
            span, phrase, end = tokens[place].span(), word.text, place + 1
            while phrase in self._openings and end < len(singles):
                phrase, end = f"{phrase} {singles[end].text}", end + 1
                if phrase in self._listed:
                    word, span, taken = self._listed[phrase], (span[0], tokens[end - 1].end()), end
            words.append(word)
            spans.append(span)
        return words, spans

    def _look_up(self, token: str) -> Word:
        text = folded(token)
        word = self._seen[token] = self._listed.get(text) or self._unlisted(text)
        return word

    def _unlisted(self, text: str) -> Word:
        if "://" in text:
            tag = next((tag for part, tag in _ADDRESS_TAGS.items() if part in text), "address")
            return Word(text, frozenset({tag, "address"}))
        if not text[:1].isalnum() and text[:1] != "_":
            return Word(text, frozenset({"joiner" if text in "+&" else "pause"}))
        if len(text) == 1 and not text.isascii() and (_HAN.match(text) or _KANA.match(text)):
            return Word(text, frozenset({"particle" if text < "\u30a0" else "character"}))
        if text.endswith(_NOTES):
            name = text.rpartition("/")[2]
            named = self._listed.get(name) or self._listed.get(name.partition(".")[0])
            return Word(text, (named.tags if named else frozenset()) | {"file"}, term=name)
        if text in stopwords() or (len(text) == 1 and not text.isdigit()):
            return Word(text, frozenset())
        if base := self._stems.get(stem(text)) or self._stems.get(stem(text.removesuffix("ion"))):
            return self._listed[base]._replace(text=text, inflected=True)
        for length in range(min(len(text), 20), _SHORTEST_PREFIX - 1, -1):
            if listed := self._listed.get(text[:length] + "*"):
                return listed._replace(text=text)
        if len(text) >= _SHORTEST_MISSPELT - 1 and (meant := self._spellings.get(_scrambled(text))):
            return self._listed[meant]
        return Word(text, frozenset({"hash"} if _HASH.fullmatch(text) else ()), term=stem(text))


def _scrambled(word: str) -> str:
    """The same for a word whose letters were swapped or wrongly doubled."""
    single = _DOUBLED.sub(r"\1", word)
    return single[0] + "".join(sorted(single[1:]))


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads((files("hubtool.extract") / "data" / "patterns" / f"{name}.toml").read_text("utf-8"))


_lexicon = cache(Lexicon)


def read_words(text: str, sections: tuple[str, ...]) -> tuple[list[Word], list[Span]]:
    """`text` as tagged by these sections of the language files. English is mixed into every language."""
    languages: tuple[str, ...] = ("en",)
    if not text.isascii() and _KANA.search(text):
        languages = ("en", "ja")
    elif not text.isascii() and _HAN.search(text):
        languages = ("en", "zh")
    elif not _ENGLISH.search(text):
        languages = ("en", "de", "es", "fr", "pt")
    return _lexicon(languages, sections).read(text)

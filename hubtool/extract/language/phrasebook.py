"""Loads the cue phrases. They are data, one file for each language in data/items."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import product

from hubtool.text.letters import UNSPACED, folded

ELISION = r"\b(?:[cdjlmnstCDJLMNST]|[qQ]u)['’](?![sd]\b)"  # French "d'" and "qu'" are words of their own

_OWN_WORD = re.compile(f"{ELISION}|[{UNSPACED}]")
_CHOICE = re.compile(r"\(([^)]*)\)")
_NONE: frozenset[str] = frozenset()


class Node:
    """A tree of phrases, word by word. A node holds the classes of the phrase that ends there, by where it counts."""

    __slots__ = ("anywhere", "closing", "next", "opening", "rewrite")

    def __init__(self) -> None:
        self.next: dict[str, Node] = {}
        self.opening = self.anywhere = self.closing = _NONE
        self.rewrite = ""

    def grow(self, phrase: str) -> list["Node"]:
        """Adds each spelling of the phrase, and returns where they end."""
        choices = (part.split("|") for part in _CHOICE.split(phrase))
        ends = []
        for spelling in map("".join, product(*choices)) if "(" in phrase else (phrase,):
            node = self
            for word in spelling.split():
                node = node.next.get(word) or node.next.setdefault(word, Node())
            ends.append(node)
        return ends

    def merged(self, other: "Node") -> "Node":
        both = Node()
        both.next = self.next | other.next
        both.next.update({word: self.next[word].merged(other.next[word]) for word in self.next.keys() & other.next})
        both.opening, both.anywhere = self.opening | other.opening, self.anywhere | other.anywhere
        both.closing, both.rewrite = self.closing | other.closing, self.rewrite or other.rewrite
        return both


@cache
def phrases(languages: tuple[str, ...]) -> Node:
    if len(languages) > 1:
        return phrases(languages[:-1]).merged(phrases(languages[-1:]))
    root, tables = Node(), tomllib.loads(_cue_file(languages[0]))
    for phrase, rewrite in tables.pop("rewrites").items():
        for node in root.grow(_as_words(phrase)):
            node.rewrite = rewrite
    for place, classes in tables.items():
        for name, listed in classes.items():
            for phrase in filter(str.strip, _as_words(listed).replace("\n", ",").split(",")):
                for node in root.grow(phrase):
                    setattr(node, place, getattr(node, place) | {name})
    return root


@cache
def vocabulary(language: str) -> frozenset[str]:
    """The words that point to this language: those of its cues that the English ones lack."""
    words = frozenset(re.findall(r"\w\w+", folded(_cue_file(language)).replace("-", "")))
    return words if language == "en" else words - vocabulary("en")


@cache
def _cue_file(language: str) -> str:
    return (files("hubtool.extract") / "data" / "items" / f"{language}.toml").read_text(encoding="utf-8")


def _as_words(listed: str) -> str:
    """Spelled as the words of a sentence will be, with spaces between them."""
    return folded(_OWN_WORD.sub(r" \g<0> ", listed)).replace("-", "")

"""Loads the cue phrases. They are data, one file for each language in data/cues."""

import re
from functools import cache
from itertools import product

from hubtool.extract.language.tokens import cue_tables
from hubtool.text.letters import UNSPACED, folded
from hubtool.text.words import ELISION

_OWN_WORD = re.compile(rf"\b{ELISION}|[{UNSPACED}]")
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
    root, tables = Node(), cue_tables(languages[0])
    for phrase, rewrite in tables["rewrites"].items():
        for node in root.grow(_as_words(phrase)):
            node.rewrite = rewrite
    for place in ("opening", "anywhere", "closing"):
        for name, listed in tables.get(place, {}).items():
            for phrase in filter(str.strip, _as_words(listed).replace("\n", ",").split(",")):
                for node in root.grow(phrase):
                    setattr(node, place, getattr(node, place) | {name})
    return root


def _as_words(listed: str) -> str:
    """Spelled as the words of a sentence will be, with spaces between them."""
    return folded(_OWN_WORD.sub(r" \g<0> ", listed)).replace("-", "")

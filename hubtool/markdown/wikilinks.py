"""Turns bare mentions of names into wikilinks."""

import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from hubtool.markdown.escape import CODE_SPAN, escape

# Scripts in which a Latin name stands directly beside the next word.
_UNSPACED = "\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef"
_BEFORE = rf"(?<![^\s(\"'“‘„«*,;—–…{_UNSPACED}])"
_AFTER = rf"(?=(?:['’]s)?[.,;:!?)\"'”’“»*]{{0,6}}(?:$|[\s—–…{_UNSPACED}])|[,;])"
_WORD = r"[^\s，。；：！？、（）]"
_LITERAL = re.compile(
    rf"""
    {CODE_SPAN} | \\`.*\\`
    | \{{[ ]?["'](?:.*\}}|.*) | \{{[^{{}}]*\}} | "[^"\s]{{1,80}}":[ ]?(?:"[^"]*"|[\d\[{{]|true|false|null)  # JSON
    | \[(?:[^\[\]`]|`[^`]*`)*+\](?:\\?\([^()]*\))?                                        # links
    | (?<!{_WORD})(?={_WORD}*?(?:[/@]|\\\w))[^\s，。；：！？、（）`\[{{]+   # paths, URLs and addresses
    """,
    re.VERBOSE,
)


def link_mentions(escaped: str, names: Sequence[str]) -> str:
    """One line from `escape`, with each mention of a name that stands as a word of its own written `[[Name]]`."""
    mention, spellings = _mentions(tuple(names))
    if not spellings or not mention.search(escaped):
        return escaped
    is_literal = bytearray(len(escaped))
    for literal in _LITERAL.finditer(escaped):
        is_literal[literal.start() : literal.end()] = b"\1" * len(literal[0])

    def link(found: re.Match[str]) -> str:
        name = spellings.get(found[0]) or spellings.get(found[0].lower())
        return f"[[{name}]]" if name and not any(is_literal[found.start() : found.end()]) else found[0]

    return mention.sub(link, escaped)


def is_linkable(name: str) -> bool:
    """Whether `[[name]]` is a link to that name and nothing more."""
    return bool(name) and escape(name) == name and not re.search(r"[\[\]|#^\\/:`<>]", name)


@lru_cache(maxsize=8)
def _mentions(names: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    """The pattern of a mention, and the name for each spelling. macOS may give a folder's accents decomposed."""
    exact = {normalize(form, name): name for name in names if is_linkable(name) for form in ("NFC", "NFD")}
    longest_first = "|".join(map(re.escape, sorted(exact, key=len, reverse=True)))
    spellings = {spelling.lower(): name for spelling, name in exact.items()} | exact
    return re.compile(f"{_BEFORE}(?i:{longest_first}){_AFTER}"), spellings

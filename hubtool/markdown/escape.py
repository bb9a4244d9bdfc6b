"""Said text as one inert line of markdown, and the way back."""

import re
from functools import lru_cache

PUNCTUATION = r"[!-/:-@\[-`{-~]"
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,2})(?!`).+?(?<!`)(?P=ticks)(?!`)"

# Colour codes, control characters other than white space, and marks that reverse the text's direction.
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;?]{0,40}[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")

# Every punctuation mark in a match gets a backslash.
_ACTIVE = rf"""
    ^(?: \#(?=\#{{0,5}}(?:[ ]|$)) | [-+](?=[ ]|$) | [-=](?=[-= ]*$) | > | \[+ | <(?=<) | \d{{1,9}}[.)](?=[ ]|$) )
    | \\(?={PUNCTUATION}|$) | `
    | (?<![ ])\* | \*(?![ ])                                 # emphasis, unless it stands alone
    | (?<=[^ _])_++(?![^\W_]) | ^_++(?![^\W_])               # underscores that could end emphasis
    | ~~+ | (?<=%)% | (?<=\$)\$ | &(?=\#?\w{{1,32}};)
    | <(?=[A-Za-z/?]|[^\s<>@]+@) | (?<=<)! | (?<=--)>        # tags, autolinks and comments
    | \[\[+ | (?<=\])[(\[] | \[(?=\^)                        # links, embeds and footnotes
    | \^(?:[a-z]-(?=[A-Za-z0-9])|(?=[A-Za-z0-9\[-]))         # block ids
"""
_ORDINARY = re.compile(r"""[A-Za-z"][A-Za-z0-9 ,.;:'"()/?-]*""")  # most lines, and far quicker to tell
_TEXT = re.compile(_ACTIVE, re.VERBOSE)
_TEXT_OR_CODE = re.compile(f"{CODE_SPAN}|{_ACTIVE}", re.VERBOSE)
# Other tools search for these without regard to code spans.
_SEARCHED_FOR = re.compile(r"<!--|-->|\[\[|\]\(|%%|\^[A-Za-z0-9-]")
_MARK = re.compile(PUNCTUATION)
_MARKUP = re.compile(rf"\\(?P<mark>{PUNCTUATION})|{CODE_SPAN}|\[\[(?:[^\[\]|]*\|)?(?P<words>[^\[\]]+)\]\]")


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """`text` on one line that renders as it reads: in mid-line, after `- `, or inside `**`. Code spans stay code."""
    visible = _SURROGATE.sub("\ufffd", _INVISIBLE.sub("", text))
    line = " ".join(visible.split())
    return line if _ORDINARY.fullmatch(line) else _TEXT_OR_CODE.sub(_escape_text_or_code, line)


def plain(markdown: str) -> str:
    """One line without its backslash escapes, and with each wikilink as its words."""
    return _MARKUP.sub(lambda found: found["mark"] or found["words"] or found[0], markdown)


def _escape_text_or_code(found: re.Match[str]) -> str:
    if not found["ticks"]:
        return _escape_marks(found)
    return _TEXT.sub(_escape_marks, found[0]) if _SEARCHED_FOR.search(found[0]) else found[0]


def _escape_marks(found: re.Match[str]) -> str:
    return _MARK.sub(r"\\\g<0>", found[0])

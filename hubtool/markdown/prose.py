"""A note's text with its code blanked out, so that examples are not taken for links, ids or markers."""

import re
from collections.abc import Sequence

from hubtool.markdown.outline import outline

# The outline has only top-level blocks; this also finds a fence in an item or a quote.
_FENCE = re.compile(r"(?P<indent>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?)(?P<marks>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)")
_ESCAPE_OR_SPAN = re.compile(r"\\[\\`]|(?<!`)(`{1,3})(?!`).+?(?<!`)\1(?!`)")
_INDENTED_BLOCK = re.compile(r"(?:\A|\n\n)(?: {4}|\t)")


def without_code(lines: Sequence[str]) -> str:
    """`lines`, which have no endings, joined with newlines. Every line keeps its number."""
    text = "\n".join(lines)
    has_indented_block = _INDENTED_BLOCK.search(text)
    if has_indented_block or "```" in text or "~~~" in text:
        kept = _without_fences(lines)
        for block in outline(lines).blocks if has_indented_block else ():
            if block.kind == "code":
                kept[block.start : block.end] = [""] * (block.end - block.start)
        text = "\n".join(kept)
    return _ESCAPE_OR_SPAN.sub(lambda found: "`" if found[1] else found[0], text) if "`" in text else text


def may_be_unclosed(lines: Sequence[str]) -> bool:
    """False when it is plain, without parsing, that no fence or HTML block swallows the end of the note."""
    text = "\n".join(lines)
    if "<" in text and re.search(r"^ {0,3}<(?:[?!](?!--.*-->)|pre|script|style|textarea)", text, re.M | re.I):
        return True
    if "```" not in text and "~~~" not in text:
        return False
    fences = re.findall(r"^ {0,3}(?:```|~~~).*", text, re.M)
    is_paired = len(fences) % 2 == 0 and all(closer == "```" for closer in fences[1::2])
    return not is_paired or "\n<" in f"\n{text}" or not all(re.fullmatch("```[^`]*", opener) for opener in fences[::2])


def _without_fences(lines: Sequence[str]) -> list[str]:
    kept, opener = [], None
    for line in lines:
        fence = _FENCE.match(line)
        if opener and len(opener["indent"]) > 1 and opener["indent"].strip() and line[:1] not in " \t>":
            opener = None  # the item or quote that held it has ended
        kept.append("" if opener or fence else line)
        if not opener:
            opener = fence
        elif fence and fence["marks"].startswith(opener["marks"]) and not fence["info"].strip():
            opener = None
    return kept

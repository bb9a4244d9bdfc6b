"""What extraction needs to know about scripts."""

import re
import unicodedata

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, as the inside of a character class
# Vowel signs and other marks, which `\w` leaves out: Latin, Hebrew, Arabic, the scripts of India, and Thai.
MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e"

_LATIN_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """In lower case, without accents or apostrophes."""
    text = text.lower().replace("'", "")
    if text.isascii():
        return text
    bare = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("’", "")))
    return unicodedata.normalize("NFC", bare)


def is_unspaced(character: str) -> bool:
    return "\u3000" <= character <= "\u9fff" or "\uff00" <= character <= "\uffef"

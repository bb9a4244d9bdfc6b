"""What is known about scripts. The constants are the insides of character classes."""

import re
import unicodedata

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese
SINGLY = f"{UNSPACED}\u0e01-\u0e4e\uac00-\ud7a3\U00020000-\U000323af"  # and Thai and Korean: a character is a token
# Vowel signs and other marks, which `\w` leaves out: Latin, Hebrew, Arabic, and the scripts of South and East Asia.
MARKS = (
    "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ecd"
    "\u0f71-\u0fbc\u102b-\u103e\u17b6-\u17d3"
)

# Marks that a writer may leave out: accents; the vowel points of Hebrew, Arabic and Syriac; the tatweel; Vedic accents
# and the nukta; joiners, the soft hyphen and variation selectors.
_OPTIONAL = (
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0483-\u0487\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff\u0711\u0730-\u074a\u07eb-\u07f3\u0640\u135d-\u135f"
    "\u0951-\u0954\u093c\u09bc\u0a3c\u0abc\u0b3c\u0cbc\u200c-\u200f\u2060\u00ad\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ٱ": "ا", "’": "'"})


def folded(text: str, *, apostrophes: bool = False) -> str:
    """In lower case, without optional marks and, unless they are asked for, apostrophes."""
    if not text.isascii():
        bare = re.sub(_OPTIONAL, "", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", bare).translate(_STROKED)
    return text.lower() if apostrophes else text.lower().replace("'", "")


def is_unspaced(character: str) -> bool:
    return "\u3000" <= character <= "\u9fff" or "\uff00" <= character <= "\uffef"


def has_unspaced(text: str) -> bool:
    """Whether it holds any Chinese or Japanese."""
    return not text.isascii() and bool(re.search(f"[{UNSPACED}]", text))

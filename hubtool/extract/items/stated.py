"""Whether the person's own sentence says what it is: "Never…", "We decided…", "Remind me…"."""

import re
from functools import lru_cache

from hubtool.extract.found import LONGEST_QUOTE
from hubtool.extract.items.quoting import is_cut_off, leans, trimmed, unbulleted
from hubtool.extract.language.cues import FRAMES, Reading, read
from hubtool.extract.language.wordings import holds, opens, plain
from hubtool.store.ids import ItemKind
from hubtool.text.words import sentences

_KINDS: tuple[ItemKind, ...] = ("todo", "decision", "preference")
# In Spanish, Japanese, Chinese, Korean, Turkish, Russian and Polish:
_ASKS_WITHOUT_CUES = re.compile(r"^¿|(?:[すうんのい]か|かな|[吗嗎]|까요?|나요|가요|냐|\bm[ıiuü])\W*$|\sли\s|^[Cc]zy ")
_SEEKS_ASSENT = re.compile(r"(?i), (?:ok|okay|understood|got it|alright|will you|please)\?$")
_REQUEST = re.compile(r"(?i)^(?!todo).{0,24}\b(?:can|could|would|will) you\b")
_EMPHASIS = re.compile(r"(?<![\w/*])\*{1,2}(?=\w)|(?<=[\w.!:])\*{1,2}(?![\w/*])")


def is_stated(kind: str, quote: str) -> bool:
    """Whether a stored quote states an item of this kind. A rule that was filed as a decision is still in force."""
    return stated_kind(quote) in (kind, "preference" if kind == "decision" else kind)


@lru_cache(maxsize=4096)
def stated_kind(quote: str) -> ItemKind | None:
    said = unbulleted(" ".join(quote.split()))
    said = _SEEKS_ASSENT.sub("", _EMPHASIS.sub("", said) if "*" in said else said)
    first = read(next(iter(sentences(said)), ""))
    opening = plain(first.words[first.opening :])
    kind = next((kind for kind in _KINDS if opens(kind, opening)), None)
    if not kind or (asks(first) and not _REQUEST.search(first.text)):
        return None
    may_be_cut = len(quote) > LONGEST_QUOTE - 30 and not quote.endswith((".", "!", "。"))
    if may_be_cut or is_cut_off(said) or said.endswith((":", "：")) or leans(trimmed(first.text)):
        return None
    # A decision may be for the time being, and a reminder for today. A rule may not.
    lasting = plain(read(said).words) if kind == "preference" else re.sub(r"\bfor (?:now|today)\b", "", opening)
    return None if kind != "todo" and holds("passing", lasting) else kind


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" *!).").endswith(("?", "？"))


def asks(reading: Reading) -> bool:
    """Whether it is a question, with its mark or without."""
    if is_question(reading.text) or "wonders" in reading.classes or _ASKS_WITHOUT_CUES.search(reading.text):
        return True
    last = reading.cues[-1] if reading.cues else None
    ends_asking = last and "asks" in last.classes and last.end == len(reading.words)
    is_cleft = reading.words[reading.body : reading.body + 2] in (["what", "i"], ["what", "we"])
    return bool(ends_asking) or ("asks" in reading.head and not is_cleft and not reading.lead & FRAMES)

"""Trims a quote's ends to make an item's text, and judges whether that says what it is about. No word is changed."""

import re
from functools import lru_cache

from hubtool.extract.language.cues import PAUSE, QUOTED, Reading, after_pauses, read
from hubtool.text.letters import folded, is_unspaced
from hubtool.text.words import stopwords

AMPLE = 6  # with this much substance, a glance back ("as you suggested") does no harm

_BULLET = re.compile(r"(?:[-*•]|->|#|\(?\d{1,2}[.):]|[A-Ea-e]\)|\[ \])\s+(?:\[ \] )?")
_TAIL = re.compile(
    r"(?:,? (?:please|pls)|, (?:thanks|thank you)| [:;]-?[()|DP]| ?[\U0001f600-\U0001f64f\U0001f910-\U0001f92f]+"
    r"|(?<![\s./:])[.!…,;:。！：，]{1,6}| [!:-]){1,4}$"
)
_SAID_BY_KIND = frozenset({"lets", "settled", "remind"})  # the frames that an item's heading makes needless
_COMMON_ENDINGS = ("ed", "ive", "ly", "able", "ion", "al", "ic", "ing", "ple", "ent", "es", "ts", "ns", "ate", "ize")
_SAYS_NOTHING = frozenset({"vague", "filler", "yes", "later", "ticket", "for_now", "when", "fine", "once"})
_PRONOUNS = frozenset({"it", "its", "them", "they", "esto", "eso", "isso", "isto", "ca", "cela"})
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
_POINTS_NOWHERE = frozenset(
    "when possible fine ok better doesnt makes simple short brief repo project codebase".split()
)
_TAKES_A_CLAUSE = frozenset("remember note ensure mention sure check verify assume confirm decided agreed me".split())
_LABEL = re.compile(
    r"\b[Oo]ption [A-E1-9]\b|\b[Tt]he (?:first|second|third|former|latter)(?: one| option| approach|\W*$)"
    r"|(?:\b(?i:do|for|with|fix|address|handle|tackle|skip|swap|phase|task|step) [#P]?|^#?|(?<!\w)#)"
    r"(?:(?<=#)\d+|[1-9]|[A-E])(?=$|[,:;)]|\+(?!\+)|\.\+|\.$| (?:and|or|first|too|for|as|then|now|in|I)\b)"
)
_UNFINISHED = re.compile(r"(?:\b(?:the|an|and|of|or|but)|然[后後])$")
_FILE = re.compile(
    r"(?<![\w/.:~-])@?((?:\.?[\w-]{1,80}/){0,12}\.?[\w-]{1,80}(?:\.[\w-]{1,20}){0,2}\."
    r"(?:c|cc|cfg|cpp|cs|css|csv|go|h|html|ini|java|json|jsx?|kt|lock|md|php|proto|py|rb|rs|rst|scss|sh|sql|swift|tf"
    r"|toml|tsx?|txt|vue|xml|ya?ml))(?![\w/(-]|\.\w)",
    re.ASCII,
)
_PRODUCT = re.compile(r"[A-Z][a-z0-9]+\.js")


def unbulleted(sentence: str) -> str:
    bullet = _BULLET.match(sentence)
    return sentence[bullet.end() :] if bullet else sentence


def trimmed(quote: str) -> str:
    """On one line, without lead-ins, politeness and closing marks: "ok, so let's use SQLite." gives "use SQLite"."""
    reading = read(unbulleted(" ".join(quote.split())))
    start = _after_frame(reading)
    text = reading.text[reading.offset(start) :] if start else reading.text
    text = text[:-40] + _TAIL.sub("", text[-40:])
    return text.strip("*") if text.count("**") == text.startswith("**") + text.endswith("**") == 2 else text


def _after_frame(reading: Reading) -> int:
    """Where the text starts. A frame stays unless what follows reads as an instruction, or as a note after a colon."""
    frame = next((cue for cue in reading.cues if cue.start == reading.opening and cue.classes & _SAID_BY_KIND), None)
    if frame and reading.words[frame.end - 1] in ("lets", "to", PAUSE) and frame.end < len(reading.words):
        return reading.opening if reading.words[frame.end] == "not" else after_pauses(reading.words, frame.end)
    is_object = reading.opening and reading.words[reading.opening - 1] in ("it", "this", "that", "so")
    return 0 if is_object and "yes" in reading.lead else reading.opening  # "do it in the worker"


def finished(text: str) -> str:
    """With a capital and a full stop, except where either could be taken for part of a name."""
    first, reading = text.partition(" ")[0].rstrip(",:"), read(text)
    is_cue = reading.lead or (reading.head and "tooling" not in reading.head)
    is_common = (
        is_cue or reading.words[1:2] == ["the"] or folded(first) in stopwords() or first.endswith(_COMMON_ENDINGS)
    )
    if is_common and first.replace("'", "").isalpha() and first.islower():
        text = text[0].upper() + text[1:]
    is_open = text[-1].isalnum() or text[-1] in "`\"')]”」）%"
    return text + ("。" if is_unspaced(max(text)) else ".") * is_open


@lru_cache(maxsize=1024)
def substance(text: str) -> float:
    """How many of its words say what a text is about. Code counts double, and a Chinese or Japanese character half."""
    reading = read(text)
    return _substance(reading, len(reading.words))


def _substance(reading: Reading, end: int) -> float:
    empty = {word for cue in reading.cues if cue.classes & _SAYS_NOTHING for word in range(cue.start, cue.end)}
    words = {word for at, word in enumerate(reading.words[:end]) if at not in empty} - stopwords() - {PAUSE, QUOTED}
    halves = sum(is_unspaced(word[0]) or word.isdigit() for word in words)
    return len(words) - halves / 2 + 2 * reading.words[:end].count(QUOTED)


def leans(text: str) -> bool:
    """Whether it needs what came before: "do B", "the rest", or an "it" before anything has been named."""
    reading = read(text)
    if _LABEL.search(text) or ("backward" in reading.classes and substance(text) < AMPLE - 2):
        return True
    at = next((at for at in range(min(len(reading.words), 12)) if _points(reading.words, at)), None)
    if at is None or "verdict" in reading.classes or ("dont" in reading.head and reading.words[at - 1] == "for"):
        return False
    emphasis = sum(word in ("always", "never", "ever", "remind", "decided", "forward") for word in reading.words[:at])
    is_later_clause = not {PAUSE, "because", "so"}.isdisjoint(reading.words[reading.body + 1 : at][1:])
    return _substance(reading, at) - emphasis < 2 - is_later_clause


def _points(words: list[str], at: int) -> bool:
    if words[at] not in _PRONOUNS and words[at] not in _DEMONSTRATIVES:
        return False
    following = words[at + 1] if at + 1 < len(words) else PAUSE
    if words[at] == "that" and at and following not in (PAUSE, "again", "for", "in", "to", "later"):
        return words[at - 1] not in _TAKES_A_CLAUSE and not {"is", "are", "you", "we"} & {*words[at + 1 : at + 3]}
    return following not in _POINTS_NOWHERE and words[at : at + 3] != ["this", "point", "on"]


def is_cut_off(text: str) -> bool:
    """Half of a wrapped line, or of a quotation."""
    is_open = text.count('"') % 2 or text.count("`") % 2 or text.count("(") > text.count(")")
    return bool(is_open or _UNFINISHED.search(text[-5:]))


def files_in(text: str) -> tuple[str, ...]:
    """The relative paths that a sentence names."""
    return tuple(dict.fromkeys(path for path in _FILE.findall(text) if not _PRODUCT.fullmatch(path)))

"""Trims what was said down to one tidy sentence. Code, numbers, globs and paths come through exactly."""

import re

from hubtool.extract.language.cues import FRAMES, Reading, read
from hubtool.text.letters import folded, is_unspaced
from hubtool.text.words import stopwords

LONGEST = 220

_BULLET = re.compile(r"(?:[-*•]|->|#|\(?\d{1,2}[.):]|[A-Ea-e]\)|\[ \])\s+(?:\[ \] )?")
_VERBATIM = r"(?P<verbatim>`[^`]{1,300}`|\"[^\"]{1,300}\")"
_EMPHASIS = re.compile(
    rf"{_VERBATIM}|(?<![\w/*.])\*\*(?P<bold>[^\s*/.,][^*]{{0,300}}(?<![\s/(]))\*\*(?![A-Za-z0-9/*]|\.\w)"
    r"|(?<!\S)(?P<mark>[_*])(?P<stressed>not|all|do|only|never|always|must|should|is|really)(?P=mark)(?![\w.*])"
)
_NOISE = re.compile(
    rf"{_VERBATIM}| ?[\U0001f600-\U0001f64f\U0001f910-\U0001f92f]+\W*$| [:;]-?[()|DP]$| \([^()]{{0,200}}\w\?\)"
    r"|,? (?:please|pls|I think(?! about| of)|I guess|I reckon)(?=[ ,]|[.?!]*$)"
)
_TAG = re.compile(r"(?:, (?:right|thanks|ok|okay)|,? (?:though|instead))[ ?!.]*$")
_CLOSING = re.compile(r"(?<![\s./:])(?:[.?!…]{1,6}|[:,;]| [?!:-]|[。？！：，]+)$")
_CLAUSE_END = re.compile(r"; | [-—] |[，；]|,? (?=and |so |then |which |also |like |because |since )|, (?=I |we |it )")
_QUALIFIES = re.compile(r"(?i)\b(?:but|except|unless|only|if|until|otherwise|not|or)\b|但|除了|除非")
_KANA = re.compile("[\u3040-\u30ff]")
_AGAIN = re.compile(r",? (?:yet )?again\b")
_COMMON_ENDINGS = ("ed", "ive", "ly", "able", "ion", "al", "ic", "ing", "ple", "ent", "es", "ts", "ns", "ate", "ize")
_ARTICLES = frozenset("the a an all our it them l la le les el los o os as die der das den".split())
_FILE = re.compile(
    r"(?<![\w/.:~-])@?((?:\.?[\w-]{1,80}/){0,12}\.?[\w-]{1,80}(?:\.[\w-]{1,20}){0,2}\."
    r"(?:c|cc|cfg|cpp|cs|css|csv|go|h|html|ini|java|json|jsx?|kt|lock|md|php|proto|py|rb|rs|rst|scss|sh|sql|swift|tf"
    r"|toml|tsx?|txt|vue|xml|ya?ml))(?![\w/(-]|\.\w)",
    re.ASCII,
)
_PRODUCT = re.compile(r"[A-Z][a-z0-9]+\.js")


def body(reading: Reading) -> str:
    """The sentence without its lead-ins and frames: "ok, so let's use SQLite" gives "use SQLite"."""
    head = next((cue for cue in reading.cues if cue.start == reading.body), None)
    if head and head.rewrite:
        space = "" if is_unspaced(head.rewrite[-1]) else " "
        return head.rewrite + space + _AGAIN.sub("", reading.text[reading.offset(head.end) :])
    if not reading.body or reading.body == len(reading.words):
        return "" if reading.body else reading.text
    rest, last = reading.text[reading.offset(reading.body) :], reading.words[reading.body - 1]
    if last in ("it", "this", "that") and "yes" in reading.lead:
        return f"do {last} {rest}"
    if "remind" in reading.lead and reading.head & {"when", "later"} and " to " in rest:
        when, _, task = tidy(rest).partition(" to ")
        return f"{task} {when}"
    return f"do {rest}" if reading.words[reading.body] == "not" and reading.lead & FRAMES else rest


def trimmed(sentence: str) -> str:
    return tidy(body(read(sentence)))


def unbulleted(sentence: str) -> str:
    bullet = _BULLET.match(sentence)
    return sentence[bullet.end() :] if bullet else sentence


def unemphasised(text: str) -> str:
    """Stars go only in pairs around words, which those of `2**32` and `build/**` are not."""
    return _EMPHASIS.sub(lambda found: found["verbatim"] or found["bold"] or found["stressed"], text)


def tidy(text: str) -> str:
    """Without emphasis, smileys, politeness and closing punctuation."""
    text = _NOISE.sub(r"\g<verbatim>", unemphasised(text.strip()))
    return _CLOSING.sub("", _TAG.sub("", text).rstrip()).lstrip("¿¡ ")


def joined(text: str, more: str) -> str:
    """Two sentences as one, if they fit."""
    if not more or len(text) + len(more) > LONGEST - 3:
        return text
    if is_unspaced(text[-1]) or is_unspaced(more[0]):
        return f"{text}{'、' if _KANA.search(text) else '，'}{more}"
    return f"{text}{',' if 'reason' in read(more).head else ';'} {lowered(more)}"


def clipped(text: str, length: int = LONGEST) -> str:
    """A long sentence up to the last clause that fits. Nothing if that would cut a quotation or lose a condition."""
    if len(text) <= length:
        return text
    heads = (text[: found.start()].rstrip(",") for found in _CLAUSE_END.finditer(text, length // 4, length))
    whole = (head for head in heads if is_whole(head) and not _QUALIFIES.search(text, len(head), len(head) + 25))
    return max(whole, key=len, default="")


def is_whole(text: str) -> bool:
    """Whether its quotation marks and brackets are closed."""
    return not (text.count('"') % 2 or text.count("`") % 2) and text.count("(") == text.count(")")


def finished(text: str) -> str:
    """With a capital and a full stop, except where either could be taken for part of a name."""
    text = " ".join(text.split())
    first = text.partition(" ")[0].rstrip(",:")
    if first.replace("'", "").isalpha() and first.islower() and _is_common(first, text):
        text = text[0].upper() + text[1:]
    is_open = text[-1].isalnum() or text[-1] in "`\"')]”」）%"
    return text + ("。" if any(map(is_unspaced, text)) else ".") * is_open


def lowered(text: str) -> str:
    """Fit to follow a colon. Only a common word loses its capital, since any other may be a name."""
    first = text.partition(" ")[0].rstrip(",")
    if first != first.capitalize() or first == "I" or first.startswith("I'") or not first.replace("'", "").isalpha():
        return text
    return text[:1].lower() + text[1:] if _is_common(first, text) else text


def _is_common(first: str, text: str) -> bool:
    reading = read(text)
    is_cue = bool(reading.lead or (reading.head and "tooling" not in reading.head))
    takes_an_object = len(reading.words) > 1 and reading.words[1] in _ARTICLES
    return is_cue or takes_an_object or folded(first) in stopwords() or first.endswith(_COMMON_ENDINGS)


def files_in(text: str) -> tuple[str, ...]:
    """The relative paths that a sentence names."""
    return tuple(dict.fromkeys(path for path in _FILE.findall(text) if not _PRODUCT.fullmatch(path)))

"""Trims what was said down to one tidy sentence."""

import re

from hubtool.extract.items.offers import Option
from hubtool.extract.items.substance import glances_back, is_cut_off, substance
from hubtool.extract.language.cues import FRAMES, Reading, read
from hubtool.text.letters import folded, is_unspaced
from hubtool.text.words import shorten, stopwords

LONGEST = 220
LONGEST_UNCUT = 270  # for a sentence that has no clause to lose

_BULLET = re.compile(r"(?:[-*•]|->|#|\(?\d{1,2}[.):]|[A-Ea-e]\)|\[ \])\s+(?:\[ \] )?")
_NOISE = re.compile(
    r"[\U0001f000-\U0001faff☀-➿\ufe0f\u200d～]|(?<!\S)[:;]-?[()|DP](?!\S)|\*\*| \([^()]{0,200}\?\)"
    r"|,? (?:please|pls|I think(?! about| of)|I guess|I reckon|maybe|perhaps|somehow)(?=[ ,.?!]|$)"
)
_STRESS = re.compile(r"(?<!\w)_([a-zA-Z][a-zA-Z ]{0,40})_(?!\w)")
_TAG = re.compile(
    r"(?:,? can you (?:help|take a look|check|propose).{0,40}|, (?:right|or|no|thanks|ok|okay)"
    r"|,? (?:yeah|hey|for me|myself|though|instead|then))[ ?!.]*$"
)
_PARENTHESIS = re.compile(r" \((?!re: )[^()]{12,300}\)")
_CLAUSE_END = re.compile(r"; | \(| [-—] |[，；]|, (?=and |but |so |then |which |also |like )")
_DO_THIS = re.compile(r"^do +(?:- )?(?=[A-Z][a-z]+ )")  # a line of the assistant's, pasted after "do"
_KANA = re.compile("[\u3040-\u30ff]")
_AGAIN = re.compile(r",? (?:yet )?again\b")
_HOW_TO = re.compile(
    r"(?i)^((?:how|where|when|what|which)\b.{0,40}?) (?:should (?:we|I)|(?:do you want|would you like) (?:me )?to) "
)
_WOULD_LIKE = re.compile(r" (?:do you (?:want|prefer)|would you (?:like|prefer))\b")
_QUESTION_LABEL = re.compile(r"(?i)^.{0,30}\bquestion[^:]{0,20}: ")
_ANSWER_LABEL = re.compile(r"^(?:方案 ?|Option )?[A-E](?:: |：| — |\) )")
_SPEAKER = re.compile(r"^I(?:'ll| will)? ")
_COMMON_ENDINGS = ("ed", "ive", "ly", "able", "ion", "al", "ic", "est", "ple", "pler", "ent", "ves", "hes", "ear")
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
    start = reading.offset(reading.body)
    rest, last = reading.text[start:], reading.words[reading.body - 1]
    if reading.text.endswith(" --", 0, start):
        return f"--{rest}"
    if last in ("it", "this", "that") and "yes" in reading.lead and reading.text[start - 2].isalpha():
        return f"do {last} {rest}"
    if "remind" in reading.lead and reading.head & {"when", "later"} and " to " in rest:
        when, _, task = tidy(rest).partition(" to ")
        return f"{task} {when}"
    return f"do {rest}" if reading.words[reading.body] == "not" and reading.lead & FRAMES else rest


def unbulleted(sentence: str) -> str:
    bullet = _BULLET.match(sentence)
    return sentence[bullet.end() :] if bullet else sentence


def tidy(text: str) -> str:
    """Without emoji, politeness, asides and closing punctuation."""
    text = _NOISE.sub("", _STRESS.sub(r"\1", text) if "_" in text else text)
    text = text.rstrip(")") if "(" not in text else text
    return _TAG.sub("", _DO_THIS.sub("", text.strip())).rstrip(" .?!…:,;-。？！：，").lstrip("¿¡ ")


def joined(text: str, more: str) -> str:
    """Two sentences as one, if they fit."""
    if not more or len(text) + len(more) > LONGEST - 3:
        return text
    if is_unspaced(text[-1]) or is_unspaced(more[0]):
        return f"{text}{'、' if _KANA.search(text) else '，'}{more}"
    return f"{text}{',' if 'reason' in read(more).head else ';'} {lowered(more)}"


def finished(text: str) -> str:
    """A capital at the start, a full stop at the end, and cut at a clause if it is too long."""
    text = " ".join(text.split())
    if len(text) >= LONGEST:
        text = _PARENTHESIS.sub("", text)
    if len(text) >= LONGEST:
        text = clipped(text) or shorten(text, LONGEST_UNCUT)
    text += '"' * (text.count('"') % 2)
    if text.count("`") % 2:
        text = text.replace("`", "")
    text += ")" * (text.count("(") > text.count(")"))
    first = text.partition(" ")[0].rstrip(",:").replace("'", "")
    if first.isalpha() and first.islower():
        text = text[0].upper() + text[1:]
    return text.rstrip(",") + ("" if text.endswith("…") else "。" if any(map(is_unspaced, text)) else ".")


def clipped(text: str) -> str:
    """A long sentence up to the last clause that fits, or nothing. A quotation is never cut."""
    ends = (found.start() for found in _CLAUSE_END.finditer(text, LONGEST // 3, LONGEST))
    return max((text[:end] for end in ends if not text.count('"', 0, end) % 2), key=len, default="")


def lowered(text: str) -> str:
    """Fit to follow a colon. Only a common word loses its capital, since any other may be a name."""
    first = text.partition(" ")[0].rstrip(",")
    if first != first.capitalize() or first == "I" or first.startswith("I'"):
        return text
    reading = read(text)
    is_common = reading.head or reading.lead or folded(first) in stopwords() or first.endswith(_COMMON_ENDINGS)
    return text[:1].lower() + text[1:] if is_common else text


def subject_of(question: str) -> str:
    """What a question asks about: "How should we store sessions?" gives "How to store sessions"."""
    question = body(read(_QUESTION_LABEL.sub("", question)))
    reading = read(question)
    if "procedure" in reading.classes or ("offer" in reading.head and reading.words[0] not in ("should", "要")):
        return ""
    if len(question) > 110:
        question = question.partition(", or ")[0]
    subject = tidy(_WOULD_LIKE.sub("", _HOW_TO.sub(r"\1 to ", question)))
    return subject if substance(subject) >= 1 and len(reading.words) > 1 else ""


def chosen(subject: str, option: Option) -> str:
    """An option and its description, under the question that it answers."""
    title, detail = _ANSWER_LABEL.sub("", tidy(option.title)), _SPEAKER.sub("", tidy(option.detail))
    if detail.startswith("(") and detail.endswith(")") and detail.count("(") == 1:
        detail = detail[1:-1]
    colon, semicolon = ("：", "；") if any(map(is_unspaced, subject + detail)) else (": ", "; ")
    text = f"{subject}{colon}{lowered(title)}" if subject and title else title
    if (
        not title
        or substance(detail) < 2
        or is_cut_off(detail)
        or glances_back(detail)
        or len(text) + len(detail) > LONGEST - 4
    ):
        return text
    return f"{text}{semicolon if subject else colon}{lowered(detail)}"


def files_in(text: str) -> tuple[str, ...]:
    """The relative paths that a sentence names."""
    return tuple(dict.fromkeys(path for path in _FILE.findall(text) if not _PRODUCT.fullmatch(path)))

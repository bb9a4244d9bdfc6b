"""Words an answer from the option that was chosen. The question gives only its topic."""

import re

from hubtool.extract.items.wording.substance import glances_back, is_cut_off, stands_alone, substance
from hubtool.extract.items.wording.tidy import LONGEST, clipped, lowered, tidy, trimmed
from hubtool.extract.language.cues import ACTS, read
from hubtool.extract.language.tokens import has_unspaced
from hubtool.text.words import terms

ALTERNATIVE = re.compile(r",? (?:or|oder|ou|o) |还是|還是")

_LONGEST_TOPIC = 70
_ASKS = r"(?:should|shall|do|would) (?:we|I|you)(?: want| like| prefer)?(?: me)?(?: to)?"
_TOPICS = [
    (re.compile(pattern, re.IGNORECASE), topic)
    for pattern, topic in (
        (r"^(?:which|what) (?!should|do|would|is|are)(.+?) (?:should|do|would|is|are|to)\b.*?((?: for .+)?)$", r"\1\2"),
        (rf"^(?:how|what) {_ASKS} (?:handle|do (?:about|with)|deal with|use for) (.+)", r"\1"),
        (rf"^(how|where|when|what) {_ASKS} (.+)", r"\1 to \2"),
        (r"^(?:how|where|when|what) should (?!happen)(.+?) (?:(?:be|live|go|work|behave|show|look)\b.*|\w+)$", r"\1"),
        (r"^(?:what(?:'s| is| are)) (.+)", r"\1"),
        (r"^(?:for|when) (.+)", r"\1"),
    )
]
_SHOULD_WE = re.compile(rf"(?i)(?:{_ASKS}|want me to) ")
_LABEL = re.compile(r"^(?:(?:方案 ?|Option )?[A-E](?:: |：| — |\) )|(?:Yes|Also)\b[ ,—-]*|I(?:'ll| will)? )")
_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]|^.{0,30}\b[Qq]uestion[^:]{0,20}: ")


def topic_of(question: str, header: str = "") -> str:
    """ "Which tar formats should be supported?" gives "tar formats". The header serves where that says too little."""
    asked = ALTERNATIVE.split(trimmed(_ASIDE.sub("", question[-300:])))[0].partition(" — ")[0]
    topic = next((pattern.sub(form, asked) for pattern, form in _TOPICS if pattern.match(asked)), "")
    if not topic and not (header or read(asked).classes & {"asks", "offer", "you"} or question.endswith(("?", "？"))):
        topic = asked  # a title
    is_fit = len(topic) <= _LONGEST_TOPIC and stands_alone(topic, 2 if header else 1) and not glances_back(topic)
    is_fit = is_fit and {"this", "that", "these"}.isdisjoint(read(topic).words) and "?" not in topic
    return topic if is_fit else tidy(header)


def chosen(topic: str, title: str, detail: str = "") -> str:
    """An option with its description and what it was a choice of."""
    title, detail = (_LABEL.sub("", tidy(part)) for part in (title, detail))
    topic = topic if terms(topic) - terms(title) else ""
    detail = clipped(detail, max(LONGEST - 12 - len(topic + title), 20))
    if substance(detail) < 2 or is_cut_off(detail) or glances_back(detail):
        detail = ""
    if not substance(title) and stands_alone(detail, 3):
        title, detail = detail, ""
    colon, semicolon = ("：", "；") if has_unspaced(topic + detail) else (": ", "; ")
    if not title or not topic or read(topic).head & {"asks"}:
        text = f"{title}{colon}{lowered(detail)}" if title and detail else title
        return f"{text} (re: {lowered(topic)})" if text and topic else text
    topic = (
        topic.capitalize() if topic.isalpha() and topic.islower() and not read(topic).classes & {"tooling"} else topic
    )
    return f"{topic}{colon}{lowered(title)}" + (f"{semicolon}{lowered(detail)}" if detail else "")


def settled(question: str, is_yes: bool) -> str:
    """ "Should we cache prices?" and a no give "do not cache prices"."""
    asked = tidy(_ASIDE.sub("", question))
    if ALTERNATIVE.search(asked) and not is_yes:
        return ""
    asked = ALTERNATIVE.split(asked)[0]
    if opening := _SHOULD_WE.match(asked):
        return "do not " * (not is_yes) + asked[opening.end() :]
    reading = read(asked)
    verbs = (cue.start for cue in reading.cues if cue.classes & ACTS and cue.start > 2)
    at = next(verbs, 0) or next((at for at in range(2, len(reading.words)) if _is_verb(reading.words, at)), 0)
    if not at or reading.words[0] != "should":
        return ""
    subject, rest = asked[reading.offset(1) : reading.offset(at)], asked[reading.offset(at) :]
    return f"{subject}should {'' if is_yes else 'not '}{rest}"


def _is_verb(words: list[str], at: int) -> bool:
    is_named = words[at - 1] not in ("the", "a", "an", "our")
    return is_named and (words[at] in ("be", "have", "also", "still", "stay") or bool(read(words[at]).head & ACTS))

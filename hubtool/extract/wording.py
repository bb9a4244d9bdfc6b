"""Turns what was said into one sentence that stands alone."""

import re
from functools import lru_cache

from hubtool.extract.cues import FRAMES, PAUSE, QUOTED, Reading, read, words_of
from hubtool.extract.letters import folded, is_unspaced
from hubtool.extract.offers import Option
from hubtool.extract.text import shorten, stopwords, terms

LONGEST = 220

_BULLET = re.compile(r"(?:[-*•]|->|#|\(?\d{1,2}[.):]|[A-Ea-e]\)|\[ \])\s+(?:\[ \] )?")
_DECORATION = re.compile(r"[\U0001f000-\U0001faff☀-➿\ufe0f\u200d～]|(?<!\S)[:;]-?[()|DP](?!\S)|\*\*")
_STRESS = re.compile(r"(?<!\w)_([a-zA-Z]+)_(?!\w)")
_POLITE = re.compile(r"(?i),? (?:please|pls|I think|I guess|I reckon|maybe|somehow)(?=[ ,.?!]|$)")
_CONTEXT = re.compile(r"; |；| \((?:re:|branch) ")
_ASIDE = re.compile(r" \([^()]{0,200}\?\)")
_PARENTHESIS = re.compile(r" \((?!re: )[^()]{12,300}\)")
_LABEL = re.compile(
    r"(?:\b(?i:do|for|with|in|investigate|integrate|option|fix|address|tackle|skip|swap|phase|task|step|critical) #?|^#?|(?<!\w)#)(?:\d{1,2}|[A-E])(?=$|[,:;+)]|\.\+| (?:and|or|first|too|for|as|then|now|in|anyway)\b)"
)
_TAG = re.compile(
    r"(?i)(?:,? (?:can|could) you (?:help|take a look|check|propose).{0,40}|, (?:right|or|no|then|thanks|ok|okay)|,? (?:yeah|hey|for me|though|instead|then))[ ?!.]*$"
)
_HOW_TO = re.compile(
    r"(?i)^((?:how|where|when|what|which)\b.{0,40}?) (?:should (?:we|I)|do (?:you|we) want (?:me )?to|would you like (?:me )?to) "
)
_SHOULD = re.compile(r"(?i)should |要")
_WOULD_LIKE = re.compile(r"(?i) (?:do you (?:want|prefer)|would you (?:like|prefer))\b")
_QUESTION_LABEL = re.compile(r"(?i)^.{0,30}\bquestion[^:]{0,20}: ")
_ANSWER_LABEL = re.compile(r"^(?:方案 ?)?[A-E](?:: |：| — )")
_AFTER_A_POINTER = frozenset(
    {PAUSE, "to", "in", "into", "for", "as", "on", "at", "with", "from", "and", "so", "too", "by", "up", "out", "later"}
    | {
        "is",
        "was",
        "should",
        "would",
        "will",
        "can",
        "could",
        "needs",
        "seems",
        "sounds",
        "a",
        "an",
        "the",
        "back",
        "all",
    }
    | {"again", "instead", "now", "then", "first", "one", "because", "if", "until", "tomorrow", "more", "has", "but"}
)
_COMMON_ENDINGS = ("ed", "ive", "ly", "able", "ion", "al", "ic", "est", "ple", "pler", "ent")
_FILE = re.compile(
    r"(?<![\w/.:~-])@?((?:\.?[\w-]{1,80}/){0,12}\.?[\w-]{1,80}(?:\.[\w-]{1,20}){0,2}\.([a-z]{1,5}))(?![\w/(-]|\.\w)",
    re.ASCII,
)
_EXTENSIONS = frozenset(
    "c cc cfg cpp cs css csv go h html ini java json jsx js kt lock md php proto py rb rs rst scss sh sql swift tf toml ts tsx txt vue xml yaml yml".split()
)
_BLANK_NOUNS = frozenset({"test", "case", "approach", "behavior", "behaviour", "way", "plan", "one"})
_POINTERS = frozenset({"it", "its", "them", "they", "both", "esto", "eso", "isso", "isto", "ca", "cela"})
_SAYS_NOTHING = frozenset({"vague", "filler", "yes", "later", "ticket", "for_now", "when", "fine", "once"})


def body(reading: Reading) -> str:
    """The sentence without its lead-ins and frames: "ok, so let's use SQLite" gives "use SQLite"."""
    head = next((cue for cue in reading.cues if cue.start == reading.body), None)
    if head and head.rewrite:
        space = "" if is_unspaced(head.rewrite[-1]) else " "
        return head.rewrite + space + re.sub(r"(?i),? (?:yet )?again\b", "", reading.text[reading.offset(head.end) :])
    if not reading.body or reading.body == len(reading.words):
        return "" if reading.body else reading.text
    rest, last = reading.text[reading.offset(reading.body) :], reading.words[reading.body - 1]
    if reading.text[: -len(rest)].endswith(" --"):
        return f"--{rest}"
    if last in ("it", "this", "that") and reading.words[reading.body] in _AFTER_A_POINTER:
        return f"do {last} {rest}"
    if "remind" in reading.lead and reading.head & {"when", "later"} and " to " in rest:
        when, _, task = tidy(rest).partition(" to ")
        return f"{task} {when}"
    if reading.words[reading.body] == "not" and reading.lead & FRAMES:
        return f"do {rest}"
    return rest


def unbulleted(sentence: str) -> str:
    bullet = _BULLET.match(sentence)
    return sentence[bullet.end() :] if bullet else sentence


def tidy(text: str) -> str:
    """Without emoji, politeness and closing punctuation."""
    text = _POLITE.sub("", _STRESS.sub(r"\1", _ASIDE.sub("", text)))
    return _TAG.sub("", _DECORATION.sub("", text).strip()).rstrip(" .?!…:,;-。？！：，").lstrip("¿¡ ")


def is_cut_off(text: str) -> bool:
    """Half of a wrapped line, or of something in brackets."""
    return text.rpartition(" ")[2] in ("the", "an", "and", "of", "or") or text.count('"') % 2 == 1


def finished(text: str) -> str:
    """A capital at the start, a full stop at the end, and cut at a clause if it is too long."""
    text = " ".join(text.split())
    if len(text) >= LONGEST:
        text = _PARENTHESIS.sub("", text)
    if len(text) >= LONGEST:
        cut = max(text.rfind(mark, LONGEST // 2, LONGEST) for mark in (", ", "; ", " (", " - ", " — ", "，", "；"))
        text = text[:cut] if cut > 0 else shorten(text, LONGEST + 50)
    text = text.replace("`", "") if text.count("`") % 2 else text
    text = text.replace(")", "") if "(" not in text else text + ")" * (text.count("(") > text.count(")"))
    first = text.partition(" ")[0].rstrip(",:").replace("'", "")
    if first.isalpha() and first.islower():
        text = text[0].upper() + text[1:]
    return text.rstrip(",") + ("。" if any(map(is_unspaced, text)) else ".")


def lowered(text: str) -> str:
    """Fit to follow a colon. Only a common word loses its capital."""
    first = text.partition(" ")[0]
    if not first.capitalize() == first != "I" or first.startswith("I'"):
        return text
    reading = read(text)
    is_common = reading.head or reading.lead or folded(first) in stopwords() or first.endswith(_COMMON_ENDINGS)
    return text[:1].lower() + text[1:] if is_common else text


@lru_cache(maxsize=1024)
def substance(text: str) -> float:
    """How many of its words say what a text is about. Code counts double, and a Chinese or Japanese character half."""
    reading, stop = read(text), stopwords()
    empty = {word for cue in reading.cues if cue.classes & _SAYS_NOTHING for word in range(cue.start, cue.end)}
    words = {word for at, word in enumerate(reading.words) if at not in empty and word not in stop} - {PAUSE, QUOTED}
    halves = sum(is_unspaced(word[0]) or word.isdigit() for word in words)
    return len(words) - halves / 2 + 2 * reading.words.count(QUOTED)


def key_terms(text: str, without: frozenset[str] = frozenset()) -> frozenset[str]:
    """Its terms, apart from those of cues such as "use" and "tomorrow"."""
    reading = read(text)
    for cue in reversed(reading.cues):
        if cue.classes & (without | _SAYS_NOTHING):
            text = f"{text[: reading.offset(cue.start)]} {text[reading.offset(cue.end) :]}"
    return terms(text)


def core(text: str) -> str:
    """An item's sentence without its reason and its context."""
    reading = read(_CONTEXT.split(text.rstrip(".。"))[0])
    reason = next((cue for cue in reading.cues if "reason" in cue.classes and cue.start > 1), None)
    return reading.text[: reading.offset(reason.start)].rstrip(" ,，") if reason else reading.text


def names_a_label(text: str) -> bool:
    """Whether it points into a list that is long gone: "do B", "address 1 first"."""
    return bool(_LABEL.search(text))


def dangles(text: str) -> bool:
    """Whether it names an option by its number, or says "it" or "that" before it has named anything."""
    reading = read(text)
    words = [*reading.words, PAUSE]
    for at, word in enumerate(reading.words[:9]):
        is_demonstrative = word in ("this", "that", "these", "those") and (
            words[at + 1] in _AFTER_A_POINTER or (words[at + 1] in _BLANK_NOUNS and substance(text) < 6)
        )
        if is_demonstrative or word in _POINTERS:
            is_dummy = word in ("it", "its") and words[at + 1] in (
                "when",
                "possible",
                "fine",
                "ok",
                "better",
                "doesnt",
                "makes",
            )
            if not is_dummy and substance(text[: reading.offset(at)]) < (
                1 if PAUSE in words[:at] or "because" in words[:at] else 2
            ):
                return True
            break
    return names_a_label(text)


def stands_alone(text: str) -> bool:
    return substance(text) >= 2 and not dangles(text)


def subject_of(question: str) -> str:
    """What a question asks about: "How should we store sessions?" gives "How to store sessions"."""
    question = body(read(_QUESTION_LABEL.sub("", question)))
    if read(question).classes & {"procedure", "offer"} and not _SHOULD.match(question):
        return ""
    if len(question) > 110 and ", or " in question:
        question = question.partition(", or ")[0]
    subject = tidy(_WOULD_LIKE.sub("", _HOW_TO.sub(r"\1 to ", question)))
    return subject if substance(subject) >= 1 and len(words_of(subject)) > 1 else ""


def chosen(subject: str, option: Option) -> str:
    """An option and its description, under the question that it answers."""
    title, detail = _ANSWER_LABEL.sub("", tidy(option.title)), tidy(option.detail)
    if detail.startswith("(") and detail.endswith(")") and detail.count("(") == 1:
        detail = detail[1:-1]
    if substance(detail) < 2:
        detail = ""
    colon, semicolon = ("：", "；") if any(map(is_unspaced, subject + detail)) else (": ", "; ")
    text = f"{subject}{colon}{lowered(title)}" if subject and title else title
    if not detail or not title or len(text) + len(detail) > LONGEST - 4:
        return text
    return f"{text}{semicolon if subject else colon}{lowered(detail)}"


def files_in(text: str) -> tuple[str, ...]:
    """The relative paths that a sentence names."""
    return tuple(dict.fromkeys(path for path, extension in _FILE.findall(text) if extension in _EXTENSIONS))

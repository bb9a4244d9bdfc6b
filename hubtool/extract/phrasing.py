"""Writes a statement out as an item, borrowing its subject from around it where it names none."""

import re

from hubtool.extract import offers, wording
from hubtool.extract.cues import FRAMES, read
from hubtool.extract.letters import is_unspaced
from hubtool.extract.replies import own_proposal
from hubtool.extract.statements import Statement
from hubtool.extract.text import terms
from hubtool.logs.records import Session, Turn

LONGEST_SUBJECT = 130
THIN = 4  # a sentence with less substance than this says what it was about, where that is known

_NO_REASON = FRAMES | {
    "asks",
    "chore",
    "look",
    "choose",
    "build",
    "alter",
    "cut",
    "rule",
    "prefer",
    "decided",
    "must_do",
    "standing",
    "if",
}
_NO_SUBJECT = frozenset({"look", "chore", "intent", "asks", "offer"})
_TRUNKS = frozenset({"", "main", "master", "develop", "dev", "trunk", "staging"})
_TICKET_SUBJECT = re.compile(r"(?i)\b(?:issue|ticket|bug)\b.*?\b(?:for|about|to|on|that|für|para|pour|sobre)\b(.*)")
_TICKET_TITLE = re.compile(r"(?:\b[A-Z]{2,10}-|#)\d+(?:: | for | to )(.{15,})")
_PLAN_LABEL = re.compile(r"(?i)^(?:implementation )?plan\s*[:—-]\s*|\s*[:—-]?\s*(?:implementation )?plan$")


def item_text(statement: Statement, turn: Turn, previous: Turn | None, plain: bool) -> str:
    """The item's sentence, or nothing if it would not stand alone. A `plain` statement needs fewer words."""
    text = statement.content or wording.tidy(wording.body(statement.reading))
    if statement.quote.endswith((":", "：")) and not statement.content:
        text = _with_list(text, statement.following)
    if not text or wording.is_cut_off(text):
        return ""
    if statement.content:
        if statement.source != "answered" and wording.substance(text) < 2 - plain:
            return ""
    elif wording.dangles(text) or wording.substance(text) < 2 - plain or _is_blank_ticket(text):
        return _with_subject(text, statement, turn, previous)
    elif wording.substance(text) < THIN and not statement.following and (restated := _restatement(text, turn)):
        return _about(text, restated)
    return text if statement.quote.endswith((":", "：")) else _joined(text, _reason(statement))


def with_topic(text: str, session: Session, turn: Turn) -> str:
    """A thin sentence, with the name of the work that it belongs to."""
    if wording.substance(text) >= THIN or " (re: " in text:
        return text
    plans = [signal.text for signal in session.signals if signal.kind == "plan" and signal.at <= turn.at]
    if not plans and turn.branch not in _TRUNKS and terms(turn.branch) - terms(text):
        return f"{text} (branch {turn.branch})"
    topic = wording.tidy(_PLAN_LABEL.sub("", plans[-1]) if plans else session.title)
    return _about(text, topic) if wording.substance(topic) >= 2 and len(topic) <= LONGEST_SUBJECT else text


def _about(text: str, subject: str) -> str:
    return f"{text} (re: {wording.lowered(subject)})"


def _with_list(text: str, lines: tuple[str, ...]) -> str:
    entries = [wording.tidy(wording.body(read(line))) for line in lines if not offers.is_question(line)]
    listed = "; ".join(wording.lowered(entry) for entry in entries if entry)
    return f"{text}: {listed}" if listed and wording.substance(text) >= 2 else listed


def _reason(statement: Statement) -> str:
    """The next sentence, if it explains this one."""
    following = statement.following[0] if statement.following else ""
    if not following or offers.is_question(following) or following.endswith((":", "：")):
        return ""
    reading = read(following)
    if "because" not in reading.head and (reading.head | reading.lead) & _NO_REASON:
        return ""
    if reading.classes & {"later", "put_off", "remind", "standing", "decided", "bug"} and "because" not in reading.head:
        return ""
    reason = wording.tidy(wording.body(reading))
    is_new = bool(terms(reason) - terms(statement.content))
    return reason if is_new and wording.substance(reason) >= 1 and not wording.is_cut_off(reason) else ""


def _joined(text: str, more: str) -> str:
    if not more or len(text) + len(more) > wording.LONGEST - 3:
        return text
    if is_unspaced(text[-1]) or is_unspaced(more[0]):
        return f"{text}，{more}"
    return f"{text}{',' if 'reason' in read(more).head else ';'} {wording.lowered(more)}"


def _is_blank_ticket(text: str) -> bool:
    """ "File an issue, low priority" does not say what for."""
    if "ticket" not in read(text).head or not text.isascii():
        return False
    subject = _TICKET_SUBJECT.search(text) or re.search(": (.*)", text)
    return not subject or wording.substance(subject[1]) < 1 or wording.dangles(subject[1])


def _with_subject(text: str, statement: Statement, turn: Turn, previous: Turn | None) -> str:
    """Says what "it" is, from the person's last sentence or the assistant's words on the same thing."""
    is_put_off = bool(statement.reading.classes & {"later", "put_off", "ticket", "remind"})
    if wording.names_a_label(text) or not (wording.substance(text) or is_put_off):
        return ""
    earlier = wording.tidy(wording.body(read(statement.previous)))
    is_statement = not offers.is_question(statement.previous) and not read(statement.previous).lead & FRAMES
    if _is_subject(earlier) and is_statement and len(earlier + text) < wording.LONGEST - 3:
        return _joined(earlier, text)
    subjects = [_restatement(text, turn)]
    if is_put_off and "ticket" in statement.reading.classes:
        subjects = [
            title for sentence in offers.prose(turn.after[:300])[:3] for title in _TICKET_TITLE.findall(sentence)
        ]
    if not statement.previous:
        subjects += [offers.offer(turn.before), offers.advice(turn.before) if is_put_off else ""]
        subjects.append(own_proposal(previous))
    subjects = [wording.tidy(subject.partition(", or ")[0]) for subject in subjects]
    return next((_about(text, subject) for subject in subjects if _is_subject(subject)), "")


def _is_subject(text: str) -> bool:
    if not text or len(text) > LONGEST_SUBJECT or read(text).head & _NO_SUBJECT:
        return False
    return wording.substance(text) >= 3 and not wording.dangles(text) and not wording.is_cut_off(text)


def _restatement(text: str, turn: Turn) -> str:
    """The assistant's fuller words for the same thing: its offer just before, or the start of its reply."""
    named = wording.key_terms(text)
    said = [offers.offer(turn.before), offers.intent(turn.after)]
    replies = [read(sentence) for sentence in offers.prose(turn.after[:300])[:2] if not sentence.endswith((":", "?"))]
    said += [wording.body(reply) for reply in replies if "me" not in reply.classes or "promise" in reply.lead]
    for sentence in filter(None, said):
        subject = wording.tidy(sentence.partition(", or ")[0])
        fuller = wording.key_terms(subject)
        if 2 * len(named & fuller) >= len(named) > 0 and len(fuller - named) >= 2 and _is_subject(subject):
            return subject
    return ""

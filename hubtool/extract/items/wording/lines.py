"""Writes a statement out as a line that stands alone, borrowing its subject from around it where it names none."""

import re
from collections.abc import Iterator

from hubtool.agents.session import Session, Turn
from hubtool.extract.days.topics import work_in_hand
from hubtool.extract.items.candidates import offers
from hubtool.extract.items.candidates.replies import own_proposal
from hubtool.extract.items.candidates.statements import Statement, asks
from hubtool.extract.items.wording.substance import (
    AMPLE,
    core,
    dangles,
    glances_back,
    is_cut_off,
    key_terms,
    names_a_label,
    stands_alone,
    substance,
)
from hubtool.extract.items.wording.tidy import LONGEST, body, clipped, joined, lowered, tidy, trimmed
from hubtool.extract.language.cues import ACTS, FRAMES, PROPOSING, QUOTED, Reading, read
from hubtool.store.kinds import ItemKind
from hubtool.text.words import terms

THIN = 4  # a sentence with less substance than this says what it was about, where that is known

_LONGEST_SUBJECT = 140
_NO_REASON = FRAMES | ACTS | {"asks", "look", "chore", "rule", "prefer", "decided", "must_do", "standing", "if", "dont"}
_OWN_ITEM = frozenset({"later", "put_off", "remind", "standing", "decided", "bug", "unsure", "reproach"})
_NO_SUBJECT = frozenset({"look", "intent", "asks", "offer", "momentary"})
_LASTING = frozenset({"standing", "broad", "later", "when", "contrast", "reason", "order", "limit", "dont", "rule"})
_TICKET_SUBJECT = re.compile(r"(?i)\b(?:issue|ticket|bug)s?\b(?::|.*?\b(?:for|about|to|on|that|para|pour|sobre)\b)(.*)")
_TICKET_TITLE = re.compile(r"(?:\b[A-Z]{2,10}-|#)\d+(?:: | for | to | — )(.{15,})")
_STRAY = re.compile(r"^[^`\"]*(?:\w\? |<<| := )|^\(?[a-e1-9#][)\d]|^[Nn]ot\b")  # a question, code or a list's label
_LINK = re.compile(r"(?:[ ,;:>—–-]|\b(?:and|but|so|then|yeah|for now)\b){1,12}$")


def line_for(statement: Statement, kind: ItemKind, turn: Turn, previous: Turn | None, is_plain: bool) -> str:
    """The item's sentence, or nothing if it would mean nothing a week later. A plain one needs fewer words."""
    text = statement.content or clipped(_own_words(statement))
    reading = read(text)
    if is_cut_off(text) or "musing" in reading.classes or _is_one_word(reading) or _STRAY.search(text):
        return ""
    if "momentary" in reading.head and substance(text) < THIN:
        return ""
    if kind != "todo" and _is_for_the_moment(statement, reading):
        return ""
    reasoned = joined(text, _reason(statement)) if text else ""
    if statement.content:
        if glances_back(text) and substance(text) < THIN:
            return ""
        return reasoned if stands_alone(text, 1.5) or (substance(text) > AMPLE and not names_a_label(text)) else ""
    if not text and (statement.asks or "yes" not in statement.reading.lead):
        return ""
    leans = dangles(text) or glances_back(text) or not substance(text) or _is_blank_ticket(text)
    if not leans and (substance(reasoned) >= THIN or (is_plain and kind != "decision")):
        return reasoned
    subject = next((each for each in _subjects(text, statement, turn, previous, leans) if _is_subject(each)), "")
    if not subject or len(subject + text) > LONGEST or not terms(subject) - terms(text):
        return (
            reasoned if not leans and (substance(reasoned) >= 3 - bool(reading.head & {"choose"}) or is_plain) else ""
        )
    if subject == trimmed(statement.previous):
        return joined(subject, text)
    subject = subject.rstrip(".:")
    is_empty = kind == "decision" and "negation" not in reading.classes and key_terms(text) <= terms(subject)
    return subject if not text or is_empty or names_a_label(text) else f"{text} (re: {lowered(subject)})"


def _is_one_word(line: Reading) -> bool:
    return line.words == [QUOTED] or (len(line.words) == 1 and bool(line.classes))


def _is_for_the_moment(statement: Statement, line: Reading) -> bool:
    """An order such as "create a branch and start", "review this PR" or "revert the recent changes"."""
    if statement.content:
        option = read(line.text.partition(": ")[2] or line.text)
        is_procedure = statement.source == "answered" and statement.heading and "procedure" in statement.heading.classes
        return bool(is_procedure or "momentary" in option.head | line.head or "once" in option.classes)
    is_errand = line.head & {"look", "chore"} and (line.classes & {"pointer", "backward"} or "#" in line.text)
    is_order = is_errand or "momentary" in line.head or ("look" in line.head and "can_you" in statement.reading.lead)
    return bool(is_order) and statement.reading.classes.isdisjoint(_LASTING)


def with_topic(text: str, session: Session, turn: Turn) -> str:
    """A thin sentence, with the name of the session's work if the exchange was about that."""
    if core(text) != text or ": " in text or substance(text) >= THIN:
        return text
    topic = work_in_hand(session, turn)
    named = terms(topic) - terms(text)
    is_on_it = turn is session.turns[0] or named <= terms(f"{turn.before[-400:]} {turn.text[:1_000]}")
    return f"{text} (re: {lowered(topic)})" if len(named) > 1 and is_on_it else text


def _own_words(statement: Statement) -> str:
    reading = statement.reading
    if not (reading.lead & FRAMES or reading.head & (ACTS | {"rule", "dont"})) and (proposal := _conclusion(statement)):
        return proposal
    is_request = reading.lead & FRAMES or reading.head & {"dont", "reproach"} or {"hedge", "modal"} <= reading.classes
    if statement.asks and not is_request:
        return ""
    text = tidy(body(reading))
    if text.endswith("do not"):  # "Why did you commit? I didn't ask you to."
        earlier = trimmed(statement.previous)
        return text + earlier.removeprefix("do not") if earlier.startswith("do not ") else ""
    if "verdict" in reading.classes and len(reading.words) - reading.body <= 5 and text.endswith(" it is"):
        return f"go with {text.removesuffix(' it is').rstrip(',')}"
    if text and statement.heads_a_list and (statement.quote.endswith((":", "：", " -")) or not stands_alone(text)):
        entries = (lowered(trimmed(line)) for line in statement.following if not offers.is_question(line))
        listed = "; ".join(filter(None, entries))
        return f"{text}: {listed}" if listed and stands_alone(text) and len(text + listed) < LONGEST else ""
    return text


def _conclusion(statement: Statement) -> str:
    """Brings out the proposal in "the cache is cold, so let's warm it"."""
    reading = statement.reading
    frames = {"lets", "can_we", "can_you"} if statement.asks else PROPOSING | {"can_you"}
    later = (cue for cue in reading.cues if cue.opens and cue.start > reading.body)
    frame = next((cue for cue in later if cue.classes & frames), None)
    if not frame or "standing" in reading.head:
        return ""
    offset = reading.offset(frame.start)
    grounds, proposal = trimmed(_LINK.sub("", reading.text[:offset])), trimmed(reading.text[offset:])
    if not grounds or not proposal or "if" in read(grounds).classes:
        return f"{grounds}, {proposal}" if grounds and proposal else proposal
    fits = len(grounds + proposal) < LONGEST - 12 and stands_alone(grounds, 2)
    if stands_alone(proposal, THIN) and not glances_back(proposal):
        return (
            f"{proposal}, because {lowered(grounds)}" if fits and reading.words[frame.start - 1] == "so" else proposal
        )
    return joined(grounds, proposal) if fits else proposal


def _reason(statement: Statement) -> str:
    """The next sentence, if it explains this one."""
    following = statement.following[0] if statement.following and not statement.heads_a_list else ""
    if not following or offers.is_question(following) or following.endswith((":", "：")):
        return ""
    reading = read(following)
    if "because" not in reading.head and ((reading.head | reading.lead) & _NO_REASON or reading.classes & _OWN_ITEM):
        return ""
    reason = trimmed(following)
    is_new = bool(terms(reason) - terms(statement.content))
    return reason if is_new and substance(reason) and not is_cut_off(reason) and not names_a_label(reason) else ""


def _is_blank_ticket(text: str) -> bool:
    """A ticket needs a subject, which "file an issue, low priority" lacks."""
    if "ticket" not in read(text).head or not text[:20].isascii():
        return False
    subject = _TICKET_SUBJECT.search(text)
    return not subject or not stands_alone(subject[1], 1)


def _subjects(text: str, statement: Statement, turn: Turn, previous: Turn | None, leans: bool) -> Iterator[str]:
    """What a sentence may be about, likeliest first. The assistant's words must share some of its own."""
    classes, named = statement.reading.classes, key_terms(text)
    if "ticket" in classes:
        yield from (tidy(title) for line in offers.prose(turn.after[:400]) for title in _TICKET_TITLE.findall(line))
    earlier = read(statement.previous)
    if leans and text and not (names_a_label(text) or asks(earlier) or earlier.head & {"chore", "look"}):
        yield trimmed(statement.previous)
    proposals = [offers.offer(turn.before), offers.intent(turn.after)]
    yield from (each for each in map(_first_way, proposals) if 2 * len(named & key_terms(each)) >= len(named) > 0)
    if leans and (classes & {"later", "put_off", "ticket", "remind"} or (len(named) < 2 and not statement.previous)):
        if not names_a_label(text) and "negation" not in classes:
            yield from map(_first_way, (proposals[0], own_proposal(previous)))
        yield offers.intent(turn.after) if "later" not in classes else offers.advice(turn.before)


def _first_way(proposal: str) -> str:
    return clipped(tidy(proposal.partition(", or ")[0]), _LONGEST_SUBJECT)


def _is_subject(text: str) -> bool:
    reading = read(text)
    is_plain = len(text) <= _LONGEST_SUBJECT and not reading.head & _NO_SUBJECT and reading.words[:2] != ["the", "user"]
    return is_plain and stands_alone(text, 3) and not glances_back(text)

"""Writes a statement out as an item, borrowing its subject from around it where it names none."""

import re

from hubtool.extract.days.topics import work_in_hand
from hubtool.extract.items import offers, wording
from hubtool.extract.items.replies import own_proposal
from hubtool.extract.items.statements import Statement
from hubtool.extract.items.substance import (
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
from hubtool.extract.language.cues import ACTS, FRAMES, PROPOSING, QUOTED, Cue, Reading, read
from hubtool.extract.language.pastes import own_sentences
from hubtool.logs.records import Session, Turn
from hubtool.text.words import terms

LONGEST_SUBJECT = 130
THIN = 4  # a sentence with less substance than this says what it was about, where that is known
LONGEST_RAMBLE = 30  # words, of a sentence whose proposal cannot be brought out
LEAST_SCORED = 3  # the substance that a statement needs if it is not a plain one

_SHORT_REPLY = 8  # words; a longer sentence is seldom just an answer to the last proposal
_NO_REASON = FRAMES | ACTS | {"asks", "look", "rule", "prefer", "decided", "must_do", "standing", "if", "dont"}
_OWN_ITEM = frozenset({"later", "put_off", "remind", "standing", "decided", "bug", "unsure"})
_NO_SUBJECT = frozenset({"look", "chore", "intent", "asks", "offer"})
_TICKET_SUBJECT = re.compile(r"(?i)\b(?:issue|ticket|bug)\b(?::|.*?\b(?:for|about|to|on|that|para|pour|sobre)\b)(.*)")
_TICKET_TITLE = re.compile(r"(?:\b[A-Z]{2,10}-|#)\d+(?:: | for | to )(.{15,})")
_TICKET_SLUG = re.compile(r"/issues?/[\w-]{1,20}/((?:\w{1,30}-){2,20}\w{1,30})")
_NAME = re.compile(r"`|.[A-Z][a-z]|[^\x00-\x7f]")  # of code or a product; other scripts show none
_THING_IN_HAND = re.compile(r"(?i)(?:update|keep|close|rewrite|split) (?:the |this )?(?:issue|ticket|PR)\b(?! #?\d)")
_VERDICT = re.compile(r",? it is$")
_LAST_CLAUSE = re.compile(r", (?:and |but |then )+[^,]*$")
_LINK = re.compile(r"(?:[ ,;:>—–-]|\b(?:and|but|so|then|yeah|for now)\b)+$")


def item_text(statement: Statement, form: str, turn: Turn, previous: Turn | None, plain: bool) -> str:
    """The item's sentence, or nothing if it would not stand alone. A `plain` statement needs fewer words."""
    if statement.content:
        return _choice(statement, turn, previous)
    text = _own_words(statement, form)
    if not text or is_cut_off(text) or (len(text) > wording.LONGEST_UNCUT and not plain and not wording.clipped(text)):
        return ""
    if "musing" in read(text).classes or " <- " in text or read(text).words == [QUOTED]:
        return ""
    leans_back = glances_back(text) and (not plain or (form == "ban" and substance(text) < LEAST_SCORED))
    if dangles(text) or not substance(text) or _is_blank_ticket(text) or leans_back:
        return _with_subject(text, statement, turn, previous)
    reasoned = wording.joined(text, _reason(statement))
    if substance(reasoned) < THIN and (restated := _restatement(text, turn)):
        return _about(reasoned, restated)
    if plain or substance(text) >= 2:
        return reasoned
    return _with_subject(text, statement, turn, previous) if statement.previous else ""


def with_topic(text: str, session: Session, turn: Turn, *, plain: bool = True) -> str:
    """A thin sentence, with the name of the work that it belongs to. A plain one with a reason needs none."""
    is_thin = substance(text) < THIN + (not plain) and core(text) == text
    is_unnamed = not plain and substance(text) <= AMPLE and not _NAME.search(text)
    if " (re: " in text or not (is_thin or is_unnamed or _THING_IN_HAND.match(text)):
        return text
    topic = work_in_hand(session, turn)
    return _about(text, topic) if len(terms(topic) - terms(text)) > 1 else text


def _own_words(statement: Statement, form: str) -> str:
    reading = statement.reading
    if form == "conclusion" and len(reading.words) > LONGEST_RAMBLE and not _frame(reading):
        return ""
    has_preamble = form == "conclusion" or (form == "declaration" and not reading.head and not reading.lead & FRAMES)
    text = _conclusion(reading) if has_preamble else wording.tidy(wording.body(reading))
    if form == "reproach" and text.endswith("do not"):  # "Why did you commit? I didn't ask you to."
        earlier = wording.tidy(wording.body(read(statement.previous)))
        return text + earlier.removeprefix("do not") if earlier.startswith("do not ") else ""
    if form == "verdict" and (winner := _VERDICT.sub("", text)) != text:
        return f"go with {winner}"
    is_heading = statement.heads_a_list and (statement.quote.endswith((":", "：")) or not stands_alone(text))
    if is_heading and text:
        text = _with_list(text, statement.following)
    # "Start a new branch, and then fix 2" still settles its first half.
    while names_a_label(text) and stands_alone(shorter := _LAST_CLAUSE.sub("", text), LEAST_SCORED) and shorter != text:
        text = shorter
    return text


def _about(text: str, subject: str) -> str:
    return f"{text} (re: {wording.lowered(subject)})"


def _choice(statement: Statement, turn: Turn, previous: Turn | None) -> str:
    """An option that came without a question takes the person's own last one as its subject."""
    text = wording.joined(statement.content, _reason(statement))
    if not substance(text) or (statement.source != "answered" and names_a_label(text)) or is_cut_off(text):
        return ""
    if "musing" in read(statement.content).classes or (statement.heading and _points_at_a_list(statement.content)):
        return ""
    is_bare = statement.source in ("picked", "named") and not statement.heading
    if is_bare and _is_of_the_moment(read(statement.content.partition(": ")[0])):
        return ""
    lacks_subject = is_bare and substance(text) < 2 * AMPLE
    return _about(text, question) if lacks_subject and (question := _own_question(previous, turn)) else text


def _is_of_the_moment(option: Reading) -> bool:
    """An option that only steers the conversation, or means nothing away from it."""
    carries_on = option.words[:1] in (["continue"], ["proceed"])
    return carries_on or "once" in option.classes or option.words == [QUOTED] or _points_at_a_list(option.text)


def _points_at_a_list(text: str) -> bool:
    """ "Are these four right?" asked about something that stood above it."""
    return not {"these", "those"}.isdisjoint(read(text).words[:3])


def _own_question(previous: Turn | None, turn: Turn) -> str:
    """What the person last asked, if it names its subject and the assistant's message was about it."""
    asked = [sentence for sentence in own_sentences(previous.text if previous else "") if offers.is_question(sentence)]
    question = wording.tidy(wording.body(read(asked[-1].removeprefix("Q: ")))) if asked else ""
    if "asks" not in read(question).head or len(question) > LONGEST_SUBJECT or not stands_alone(question):
        return ""
    return question if 2 * len(terms(question) & terms(turn.before)) > len(terms(question)) else ""


def _frame(reading: Reading) -> Cue | None:
    """The "let's" or "can we" that opens one of its later clauses."""
    later = (cue for cue in reading.cues if cue.opens and cue.start > reading.body)
    return next((cue for cue in later if cue.classes & (PROPOSING | {"can_you"})), None)


def _conclusion(reading: Reading) -> str:
    """Brings out the proposal in "the cache is cold, so let's warm it"."""
    frame = _frame(reading)
    if not frame:
        return wording.tidy(wording.body(reading))
    offset = reading.offset(frame.start)
    grounds = wording.tidy(wording.body(read(_LINK.sub("", reading.text[:offset]))))
    proposal = wording.tidy(wording.body(read(reading.text[offset:])))
    if not grounds or "if" in read(grounds).head:
        return f"{grounds}, {proposal}" if grounds else proposal
    if stands_alone(proposal, THIN) and not glances_back(proposal):
        is_reason = reading.words[frame.start - 1] == "so" and len(grounds + proposal) < wording.LONGEST - 12
        return f"{proposal}, because {wording.lowered(grounds)}" if is_reason else proposal
    fits = len(grounds + proposal) < wording.LONGEST - 3
    return wording.joined(grounds, proposal) if fits and substance(proposal) and stands_alone(grounds, 3) else ""


def _with_list(text: str, lines: tuple[str, ...]) -> str:
    entries = [wording.tidy(wording.body(read(line))) for line in lines if not offers.is_question(line)]
    listed = "; ".join(wording.lowered(entry) for entry in entries if entry)
    return f"{text}: {listed}" if listed and stands_alone(text) else listed


def _reason(statement: Statement) -> str:
    """The next sentence, if it explains this one."""
    following = statement.following[0] if statement.following and not statement.heads_a_list else ""
    if not following or offers.is_question(following) or following.endswith((":", "：")):
        return ""
    reading = read(following)
    if "because" not in reading.head and ((reading.head | reading.lead) & _NO_REASON or reading.classes & _OWN_ITEM):
        return ""
    reason = wording.tidy(wording.body(reading))
    is_new = bool(terms(reason) - terms(statement.content))
    return reason if is_new and substance(reason) and not is_cut_off(reason) and not names_a_label(reason) else ""


def _is_blank_ticket(text: str) -> bool:
    """A ticket needs a subject, which "file an issue, low priority" lacks."""
    if "ticket" not in read(text).head or not text[:20].isascii():
        return False
    subject = _TICKET_SUBJECT.search(text)
    return not subject or not stands_alone(subject[1], 1)


def _with_subject(text: str, statement: Statement, turn: Turn, previous: Turn | None) -> str:
    """Says what "it" is, from the person's last sentence or from what was proposed just before."""
    classes = statement.reading.classes
    is_put_off = bool(classes & {"later", "put_off", "ticket", "remind"})
    if names_a_label(text) or not (substance(text) or is_put_off) or "yours" in classes:
        return ""
    if statement.previous and "ticket" not in classes:
        earlier = wording.tidy(wording.body(read(statement.previous)))
        is_report = not offers.is_question(statement.previous) and not read(statement.previous).lead & FRAMES
        fits = len(earlier + text) < wording.LONGEST - 3 and "chore" not in statement.reading.head
        return wording.joined(earlier, text) if is_report and fits and _is_subject(earlier) else ""
    subjects = _ticket_titles(turn.after) if "ticket" in classes else [_restatement(text, turn)]
    if is_put_off or len(read(text).words) <= _SHORT_REPLY:
        subjects += [
            offers.offer(turn.before),
            offers.advice(turn.before) if is_put_off else "",
            own_proposal(previous),
        ]
    subjects = [wording.tidy(subject.partition(", or ")[0]) for subject in subjects if subject]
    subject = next(filter(_is_subject, subjects), "") or (_own_question(previous, turn) if is_put_off else "")
    return _about(text, subject) if terms(subject) - terms(text) else ""


def _ticket_titles(reply: str) -> list[str]:
    """The title of the ticket that the assistant filed, as it gives it or as its address spells it."""
    given = [title for sentence in offers.prose(reply[:300])[:3] for title in _TICKET_TITLE.findall(sentence)]
    return given + [slug.replace("-", " ") for slug in _TICKET_SLUG.findall(reply)]


def _is_subject(text: str) -> bool:
    reading = read(text)
    if len(text) > LONGEST_SUBJECT or reading.head & _NO_SUBJECT or reading.words[:2] == ["the", "user"]:
        return False
    return stands_alone(text, 3)


def _restatement(text: str, turn: Turn) -> str:
    """The assistant's fuller words for the same thing: its offer just before, or the start of its reply."""
    if "ticket" in read(text).classes and (title := next(filter(_is_subject, _ticket_titles(turn.after)), "")):
        return title
    named = key_terms(text)
    replies = [read(sentence) for sentence in offers.prose(turn.after[:300])[:2] if not sentence.endswith((":", "?"))]
    said = [offers.offer(turn.before), offers.intent(turn.after)]
    said += [wording.body(reply) for reply in replies if "me" not in reply.classes]
    for sentence in filter(None, said):
        subject = wording.tidy(sentence.partition(", or ")[0])
        fuller = key_terms(subject)
        if 2 * len(named & fuller) >= len(named) > 0 and len(fuller - named) >= 2 and _is_subject(subject):
            return subject
    return ""

"""Gives "B", "yes" and answers to a form the content that they stand for."""

import re
from collections.abc import Iterator

from hubtool.agents.session import Answer, Turn
from hubtool.extract.items.candidates import offers
from hubtool.extract.items.candidates.picks import pick_by_label, pick_by_name
from hubtool.extract.items.candidates.statements import CLAUSE_PLACES, Source, Statement, asks, said
from hubtool.extract.items.wording.choices import ALTERNATIVE, chosen, settled, topic_of
from hubtool.extract.items.wording.substance import glances_back, stands_alone, substance
from hubtool.extract.items.wording.tidy import body, clipped, tidy
from hubtool.extract.language.cues import ACTS, read
from hubtool.extract.language.pastes import own_sentences
from hubtool.text.words import sentences, terms

LONGEST_SHORT_ANSWER = 60  # characters; a longer typed answer is read like any other turn

_NUMBERED = re.compile(r"^\(?([1-9A-Ea-e])[.):] ", re.MULTILINE)
_GO_AHEAD = re.compile(r"^(?:go ahead and|just|also) ")


def statements_of(turn: Turn, previous: Turn | None) -> list[Statement]:
    """The statements of a turn, with short replies resolved."""
    if turn.answers:
        return [found for place, answer in enumerate(turn.answers) for found in _answered(turn, place, answer)]
    statements = said(turn.text)
    if not statements:
        return []
    first = statements[0]
    if len(_NUMBERED.findall(turn.text, 0, 4_000)) > 1 or (turn.text.startswith("1. ") and ". 2. " in turn.text):
        _number_by_number(statements, turn.before)
    elif not (pick_by_label(first, turn.before) or _settle(first, turn.before) or _agree(first, turn, previous)):
        returns = first.reading.lead & {"reversal", "no"}  # "actually, B" goes back to the options before
        if not (returns and previous and pick_by_label(first, previous.before)):
            pick_by_name(first, turn.before)
    return statements


def own_proposal(turn: Turn | None) -> str:
    """What the person proposed at the end of this turn."""
    last = [read(sentence) for sentence in own_sentences(turn.text)[-2:]] if turn else []
    return next((body(each) for each in last if each.lead & {"can_we", "should", "wish"}), "")


def _answered(turn: Turn, place: int, answer: Answer) -> list[Statement]:
    if not answer.picked and len(answer.answer) > LONGEST_SHORT_ANSWER:
        typed = said(answer.answer)
        for number, statement in enumerate(typed):
            statement.place, statement.source = place + number * CLAUSE_PLACES, "typed"
        return [statement for statement in typed if statement.quote in turn.text]
    question = next(filter(offers.is_question, reversed(sentences(answer.question))), answer.question)
    reading, detail = read(offers.plain(answer.answer)), next(iter(sentences(answer.detail)), "")
    content = _yes_or_no(question, reading.text) or chosen(topic_of(question, answer.header), reading.text, detail)
    quote = answer.answer if answer.answer in turn.text else turn.text
    if not answer.picked and asks(reading):
        return []
    return [Statement(place, quote, reading, "answered", content, heading=read(f"{answer.header}: {question}"))]


def _yes_or_no(question: str, answer: str) -> str:
    """What a yes or a no to this question settles, with whatever else the answer adds."""
    reading = read(answer)
    answers, rest = reading.lead & {"yes", "no"}, body(reading)
    if len(answers) != 1 or not stands_alone(action := clipped(settled(question, "yes" in answers))):
        return ""
    return chosen("", action, rest if terms(rest) - terms(action) else "")


def _settle(statement: Statement, before: str) -> bool:
    """A bare yes or no to "Should the export include X?", or a no to "Should I keep X?"."""
    reading, question = statement.reading, offers.last_question(before)
    if statement.asks or substance(body(reading)) or ALTERNATIVE.search(question):
        return False
    offered = read(offers.offer(question))
    if offered.text and ("yes" in reading.lead or "choose" not in offered.head):
        return False
    if not stands_alone(content := _yes_or_no(question, reading.text), 3):
        return False
    statement.source, statement.content = "named", content
    return True


def _agree(statement: Statement, turn: Turn, previous: Turn | None) -> bool:
    """A bare yes takes its content from the proposal: the assistant's, or the person's own just before."""
    reading = statement.reading
    is_assent = "yes" in reading.lead or (reading.words in (["ok"], ["okay"]) and offers.last_question(turn.before))
    if not is_assent or "no" in reading.lead or statement.asks or reading.classes & {"later", "ticket", "once"}:
        return False
    if not turn.before or reading.head & {"chore", "look", "dont"} or stands_alone(body(reading)):
        return False
    for source, proposal in _proposals(turn, previous):
        action = clipped(tidy(_GO_AHEAD.sub("", proposal.partition(", or ")[0])))
        head, is_offer = read(action).head, source == "offer"
        if not stands_alone(action, 2 if is_offer else 3) or glances_back(action) or action[0] == "`":
            continue
        if is_offer and head & {"chore", "look"}:
            return False
        if is_offer or head & (ACTS - {"chore"}):
            statement.source, statement.content = source, action
            return True
    return False


def _proposals(turn: Turn, previous: Turn | None) -> Iterator[tuple[Source, str]]:
    """What a yes may agree to, likeliest first."""
    yield "offer", offers.offer(turn.before)
    yield "intent", offers.intent(turn.after)
    yield "advice", offers.advice(turn.before)
    yield "asked", own_proposal(previous)


def _number_by_number(statements: list[Statement], before: str) -> None:
    """Numbered lines that answer numbered questions."""
    for statement in statements:
        label = _NUMBERED.match(statement.quote)
        menu = offers.menu(before, label[1].lower()) if label else None
        option = menu.options.get(label[1].lower()) if label and menu else None
        if not option or not option.asks or statement.asks or "unsure" in statement.reading.classes:
            continue
        question = option.detail if offers.is_question(option.detail) else option.title
        answer, topic = body(statement.reading), topic_of(option.title)
        content = chosen(topic, clipped(answer)) if topic and substance(answer) else ""
        if content := content or _yes_or_no(question, statement.reading.text):
            statement.source, statement.content = "numbered", content

"""Gives "B", "yes" and answers to a form the content that they stand for."""

import re
from collections.abc import Iterator

from hubtool.extract.items import offers, wording
from hubtool.extract.items.offers import Option
from hubtool.extract.items.picks import ALTERNATIVE, pick_by_label, pick_by_name
from hubtool.extract.items.statements import CLAUSE_PLACES, Source, Statement, said
from hubtool.extract.items.substance import glances_back, stands_alone, substance
from hubtool.extract.language.cues import ACTS, read
from hubtool.extract.language.pastes import own_sentences
from hubtool.logs.records import Answer, Turn
from hubtool.text.words import sentences, terms

LONGEST_SHORT_ANSWER = 60  # characters; a longer typed answer is read like any other turn

_NUMBERED = re.compile(r"^\(?([1-9A-Ea-e])[.):] ", re.MULTILINE)
_GO_AHEAD = re.compile(r"^(?:go ahead and|just|also) ")
_SHOULD_IT = re.compile(r"Should (?!I |we |you )")
_SHOULD_WE = re.compile(r"(?i)^(?:should|shall|do) (?:we|I|you want(?: me)? to) ")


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
    return next((wording.body(each) for each in last if each.lead & {"can_we", "should", "wish"}), "")


def _answered(turn: Turn, place: int, answer: Answer) -> list[Statement]:
    if not answer.picked and len(answer.answer) > LONGEST_SHORT_ANSWER:
        typed = said(answer.answer)
        for number, statement in enumerate(typed):
            statement.place, statement.source = place + number * CLAUSE_PLACES, "typed"
        return [statement for statement in typed if statement.quote in turn.text]
    question = next(filter(offers.is_question, sentences(answer.question)), answer.question)
    option = Option(offers.plain(answer.answer), next(iter(sentences(answer.detail)), ""))
    content = _yes_or_no(question, option.title) or wording.chosen(
        wording.subject_of(question) or answer.header, option
    )
    quote = answer.answer if answer.answer in turn.text else turn.text
    asks = not answer.picked and offers.is_question(answer.answer)
    return [Statement(place, quote, read(option.title), "answered", content, asks, heading=read(question))]


def _yes_or_no(question: str, answer: str) -> str:
    """The question "Should we cache prices?" and the answer "No" give "Do not cache prices"."""
    reading, asked = read(answer), _SHOULD_WE.match(question)
    if not asked or not reading.lead & {"yes", "no"}:
        return ""
    action = ALTERNATIVE.split(wording.tidy(question[asked.end() :]))[0]
    rest = wording.body(reading)
    is_addition = terms(rest) - terms(action) and answer.removesuffix(rest).rstrip()[-1:] in ",—-"
    action = f"do not {action}" if "no" in reading.lead else action
    return wording.chosen("", Option(action, rest if is_addition else ""))


def _settle(statement: Statement, before: str) -> bool:
    """A bare yes or no to "Should the export include X?", or a no to "Should I keep X?"."""
    reading, question = statement.reading, offers.last_question(before)
    answers = reading.lead & {"yes", "no"}
    if len(answers) != 1 or statement.asks or substance(wording.body(reading)) or ALTERNATIVE.search(question):
        return False
    if _SHOULD_IT.match(question):
        content = wording.chosen(wording.subject_of(question), Option(min(answers)))
    else:
        asked = _SHOULD_WE.match(question)
        is_choice = asked and "no" in answers and "choose" in read(question[asked.end() :]).head
        content = _yes_or_no(question, "no") if is_choice else ""
    if not stands_alone(content, 3):
        return False
    statement.source, statement.content = "named", content
    return True


def _agree(statement: Statement, turn: Turn, previous: Turn | None) -> bool:
    """A bare yes takes its content from the proposal: the assistant's, or the person's own just before."""
    reading = statement.reading
    is_assent = "yes" in reading.lead or (reading.words in (["ok"], ["okay"]) and offers.last_question(turn.before))
    if not is_assent or "no" in reading.lead or statement.asks or reading.classes & {"later", "ticket", "once"}:
        return False
    if not turn.before or reading.head & {"chore", "look", "dont"} or stands_alone(wording.body(reading)):
        return False
    for source, proposal in _proposals(turn, previous):
        action = wording.tidy(_GO_AHEAD.sub("", proposal.partition(", or ")[0]))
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
        answer, subject = wording.body(statement.reading), wording.subject_of(option.title)
        question = option.detail if offers.is_question(option.detail) else option.title
        if subject and substance(answer) and {"these", "those"}.isdisjoint(read(subject).words):
            statement.source, statement.content = "numbered", wording.chosen(subject, Option(answer))
        elif content := _yes_or_no(question, statement.reading.text):
            statement.source, statement.content = "numbered", content

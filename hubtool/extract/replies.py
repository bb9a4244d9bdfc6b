"""Gives "B", "2", "yes" and answers to a form the content that they stand for."""

import re
from collections.abc import Iterator

from hubtool.extract import offers, wording
from hubtool.extract.cues import PAUSE, Reading, read, words_of
from hubtool.extract.letters import is_unspaced
from hubtool.extract.offers import Menu, Option
from hubtool.extract.statements import CLAUSE_PLACES, Source, Statement, said
from hubtool.extract.text import own_sentences, sentences, terms
from hubtool.logs.records import Answer, Turn

_LABELS = frozenset("123456789abcde")
_ORDINALS = ("first", "second", "third")
_NUMBERED = re.compile(r"^\(?([1-9A-Ea-e])[.):] ", re.MULTILINE)
_LETTERED = re.compile(r"(?:\b(?:do|go with|go for|option)|方案) ?([A-E])(?![\w+#-])")
_NOT_A_PICK = frozenset({"chore", "look", "asks", "dont", "if", "promise"})
_ALTERNATIVE = re.compile(r",? (?:or|oder|ou|o) |还是|還是")
_GO_AHEAD = re.compile(r"(?i)^(?:go ahead and|just|also) ")
_SHOULD_WE = re.compile(r"(?i)^(?:should|shall|do) (?:we|I|you want(?: me)? to) ")
_BARE_NO = frozenset({"no", "nein", "non", "nao"})


def statements_of(turn: Turn, previous: Turn | None) -> list[Statement]:
    """The statements of a turn, with short replies resolved."""
    if turn.answers:
        return [found for place, answer in enumerate(turn.answers) for found in _answered(turn, place, answer)]
    statements = said(turn.text)
    if statements and previous and statements[0].reading.lead & {"reversal", "no"} and not offers.menu(turn.before):
        _pick(statements[0], previous.before)  # "actually, B" returns to the options before
    elif statements and turn.before:
        if len(_NUMBERED.findall(turn.text, 0, 4_000)) > 1:
            _number_by_number(statements, turn.before)
        elif not _pick(statements[0], turn.before) and not _agree(statements[0], turn, previous):
            _name(statements[0], turn.before)
    return statements


def _answered(turn: Turn, place: int, answer: Answer) -> list[Statement]:
    question = next(filter(offers.is_question, sentences(answer.question)), answer.question)
    subject = wording.subject_of(question) or answer.header
    if not answer.picked and len(answer.answer) > 60:
        typed = said(answer.answer)
        for number, statement in enumerate(typed):
            statement.place, statement.source = place + number * CLAUSE_PLACES, "typed"
        return [statement for statement in typed if statement.quote in turn.text]
    option = Option(offers.plain(answer.answer), next(iter(sentences(answer.detail)), ""))
    content = _yes_or_no(question, option) or wording.chosen(subject, option)
    quote = answer.answer if answer.answer in turn.text else turn.text
    asks = not answer.picked and offers.is_question(answer.answer)
    return [Statement(place, quote, read(option.title), "answered", content, asks, heading=read(question))]


def _yes_or_no(question: str, option: Option) -> str:
    """ "Should we cache prices?" and "No" give "Do not cache prices"."""
    reading, asked = read(option.title), _SHOULD_WE.match(question)
    if not asked or not reading.lead & {"yes", "no"}:
        return ""
    action, *alternatives = _ALTERNATIVE.split(wording.tidy(question[asked.end() :]))
    if "no" in reading.lead:
        action = f"do not {action}"
    rest = wording.body(reading)
    return wording.chosen("", Option(action, rest if terms(rest) - terms(action) else ""))


def picked_labels(reading: Reading) -> tuple[list[str], int]:
    """The options that a sentence picks by letter, number or position, and the word at which they end."""
    words, covered = reading.words, 0
    for cue in reading.cues:
        while covered < cue.start and words[covered] == PAUSE:
            covered += 1
        if cue.start > covered or words[cue.start] in _LABELS:
            break
        if cue.classes & _NOT_A_PICK and not cue.classes & {"option", "filler", "choose"}:
            return [], 0
        if ordinal := next((number for number, name in enumerate(_ORDINALS) if name in cue.classes), None):
            return [str(ordinal + 1) + "abc"[ordinal]], cue.end
        if "first" in cue.classes:
            return ["1a"], cue.end
        covered = cue.end
    labels, end = [], covered
    for at in range(covered, len(words)):
        if words[at] in _LABELS and _is_label(reading, at):
            labels, end = [*labels, words[at]], at + 1
        elif words[at] not in (PAUSE, "and"):
            break
    return labels, end


def _is_label(reading: Reading, at: int) -> bool:
    """The "2" of "do 2 for now" is a label. That of "use 2 spaces" is none, nor is the "a" of "add a flag"."""
    text = reading.text[reading.offset(at) :]
    if at + 1 == len(reading.words) or text[1:2] in ".),:" or is_unspaced(reading.words[at + 1][0]):
        return True
    is_followed_by_cue = any(cue.start == at + 1 for cue in reading.cues) or reading.words[at + 1] in (
        "and",
        "for",
        "then",
        "please",
        PAUSE,
    )
    return text[0] not in "ae" and (is_followed_by_cue or reading.words[at + 1] in _LABELS)


def _pick(statement: Statement, before: str) -> bool:
    reading = read(statement.quote) if statement.listed else statement.reading
    labels, end = picked_labels(reading)
    if not labels and not statement.asks and (lettered := _LETTERED.search(reading.text)):
        labels, end = [lettered[1].lower()], len(words_of(reading.text[: lettered.end()]))
    menu = offers.menu(before, labels[0]) if labels else None
    options = [option for label in labels for key, option in (menu.options if menu else {}).items() if key in label]
    if not menu or not options or len(options) < len(labels) or offers.is_question(options[0].title):
        return False
    if len(options) > 1 and any(wording.substance(option.title) < 2 or " " not in option.title for option in options):
        return False
    option = (
        options[0] if len(options) == 1 else Option(" and ".join(wording.lowered(each.title) for each in options), "")
    )
    if "procedure" in read(option.title).classes:
        return False
    option = option._replace(detail="") if offers.is_question(option.detail) else option
    _resolve(statement, "picked", wording.chosen(_subject(menu), option))
    if reason := next((cue for cue in reading.cues if cue.start >= end and "reason" in cue.classes), None):
        statement.following = (reading.text[reading.offset(reason.start) :],)
    elif reading.words[end : end + 1] == [PAUSE] and not statement.asks:
        statement.following = (reading.text[reading.offset(end + 1) :],)
    return True


def _subject(menu: Menu) -> str:
    questions = (question for question in menu.questions if question)
    return next(filter(None, map(wording.subject_of, questions)), "")


def _agree(statement: Statement, turn: Turn, previous: Turn | None) -> bool:
    """A bare yes takes its content from the proposal: the assistant's, or the person's own just before."""
    reading = statement.reading
    is_assent = "yes" in reading.lead or (reading.words in (["ok"], ["okay"]) and offers.last_question(turn.before))
    if not is_assent or "no" in reading.lead or statement.asks or reading.classes & {"later", "ticket", "once"}:
        return False
    if reading.head & {"chore", "look"} or wording.stands_alone(wording.body(reading)):
        return False
    for source, proposal in _proposals(turn, previous):
        action = wording.tidy(_GO_AHEAD.sub("", proposal.partition(", or ")[0]))
        if source == "offer" and read(action).head & {"chore", "look"} and wording.stands_alone(action):
            return False
        if action and _is_concrete(action, source):
            _resolve(statement, source, action)
            return True
    return False


def _proposals(turn: Turn, previous: Turn | None) -> Iterator[tuple[Source, str]]:
    """What a yes may agree to, likeliest first."""
    yield "offer", offers.offer(turn.before)
    yield "intent", offers.intent(turn.after)
    yield "advice", offers.advice(turn.before)
    yield "asked", own_proposal(previous)


def own_proposal(turn: Turn | None) -> str:
    """What the person proposed at the end of this turn."""
    last = [read(sentence) for sentence in own_sentences(turn.text)[-2:]] if turn else []
    return next((wording.body(each) for each in last if each.lead & {"can_we", "should", "wish"}), "")


def _is_concrete(action: str, source: Source) -> bool:
    """Whether a proposal changes something, and says what. An offer in so many words gets the benefit of the doubt."""
    head = read(action).head
    if source == "offer":
        return not head & {"look", "chore"} and wording.stands_alone(action) and action[0] != "`"
    return (
        bool(head & {"choose", "build", "alter", "cut"})
        and wording.stands_alone(action)
        and wording.substance(action) >= 3
    )


def _name(statement: Statement, before: str) -> None:
    """A few words that repeat one of the assistant's options, or answer its question."""
    reading = statement.reading
    if statement.asks or len(reading.words) - reading.body > 6 or reading.head & _NOT_A_PICK or "no" in reading.lead:
        return
    question = offers.last_question(before) if reading.body < len(reading.words) else ""
    named = terms(wording.body(reading)) - {"do", "use", "keep"} if question else frozenset()
    if not named or not wording.substance(wording.body(reading)):
        return
    menu = offers.menu(before)
    options = [option for option in (menu.options.values() if menu else ()) if named <= terms(option.title)]
    if menu and len(options) == 1:
        _resolve(statement, "named", wording.chosen(_subject(menu), options[0]))
    elif (
        _ALTERNATIVE.search(question)
        and "offer" not in read(question).head
        and named <= terms(question)
        and (subject := wording.subject_of(question))
    ):
        _resolve(statement, "named", wording.chosen(subject, Option(wording.body(reading), "")))


def _number_by_number(statements: list[Statement], before: str) -> None:
    """Numbered lines that answer numbered questions."""
    for statement in statements:
        label = _NUMBERED.match(statement.quote)
        menu = offers.menu(before, label[1].lower()) if label else None
        option = menu.options.get(label[1].lower()) if label and menu else None
        if not option or not option.asks or statement.asks or "unsure" in statement.reading.classes:
            continue
        question = option.detail if offers.is_question(option.detail) else option.title
        answer = wording.body(statement.reading)
        if wording.substance(answer) >= 1 and (subject := wording.subject_of(option.title)):
            _resolve(statement, "numbered", wording.chosen(subject, Option(answer)))
        elif content := _yes_or_no(question, Option(statement.reading.text)):
            _resolve(statement, "numbered", content)


def _resolve(statement: Statement, source: Source, content: str) -> None:
    statement.source, statement.content = source, content

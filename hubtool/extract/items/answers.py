"""Joins "B", "yes" and the answers of a form to the option or the question that they stand for."""

import re
from collections.abc import Iterator

from hubtool.agents.session import Answer, Turn
from hubtool.extract.evidence import LONGEST_QUOTE
from hubtool.extract.items.options import Menu, labelled_menu, last_question, prose, unlabelled_menu, unmarked
from hubtool.extract.items.quoting import leans, substance, trimmed
from hubtool.extract.items.stated import asks, is_question, stated_kind
from hubtool.extract.items.statements import CLAUSE_PLACES, Source, Statement, said
from hubtool.extract.language.cues import PAUSE, Reading, read
from hubtool.text.letters import is_unspaced
from hubtool.text.words import sentences, terms

_LONGEST_SHORT_ANSWER = 60  # characters; a longer typed answer is read like any other turn
_LONGEST_NAME = 6  # words
_LABELS = frozenset("123456789abcde")
_ORDINALS = {"first": "1a", "second": "2b", "third": "3c"}
_LETTERED = re.compile(r"(?:\b(?:do|go with|go for|on|[Oo]ption)|方案) ?([A-E])(?![\w+#-])")
_NUMBERED = re.compile(r"(?:^|(?<=\. ))\(?([1-9A-Ea-e])[.):] ", re.MULTILINE)
_AFTER_A_LABEL = _LABELS | {"and", "for", "then", "please", "is", "it", "sounds", "seems", PAUSE}
_NOT_A_PICK = frozenset({"chore", "look", "asks", "dont", "if", "promise", "cut"})
_CHOOSING = terms("use go keep option one")


def statements_of(turn: Turn, previous: Turn | None) -> list[Statement]:
    """The statements of a turn, each short reply with what it answers."""
    if turn.answers:
        return list(_form(turn))
    statements = said(turn.text)
    if not statements or not (turn.before or previous):
        return statements
    first = statements[0]
    if len(_NUMBERED.findall(turn.text, 0, 4_000)) > 1:
        _number_by_number(statements, turn)
    elif not _pick_by_label(first, turn) and not _pick_by_name(first, turn.before):
        returns = first.reading.lead & {"reversal", "no"}  # "actually, B" goes back to the options before
        if not (returns and previous and _pick_by_label(first, turn, previous.before)):
            _reply(first, turn.before)
    return statements


def _form(turn: Turn) -> Iterator[Statement]:
    """A note beside a picked answer comes as a second answer to its question, and takes the places after it."""
    places: dict[str, int] = {}
    end = 0
    for answer in turn.answers:
        is_note = answer.question in places
        place = places.setdefault(answer.question, len(places)) + is_note * CLAUSE_PLACES
        if (start := turn.text.find(f"A: {answer.answer}", end) + 3) < 3:
            continue
        end = start + len(answer.answer)
        typed = [] if answer.picked else said(answer.answer, start)
        if (typed and len(answer.answer) > _LONGEST_SHORT_ANSWER) or any(stated_kind(s.reading.text) for s in typed):
            for number, statement in enumerate(typed):
                statement.place, statement.source = place + number * CLAUSE_PLACES, "typed"
            yield from typed
        elif answer.picked or (typed and not asks(read(answer.answer))):
            yield _answered(turn, answer, Statement(place, start, end, read(unmarked(answer.answer))))


def _answered(turn: Turn, answer: Answer, statement: Statement) -> Statement:
    """The turn's text holds the question too, so the quote takes in as much of that as fits."""
    question = " ".join(answer.question.split())
    starts = (turn.text.rfind(part, 0, statement.start) for part in (f"Q: {answer.question}", *sentences(question)))
    statement.start = next((at for at in starts if statement.end - at <= LONGEST_QUOTE > 0 <= at), statement.start)
    statement.source, statement.heading = "answered", read(f"{answer.header}: {question[-200:]}")
    if substance(statement.reading.text) < 2:
        statement.option = next(iter(sentences(answer.detail)), "")
    return statement


def _picked_labels(reading: Reading) -> list[str]:
    """The options that a sentence picks by letter, number or position."""
    words, covered = reading.words, 0
    for cue in reading.cues:
        while covered < cue.start and words[covered] == PAUSE:
            covered += 1
        if cue.start > covered or words[cue.start] in _LABELS:
            break
        if cue.classes & _NOT_A_PICK and not cue.classes & {"option", "filler", "choose"}:
            return []
        if ordinal := cue.classes & _ORDINALS.keys():
            return [_ORDINALS[min(ordinal)]]
        covered = cue.end
    labels = []
    for at in range(covered, len(words)):
        if words[at] in _LABELS and _is_label(reading, at):
            labels.append(words[at])
        elif words[at] not in (PAUSE, "and"):
            break
    return labels


def _is_label(reading: Reading, at: int) -> bool:
    """The "2" of "do 2 for now" is a label. That of "use 2 spaces" is none, nor is the "a" of "add a flag"."""
    text, following = reading.text[reading.offset(at) :], reading.words[at + 1 : at + 2]
    if not following or text[1:2] in ".),:" or is_unspaced(following[0][0]):
        return True
    softeners = (cue for cue in reading.cues if cue.classes & {"reason", "fine", "for_now", "filler"})
    return text[0] not in "ae" and (following[0] in _AFTER_A_LABEL or any(cue.start == at + 1 for cue in softeners))


def _pick_by_label(statement: Statement, turn: Turn, before: str = "") -> bool:
    reading, before = statement.reading, before or turn.before
    labels = _picked_labels(read(turn.text[: statement.end].strip()) if statement.listed else reading)
    if not labels and not statement.asks and "negation" not in reading.classes:
        labels = [label.lower() for label in _LETTERED.findall(reading.text)[:1]]
    if not labels or not (menu := labelled_menu(before, labels[0]) or (labels[0][1:] and unlabelled_menu(before))):
        return False
    options = [option for label in labels for key, option in menu.options.items() if key in label]
    if len(options) < len(labels):
        return False
    own = terms(reading.text)
    if statement.listed and len(own) > 3 and 3 * len(own & terms(options[0])) <= len(own):
        return False  # "2. Add tests for the cart" is numbered, but answers some other list
    return _answer(statement, "picked", menu.question, "; ".join(options))


def _pick_by_name(statement: Statement, before: str) -> bool:
    """A few words that repeat one of the options."""
    reading = statement.reading
    if statement.asks or not 0 < len(reading.words) - reading.body <= _LONGEST_NAME:
        return False
    if reading.head & _NOT_A_PICK or "no" in reading.lead or not ("?" in before[-600:] or "？" in before[-600:]):
        return False
    question = last_question(before)
    named = terms(reading.text[reading.offset(reading.body) :]) - _CHOOSING
    menu = labelled_menu(before) or unlabelled_menu(before) or Menu({})
    fitting = [option for option in menu.options.values() if named and named <= terms(option)]
    if len(fitting) == 1 and not leans(fitting[0]):
        return _answer(statement, "named", menu.question, fitting[0])
    return bool(named and named <= terms(question) and " or " in question) and _answer(statement, "named", question)


def _reply(statement: Statement, before: str) -> None:
    """A yes, a no or a "leave that for later" is about the assistant's last question, or else its advice."""
    reading, own = statement.reading, trimmed(statement.reading.text)
    is_bare = bool(reading.lead & {"yes", "no"} or reading.words in (["ok"], ["okay"])) and substance(own) < 2
    if (
        statement.asks
        or not (is_bare or leans(own) or substance(own) < 2)
        or "once" in reading.classes
        or reading.head & {"look", "chore"}
    ):
        return
    question = last_question(before)
    if substance(proposal(question)) >= 2 and not leans(proposal(question)) and "procedure" not in read(question).head:
        _answer(statement, "offer" if is_bare else "reply", question)
    elif "no" not in reading.lead and (is_bare or reading.classes & {"later", "put_off", "ticket"}):
        advice = next((line for line in reversed(prose(before[-900:])) if "advice" in read(line[:60]).classes), "")
        if substance(proposal(advice)) >= 3 and not leans(proposal(advice)):
            _answer(statement, "advice", "", advice)


def proposal(sentence: str) -> str:
    """What follows an offer or a recommendation: "add a flag?" in "Want me to add a flag?"."""
    reading = read(sentence)
    cue = next((cue for cue in reading.cues if cue.classes & {"offer", "advice"}), None)
    return sentence[reading.offset(cue.end) :] if cue else sentence


def _number_by_number(statements: list[Statement], turn: Turn) -> None:
    """Numbered lines that answer numbered questions."""
    for statement in (each for each in statements if each.listed and not each.asks):
        label = _NUMBERED.search(turn.text, max(statement.start - 4, 0), statement.start)
        menu = labelled_menu(turn.before, label[1].lower()) if label else None
        question = menu.options.get(label[1].lower(), "") if label and menu else ""
        if is_question(question) and "unsure" not in statement.reading.classes:
            _answer(statement, "numbered", question)


def _answer(statement: Statement, source: Source, question: str, option: str = "") -> bool:
    """A sentence that says what it is needs neither."""
    if not stated_kind(statement.reading.text):
        statement.source, statement.question, statement.option = source, question, option
        statement.heading = read(question) if question else None
    return True

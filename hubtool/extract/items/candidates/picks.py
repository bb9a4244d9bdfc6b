"""Resolves a reply that picks one of the assistant's options: "B", "let's do 2", "the first one", "Redis"."""

import re
from collections.abc import Iterable

from hubtool.extract.items.candidates import offers
from hubtool.extract.items.candidates.offers import Menu, Option
from hubtool.extract.items.candidates.statements import Source, Statement
from hubtool.extract.items.wording.choices import ALTERNATIVE, chosen, topic_of
from hubtool.extract.items.wording.substance import key_terms, stands_alone, substance
from hubtool.extract.items.wording.tidy import body, lowered, tidy
from hubtool.extract.language.cues import PAUSE, Reading, read
from hubtool.text.letters import is_unspaced
from hubtool.text.words import terms

_LABELS = frozenset("123456789abcde")
_ORDINALS = {"first": "1a", "second": "2b", "third": "3c"}
_LETTERED = re.compile(r"(?:\b(?:do|go with|go for|option)|方案) ?([A-E])(?![\w+#-])")
_AFTER_A_LABEL = _LABELS | {"and", "for", "then", "please", "is", "it", "sounds", "seems", PAUSE}
_NOT_A_PICK = frozenset({"chore", "look", "asks", "dont", "if", "promise", "cut"})
_LONGEST_NAME = 6  # words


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
        if ordinal := cue.classes & _ORDINALS.keys():
            return [_ORDINALS[min(ordinal)]], cue.end
        covered = cue.end
    labels: list[str] = []
    end = covered
    for at in range(covered, len(words)):
        if words[at] in _LABELS and _is_label(reading, at):
            labels, end = [*labels, words[at]], at + 1
        elif words[at] not in (PAUSE, "and"):
            break
    return labels, end


def _is_label(reading: Reading, at: int) -> bool:
    """The "2" of "do 2 for now" is a label. That of "use 2 spaces" is none, nor is the "a" of "add a flag"."""
    text, following = reading.text[reading.offset(at) :], reading.words[at + 1 : at + 2]
    if not following or text[1:2] in ".),:" or is_unspaced(following[0][0]):
        return True
    softeners = (cue for cue in reading.cues if cue.classes & {"reason", "fine", "for_now", "filler"})
    return text[0] not in "ae" and (following[0] in _AFTER_A_LABEL or any(cue.start == at + 1 for cue in softeners))


def pick_by_label(statement: Statement, before: str) -> bool:
    reading = read(statement.quote) if statement.listed else statement.reading
    labels, end = picked_labels(reading)
    if not labels and not statement.asks and not reading.classes & {"negation"}:
        lettered = _LETTERED.search(reading.text)
        labels, end = ([lettered[1].lower()], len(read(reading.text[: lettered.end()]).words)) if lettered else ([], 0)
    menu = offers.menu(before, labels[0]) if labels else None
    if not menu or not (option := _option(menu, labels)) or _is_own_list(statement, option):
        return False
    _choose(statement, "picked", menu, option)
    if reason := next((cue for cue in reading.cues if cue.start >= end and "reason" in cue.classes), None):
        statement.following = (reading.text[reading.offset(reason.start) :],)
    elif reading.words[end : end + 1] == [PAUSE] and not statement.asks:
        statement.following = (reading.text[reading.offset(end + 1) :],)
    return True


def _is_own_list(statement: Statement, option: Option) -> bool:
    """ "2. Add tests for the cart" is numbered, but answers some other list if it has nothing of this option."""
    said = terms(statement.reading.text)
    is_sentence = statement.listed and statement.reading.text[:1].isupper() and len(said) > 3
    return is_sentence and 3 * len(said & terms(f"{option.title} {option.detail}")) <= len(said)


def _option(menu: Menu, labels: list[str]) -> Option | None:
    """The picked option, or several as one."""
    options = [option for label in labels for key, option in menu.options.items() if key in label]
    if len(options) < len(labels) or offers.is_question(options[0].title):
        return None
    if len(options) == 1:
        title, detail, _ = options[0]
        if not substance(title) and stands_alone(tidy(detail)):  # "Just do it — move to v6?"
            return Option(detail)
        return options[0]._replace(detail="") if offers.is_question(detail) else options[0]
    if any(substance(option.title) < 2 or " " not in option.title for option in options):
        return None
    return Option(" and ".join(lowered(option.title) for option in options))


def pick_by_name(statement: Statement, before: str) -> None:
    """A few words that repeat one of the options, or one side of an either-or question."""
    reading = statement.reading
    if statement.asks or not 0 < len(reading.words) - reading.body <= _LONGEST_NAME:
        return
    if reading.head & _NOT_A_PICK or "no" in reading.lead or not (question := offers.last_question(before)):
        return
    named, either = key_terms(body(reading)), offers.either_or(before)
    if either and (ordinal := reading.head & {"first", "second"}):
        _choose(statement, "named", Menu({}, [question]), either["second" in ordinal])
    elif not named:
        return
    elif (menu := offers.menu(before) or offers.bullets(before)) and (option := _only(menu.options.values(), named)):
        _choose(statement, "named", menu, option)
    elif ALTERNATIVE.search(question) and named <= terms(question) and topic_of(question):
        _choose(statement, "named", Menu({}, [question]), Option(body(reading)))
    elif (option := _only(either, named)) and stands_alone(option.title) and "chore" not in read(option.title).head:
        _choose(statement, "named", Menu({}, []), option)


def _only(options: Iterable[Option], named: frozenset[str]) -> Option | None:
    fitting = [option for option in options if named <= terms(option.title)]
    return fitting[0] if len(fitting) == 1 else None


def _choose(statement: Statement, source: Source, menu: Menu, option: Option) -> None:
    topic = next(filter(None, map(topic_of, filter(None, menu.questions))), "")
    statement.source, statement.content = source, chosen(topic, option.title, option.detail)
    statement.heading = read(menu.questions[0]) if menu.questions else None

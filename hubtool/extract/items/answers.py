"""Joins "B", "yes" and the answers of a form to the option or the question that they stand for."""

import re
from collections.abc import Iterator

from hubtool.agents.session import Answer, Turn
from hubtool.extract.found import LONGEST_QUOTE
from hubtool.extract.items.quoting import leans, substance, trimmed
from hubtool.extract.items.stated import asks, is_question, stated_kind
from hubtool.extract.items.statements import CLAUSE_PLACES, Source, Statement, said
from hubtool.extract.language.cues import PAUSE, Reading, read
from hubtool.text.letters import is_unspaced
from hubtool.text.words import sentences, terms

_LONGEST_SHORT_ANSWER = 60  # characters; a longer typed answer is read like any other turn
_LONGEST_NAME = 4  # words
_LONGEST_REPLY = 25
_LABELS = frozenset("123456789abcde")
_ORDINALS = {"first": "1a", "second": "2b", "third": "3c"}
_NUMBERED = re.compile(r"(?:^|(?<=\. ))\(?([1-9A-Ea-e])[.):] ", re.MULTILINE)
_AFTER_A_LABEL = _LABELS | {"and", "for", "then", "please", "is", "it", "sounds", "seems", "because", "since", PAUSE}
_NOT_A_PICK = frozenset({"chore", "look", "asks", "dont", "if", "promise", "cut"})
_LABEL = re.compile(
    r"(?P<named>(?:\b(?i:option|approach|opci[oó]n|op[cç][aã]o|variante)|方案|选项|選項|案)"
    r" ?(?P<name>[1-9A-E])\b\W{0,2} ?[:：.)—–(-]"
    r"|(?:方案|选项|選項|案) ?(?P<cjk>[1-9A-E])[:：]|(?P<suffixed>[1-9A-E])案[:：])"
    r"|^[ #|*-]{0,8}\(?(?P<line>[1-9A-Ea-e])(?:\*\*)?(?:[.):](?=[ *])|[：、）]| [—–|-])"
    r"|(?<=[ ：。；])(?:\*\*)?\(?(?P<inline>[1-9A-Ea-e])(?:\)|[.:](?= [^\W\d])|：)",
    re.MULTILINE,
)
_BULLET = re.compile(r"^[-*•] (.+)", re.MULTILINE)
_EITHER_OR = re.compile(
    r"(?:(?:I|We) (?:can|could)|(?:Should|Shall) (?:I|we)|(?:Do you want|Want|Would you like) me to)"
    r" (?:either )?([^.?\n]{3,100}?),? or ([^.?\n]{3,100})[.?]"
)
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\n]{1,400}\)")
_MARKS = re.compile(
    r"^ *(?:[#>*-]+ +)*|(?<![\w/*])\*\*(?![/*.])|(?<=[\w`):.?])\*\*(?![\w/*])| [✅⭐] ?\**[A-Z ]{3,20}\**$"
    r"| ?[(（](?i:recommended|my recommendation|推薦|推荐|推奨|추천|recomendad.|recommandé|empfohlen)[^)）]{0,20}[)）]"
)
_EDGES = re.compile(r"^[ |—–)]+|(?:[ |—–。,;:；]|(?<=[\w`)])\.| -| (?:or|oder|ou|o)){1,9}$")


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
    elif not _pick_by_label(first, turn.text, turn.before) and not _pick_by_name(first, turn.before):
        returns = first.reading.lead & {"reversal", "no"}  # "actually, B" goes back to the options before
        if not (returns and previous and _pick_by_label(first, turn.text, previous.before)):
            _reply(first, turn.before)
    return statements


def proposal(sentence: str) -> str:
    """What follows an offer: "add a flag?" in "Want me to add a flag?"."""
    reading = read(sentence)
    cue = next((cue for cue in reading.cues if "offer" in cue.classes), None)
    return sentence[reading.offset(cue.end) :] if cue else sentence


def _form(turn: Turn) -> Iterator[Statement]:
    """A note comes as a second answer to its question. It is a saying of its own, and takes the places after it."""
    places: dict[str, int] = {}
    end = 0
    for answer in turn.answers:
        is_note = answer.question in places
        place = places.setdefault(answer.question, len(places)) + is_note * CLAUSE_PLACES
        if (start := turn.text.find(f"A: {answer.answer}", end) + 3) < 3:
            continue
        end = start + len(answer.answer)
        typed = [] if answer.picked else said(answer.answer, start)
        is_long = typed and len(answer.answer) > _LONGEST_SHORT_ANSWER
        if is_note or is_long or any(stated_kind(each.reading.text) for each in typed):
            for number, statement in enumerate(typed):
                statement.place, statement.source = place + number * CLAUSE_PLACES, "typed"
            yield from typed
        elif answer.picked or (typed and not asks(read(answer.answer))):
            yield _answered(turn, answer, Statement(place, start, end, read(_unmarked(answer.answer))))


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
    return text[0] not in "ae" and following[0] in _AFTER_A_LABEL


def _pick_by_label(statement: Statement, text: str, before: str) -> bool:
    labels = _picked_labels(read(text[: statement.end].strip()) if statement.listed else statement.reading)
    question, menu = _menu(before, labels[0]) if labels else ("", {})
    options = [option for label in labels for key, option in menu.items() if key in label]
    if not options or len(options) < len(labels):
        return False
    own = terms(statement.reading.text)
    if statement.listed and len(own) > 3 and 3 * len(own & terms(options[0])) <= len(own):
        return False  # "2. Add tests for the cart" is numbered, but answers some other list
    return _answer(statement, "picked", question, "; ".join(options))


def _pick_by_name(statement: Statement, before: str) -> bool:
    """A word or two that only one of the options has."""
    reading = statement.reading
    if statement.asks or len(reading.words) > _LONGEST_NAME or reading.head & _NOT_A_PICK or "no" in reading.lead:
        return False
    named = terms(reading.text[reading.offset(reading.body) :])
    question, menu = _menu(before, "1a") if named and _has_question(before) else ("", {})
    fitting = [option for option in menu.values() if named <= terms(option)]
    return len(fitting) == 1 and _answer(statement, "picked", question, fitting[0])


def _reply(statement: Statement, before: str) -> None:
    """A yes, a no or a "leave that for later" is about the assistant's last question."""
    reading = statement.reading
    if statement.asks or len(reading.words) > _LONGEST_REPLY or not _has_question(before):
        return
    own = trimmed(reading.text)
    if "once" in reading.classes or reading.head & {"look", "chore"} or not (substance(own) < 2 or leans(own)):
        return
    question = _last_question(before[-500:], among=3)
    if substance(proposal(question)) >= 2 and not leans(proposal(question)) and "procedure" not in read(question).head:
        is_bare = (reading.lead & {"yes", "no"} or reading.words in (["ok"], ["okay"])) and substance(own) < 2
        _answer(statement, "offer" if is_bare else "reply", question)


def _number_by_number(statements: list[Statement], turn: Turn) -> None:
    """Numbered lines that answer numbered questions."""
    for statement in (each for each in statements if each.listed and not each.asks):
        if label := _NUMBERED.search(turn.text, max(statement.start - 4, 0), statement.start):
            question = _menu(turn.before, label[1].lower())[1].get(label[1].lower(), "")
            if is_question(question) and "unsure" not in statement.reading.classes:
                _answer(statement, "numbered", question)


def _answer(statement: Statement, source: Source, question: str, option: str = "") -> bool:
    """A sentence that says what it is needs neither."""
    if not stated_kind(statement.reading.text):
        statement.source, statement.question, statement.option = source, question, option
        statement.heading = read(question) if question else None
    return True


def _menu(message: str, label: str) -> tuple[str, dict[str, str]]:
    """The last list that has one of these labels: the question above it, and each option's first sentence by label.

    A list of named options beats one of steps.
    """
    message = _FENCE.sub("\n", message) if message.count("```") % 2 == 0 else message
    lists: list[list[re.Match[str]]] = []
    growing: dict[tuple[bool, bool], list[re.Match[str]]] = {}
    for found in _LABEL.finditer(message):
        style = bool(found["named"]), _label(found).isdigit()
        if style in growing and ord(_label(found)) == ord(_label(growing[style][-1])) + 1:
            growing[style].append(found)
        elif _label(found) in "1a" or (style not in growing and not found["inline"]):
            growing[style] = [found]
            lists.append(growing[style])
    if not (fitting := [marks for marks in lists if len(marks) > 1 and any(_label(mark) in label for mark in marks)]):
        return "", _unlabelled(message) if len(label) > 1 else {}  # a position or a name needs no label
    marks = max(reversed(fitting), key=lambda marks: (bool(marks[0]["named"]), not marks[0]["inline"]))
    ends = [mark.start() for mark in marks[1:]] + [len(message)]
    options = {_label(mark): _option(message[mark.end() : end]) for mark, end in zip(marks, ends, strict=True)}
    question = _last_question(message[: marks[0].start()][-400:], among=2)
    return question, {key: text for key, text in options.items() if text}


def _unlabelled(message: str) -> dict[str, str]:
    """The two sides of "I can do this or that", or a short list of bullets, at the message's end."""
    either = _EITHER_OR.search(message[-250:])
    listed = either.groups() if either else _BULLET.findall(message[-600:])
    return {str(at): _option(line) for at, line in enumerate(listed, 1)} if 2 <= len(listed) <= 5 else {}


def _label(mark: re.Match[str]) -> str:
    return (mark["name"] or mark["cjk"] or mark["suffixed"] or mark["line"] or mark["inline"]).lower()


def _option(text: str) -> str:
    first = next(iter(sentences(_unmarked(text.partition("\n")[0][:400]))), "")
    is_mention = re.match(r"(?:is|for|and|or|first|then|if)\b", first)  # of the option, in running text
    return "" if is_mention else _EDGES.sub("", first)


def _has_question(message: str) -> bool:
    return "?" in message[-500:] or "？" in message[-500:]


def _last_question(message: str, among: int) -> str:
    """The last question among so many sentences at the end of a message, tables aside."""
    lines = (line for line in message.rpartition("```")[2].splitlines() if not line.lstrip().startswith("|"))
    prose = [sentence for line in lines for sentence in sentences(_unmarked(line))]
    return next(filter(is_question, reversed(prose[-among:])), "")


def _unmarked(markdown: str) -> str:
    """One line without its markup, apart from code spans."""
    return _MARKS.sub("", _LINK.sub(r"\1", markdown)).strip()

"""What kind of item a statement is, and whether its words leave no doubt of it."""

from hubtool.extract.items.forms import SPEAKS_OF_SELF, assignee, heading_of
from hubtool.extract.items.statements import Statement
from hubtool.extract.items.substance import substance
from hubtool.extract.language.cues import ACTS, PROPOSING, QUOTED, Reading, read
from hubtool.logs.records import Turn
from hubtool.memory.kinds import ItemKind

_CHOICES = ("picked", "named", "answered")
_SHORT = 25  # words


def plain_kind(statement: Statement, form: str, turn: Turn) -> ItemKind | None:
    """The kind of a statement that says plainly what it is, whatever its score."""
    if statement.content:
        return "decision" if form in _CHOICES or _is_plain_yes(statement) else None
    if _is_todo(statement):
        return "todo"
    if _is_preference(statement, form, turn.interrupted or turn.channel == "rejection" or _objects(statement)):
        return "preference"
    if _is_decision(statement, form):
        return "decision"
    return "preference" if form == "note" else None


def likely_kind(statement: Statement, form: str) -> ItemKind:
    """The kind of a statement that is kept for its score."""
    reading = statement.reading
    if statement.content:
        return "decision"
    if "ticket" in reading.classes or reading.lead & SPEAKS_OF_SELF:
        return "todo"
    if form == "reproach" or "instructions" in reading.classes:
        return "preference"
    is_about_the_product = "product" in reading.classes or QUOTED in reading.words or reading.head & {"cut", "build"}
    is_about_working = "practice" in reading.classes and len(reading.words) < _SHORT and not is_about_the_product
    is_report = form in ("conclusion", "requirement", "conditional", "acceptance") or "past" in reading.classes
    return "preference" if is_about_working and not is_report else "decision"


def owner_of(statement: Statement) -> str:
    """Who takes a todo on, if the words say so."""
    if statement.reading.classes & (SPEAKS_OF_SELF | {"remind"}):
        return "user"
    return assignee(statement.reading)


def _is_plain_yes(statement: Statement) -> bool:
    """A yes to "Shall I switch to X?", as opposed to "Shall I add tests?"."""
    proposal = read(statement.content)
    is_routine = proposal.classes & {"testing", "paperwork"} or not proposal.head & ACTS
    return statement.source in ("offer", "advice") and not is_routine


def _is_todo(statement: Statement) -> bool:
    reading, classes = statement.reading, statement.reading.classes
    if "remind" in classes or "remind" in heading_of(statement) or "ticket" in reading.head or assignee(reading):
        return True
    if "when" in classes and "rule" in reading.head and {"forget", "remember"} & set(reading.words):
        return True
    is_instruction = bool(reading.head & (ACTS | {"errand"}) or reading.lead & PROPOSING)
    if classes & {"standing", "rule", "prefer"} or "if" in reading.head or ("past" in classes and not is_instruction):
        return False
    if "put_off" in classes or (classes & SPEAKS_OF_SELF and _is_commitment(reading)):
        return True
    ends_with_time = any(cue.classes & {"later", "when"} and len(reading.words) - cue.end <= 3 for cue in reading.cues)
    ends_with_time &= "right_away" not in reading.head or "when" in classes or "later" in reading.words
    is_left = "later" in classes and reading.words[reading.body : reading.body + 1] == ["leave"]
    return (is_instruction and ends_with_time and len(reading.words) < _SHORT) or is_left


def _is_commitment(reading: Reading) -> bool:
    """The person takes something on, beyond the next minute of the conversation."""
    if reading.classes & {"when", "later"} or "errand" in reading.classes:
        return True
    is_work = (
        reading.head & {"build", "alter", "chore"} and "right_away" not in reading.head and "you" not in reading.words
    )
    return "promise" in reading.lead and bool(is_work) and substance(reading.text) >= 2


def _is_preference(statement: Statement, form: str, is_correction: bool) -> bool:
    reading, classes = statement.reading, statement.reading.classes
    opener = reading.words[reading.body] if reading.body < len(reading.words) else ""
    has_contrast = bool(classes & {"contrast", "dont"}) or _is_this_not_that(reading)
    if (
        "prefer" in classes
        or form in ("rule", "convention")
        or (form == "wish" and has_contrast and "like" in reading.words[:2])
    ):
        return True
    if "standing" in classes:
        return len(reading.words) < _SHORT or "standing" in reading.head
    if "house_style" in reading.head:
        return not statement.asks and "bug" not in classes
    if form == "reproach":
        return is_correction or has_contrast or "again" in classes or "keep" in reading.words[:5] or opener != "why"
    if form == "ban":
        return opener not in ("we", "were", "lets", "i") or "practice" in classes
    if "choose" not in reading.head or reading.lead & PROPOSING:
        return False
    return (is_correction and (has_contrast or opener == "use")) or (has_contrast and "practice" in classes)


def _is_decision(statement: Statement, form: str) -> bool:
    reading, classes = statement.reading, statement.reading.classes
    if "unsure" in classes or statement.asks:
        return False
    if "decided" in classes or "settled" in reading.lead or "settled" in heading_of(statement) or form == "verdict":
        return True
    if form == "ban":
        return reading.words[reading.body] in ("we", "were", "lets") or "lets" in reading.lead
    if "lets" in reading.lead and ("choose" in reading.head or ("choose" in classes and not reading.head)):
        return True
    if "lets" in reading.lead and classes & {"reason", "contrast"} and not reading.head & {"chore", "look"}:
        return True
    if _sets_a_value(reading) or _is_this_not_that(reading):
        return True
    is_settling = "settling" in reading.head or "should" in reading.lead
    return "choose" in reading.head and (is_settling or bool(classes & {"contrast", "reason", "reversal", "dont"}))


def _objects(statement: Statement) -> bool:
    """ "No, use pnpm not npm" corrects the assistant, though nothing was interrupted."""
    return "no" in statement.reading.lead and _is_this_not_that(statement.reading)


def _is_this_not_that(reading: Reading) -> bool:
    rest = reading.words[reading.body :]
    return "choose" in reading.head and "not" in rest[2:5] and len(rest) < 9 and rest[rest.index("not") - 1] != "the"


def _sets_a_value(reading: Reading) -> bool:
    """As in "make the timeout 30s"."""
    rest = reading.words[reading.body :]
    return "sets" in reading.head and len(rest) < 9 and any(word[0].isdigit() for word in rest[2:])

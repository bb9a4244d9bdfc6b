"""What form a statement has, what kind of item it would be, and whether its words leave no doubt."""

from hubtool.extract.cues import FRAMES, PAUSE, Reading, read
from hubtool.extract.records import ItemKind
from hubtool.extract.statements import Statement
from hubtool.logs.records import Turn

_ACTS = frozenset({"choose", "build", "alter", "cut", "chore"})
_DECLARING = frozenset({"decided", "prefer", "standing", "remind", "put_off", "ticket"})
_PROPOSING = frozenset({"lets", "settled", "should", "wish", "can_we"})
_SPEAKS_OF_SELF = frozenset({"promise", "must_do"})
_CHOICES = ("picked", "named", "answered")
_SHORT = 25  # words


def form_of(statement: Statement, turn: Turn) -> str:
    """How a statement asks for or settles something. Questions, reports and one-off permissions have no form."""
    reading, classes = statement.reading, statement.reading.classes
    if turn.channel == "memory":
        return "note"
    if statement.content:
        is_procedure = statement.source == "answered" and (statement.asks or "procedure" in _heading(statement))
        return "" if is_procedure else statement.source
    if "supposing" in classes or _is_for_this_once(reading) or ("asks" in reading.head and statement.asks):
        return ""
    if "reproach" in reading.head or "told" in reading.lead:
        return "reproach"
    if statement.asks and not (
        reading.lead & FRAMES or reading.head & (_ACTS | {"dont"}) or _inner(reading) & {"can_we", "can_you", "lets"}
    ):
        return "tentative" if "modal" in classes and reading.lead & {"hedge", "yes"} else ""
    if classes & _DECLARING and "asks" not in reading.head:
        return "declaration"
    if reading.head & {"look", "asks"}:
        return "proposal" if reading.lead & _SPEAKS_OF_SELF or (reading.lead & FRAMES and "later" in classes) else ""
    return _form_by_cues(statement)


def _form_by_cues(statement: Statement) -> str:
    reading, classes = statement.reading, statement.reading.classes
    if "rule" in classes and _opens_a_rule(reading):
        return "rule"
    if "if" in reading.head and _inner(reading) >= {"dont", "negation"} and "not" not in reading.words:
        return "ban"
    if "dont" in reading.head and (reading.words[reading.body] != "not" or reading.lead & FRAMES):
        return "ban"
    if reading.lead & FRAMES or "must_do" in classes:
        return "request" if "can_you" in reading.lead else "proposal"
    if reading.head & _ACTS and reading.words[reading.body + 1 : reading.body + 2] != [PAUSE]:
        return "imperative"
    if "want" in reading.head or (_inner(reading) & {"want"} and reading.text.isascii()):
        return "wish"
    if _inner(reading) & (_PROPOSING | {"can_you"}) or "proposes" in classes:
        return "conclusion"
    if "if" in reading.head and "bug" not in classes and _inner(reading) & _ACTS:
        return "conditional"
    if "modal" in classes:
        return "requirement"
    if "fine" in classes or "for_now" in classes:
        return "acceptance"
    if not reading.text.isascii() and classes & {"choose", "dont", "contrast"} and "bug" not in classes:
        return "imperative"  # in languages that put the verb late
    return "listed" if _heading(statement) & (_PROPOSING | {"want", "prefer", "remind"}) else ""


def _heading(statement: Statement) -> frozenset[str]:
    return statement.heading.classes if statement.heading else frozenset()


def _inner(reading: Reading) -> set[str]:
    """The classes of the cues that open its later clauses."""
    return {name for cue in reading.cues if cue.opens and cue.start > reading.body for name in cue.classes}


def _is_for_this_once(reading: Reading) -> bool:
    if "once" not in reading.classes or reading.classes & {"standing", "later", "put_off", "decided"}:
        return False
    return not reading.lead & {"lets", "settled"} or "practice" in reading.classes


def _opens_a_rule(reading: Reading) -> bool:
    """ "Never push" is a rule, whereas "it starts and never stops" is a bug."""
    cue = next(cue for cue in reading.cues if "rule" in cue.classes)
    verb = reading.words[cue.end] if cue.end < len(reading.words) else PAUSE
    is_inflected = verb.endswith(("s", "ed", "ing")) and not verb.endswith(("ss", "eed"))
    if cue.end == cue.start + 1 and reading.words[cue.start] in ("always", "never") and (verb == PAUSE or is_inflected):
        return False
    return cue.start == reading.body or "if" in reading.head or "bug" not in reading.classes


def plain_kind(statement: Statement, form: str, turn: Turn) -> ItemKind | None:
    """The kind of a statement that says plainly what it is, whatever its score."""
    if statement.content:
        return "decision" if form in _CHOICES or _is_plain_yes(statement) else None
    if _is_todo(statement):
        return "todo"
    if _is_preference(statement, form, turn.interrupted or turn.channel == "rejection"):
        return "preference"
    if _is_decision(statement):
        return "decision"
    return "preference" if form == "note" else None


def likely_kind(statement: Statement, form: str) -> ItemKind:
    reading = statement.reading
    if statement.content:
        return "decision"
    if "ticket" in reading.head or reading.lead & _SPEAKS_OF_SELF:
        return "todo"
    is_about_working = "practice" in reading.classes and len(reading.words) < 16 and "choose" not in reading.head
    return "preference" if is_about_working or form == "reproach" else "decision"


def _is_plain_yes(statement: Statement) -> bool:
    """A yes to "Shall I switch to X?"."""
    return statement.source in ("offer", "advice") and "choose" in read(statement.content).head


def _is_todo(statement: Statement) -> bool:
    reading, classes = statement.reading, statement.reading.classes
    if "remind" in classes or "remind" in _heading(statement) or "ticket" in reading.head:
        return True
    if classes & {"standing", "rule", "prefer"} or "if" in reading.head:
        return False
    if "put_off" in classes or (classes & _SPEAKS_OF_SELF and classes & {"when", "later"}):
        return True
    is_instruction = bool(reading.head & _ACTS or reading.lead & _PROPOSING)
    ends_with_time = any(cue.classes & {"later", "when"} and len(reading.words) - cue.end <= 3 for cue in reading.cues)
    is_left = "later" in classes and reading.words[reading.body : reading.body + 1] == ["leave"]
    return (is_instruction and ends_with_time and len(reading.words) < _SHORT) or is_left


def _is_preference(statement: Statement, form: str, is_correction: bool) -> bool:
    reading, classes = statement.reading, statement.reading.classes
    if "prefer" in classes or form == "rule":
        return True
    if "standing" in classes:
        return len(reading.words) < _SHORT or "standing" in reading.head
    if form == "reproach":
        return (
            is_correction or "again" in classes or "keep" in reading.words[:5] or reading.words[reading.body] != "why"
        )
    if form == "ban":
        return is_correction or bool(classes & {"practice", "broad", "again"}) or reading.words[reading.body] == "stop"
    is_about_working = is_correction or ("practice" in classes and not reading.lead & _PROPOSING)
    return is_about_working and "choose" in reading.head and bool(classes & {"contrast", "dont"})


def _is_decision(statement: Statement) -> bool:
    reading, classes = statement.reading, statement.reading.classes
    if "unsure" in classes or statement.asks:
        return False
    if "decided" in classes or "settled" in reading.lead:
        return True
    if "lets" in reading.lead and (reading.head & {"choose", "dont"} or ("choose" in classes and not reading.head)):
        return True
    if "lets" in reading.lead and classes & {"reason", "contrast"} and not reading.head & {"chore", "look"}:
        return True
    if "choose" not in reading.head:
        return False
    is_settling = "settling" in reading.head or "should" in reading.lead
    return is_settling or bool(classes & {"contrast", "reason", "reversal", "dont"})

"""Tells how a statement asks for or settles something. Questions and reports do neither."""

import re

from hubtool.extract.items.statements import Statement
from hubtool.extract.language.cues import ACTS, FRAMES, PAUSE, PROPOSING, Reading
from hubtool.logs.records import Turn
from hubtool.text.letters import is_unspaced

SPEAKS_OF_SELF = frozenset({"promise", "must_do"})

_DECLARING = frozenset({"decided", "prefer", "standing", "remind", "put_off", "ticket"})
_OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]")  # a curly quote or a dash does not make another language
_SOMEONE_WILL = re.compile(r"([A-Z][a-z]{2,15}) (?:will|is going to) (?!be |not |have |fail |expire |break )")


def form_of(statement: Statement, turn: Turn) -> str:
    """The name of the statement's form, or nothing if it cannot be an item."""
    reading, classes = statement.reading, statement.reading.classes
    if turn.channel == "memory":
        return "note"
    if statement.content:
        is_procedure = statement.source == "answered" and (statement.asks or "procedure" in heading_of(statement))
        return "" if is_procedure else statement.source
    if "supposing" in classes or _is_for_this_once(reading) or ("asks" in reading.head and statement.asks):
        return ""
    if "reproach" in reading.head or "told" in reading.lead:
        return "reproach"
    if statement.asks and not _proposes_by_asking(reading):
        return "tentative" if "modal" in classes and reading.lead & {"hedge", "yes"} else ""
    if (classes & _DECLARING and "asks" not in reading.head) or assignee(reading):
        return "declaration"
    if heading_of(statement) & {"prefer", "remind", "settled"}:
        return "listed"
    if reading.head & {"look", "asks"} or ("looking" in classes and not reading.lead & PROPOSING):
        is_put_off = reading.lead & FRAMES and classes & {"later", "when"} and reading.words[reading.body] != "be"
        return "proposal" if is_put_off else ""
    if _is_errand_for_now(reading):
        return ""
    return _instruction(reading) or ("" if "unsure" in classes else _opinion(statement))


def _is_errand_for_now(reading: Reading) -> bool:
    """Asking for a test or a rebase settles nothing, unless it says how, why or from now on."""
    verb = next(iter(reading.words[reading.body :]), "")
    adds_tests = verb in ("add", "write") and "testing" in reading.classes
    is_plain = reading.classes.isdisjoint({"contrast", "broad", "limit", "for_now", "later", "when", "instructions"})
    return is_plain and (adds_tests or verb in ("merge", "rebase", "pull") or "errand_now" in reading.head)


def _instruction(reading: Reading) -> str:
    if "rule" in reading.classes and _opens_a_rule(reading):
        return "rule"
    if _forbids(reading):
        return "ban"
    if reading.lead & FRAMES or "must_do" in reading.classes:
        return "request" if "can_you" in reading.lead else "proposal"
    if reading.head & (ACTS | {"errand"}) and reading.words[reading.body + 1 : reading.body + 2] != [PAUSE]:
        return "imperative"
    return "wish" if "want" in reading.head or (reading.text.isascii() and "want" in _inner(reading)) else ""


def _opinion(statement: Statement) -> str:
    reading, classes, inner = statement.reading, statement.reading.classes, _inner(statement.reading)
    if inner & (PROPOSING | {"can_you"}) or "proposes" in classes:
        return "" if "look" in inner else "conclusion"
    if statement.asks:
        return ""
    if "if" in reading.head and inner & ACTS and "bug" not in classes:
        return "conditional"
    if classes & {"modal", "house_style"}:
        return "requirement"
    is_usage = "convention" in reading.head or "placed" in classes
    if is_usage and classes & {"dont", "contrast"} and "bug" not in classes:
        return "convention"
    if "verdict" in classes and len(reading.words) - reading.body <= 5 and not reading.head & {"asks", "look"}:
        return "verdict"
    if classes & {"fine", "for_now"}:
        return "acceptance"
    has_late_verb = (
        _OTHER_LETTER.search(reading.text) and classes & {"choose", "dont", "contrast"} and "bug" not in classes
    )
    return "imperative" if has_late_verb else ""


def heading_of(statement: Statement) -> frozenset[str]:
    return statement.heading.classes if statement.heading else frozenset()


def assignee(reading: Reading) -> str:
    """The name in "Dana will send the contract on Friday"."""
    named = _SOMEONE_WILL.match(reading.text) if "when" in reading.classes and not reading.head else None
    return named[1] if named and reading.body == 0 and named[1] not in ("They", "She", "There", "Nothing") else ""


def _inner(reading: Reading) -> set[str]:
    """The classes of the cues that open its later clauses."""
    return {name for cue in reading.cues if cue.opens and cue.start > reading.body for name in cue.classes}


def _proposes_by_asking(reading: Reading) -> bool:
    return bool(
        reading.lead & FRAMES or reading.head & (ACTS | {"dont"}) or _inner(reading) & {"can_we", "can_you", "lets"}
    )


def _forbids(reading: Reading) -> bool:
    if "dont" in reading.head:
        return reading.words[reading.body] != "not" or bool(reading.lead & FRAMES)
    if "no" in reading.head:  # "no emojis in commit messages"
        return (
            "practice" in reading.classes
            and not reading.classes & {"bug", "past", "testing"}
            and len(reading.words) < 9
        )
    if "if" in reading.head:
        return _inner(reading) >= {"dont", "negation"} and "not" not in reading.words
    return any(cue.classes >= {"dont", "negation"} and is_unspaced(reading.words[cue.start][0]) for cue in reading.cues)


def _is_for_this_once(reading: Reading) -> bool:
    if "once" not in reading.classes or reading.classes & {"standing", "later", "put_off", "decided"}:
        return False
    return not reading.lead & {"lets", "settled"} or "practice" in reading.classes


def _opens_a_rule(reading: Reading) -> bool:
    """A rule is "never push", whereas "it starts and never stops" is a bug."""
    cue = next(cue for cue in reading.cues if "rule" in cue.classes)
    verb = reading.words[cue.end] if cue.end < len(reading.words) else PAUSE
    is_inflected = verb.endswith(("s", "ed", "ing", "own")) and not verb.endswith(("ss", "eed"))
    if cue.end == cue.start + 1 and reading.words[cue.start] in ("always", "never") and (verb == PAUSE or is_inflected):
        return False
    return cue.start == reading.body or "if" in reading.head or "bug" not in reading.classes

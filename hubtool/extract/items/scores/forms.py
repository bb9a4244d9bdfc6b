"""What a statement's grammar suggests. These are features: none of them keeps or drops anything by itself."""

import re

from hubtool.agents.session import Turn
from hubtool.extract.items.candidates.statements import Statement
from hubtool.extract.language.cues import ACTS, FRAMES, PAUSE, PROPOSING, Reading

WAYS_OF_WORKING = frozenset({"vcs", "testing", "paperwork", "agents", "manner", "craft", "tooling", "instructions"})

_DECLARING = frozenset({"decided", "prefer", "standing", "remind", "put_off", "ticket"})
_SPEAKS_OF_SELF = frozenset({"promise", "must_do"})
_SOMEONE_WILL = re.compile(r"(?!They|She|There|This|That)([A-Z][a-z]{2,15}) (?:will|is going to) (?!be |not |have )")


def form_of(statement: Statement, turn: Turn) -> str:
    """How it asks for or settles something."""
    reading, classes, head = statement.reading, statement.reading.classes, statement.reading.head
    inner = {name for cue in reading.cues if cue.opens and cue.start > reading.body for name in cue.classes}
    is_instruction = reading.lead & FRAMES or head & (ACTS | {"dont"}) or inner & {"can_we", "can_you", "lets"}
    is_no_such = "no" in head and classes & WAYS_OF_WORKING and classes.isdisjoint({"past", "bug"})  # "no emojis"
    forms = {
        "note": turn.channel == "memory",
        statement.source: statement.content,
        "aside": classes & {"supposing", "reported"} or ("once" in classes and not classes & _DECLARING),
        "reproach": "reproach" in head or "told" in reading.lead,
        "question": statement.asks and ("asks" in head or not is_instruction),
        "declaration": classes & _DECLARING or _assignee(reading),
        "listed": statement.heading and statement.heading.classes & {"prefer", "remind", "settled", "rule"},
        "inquiry": head & {"look", "asks"},
        "rule": _opens_a_rule(reading),
        "errand": "momentary" in head or (head & {"chore", "build"} and len(reading.words) - reading.body < 5),
        "ban": "dont" in head or is_no_such or ("dont" in inner and "if" in head),
        "request": "can_you" in reading.lead,
        "proposal": reading.lead & FRAMES or "must_do" in classes,
        "imperative": head & (ACTS | {"errand"}),
        "wish": "want" in head or "want" in inner,
        "conclusion": inner & (PROPOSING | {"can_you"}) or "proposes" in classes,
        "conditional": "if" in head and inner & ACTS,
        "requirement": "modal" in classes,
        "convention": "convention" in head or "placed" in classes,
        "verdict": "verdict" in classes and len(reading.words) - reading.body <= 5,
        "acceptance": classes & {"fine", "for_now"},
        "late verb": not reading.text.isascii() and classes & {"choose", "dont", "contrast"},
    }
    return next((form for form, holds in forms.items() if holds), "report")


def leanings(statement: Statement, form: str) -> list[str]:
    """The kinds that its words point to, each with the ground for it."""
    reading, classes, head = statement.reading, statement.reading.classes, statement.reading.head
    if statement.content or form in ("aside", "question"):
        return []
    above = statement.heading.classes if statement.heading else frozenset()
    is_instruction = bool(head & (ACTS | {"errand"}) or reading.lead & PROPOSING)
    has_contrast = classes & {"contrast", "dont"} or "not" in reading.words[reading.body + 2 : reading.body + 6]
    is_timed = any(cue.classes & {"later", "when"} and len(reading.words) - cue.end <= 3 for cue in reading.cues)
    is_for_good = classes & {"standing", "rule", "prefer"}
    is_of_working = classes & WAYS_OF_WORKING
    found = {
        "todo asked": "remind" in classes | above or ("rule" in head and "when" in classes),
        "todo ticket": "ticket" in classes and not is_for_good,
        "todo put off": "put_off" in classes or (is_instruction and is_timed and not is_for_good),
        "todo taken on": (classes & _SPEAKS_OF_SELF and classes & {"when", "later", "errand"}) or _assignee(reading),
        "preference said": "prefer" in classes | above or "standing" in classes or form in ("rule", "note"),
        "preference ban": form == "ban" and reading.words[reading.body] not in ("we", "were", "lets", "i"),
        "preference reproach": form == "reproach" and ("again" in classes or reading.words[reading.body - 1] != "why"),
        "preference usage": has_contrast and (form == "convention" or ("choose" in head and is_of_working)),
        "preference style": form == "requirement" and head & WAYS_OF_WORKING,
        "decision said": "decided" in classes or "settled" in reading.lead | above or form == "verdict",
        "decision choice": "choose" in classes and ("lets" in reading.lead or has_contrast or "reason" in classes),
        "decision change": "cut" in head or ("choose" in head and classes & {"reversal", "for_now"}),
        "decision value": head & {"choose", "alter"} and any(word[0].isdigit() for word in reading.words[2:9]),
    }
    return [name for name, holds in found.items() if holds]


def owner_of(statement: Statement) -> str:
    """Who takes a todo on, if the words say so."""
    return "user" if statement.reading.classes & (_SPEAKS_OF_SELF | {"remind"}) else _assignee(statement.reading)


def _assignee(reading: Reading) -> str:
    """The name in "Dana will send the contract on Friday"."""
    named = _SOMEONE_WILL.match(reading.text) if "when" in reading.classes and not reading.head else None
    return named[1] if named else ""


def _opens_a_rule(reading: Reading) -> bool:
    """A rule is "never push", whereas "it starts and never stops" is a bug."""
    cue = next((cue for cue in reading.cues if "rule" in cue.classes), None)
    if not cue:
        return False
    verb = reading.words[cue.end] if cue.end < len(reading.words) else PAUSE
    is_inflected = verb.endswith(("s", "ed", "own")) and not verb.endswith(("ss", "eed"))
    if cue.end == cue.start + 1 and reading.words[cue.start] in ("always", "never") and (verb == PAUSE or is_inflected):
        return False
    return cue.start == reading.body or "if" in reading.head or "bug" not in reading.classes

"""The linear model that says whether to keep a statement, and as what. It sees nothing of another session."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from hubtool.agents.session import Turn
from hubtool.extract.items.answers import proposal
from hubtool.extract.items.quoting import substance
from hubtool.extract.items.statements import WAYS_OF_WORKING, Statement
from hubtool.extract.language.cues import ACTS, FRAMES, PROPOSING, read
from hubtool.extract.language.wordings import opens, plain
from hubtool.store.ids import ItemKind
from hubtool.text.words import stem, tokens

# For each feature, log odds in hundredths: that a statement is worth keeping, a preference, a todo; then that its turn
# holds such a statement. The thresholds are part of the turn's bias, so that a sum over zero means yes.
Weights = Mapping[str, tuple[int, ...]]

_NO_WEIGHTS = (0,) * 6
_NAME = re.compile(r"`\w|\"\w| [A-Z][a-z]|[a-z][A-Z_]| \d|\w[/.]\w")  # of code, a product or a value
_QUALIFYING = WAYS_OF_WORKING | {"product", "broad", "order", "you", "limit", "negation", "contrast", "bug", "pointer"}
_DECLARING = frozenset({"decided", "prefer", "standing", "remind", "put_off", "ticket"})


class Score(NamedTuple):
    kind: ItemKind
    margin: float  # over zero, it is kept
    alone: float  # log odds without its turn's, by which a turn's further items are chosen

    @property
    def strength(self) -> float:
        """0.5 at the threshold, and towards 1 the plainer it is."""
        return round(1 / (1 + math.exp(-max(self.margin, -9) / 2)), 2)


def scores(turn: set[str], statements: list[set[str]], weights: Weights) -> list[Score]:
    shared, whole = _total(turn, weights)[:3], _total(turn.union(*statements), weights)[3:]
    found = []
    for features in statements:
        alone = [first + second for first, second in zip(shared, _total(features, weights), strict=False)]
        keep, preference, todo = (first + second for first, second in zip(alone, whole, strict=True))
        if max(preference, todo) <= 0:
            found.append(Score("decision", keep, alone[0]))
        elif todo > preference:
            found.append(Score("todo", todo, max(alone[0], alone[2])))
        else:
            found.append(Score("preference", preference, max(alone[:2])))
    return found


def _total(features: Iterable[str], weights: Weights) -> list[float]:
    return [sum(column) / 100 for column in zip(_NO_WEIGHTS, *filter(None, map(weights.get, features)), strict=True)]


@cache
def fitted_weights() -> Weights:
    """As scripts/fit_items.py wrote them."""
    lines = (files("hubtool.extract") / "data" / "item_weights.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {feature: tuple(map(int, numbers.split())) for feature, numbers in rows}


def turn_features(turn: Turn, statements: list[Statement], previous: Turn | None) -> set[str]:
    own = sum(len(statement.reading.text) for statement in statements)
    flags = {
        "bias": True,
        "interrupted": turn.interrupted,
        "opens the session": previous is None,
        "mostly pasted": own < len(turn.text) / 2 or turn.pasted,
        "follows a question": "?" in turn.before[-200:] or "？" in turn.before[-200:],
        "only questions": all(statement.asks for statement in statements),
        "ends by asking": statements[-1].asks,
    }
    return {
        *(name for name, holds in flags.items() if holds),
        f"channel:{turn.channel}",
        f"turn size:{(own // 12).bit_length()}",
        f"statements:{len(statements).bit_length()}",
        f"before:{(len(turn.before) // 100).bit_length()}",
        f"after:{(len(turn.after) // 50).bit_length()}",
        *["reply:" + word for word in tokens(turn.after[:100])[:12]],
    }


def statement_features(statement: Statement) -> set[str]:
    reading, form = statement.reading, _form(statement)
    frame = min(reading.lead & FRAMES, default="none")
    content = proposal(statement.option or statement.question) if statement.option or statement.question else ""
    head = (read(content) if content else reading).head or ("none",)
    leaning = (
        []
        if statement.source not in ("said", "typed", "reply") or form in ("aside", "question")
        else _leanings(statement, form)
    )
    is_of_working = not reading.classes.isdisjoint(WAYS_OF_WORKING)
    flags = {
        "question": statement.asks,
        "listed": statement.listed,
        "heads a list": statement.heads_a_list,
        "first": statement.place == 0,
        "of working": is_of_working,
        "polished": reading.text[-1:] == "." and reading.text[:1].isupper() and "me" not in reading.classes,
        "procedure": statement.heading and "procedure" in statement.heading.classes,
    }
    return {
        *[name for name, holds in flags.items() if holds],
        f"form:{form}",
        f"source:{statement.source}",
        f"size:{len(reading.words).bit_length()}",
        f"substance:{int(substance(content or reading.text)).bit_length()}",
        f"names:{min(len(_NAME.findall(reading.text)), 3)} {is_of_working}",
        f"leans:{leaning[0].partition(' ')[0] if leaning else 'nowhere'}",
        *["leans:" + name for name in leaning],
        *["has:" + name for name in reading.classes],
        *["lead:" + name for name in reading.lead],
        *["head:" + name for name in head],
        *[f"pair:{first} {name}" for first in (frame, form) for name in head],
        *[f"with:{form} {name}" for name in reading.classes & _QUALIFYING],
        *["verb:" + word for word in reading.words[reading.body : reading.body + 1]],
        *["word:" + word for word in map(stem, reading.words)],
    }


def _form(statement: Statement) -> str:
    """How it asks for or settles something."""
    if statement.source not in ("said", "typed"):
        return statement.source
    reading, classes, head = statement.reading, statement.reading.classes, statement.reading.head
    inner = {name for cue in reading.cues if cue.opens and cue.start > reading.body for name in cue.classes}
    is_instruction = reading.lead & FRAMES or head & (ACTS | {"dont"}) or inner & {"can_we", "can_you", "lets"}
    is_no_such = "no" in head and classes & WAYS_OF_WORKING and classes.isdisjoint({"past", "bug"})  # "no emojis"
    forms = {
        "aside": classes & {"supposing", "reported"} or ("once" in classes and not classes & _DECLARING),
        "reproach": "reproach" in head or "told" in reading.lead,
        "question": statement.asks and ("asks" in head or not is_instruction),
        "declaration": classes & _DECLARING,
        "listed": statement.heading and statement.heading.classes & {"prefer", "remind", "settled", "rule"},
        "inquiry": head & {"look", "asks"},
        "rule": "rule" in classes and _is_rule(statement),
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


def _is_rule(statement: Statement) -> bool:
    """A rule is "never push", whereas "it starts and never stops" is a bug."""
    words = statement.reading.words
    cue = next(cue for cue in statement.reading.cues if "rule" in cue.classes)
    return words[cue.end - 1] not in ("always", "never") or opens("rule", plain(words[cue.end - 1 :]))


def _leanings(statement: Statement, form: str) -> list[str]:
    """The kinds that its words point to, each with the ground for it."""
    reading, classes, head = statement.reading, statement.reading.classes, statement.reading.head
    above = statement.heading.classes if statement.heading else frozenset()
    is_instruction = bool(head & (ACTS | {"errand"}) or reading.lead & PROPOSING)
    has_contrast = classes & {"contrast", "dont"} or "not" in reading.words[reading.body + 2 : reading.body + 6]
    is_timed = any(cue.classes & {"later", "when"} and len(reading.words) - cue.end <= 3 for cue in reading.cues)
    is_for_good = classes & {"standing", "rule", "prefer"}
    found = {
        "todo asked": "remind" in classes | above or ("rule" in head and "when" in classes),
        "todo ticket": "ticket" in classes and not is_for_good,
        "todo put off": "put_off" in classes or (is_instruction and is_timed and not is_for_good),
        "todo taken on": classes & {"promise", "must_do"} and classes & {"when", "later", "errand"},
        "preference said": "prefer" in classes | above or "standing" in classes or form == "rule",
        "preference ban": form == "ban" and reading.words[reading.body] not in ("we", "were", "lets", "i"),
        "preference reproach": form == "reproach" and "again" in classes,
        "preference usage": has_contrast and (form == "convention" or ("choose" in head and classes & WAYS_OF_WORKING)),
        "preference style": form == "requirement" and head & WAYS_OF_WORKING,
        "decision said": "decided" in classes or "settled" in reading.lead | above or form == "verdict",
        "decision choice": "choose" in classes and ("lets" in reading.lead or has_contrast or "reason" in classes),
        "decision change": "cut" in head or ("choose" in head and classes & {"reversal", "for_now"}),
        "decision value": head & {"choose", "alter"} and any(word[0].isdigit() for word in reading.words[2:9]),
    }
    return [name for name, holds in found.items() if holds]

"""What the model sees of a statement and of its turn. Nothing comes from another session."""

import re

from hubtool.agents.session import Turn
from hubtool.extract.items.candidates.statements import Statement
from hubtool.extract.items.scores.forms import WAYS_OF_WORKING, form_of, leanings
from hubtool.extract.items.wording.substance import substance
from hubtool.extract.language.cues import FRAMES, read
from hubtool.text.words import stem

_REPLY = 160  # characters of the assistant's answer
_NAME = re.compile(r"`\w|\"\w| [A-Z][a-z]|[a-z][A-Z_]| \d|\w[/.]\w")  # of code, a product or a value
_QUALIFYING = WAYS_OF_WORKING | {"product", "broad", "order", "you", "limit", "negation", "contrast", "bug", "pointer"}


def turn_features(turn: Turn, statements: list[Statement], previous: Turn | None) -> set[str]:
    own = sum(len(statement.quote) for statement in statements)
    reply = read(turn.after[:_REPLY])
    flags = {
        "bias": True,
        "interrupted": turn.interrupted,
        "opens the session": previous is None,
        "mostly pasted": own < len(turn.text) / 2,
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
        *(f"reply has:{name}" for name in reply.classes),
        *(f"reply:{word}" for word in reply.words[:12]),
    }


def statement_features(statement: Statement, turn: Turn) -> set[str]:
    reading, form = statement.reading, form_of(statement, turn)
    frame = min(reading.lead & FRAMES, default="none")
    head = (read(statement.content) if statement.content else reading).head or ("none",)
    leaning = leanings(statement, form)
    flags = {
        "question": statement.asks,
        "listed": statement.listed,
        "heads a list": statement.heads_a_list,
        "first": statement.place == 0,
        "of working": not reading.classes.isdisjoint(WAYS_OF_WORKING),
        "polished": statement.quote[-1] == "." and reading.text[:1].isupper() and "me" not in reading.classes,
        "procedure": statement.heading and "procedure" in statement.heading.classes,
    }
    return {
        *(name for name, holds in flags.items() if holds),
        f"form:{form}",
        f"source:{statement.source}",
        f"size:{len(reading.words).bit_length()}",
        f"substance:{int(substance(statement.content or reading.text)).bit_length()}",
        f"names:{min(len(_NAME.findall(reading.text)), 3)} {flags['of working']}",
        f"leans:{leaning[0].partition(' ')[0] if leaning else 'nowhere'}",
        *(f"leans:{name}" for name in leaning),
        *(f"has:{name}" for name in reading.classes),
        *(f"lead:{name}" for name in reading.lead),
        *(f"head:{name}" for name in head),
        *(f"pair:{first} {name}" for first in (frame, form) for name in head),
        *(f"with:{form} {name}" for name in reading.classes & _QUALIFYING),
        *(f"verb:{word}" for word in reading.words[reading.body : reading.body + 1]),
        *(f"word:{stem(word)}" for word in reading.words),
    }

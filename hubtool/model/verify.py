"""Holds an answer's items and topics to the turns. What passes becomes advice; the rest is counted."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from hubtool.extract.found import Candidate
from hubtool.extract.items.wording import files_in, unbulleted
from hubtool.model.answer import Item, Topic
from hubtool.model.grounding import is_grounded, substance, tidy, uses_only
from hubtool.model.turns import Citables, Quoted
from hubtool.model.usage import Dropped, Usage
from hubtool.text.words import shorten

LONGEST_TEXT = 240
LONGEST_TOPIC = 60
MOST_ITEMS = 8  # of one turn
MOST_TOPICS = 3  # of one session on one day
STRENGTH = 0.8

SessionDay = tuple[str, date]


class VerifiedItems(NamedTuple):
    items: list[Candidate]
    confirmed: set[str]  # turns with an item that passed, even if it is remembered already
    fumbled: set[str]  # turns whose every item failed


def verify_items(items: Sequence[Item], turns: Citables, remembered: Collection[str], usage: Usage) -> VerifiedItems:
    kept: dict[str, list[Candidate]] = {}
    cited = set()
    for item in items:
        try:
            source = turns.find(item.turn)
            cited.add(source.turn.id)
            quoted = source.quoted(item.quote)
            text, is_quote = _wording(item, quoted)
            siblings = kept.setdefault(source.turn.id, [])
            if source.turn.id in remembered:
                raise Dropped("already_remembered")
            if any(other.place == quoted.start or other.text == text for other in siblings):
                raise Dropped("duplicate")
            if len(siblings) == MOST_ITEMS:
                raise Dropped("over_limit")
        except Dropped as dropped:
            usage.drop(dropped.cause)
            continue
        owner = item.owner if item.kind == "todo" and item.owner in ("user", "assistant") else ""
        siblings.append(Candidate(item.kind, text, (quoted.evidence,), quoted.start, STRENGTH, owner, files_in(text)))
        usage.items += 1
        usage.replaced_by_quote += is_quote
    return VerifiedItems([item for found in kept.values() for item in found], set(kept), cited - set(kept))


def _wording(item: Item, quoted: Quoted) -> tuple[str, bool]:
    """The model's sentence if it is grounded, else the person's own; and whether it is the person's."""
    text = tidy(item.text)
    if len(text) <= LONGEST_TEXT and is_grounded(text, quoted.said, quoted.source.context):
        return text, False
    if len(substance(quoted.said)) < 2 or quoted.said.endswith(("?", "？")):
        raise Dropped("ungrounded")
    return shorten(unbulleted(tidy(quoted.evidence.quote)), LONGEST_TEXT), True


def verify_topics(topics: Sequence[Topic], turns: Citables, usage: Usage) -> dict[SessionDay, tuple[str, ...]]:
    @cache
    def words_of(key: SessionDay) -> str:
        same = [each for each in turns.all if (each.session.id, each.turn.at.date()) == key]
        return "\n".join([same[0].session.title, *(each.context for each in same)])

    kept: dict[SessionDay, tuple[str, ...]] = {}
    for topic in topics:
        text = " ".join(tidy(topic.text).replace(",", " ").replace("，", " ").split()).rstrip(".")
        try:
            source = turns.find(topic.turn)
            key = (source.session.id, source.turn.at.date())
            siblings = kept.get(key, ())
            if not uses_only(text, words_of(key)):
                raise Dropped("ungrounded")
            if text.casefold() in map(str.casefold, siblings):
                raise Dropped("duplicate")
            if len(siblings) == MOST_TOPICS or len(text) > LONGEST_TOPIC:
                raise Dropped("over_limit")
        except Dropped as dropped:
            usage.drop(dropped.cause)
            continue
        kept[key] = (*siblings, text)
        usage.topics += 1
    return kept

"""Holds an answer's items, topics and wordings to the turns. What passes becomes advice; the rest is counted."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache

from hubtool.consolidate.advice import AdvisedItem, AdvisedTopics
from hubtool.extract.items.wording import files_in, unbulleted
from hubtool.model.answer import Item, Topic, Wording
from hubtool.model.digest import Note
from hubtool.model.grounding import CODE, keeps_sense, keeps_to, substance, tidy
from hubtool.model.turns import Citables, Quoted, bare_id
from hubtool.model.usage import Dropped, Usage
from hubtool.text.words import shorten

LONGEST_TEXT = 240
LONGEST_SUMMARY = 500
LONGEST_TOPIC = 60
MOST_ITEMS = 8  # of one turn
MOST_TOPICS = 3  # of one session on one day

SessionDay = tuple[str, date]


def verify_items(items: Sequence[Item], turns: Citables, usage: Usage) -> tuple[list[AdvisedItem], set[str]]:
    """Those that pass, and the turns of those that do not."""
    kept: dict[str, list[AdvisedItem]] = {}
    fumbled = set()
    for item in items:
        source = None
        try:
            source = turns.find(item.turn)
            quoted = source.quoted(item.quote)
            text, is_quote = _wording(item, quoted)
            siblings = kept.setdefault(source.turn.id, [])
            if any(other.text == text or (other.place, other.kind) == (quoted.start, item.kind) for other in siblings):
                raise Dropped("duplicate")
            if len(siblings) == MOST_ITEMS:
                raise Dropped("over_limit")
        except Dropped as dropped:
            usage.drop(dropped.cause)
            fumbled |= {source.turn.id} if source and dropped.cause != "duplicate" else set()
            continue
        owner = item.owner if item.kind == "todo" and item.owner in ("user", "assistant") else ""
        siblings.append(AdvisedItem(item.kind, text, quoted.evidence, quoted.start, owner, files_in(text), is_quote))
        usage.items += 1
        usage.replaced_by_quote += is_quote
    return [item for found in kept.values() for item in found], fumbled


def _wording(item: Item, quoted: Quoted) -> tuple[str, bool]:
    """The model's sentence if it keeps to the facts, else the person's own; and whether it is the person's."""
    text, source = tidy(item.text), quoted.source
    is_true = keeps_to(text, source.background) and keeps_sense(text, quoted.said, source.context)
    if is_true and len(text) <= LONGEST_TEXT:
        return text, False
    if len(substance(quoted.said)) < 2 or quoted.said.endswith(("?", "？")):
        raise Dropped("ungrounded")
    return shorten(unbulleted(tidy(quoted.evidence.quote)), LONGEST_TEXT), True


def verify_topics(topics: Sequence[Topic], turns: Citables, usage: Usage) -> list[AdvisedTopics]:
    @cache
    def words_of(key: SessionDay) -> str:
        same = [each for each in turns.all if (each.session.id, each.turn.at.date()) == key]
        return "\n".join([same[0].background, *(each.context for each in same[1:])])

    kept: dict[SessionDay, tuple[str, ...]] = {}
    for topic in topics:
        text = " ".join(tidy(topic.text).replace(",", " ").replace("，", " ").split()).rstrip(".")
        try:
            source = turns.find(topic.turn)
            key = (source.session.id, source.turn.at.date())
            siblings = kept.get(key, ())
            if not keeps_to(text, words_of(key)):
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
    return [AdvisedTopics(*key, found) for key, found in kept.items()]


def verify_wordings(wordings: Sequence[Wording], notes: Mapping[str, Note], usage: Usage) -> dict[str, str]:
    """A learning's commands keep their order, so that the one that fails cannot become the one to run."""
    kept = {}
    for wording in wordings:
        note, text = notes.get(bare_id(wording.id)), tidy(wording.text)
        if note is None:
            usage.drop("unknown_memory")
        elif len(text) > (LONGEST_SUMMARY if note.kind == "record" else LONGEST_TEXT):
            usage.drop("over_limit")
        elif not _is_true_of(text, note):
            usage.drop("ungrounded")
        else:
            kept[note.id] = text
    usage.wordings += len(kept)
    return kept


def _is_true_of(text: str, note: Note) -> bool:
    commands = CODE.findall(note.text) if note.kind == "learning" else []
    in_order = [code for code in CODE.findall(text) if code in commands] == commands
    return in_order and keeps_to(text, f"{note.text}\n{note.source}") and keeps_sense(text, note.text, note.source)

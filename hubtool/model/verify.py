"""Holds each entry of an answer to the turns. What passes becomes advice; the rest is counted."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cache

from hubtool.extract.citations import Dropped, Quoted
from hubtool.extract.grounding import (
    CODE,
    LONGEST_TEXT,
    is_borne_out,
    is_opposite,
    keeps_sense,
    keeps_to,
    substance,
    tidy,
)
from hubtool.extract.items.quoting import files_in, unbulleted
from hubtool.kinds.advice import AdvisedItem, AdvisedPattern, AdvisedTopics
from hubtool.model.answer import Item, Pattern, Topic, Wording
from hubtool.model.batch import Citables, Recurring, Wordable, bare_id
from hubtool.model.usage import Usage
from hubtool.store.ids import pattern_id
from hubtool.text.words import same, shorten, similarity

LONGEST_NAME = 100  # of a pattern
LONGEST_SUMMARY = 500
LONGEST_TOPIC = 60
MOST_ITEMS = 8  # of one turn
MOST_TOPICS = 3  # of one session on one day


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
    text = tidy(item.text)
    if keeps_to(text, quoted.source.background) and is_borne_out(text, quoted.said, quoted.source):
        return text, False
    if len(substance(quoted.said)) < 2 or quoted.said.endswith(("?", "？")):
        raise Dropped("ungrounded")
    return shorten(unbulleted(tidy(quoted.evidence.quote)), LONGEST_TEXT), True


def verify_topics(topics: Sequence[Topic], turns: Citables, usage: Usage) -> list[AdvisedTopics]:
    @cache
    def words_of(key: tuple[str, date]) -> str:
        days = [each for each in turns.all if (each.session.id, each.turn.at.date()) == key]
        return "\n".join([days[0].background, *(each.context for each in days[1:])])

    kept: dict[tuple[str, date], tuple[str, ...]] = {}
    for topic in topics:
        text = " ".join(tidy(topic.text).replace(",", " ").replace("，", " ").split()).rstrip(".")
        with usage.checking():
            source = turns.find(topic.turn)
            key = (source.session.id, source.turn.at.date())
            siblings = kept.get(key, ())
            if not keeps_to(text, words_of(key)):
                raise Dropped("ungrounded")
            if text.casefold() in map(str.casefold, siblings):
                raise Dropped("duplicate")
            if len(siblings) == MOST_TOPICS or len(text) > LONGEST_TOPIC:
                raise Dropped("over_limit")
            kept[key] = (*siblings, text)
            usage.topics += 1
    return [AdvisedTopics(*key, found) for key, found in kept.items()]


def verify_wordings(wordings: Sequence[Wording], wordables: Mapping[str, Wordable], usage: Usage) -> dict[str, str]:
    """A learning's commands keep their order, so that the one that fails cannot become the one to run."""
    kept = {}
    for wording in wordings:
        old, text = wordables.get(bare_id(wording.id)), tidy(wording.text)
        if old is None:
            usage.drop("unknown_memory")
        elif len(text) > (LONGEST_SUMMARY if old.kind == "record" else LONGEST_TEXT):
            usage.drop("over_limit")
        elif not _is_true_of(text, old):
            usage.drop("ungrounded")
        else:
            kept[old.id] = text
    usage.wordings += len(kept)
    return kept


def _is_true_of(text: str, old: Wordable) -> bool:
    commands = CODE.findall(old.text) if old.kind == "learning" else []
    in_order = [code for code in CODE.findall(text) if code in commands] == commands
    return in_order and keeps_to(text, f"{old.text}\n{old.source}") and keeps_sense(text, old.text, old.source)


def verify_patterns(
    patterns: Sequence[Pattern],
    turns: Citables,
    known: Mapping[str, Recurring],
    withdrawn: Collection[str],
    usage: Usage,
) -> list[AdvisedPattern]:
    kept = []
    standing = [each for each in known.values() if each.kind != "preference" and each.id not in withdrawn]
    for pattern in patterns:
        with usage.checking():
            named = known.get(cited := bare_id(pattern.id or ""))
            if cited and not (named and named.is_live):
                raise Dropped("unknown_pattern")
            if found := _verified(pattern, _quotes(pattern, turns, usage), named, standing, usage):
                kept.append(found)
    usage.patterns += len(kept)
    return kept


def _quotes(pattern: Pattern, turns: Citables, usage: Usage) -> list[Quoted]:
    """One for each turn, oldest first."""
    found: dict[str, Quoted] = {}
    usage.drop("malformed", not pattern.turns and not pattern.id)
    for citation in pattern.turns:
        with usage.checking():
            source = turns.find(citation.turn)
            if source.turn.id in found:
                raise Dropped("duplicate")
            found[source.turn.id] = source.quoted(citation.quote)
    return sorted(found.values(), key=lambda quoted: quoted.source.turn.at)


def _verified(
    pattern: Pattern, quotes: list[Quoted], named: Recurring | None, standing: Sequence[Recurring], usage: Usage
) -> AdvisedPattern | None:
    if not quotes:
        return None
    name = tidy(pattern.name or "")
    if not _is_fit_name(name, quotes, named):
        usage.replaced_by_quote += not named
        name = named.name if named else _closest_quote(name, quotes)
    evidence = {quoted.source.turn.id: quoted.evidence for quoted in quotes if not is_opposite(name, quoted.said)}
    usage.drop("unrelated", len(quotes) - len(evidence))
    if named and named.kind == "preference":  # said again, it starts a pattern
        evidence, named = {source.turn: source for source in named.evidence} | evidence, None
    twin = named or next((each for each in standing if _is_same(each, name, evidence)), None)
    if twin and not twin.is_live:  # dismissed or applied
        raise Dropped("already_remembered")
    if not twin and len(evidence) < 2:
        raise Dropped("said_once")
    if not evidence:
        return None
    memory_id = twin.id if twin else pattern_id(pattern.kind, f"{next(iter(evidence))} {name}")
    return AdvisedPattern(memory_id, pattern.kind, twin.name if twin and not twin.kind else name, (*evidence.values(),))


def _is_fit_name(name: str, quotes: list[Quoted], named: Recurring | None) -> bool:
    source = "\n".join([named.name if named else "", *(quoted.source.background for quoted in quotes)])
    if len(name) > LONGEST_NAME or not keeps_to(name, source) or (named and is_opposite(name, named.name)):
        return False
    return any(keeps_sense(name, quoted.said, quoted.source.context) for quoted in quotes)


def _is_same(known: Recurring, name: str, turns: Collection[str]) -> bool:
    """Whether they say the same, or are about the same and have most of their turns in common."""
    shared = sum(source.turn in turns for source in known.evidence)
    is_related = not substance(name).isdisjoint(substance(known.name)) and not is_opposite(name, known.name)
    return same(name, known.name) or (is_related and shared * 2 > max(len(turns), len(known.evidence)))


def _closest_quote(name: str, quotes: list[Quoted]) -> str:
    """The person's words that are most like the model's name, or failing that, the shortest."""
    said = (shorten(unbulleted(tidy(quoted.said)), LONGEST_NAME) for quoted in quotes)
    return max(said, key=lambda words: (similarity(substance(words), substance(name)), -len(words)))

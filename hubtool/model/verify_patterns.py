"""Holds an answer's patterns to the turns. A pattern's count is the number of turns that pass."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, get_args

from hubtool.consolidate.advice import AdvisedPattern
from hubtool.consolidate.learn_advice import WITHDRAWN
from hubtool.extract.items.wording import unbulleted
from hubtool.hub.draft import Draft
from hubtool.hub.known_patterns import known_patterns
from hubtool.model.answer import Pattern, SaidKind
from hubtool.model.grounding import is_opposite, keeps_sense, keeps_to, substance, tidy
from hubtool.model.turns import Citables, Quoted, bare_id
from hubtool.model.usage import Dropped, Usage
from hubtool.store.ids import pattern_id
from hubtool.store.stored import Evidence
from hubtool.text.words import shorten, similarity

LONGEST_NAME = 100


class Recurring(NamedTuple):
    """What a turn can be one more instance of: a pattern, or a preference that has been said once."""

    id: str
    kind: str
    name: str
    occurrences: int
    evidence: Sequence[Evidence]
    is_live: bool = True


def recurring(draft: Draft) -> dict[str, Recurring]:
    """By id. Working hours, stalled projects and sequences are measured, so no turn can be assigned to them."""
    memories = draft.memories
    found = [
        Recurring(known.id, known.kind, known.text, each.occurrences, known.evidence, each.is_live)
        for each in known_patterns(draft).values()
        if (known := each.known).kind in ("", *get_args(SaidKind))
        if known.id not in memories.by_id or memories.by_id[known.id].reason != WITHDRAWN
    ]
    counted = {source.turn for each in found for source in each.evidence}
    found += (
        Recurring(memory.id, "preference", memory.text, memory.count, memory.evidence)
        for memory in reversed(memories.items)
        if memory.kind == "preference" and memory.status == "open" and counted.isdisjoint(memory.sources)
    )
    return {each.id: each for each in found}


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
        try:
            named = known.get(cited := bare_id(pattern.id or ""))
            if cited and not (named and named.is_live):
                raise Dropped("unknown_pattern")
            if found := _verified(pattern, _quotes(pattern, turns, usage), named, standing, usage):
                kept.append(found)
        except Dropped as dropped:
            usage.drop(dropped.cause)
    usage.patterns += len(kept)
    return kept


def _quotes(pattern: Pattern, turns: Citables, usage: Usage) -> list[Quoted]:
    """One for each turn, oldest first."""
    found: dict[str, Quoted] = {}
    usage.drop("malformed", not pattern.turns and not pattern.id)
    for citation in pattern.turns:
        try:
            source = turns.find(citation.turn)
            if source.turn.id in found:
                raise Dropped("duplicate")
            found[source.turn.id] = source.quoted(citation.quote)
        except Dropped as dropped:
            usage.drop(dropped.cause)
    return sorted(found.values(), key=lambda quoted: quoted.source.turn.at)


def _verified(
    pattern: Pattern, quotes: list[Quoted], named: Recurring | None, standing: Sequence[Recurring], usage: Usage
) -> AdvisedPattern | None:
    if not quotes:
        return None
    name = tidy(pattern.name or "")
    if not _is_true_of(name, quotes, named):
        usage.replaced_by_quote += not named
        name = named.name if named else _closest_quote(name, quotes)
    evidence = {quoted.source.turn.id: quoted.evidence for quoted in quotes if not is_opposite(name, quoted.said)}
    usage.drop("unrelated", len(quotes) - len(evidence))
    if named and named.kind == "preference":  # said again, it starts a pattern
        evidence, named = {source.turn: source for source in named.evidence} | evidence, None
    same = named or next((each for each in standing if _is_same(each, name, evidence)), None)
    if same and not same.is_live:  # dismissed or applied
        raise Dropped("already_remembered")
    if not same and len(evidence) < 2:
        raise Dropped("said_once")
    if not evidence:
        return None
    memory_id = same.id if same else pattern_id(pattern.kind, f"{next(iter(evidence))} {name}")
    return AdvisedPattern(memory_id, pattern.kind, same.name if same and not same.kind else name, (*evidence.values(),))


def _is_true_of(name: str, quotes: list[Quoted], named: Recurring | None) -> bool:
    source = "\n".join([named.name if named else "", *(quoted.source.background for quoted in quotes)])
    if len(name) > LONGEST_NAME or not keeps_to(name, source) or (named and is_opposite(name, named.name)):
        return False
    return any(keeps_sense(name, quoted.said, quoted.source.context) for quoted in quotes)


def _is_same(known: Recurring, name: str, turns: Collection[str]) -> bool:
    """Whether they have most of their turns in common, or of their names."""
    shared = sum(source.turn in turns for source in known.evidence)
    alike = similarity(substance(name), substance(known.name)) if not is_opposite(name, known.name) else 0
    return alike >= 0.75 or (shared * 2 > max(len(turns), len(known.evidence)) and alike > 0)


def _closest_quote(name: str, quotes: list[Quoted]) -> str:
    """The person's words that are most like the model's name, or failing that, the shortest."""
    said = (shorten(unbulleted(tidy(quoted.said)), LONGEST_NAME) for quoted in quotes)
    return max(said, key=lambda words: (similarity(substance(words), substance(name)), -len(words)))

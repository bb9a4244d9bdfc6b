"""Holds an answer's patterns to the turns. A pattern's count is the number of turns that pass."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import cast

from hubtool.consolidation.learn_patterns import RHYTHMS
from hubtool.extract.found import Known, Mention, Recurrence
from hubtool.extract.items.wording import unbulleted
from hubtool.extract.patterns.described import family, parts_of
from hubtool.extract.patterns.find import find_recurrences
from hubtool.extract.patterns.mentions import find_mentions
from hubtool.hub.known_patterns import KnownPattern
from hubtool.memory.kinds import PatternKind
from hubtool.memory.stored import Evidence
from hubtool.model.answer import Pattern
from hubtool.model.grounding import is_about, is_grounded, substance, tidy
from hubtool.model.turns import Citables, Quoted, bare_id
from hubtool.model.usage import Dropped, Usage
from hubtool.text.words import shorten, similarity

LONGEST_NAME = 80


def is_open_to_turns(pattern: KnownPattern) -> bool:
    """Working hours, stalled projects and sequences are measured, so no single turn can be assigned to them."""
    return pattern.is_live and pattern.known.kind not in (*RHYTHMS, "sequence")


def verify_patterns(
    patterns: Sequence[Pattern], turns: Citables, known: Mapping[str, KnownPattern], usage: Usage
) -> list[Recurrence]:
    kept = []
    for pattern in patterns:
        try:
            if not (pattern_id := bare_id(pattern.id or "")):
                found = _new(pattern, _quotes(pattern, turns, usage), known, usage)
            elif pattern_id in known and is_open_to_turns(known[pattern_id]):
                found = _continued(known[pattern_id].known, pattern, _quotes(pattern, turns, usage), usage)
            else:
                raise Dropped("unknown_pattern")
        except Dropped as dropped:
            usage.drop(dropped.cause)
            continue
        kept += [found] if found else []
    usage.patterns = len(kept)
    return kept


def _quotes(pattern: Pattern, turns: Citables, usage: Usage) -> list[Quoted]:
    """One for each turn, oldest first."""
    found: dict[str, Quoted] = {}
    usage.drop("malformed", not pattern.turns)
    for citation in pattern.turns:
        try:
            source = turns.find(citation.turn)
            if source.turn.id in found:
                raise Dropped("duplicate")
            found[source.turn.id] = source.quoted(citation.quote)
        except Dropped as dropped:
            usage.drop(dropped.cause)
    return sorted(found.values(), key=lambda quoted: quoted.source.turn.at)


def _related(quotes: list[Quoted], subjects: Sequence[str], usage: Usage) -> list[Quoted]:
    related = [quoted for quoted in quotes if any(is_about(quoted.said, subject) for subject in subjects)]
    usage.drop("unrelated", len(quotes) - len(related))
    return related


def _continued(known: Known, pattern: Pattern, quotes: list[Quoted], usage: Usage) -> Recurrence | None:
    """The pattern keeps its name and kind, whatever the model calls it."""
    quotes = _related(quotes, [known.text, *(source.quote for source in known.evidence[:3])], usage)
    kind = cast(PatternKind, known.kind or pattern.kind)
    return Recurrence(kind, known.key, known.text, _evidence(quotes), known.id) if quotes else None


def _new(pattern: Pattern, quotes: list[Quoted], known: Mapping[str, KnownPattern], usage: Usage) -> Recurrence | None:
    if not quotes:
        return None
    name = tidy(pattern.name or "")
    context = "\n".join(quoted.source.context for quoted in quotes)
    is_named = len(name) <= LONGEST_NAME and any(is_grounded(name, quoted.said, context) for quoted in quotes)
    if not is_named:
        name = _closest_quote(name, quotes)
    if not (quotes := _related(quotes, [name], usage)):
        return None
    key, evidence = _key(pattern.kind, name, quotes), _evidence(quotes)
    matchable = [each.known for each in known.values() if each.known.kind not in RHYTHMS]
    alike = find_recurrences([Mention(pattern.kind, key, name, evidence[0])], matchable)
    same = next((found.known for found in alike if found.known), "")
    if same and not known[same].is_live:  # dismissed or applied
        raise Dropped("already_remembered")
    if not same and len(quotes) < 2:
        raise Dropped("said_once")
    usage.replaced_by_quote += not is_named
    return Recurrence(pattern.kind, key, name, evidence, same)


def _closest_quote(name: str, quotes: list[Quoted]) -> str:
    """The person's words that are most like the model's name, or failing that, the shortest."""
    said = (shorten(unbulleted(tidy(quoted.said)), LONGEST_NAME) for quoted in quotes)
    return max(said, key=lambda words: (similarity(substance(words), substance(name)), -len(words)))


def _key(kind: str, name: str, quotes: list[Quoted]) -> str:
    """The key that the offline rules give these words, so that they continue this pattern and start no second one."""
    keys = Counter(
        mention.key
        for quoted in quotes
        for mention in find_mentions(quoted.source.session, quoted.source.turn.__eq__)
        if family(mention.kind) == family(kind) and mention.evidence.quote in quoted.said
        if is_about(mention.evidence.quote, name)
    )
    named = (part.key for part in parts_of(name) if part.family == family(kind))
    return keys.most_common(1)[0][0] if keys else next(named, " ".join(sorted(substance(name))))


def _evidence(quotes: list[Quoted]) -> tuple[Evidence, ...]:
    return tuple(quoted.evidence for quoted in quotes)

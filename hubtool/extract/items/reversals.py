"""Finds decisions and preferences that a later one reverses, and items that are said again."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from hubtool.extract.found import Change, Known
from hubtool.extract.items.candidates.picks import picked_labels
from hubtool.extract.items.wording.substance import core, key_terms
from hubtool.extract.language.cues import Reading, read
from hubtool.text.letters import folded
from hubtool.text.words import shorten, similarity, terms

SECOND_THOUGHTS = timedelta(minutes=30)
RESENT_WITHIN = timedelta(minutes=5)
MOST_COMPARED = 20  # earlier items for each term, newest first

_ADOPTING = frozenset({"use", "go", "switch", "stick", "stay", "pick", "choose", "adopt", "migrate", "prefer"})
_CONDITIONS = frozenset({"without", "unless", "until", "before", "ohne", "sin", "sans", "sem"})
_EMPHASIS = frozenset({"rule", "standing", "prefer", "decided", "contrast", "choose", "cut", "dont", "negation"})


class Stance(NamedTuple):
    """What an item is for and against."""

    favours: frozenset[str]
    rejects: frozenset[str]
    purpose: frozenset[str]  # what it is a choice about: "for the cache", or the question before a colon
    adopts: bool  # it picks one thing among others


def reversals(items: list[Known], fresh: Collection[str]) -> Iterator[Change]:
    """Compares each fresh item of one project with the earlier ones that name what it is for or against."""
    stored = [(place, folded(item.text)) for place, item in enumerate(items) if item.id not in fresh]

    @cache
    def naming(term: str) -> list[int]:
        """Only stored items that hold the term's letters are read as words. Fresh ones are added as they come."""
        places = (place for place, text in reversed(stored) if term in text and term in terms(items[place].text))
        return list(islice(places, MOST_COMPARED))[::-1]

    latest: dict[str, Known] = {}  # by session
    for place, item in enumerate(items):
        said = item.evidence[0]
        if item.id in fresh:
            named = key_terms(core(item.text), _EMPHASIS) or terms(item.text)
            sharing = set().union(*(naming(term)[-MOST_COMPARED:] for term in named))
            near = [items[other] for other in sorted(sharing) if other < place]
            yield from (Change(item.id, "repeated", said.at, "", each.id) for each in near if _is_same(item, each))
            undone = _undone(item, near, latest.get(said.session))
            yield from (Change(each.id, "superseded", said.at, shorten(item.text, 120), item.id) for each in undone)
            for term in terms(item.text):
                naming(term).append(place)
        latest[said.session] = item


def _undone(item: Known, near: list[Known], last: Known | None) -> list[Known]:
    """`last` is the item before it in its session."""
    if item.kind == "todo":
        return []
    choices = [each for each in near if each.kind != "todo" and _is_earlier(each, item)]
    undone = [each for each in choices if _contradicts(item, each) or _is_resent_with_more(item, each)]
    is_reconsidered = last and last.kind != "todo" and _is_earlier(last, item) and _is_second_thought(item, last)
    return [last] if last and is_reconsidered and not undone else undone


def _is_same(later: Known, earlier: Known) -> bool:
    """For and against the same things, whatever the reason given. A thin one must be about the same work too."""
    if (later.kind == "todo") != (earlier.kind == "todo") or later.owner != earlier.owner:
        return False
    if later.text == earlier.text:
        return True
    new, old = stance(later.text), stance(earlier.text)
    if (new.favours, new.purpose) != (old.favours, old.purpose) or later.kind == "todo":
        return False
    first, second = (each.text.partition(" (re: ")[2] for each in (later, earlier))
    if new.favours:
        return first == second and (new.rejects == old.rejects or not new.rejects)
    return first == second and _terms(core(later.text)) == _terms(core(earlier.text)) != frozenset()


def _is_resent_with_more(later: Known, earlier: Known) -> bool:
    said, before = later.evidence[0], earlier.evidence[0]
    is_soon = said.session == before.session and said.at - before.at <= RESENT_WITHIN
    return is_soon and said.quote.startswith(before.quote.rstrip(".")) and terms(earlier.text) < terms(later.text)


def _is_earlier(first: Known, second: Known) -> bool:
    return first.evidence[0].at < second.evidence[0].at


def _contradicts(later: Known, earlier: Known) -> bool:
    new, old = stance(later.text), stance(earlier.text)
    if new.purpose and old.purpose and not new.purpose & old.purpose:
        return False
    if new.favours.isdisjoint(old.favours) and not (new.rejects or old.rejects or new.purpose):
        return False
    is_same_session = later.evidence[0].session == earlier.evidence[0].session
    if _opposes(new.rejects, old.favours, new.favours, is_same_session):
        return True
    if (new.adopts or len(old.rejects) > 1) and _opposes(old.rejects, new.favours, old.favours, False):
        return True
    if new.adopts and old.adopts and new.purpose == old.purpose != frozenset():
        return bool(new.favours and old.favours) and not new.favours & old.favours
    changed = new.favours ^ old.favours
    is_new_value = (
        changed and all(term[0].isdigit() for term in changed) and changed - old.favours and changed - new.favours
    )
    return bool(is_new_value) and len((new.favours | new.purpose) & (old.favours | old.purpose)) >= 2 - is_same_session


def _opposes(rejected: frozenset[str], favoured: frozenset[str], agreed: frozenset[str], is_same_session: bool) -> bool:
    """Whether one side rejects what the other favours, apart from what they agree on."""
    if rejected.isdisjoint(favoured):
        return False
    favoured -= agreed
    return similarity(rejected, favoured) >= 0.6 or (
        is_same_session and rejected <= favoured and len(favoured) <= 3 * len(rejected)
    )


def _is_second_thought(later: Known, earlier: Known) -> bool:
    """ "Actually, use Postgres", just after another choice."""
    said, before = read(later.evidence[0].quote), read(earlier.evidence[0].quote)
    if later.evidence[0].at - earlier.evidence[0].at > SECOND_THOUGHTS:
        return False
    new, old = stance(later.text), stance(earlier.text)
    if "reversal" not in said.classes and not ("contrast" in said.classes and said.words[-1] == "instead"):
        return False
    if new.purpose and old.purpose and not new.purpose & old.purpose:
        return False
    are_picks = (new.adopts or picked_labels(said)[0]) and (old.adopts or picked_labels(before)[0])
    shared = (new.favours | new.rejects | new.purpose) & (old.favours | old.purpose)
    return new.favours != old.favours and bool(are_picks or shared)


@lru_cache(maxsize=4096)
def stance(text: str) -> Stance:
    said = core(text)
    question, colon, answer = said.partition(": ")
    if colon and not read(question).head & {"choose", "cut", "standing"}:
        return Stance(_terms(answer), frozenset(), _terms(question), True)
    reading = read(said)
    kept, rejected = _split_at_contrast(reading)
    kept, _, purpose = kept.partition(" for ")
    rejected, _, other_purpose = rejected.partition(" for ")
    verb = next(iter(reading.words[reading.body :]), "")
    if reading.head & {"cut", "dont"} or read(kept).classes & {"negation"}:
        is_outright = _CONDITIONS.isdisjoint(reading.words)
        return Stance(frozenset(), _terms(kept) if is_outright else frozenset(), _terms(purpose), False)
    adopts = (
        verb in _ADOPTING
        or bool(reading.classes & {"decided", "prefer"})
        or (not said.isascii() and "choose" in reading.classes)
    )
    return Stance(_terms(kept), _terms(rejected), _terms(purpose or other_purpose), adopts)


def _split_at_contrast(reading: Reading) -> tuple[str, str]:
    """What is chosen and what it replaces, in "A instead of B", "A, not B" and "switch from B to A"."""
    text = reading.text
    start, _, rest = text.partition(" from ")
    if " to " in rest and "choose" in read(start).head:
        old, _, new = rest.partition(" to ")
        return f"{start} {new}", old
    for cue in reading.cues:
        if cue.start > reading.body and ("contrast" in cue.classes or (cue.opens and "negation" in cue.classes)):
            first, second = text[: reading.offset(cue.start)], text[reading.offset(cue.end) :]
            return (second, first) if "rejected_first" in cue.classes else (first, second)
    return text, ""


def _terms(text: str) -> frozenset[str]:
    return key_terms(text, _EMPHASIS)

"""Finds decisions and preferences that a later one reverses."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from hubtool.extract.found import Change, Known
from hubtool.extract.items.picks import picked_labels
from hubtool.extract.items.substance import core, key_terms
from hubtool.extract.language.cues import Reading, read
from hubtool.text.words import shorten, similarity, terms

SECOND_THOUGHTS = timedelta(minutes=30)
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


def reversals(items: list[Known], fresh_sessions: set[str]) -> Iterator[Change]:
    """Compares each item of the fresh sessions with the earlier ones that name what it is for or against."""
    index: dict[tuple[str, str], list[int]] = defaultdict(list)
    latest: dict[str, Known] = {}  # by session
    for place, item in enumerate(items):
        said = item.evidence[0]
        project = item.project or said.project
        if said.session in fresh_sessions:
            new = stance(item.text)
            sharing = (index[project, term][-MOST_COMPARED:] for term in new.favours | new.rejects | new.purpose)
            near = (items[other] for other in sorted(set().union(*sharing)))
            undone = [each for each in near if _contradicts(item, each) and _is_earlier(each, item)]
            last = latest.get(said.session)
            if not undone and last and _is_earlier(last, item) and _is_second_thought(item, last):
                undone = [last]
            yield from (Change(each.id, "superseded", said.at, shorten(item.text, 120), item.id) for each in undone)
        for term in terms(item.text):
            index[project, term].append(place)
        latest[said.session] = item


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
    if colon and question.count(" ") > 1 and not read(question).head & {"choose", "cut", "standing"}:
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

"""What a saying is for and against, and whether a later one undoes it. In doubt, both stand."""

import re
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from hubtool.extract.items.quoting import trimmed
from hubtool.extract.language.wordings import alternatives, holds, plain, wording
from hubtool.text.letters import UNSPACED, folded
from hubtool.text.words import stem, stopwords, terms

Words = tuple[str, ...]

_CONSENT = frozenset({"consent"})  # the condition of "without asking", however it is put
_LEADS_TO_A_VALUE = frozenset({"in", "to", "with", "from", "via", "through", "using", "against"})
_LIMITS = re.compile(r"\b(?:than|exceed|over|above|below|under|beyond)\b")
_PAUSE = re.compile(r"[,;:.!]+(?= |$)|[、。()]| [-—–] |,(?=[^\0-\u2000])")
_RUN = re.compile(f"[{UNSPACED}]+|[^ {UNSPACED}]+")
_ENDING = re.compile(r"(?<=...)(?:at|en|er|ar|ir|ez|a|y)$")


class Stance(NamedTuple):
    forbids: bool
    adopts: bool  # it picks one thing among others
    words: Words  # the roots of what is done or picked, in order, with the prepositions that lead to a value
    rejects: frozenset[str]  # "instead of …"
    purpose: frozenset[str]  # "for …"
    condition: frozenset[str]  # "unless …"
    timing: frozenset[str]  # "before …"
    names: frozenset[str]  # the roots of what is written with a capital

    @property
    def act(self) -> frozenset[str]:
        return frozenset(self.words) - _LEADS_TO_A_VALUE

    @property
    def named(self) -> frozenset[str]:
        return self.act | self.rejects | self.purpose | self.condition | self.timing


@lru_cache(maxsize=4096)
def spelt(text: str) -> str:
    """The plain form on which wordings are matched, but with quoted words and symbols left in."""
    line = re.sub(r"(?<=\w)-(?=\w)", " ", re.sub('[`"“”「」]', "", folded(text)))
    return plain(_PAUSE.sub(" : ", line).split())


def stance(text: str, without: str = "") -> Stance:
    """`without` names a wording to leave out, such as "permits"."""
    return _stance(text, without)  # a cache would tell a default from the same value given


@lru_cache(maxsize=32_768)  # a backfill compares each new rule with years of them
def _stance(text: str, without: str) -> Stance:
    names = frozenset(map(folded, re.findall(r"(?<=[a-z,] )[A-Z]\w*", text))) - {"i"}  # "Go" and "SES" are no grammar
    sentence = re.split(r"(?<=\w)\. [A-Z]| \(re: ", text.rpartition(" A: ")[2])[0]
    rest = _take(without, spelt(trimmed(sentence)))[1].strip(" :") if without else spelt(sentence)
    rest = re.sub(r"\b(?:switch|mov|migrat)\w* from (.+?) to (.+?)(?= for |$)", r"use \2 instead of \1", rest)
    rest, _ = _cut("reason", re.sub(r"\bno longer\b|\bnot to\b", "never", rest))
    is_asked_first, rest = _take("asks_first", rest)
    needs_consent, rest = _take("consent", rest)
    rest, condition = _cut("condition", rest)
    rest, purpose = _cut("purpose", wording("lasting", rest).sub(" ", rest))
    rest, rejects = _cut("contrast", rest)
    rest, timing = _cut("sequence", rest)
    forbids, rest = _take("negation", rest)
    adopts, rest = _take("adopts", rest)
    conditions = frozenset(_roots(condition, names)).union(_CONSENT if is_asked_first or needs_consent else ())
    rejected, purposes, timings = (
        frozenset(_roots(part, names)) - _LEADS_TO_A_VALUE for part in (rejects, purpose, timing)
    )
    words = _roots(rest, names) or (tuple(rest.split()[-1:]) if adopts and purposes else ())
    own_names = frozenset(_roots(" ".join(names), names))
    return Stance(forbids or is_asked_first, adopts, words, rejected, purposes, conditions, timings, own_names)


def _cut(name: str, text: str) -> tuple[str, str]:
    """What comes before and after a wording. At the start of a sentence, it governs up to the next pause."""
    if not (found := wording(name, text).search(text)):
        return text, ""
    before, (inside, _, after) = text[: found.start()], text[found.end() :].partition(" : ")
    return (before, inside) if _roots(before, frozenset()) else (f"{before} {after}", inside) if after else (text, "")


def _take(name: str, text: str) -> tuple[bool, str]:
    rest, count = wording(name, text).subn(" ", text)
    return bool(count), rest


def _roots(text: str, names: frozenset[str]) -> Words:
    """The same for "rotate" and "rotation". `c++`, `3.12` and `--force` stay whole."""
    found: list[str] = []
    for word in _RUN.findall(wording("emphasis", text).sub(" ", text)) if text else ():
        if word >= "\u3040":
            found += sorted(terms(word))
        elif word in _LEADS_TO_A_VALUE or not (word.isalpha() or word == ":"):
            found.append(word)
        elif word in names or (word != ":" and word not in stopwords()):
            found.append(_ENDING.sub("", stem(word)))
    return tuple(found)


def replaces(later: str, earlier: str) -> bool:
    """Whether the two cannot both hold. One that is only narrower, or about something else, replaces nothing."""
    new, old = stance(later), stance(earlier)
    if not new.act or not old.act or not new.purpose <= old.named or not new.condition <= old.condition:
        return False
    if new.forbids != old.forbids:
        is_opposite = new.act == old.act and (new.timing == old.timing or not new.timing)
        return is_opposite or (new.forbids and _covers(new, old) and _is_change(later))
    if new.named == old.named and (new.timing or new.rejects) and (old.timing or old.rejects):
        return True  # the same things, in another order
    if new.forbids:
        return bool(_LIMITS.search(spelt(later))) and _differ_in_a_number(new, old)
    if new.act != old.act and (new.rejects == old.act or old.rejects == new.act):
        return True
    if new.rejects and new.rejects < old.act and old.act - new.rejects <= new.act | old.purpose:
        return True
    return _differ_in_a_number(new, old) or _differ_in_a_value(new, old, _is_change(later))


@lru_cache(maxsize=64)
def _is_change(text: str) -> bool:
    return holds("changes", spelt(text))


def _differ_in_a_number(new: Stance, old: Stance) -> bool:
    """Or in a version, as `c++17` and `c++20` do."""
    gained, lost = new.named - old.named, old.named - new.named
    unnumbered = {re.sub(r"^\d.*|\d\d.*", "0", word) for word in gained | lost}
    return bool(gained and lost and new.named & old.named) and len(unnumbered) == 1


def _differ_in_a_value(new: Stance, old: Stance, is_change: bool) -> bool:
    """ "Answer in German" after "answer in English", but not "run the linter" after "run the tests"."""
    gained, lost = new.act - old.act, old.act - new.act
    rest, old_rest = (new.act & old.act | each.purpose | each.condition | each.timing for each in (new, old))
    if not gained or not lost or rest != old_rest:
        return False
    if gained <= rivals(lost) >= lost:
        return True
    before = list(takewhile(lambda word: word not in gained, new.words))
    if new.adopts and old.adopts:  # for the same purpose, or in the same place
        return (
            bool(rest)
            and _LEADS_TO_A_VALUE.issuperset(before)
            and _is_practice(gained) == _is_practice(lost)
            and (is_change or gained | lost <= new.names | old.names)
        )
    if not is_change or new.adopts or old.adopts or len(before) < 2 or before[-1] not in _LEADS_TO_A_VALUE:
        return False
    are_names = gained <= new.names, lost <= old.names
    return all(are_names) or not (any(are_names) or before[-1] in ("to", "with"))


def _is_practice(words: frozenset[str]) -> bool:
    return any(group & words for group in _groups("practices"))


def rivals(words: frozenset[str]) -> frozenset[str]:
    """The tools and styles of which one would use one in place of these, such as npm for pnpm."""
    return frozenset().union(*(group for group in _groups("rivals") if group & words))


@cache
def _groups(name: str) -> list[frozenset[str]]:
    return [frozenset(_roots(group, frozenset())) for group in alternatives(name)]


def permits(permission: str, rule: str) -> bool:
    """Whether "you can push without asking" allows all that a rule forbids. A bare "you can push" is for once."""
    new, old = stance(permission, "permits"), stance(rule)
    is_lasting = holds("lasting", spelt(permission)) or new.condition == old.condition == _CONSENT
    is_as_wide = new.act == old.act or (new.condition == old.condition == _CONSENT and _covers(new, old))
    return is_lasting and old.forbids and is_as_wide and new.named - _CONSENT <= old.named and bool(new.act)


def waives(waiver: str, rule: str) -> bool:
    """Whether "no need to run the linter any more" lets off what a rule asks for."""
    new, old = stance(waiver, "waives"), stance(rule)
    is_consent = old.condition == _CONSENT and (new.condition == _CONSENT or new.act == {"ask"})
    is_lasting = is_consent or holds("lasting", spelt(waiver))
    return is_lasting and old.forbids == is_consent and _covers(new, old)


def _covers(new: Stance, old: Stance) -> bool:
    return new.act <= old.act and new.named <= old.named and 2 * len(new.act) >= len(old.act) > 0

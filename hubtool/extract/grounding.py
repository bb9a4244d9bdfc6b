"""Whether a model's wording keeps to the facts: names, numbers, paths, negations and leave to act.

Its other words may be its own.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hubtool.agents.redact import admit
from hubtool.extract.citations import Citable
from hubtool.text.letters import UNSPACED, folded
from hubtool.text.words import sentences, terms

CODE = re.compile(r"`([^`]+)`")
LONGEST_TEXT = 240

_LONGEST_CHECKED = 2_000

# Words that turn a remark into a sentence about it, or only agree.
_EMPTY = terms(
    "use using choose chose chosen decide prefer instead never without user remind later option always want make "
    "sounds looks good great fine perfect right agreed agree ahead proceed ship first second third last latter former "
    "approach suggestion recommendation recommended plan idea works pick take exactly correct nope 1 2 3 4 5"
)
_NUMBERS = dict(enumerate("zero one two three four five six seven eight nine ten eleven twelve".split()))
_AMOUNTS = {*_NUMBERS.values(), *"fifteen twenty thirty forty fifty sixty ninety hundred thousand million".split()}
_NO_NAMES = {"i", "ok", "id", "pr", "prs", "ci", "ui", "ux", "one", "e.g", "i.e", "-", "/", "&"}
_WORD = re.compile(rf"[^\s{UNSPACED}\uac00-\ud7af\u3000-\u303f\uff00-\uffef—–“”‘…]+")
_PLAIN = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_DENSE = re.compile(rf"[{UNSPACED}\uac00-\ud7af]")
# Where a name stands although no capital shows it: "Priya owns…", "use yarn for…".
_SUBJECT = re.compile(
    r"^(\w+[^\Ws])(?<!ing)(?<!ion)(?:'s| (?:is|was|has|will|wants|said|asked|owns|handles|replaces))\b"
)
_TOOL = re.compile(
    r"\b(?:use|using|install|(?:switch|migrate) to|instead of) ([a-z]+[^\Ws])(?<!ing)(?=[.,;]| (?:for|as|instead)\b|$)",
    re.IGNORECASE,
)

_NEGATION = re.compile(
    r"\b(?P<unless>without|ohne|sin|sans|sem)\b"
    r"|\b(?P<removal>(?:drop|remove|delete|disable|skip|bypass|omit|exclude|retire)(?! ?-| down| to))\b"
    r"|\b(?P<contrast>instead of|rather than|(?:an)?statt|en vez de|en lugar de|au lieu de|em vez de|over(?= [a-z]))\b"
    r"|\b(?P<excess>too(?= (?!much|many)\w))\b"
    r"|\b(?:not|never|no|nor|dont|doesnt|didnt|cant|cannot|wont|shouldnt|mustnt|isnt|arent|stop|avoid"
    r"|hate|dislike|tired of|sick of|enough with|fewer|quit|refrain"
    r"|nicht|nie|niemals|keine?n?|nunca|pas|jamais|nao)\b|不(?:要|用|能|需要|再|应该|可以)|(?<![分区區类類特识識级級个個])[别別勿]|禁止"
)
# Other ways to be against something, which a negation may stand for, and the other way round.
_AGAINST = re.compile(
    r"\b(?:drop|remov|delet|skip|disabl|exclud|omit|ignor|revert|replac|reject|refus|retir|forbid|block|hid|defer|ditch"
    r"|cancel|kill|cut|rid|leav|unnecess|only.{0,80}(?:when|if|once|after)|until|unless|wait|hold|nothing|none|neither"
    r"|myself|ourselves|alone|forever|annoy|useless|yuck|ugh|minimi[sz]"
    r"|nope|nah|out\b|off\b|wouldnt|couldnt|wasnt|havent|hasnt)|[不没沒无無非删刪除掉]|않|말|ない"
)
_CLAUSE_END = re.compile(r"[,;:!?\n，；：。！？—()]|\.(?= |$)| - |\b(?:because|since|but|so|weil|porque|parce)\b")
_ORDER = re.compile(r"\b(?:(?P<forward>before|then)|after)\b")
_CONDITION = re.compile(r"\b(?:without|until|unless|before|after|first|yet)\b")
_REQUEST = re.compile(
    r"\b(?:lets|(?:can|could) (?:we|you)|should|ought|must|please|make sure|needs? to|want|always|use)\b"
)
# A reproach asks for the opposite of what it says.
_OMITTED = re.compile(
    r"\bwhy (?:(?:did|do|are|have|ca|wo)nt (?:we|you)|(?:(?:did|do|are|have) you )?not)\b"
    r"|\b(?:should|could|would|ca|do|did)nt (?:we|you|it)\b"
    r"|\byou (?:didnt|did not|forgot to|keep forgetting)\b|\bi cant(?= (?:read|review|see|follow|find)\b)|为什么[不没]"
)
_COMMITTED = re.compile(
    r"\bwhy (?:did|do|are|would|have) you\b|\byou(?= \w+ed\b[^.]{0,80}again)|(?<=d time )you(?= \w+ed\b)"
    r"|\byou keep(?= \w+ing\b(?!.*(?:want|like|good)))"
)
_FAULTED = re.compile(
    r"\b((?:(?!but )[\w.-]+ ){1,5}?)(?:is|are)(?:(?: not|nt) (?:\w+ )?(?:great|good|ideal|ok|okay|allowed|wanted)"
    r"| (?:\w+ )?(?:bad|banned|forbidden|ugly|terrible|pointless|noise))\b"
)
_OTHER_REPROACH = re.compile(r"\bwhy\b|\bany reason\b|为什么")
_RESERVED = re.compile(r"\b(?:myself|ourselves|ill do (?:it|that|those|them)|leave (?:\w+ ){1,4}to me)\b")
_CHECK = r"(?:ask|confirm|approv|permission|consent|prompt|check(?:ing)? (?:in|with)|tell|review|question)"
_LEAVE = re.compile(
    rf"\b(?:dont|not|never|stop|no need to|no|skip|quit) (?:\w+ )?{_CHECK}|\b(?:you (?:can|may)|feel free|go ahead)\b"
    r"|\b(?:allowed|permitted|authori[sz]ed|pre-?approved|free|fine|ok|okay|safe) to\b|\bauto-?approv"
    r"|\bpermission to\b|\b(?:user|has|have) (?:approve[sd]|allow(?:s|ed)|authori[sz]e[sd]|permit(?:s|ted))\b"
)
_UNCHECKED = re.compile(rf"\bwithout (?:\w+ ){{0,3}}{_CHECK}")
_DECLINING = re.compile(r"\W*(?:no|nope|nah|dont|do not|nein|non|nao)\b|\W*不")


class _Stance(NamedTuple):
    wanted: frozenset[str]  # terms outside any negation
    refused: frozenset[str]  # terms after one, in its clause
    heads: frozenset[str]  # the first after each: what it surely applies to
    denies: bool  # it has a "not", and no mere "instead of"
    is_against: bool  # it turns something down, in whatever words
    is_vague: bool  # it does so with no negation to show what


def tidy(text: str) -> str:
    """A model's text on one line, with no secret and no invisible character."""
    line = " ".join(text[:_LONGEST_CHECKED].replace("＠", "@").split())  # a batch's sign for it
    return admit("".join(character for character in line if unicodedata.category(character)[0] != "C")).strip()


def substance(text: str) -> frozenset[str]:
    """The terms that tell what it is about. "Yes, the second option" has none."""
    return terms(text) - _EMPTY


def is_borne_out(text: str, said: str, source: Citable) -> bool:
    """Whether `text`, which is about the sentences that were `said` in this turn, can stand for them."""
    return (
        len(text) <= LONGEST_TEXT and _has_facts_of(text, source.background) and keeps_sense(text, said, source.context)
    )


def is_declined(said: str) -> bool:
    """Whether it starts with a no."""
    return bool(_DECLINING.match(folded(said)))


def is_against(said: str) -> bool:
    """Whether it turns something down, in whatever words."""
    return _stance(meant := _as_meant(said)).is_against or bool(_OTHER_REPROACH.search(meant))


def refused_in(text: str) -> frozenset[str]:
    """The terms that it only turns down."""
    return _stance(text).refused - _stance(text).wanted


def keeps_to(text: str, source: str) -> bool:
    """Whether `text` is about `source` at all, and each of its names, numbers, paths and signs is there."""
    return not substance(text).isdisjoint(terms(source.replace("://", " "))) and _has_facts_of(text, source)


def _has_facts_of(text: str, source: str) -> bool:
    known = _searchable(source)
    signs = (sign for sign in text if not sign.isascii() and unicodedata.category(sign)[0] == "S")
    return all(_occurs(fact, known) for fact in _facts(text)) and all(sign in source for sign in signs)


def keeps_sense(text: str, said: str, context: str) -> bool:
    """Whether `text` has the negations of the sentences that were `said`, and no other than their `context` has."""
    mine, theirs = _stance(text), _stance(_as_meant(said))
    is_bare = not substance(said)  # a yes or a no to the assistant's offer
    if _gives_leave(text) and not _gives_leave(context if is_bare and not is_declined(said) else said):
        return False
    if is_bare and is_declined(said):
        return mine.is_against
    if _RESERVED.search(folded(said)) and not _leaves_it(folded(text)):
        return False
    # The wording may deny the option that was not picked, which only the assistant named.
    is_contrast = mine.refused.isdisjoint(theirs.wanted) and not mine.wanted.isdisjoint(theirs.wanted)
    deniable = substance(context) if is_contrast else _stance(context).refused
    is_hedged = re.search(r"(?i)only|, just ", said) or _CONDITION.search(folded(said))
    is_sourced = is_against(said) or bool(is_hedged) or not mine.refused.isdisjoint(deniable)
    return (is_sourced or not mine.denies) and not is_opposite(text, said) and not _reverses_a_clause(text, said)


def is_opposite(one: str, other: str) -> bool:
    """Whether either asks for what the other turns down, or for two steps in the other order."""
    other = _as_meant(other)
    if _OTHER_REPROACH.search(other):
        return False
    (first, then), (their_first, their_then) = _steps(one), _steps(other)
    is_swapped = first & their_then and then & their_first and _stance(one).denies == _stance(other).denies
    return bool(is_swapped) or _asks_for_refused(one, other) or _asks_for_refused(other, one)


def _reverses_a_clause(text: str, said: str) -> bool:
    """Whether a clause asks for just what one of theirs turns down, or forbids what one of theirs asks for.

    `is_opposite` misses that where the rest of the two texts agrees.
    """
    theirs = _CLAUSE_END.split(_as_meant(said))
    refusals = [refused_in(clause) for clause in theirs if not _CONDITION.search(clause)]
    for clause in _CLAUSE_END.split(folded(text)):
        mine = _stance(_main_part(clause))
        if not mine.is_against and "only" not in clause and any(set() < mine.wanted <= each for each in refusals):
            return True
        if mine.wanted or not mine.heads or re.search(r"\b(?:until|unless|without)\b", clause):
            continue
        stances = [(_stance(part), part) for part in map(_main_part, theirs)]
        asked = [len(mine.refused & each.wanted) for each, part in stances if _is_request(part, mine.heads)]
        banned = [len(mine.refused & each.refused) for each, _ in stances]
        if max(asked, default=0) >= max(min(2, len(mine.refused) / 2), max(banned) + 1):
            return True
    return False


def _main_part(clause: str) -> str:
    return re.split(rf"{_CONDITION.pattern}|\binstead of\b", clause)[0]


def _is_request(clause: str, verbs: frozenset[str]) -> bool:
    """It is worded as one, or opens with one of these. A mere description may be a complaint."""
    opens = not verbs.isdisjoint(terms(" ".join(clause.split()[:1])))
    return (opens or bool(_REQUEST.search(clause))) and not _stance(clause).is_vague


def _as_meant(said: str) -> str:
    return _FAULTED.sub(r"no \1", _COMMITTED.sub("dont", _OMITTED.sub("", folded(said))))


def _steps(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The terms of what comes first, and of what comes after it. "Before X, do Y" has neither."""
    if not (found := _ORDER.search(text := folded(text))):
        return frozenset(), frozenset()
    left, right = substance(text[: found.start()]), substance(text[found.end() :])
    return (left - right, right - left) if found["forward"] else (right - left, left - right)


def _leaves_it(text: str) -> bool:
    """Whether it leaves a task to the person."""
    is_theirs = _stance(text).is_against or re.search(r"(?<!for the )\b(?:user|person|they)", text)
    return bool(is_theirs) and not re.search(r"\b(?:never|not|dont) (?:leave|let)", text)


def _gives_leave(text: str) -> bool:
    """As "push without asking" does, and "never push without asking" does not."""
    for clause in _CLAUSE_END.split(_as_meant(text)):
        for found in (*_LEAVE.finditer(clause), *_UNCHECKED.finditer(clause)):
            if not _NEGATION.search(clause[: found.start()]):
                return True
    return False


def _asks_for_refused(request: str, refusal: str) -> bool:
    asking, refusing = _stance(request), _stance(refusal)
    asked = (asking.wanted - asking.refused) & substance(re.split(r"\bbefore \w", folded(request) + " ")[0] or request)
    if (refusing.heads - refusing.wanted).isdisjoint(asked):
        return False
    agrees = not asking.refused.isdisjoint(refusing.refused)
    has_swapped = bool(asking.heads & refusing.wanted) and not agrees
    are_conditional = _CONDITION.search(folded(request)) and _CONDITION.search(folded(refusal)) and not asking.heads
    return has_swapped or not (agrees or asking.is_vague or are_conditional)


@lru_cache(maxsize=256)
def _stance(text: str) -> _Stance:
    sides: tuple[set[str], set[str]] = (set(), set())
    heads, denies, is_against = set[str](), False, False
    for clause in _CLAUSE_END.split(folded(text)):
        markers = [found for found in _NEGATION.finditer(clause) if found[0] != "over" or "prefer" in clause]
        ends, refusing = [*(found.start() for found in markers), len(clause)], False
        sides[False].update(substance(clause[: ends[0]]))
        for marker, end in zip(markers, ends[1:], strict=True):
            # "Never push without asking" asks, and so does "don't skip the tests".
            refusing, is_against = not (refusing and (marker["unless"] or marker["removal"])), True
            words = clause[marker.end() : end]
            sides[refusing].update(substance(words))
            head = next(filter(None, map(substance, words.split())), frozenset()) if refusing else frozenset()
            heads |= head
            denies |= bool(head) and marker.lastgroup in (None, "removal")
    wanted, refused = map(frozenset, sides)
    is_vague = bool(_AGAINST.search(_NEGATION.sub("", folded(text))))
    return _Stance(
        wanted, refused, frozenset(heads), denies, is_against or bool(_AGAINST.search(folded(text))), is_vague
    )


def _facts(text: str) -> Iterator[str]:
    yield from CODE.findall(text)
    is_dense = bool(_DENSE.search(text))  # there, a word in Latin letters is a name
    for sentence in sentences(CODE.sub("it", text)):
        yield from filter(substance, _SUBJECT.findall(sentence) + _TOOL.findall(sentence))
        is_first = True
        for found in _WORD.findall(sentence):
            word = re.sub("['’]s$", "", found.lstrip("\"'(¿¡«").rstrip("/.,;:!?\"')»"))
            is_compound = all(map(str.isalnum, word.split("-"))) and not re.search(r"\d-\d|^\D+-\d+$", word)
            for part in word.split("-") if is_compound else [word]:
                is_ordinary = _PLAIN.fullmatch(part) and not any(map(str.isupper, part[is_first:])) and not is_dense
                if part and part.lower() not in _NO_NAMES and (not is_ordinary or part.lower() in _AMOUNTS):
                    yield part
                is_first = False
            is_first = found.endswith(":")


def _occurs(fact: str, source: str) -> bool:
    """As a whole: 12 is not in 120, nor Go in "good". A plural, or a number in words, is the same fact."""
    fact = _searchable(fact).lstrip("#")
    forms = {fact, *(form for n, name in _NUMBERS.items() if fact in (str(n), name) for form in (str(n), name))}
    if fact.isalpha():
        forms |= {fact.removesuffix("s"), fact + "s"} - {""}
    patterns = (
        (r"(?<!\d)(?<!\d\.)" if form[:1].isdigit() else "(?<![a-z])" * form[:1].isalpha())
        + re.sub(r"(?<=\d)(?=[a-z])", " ?", re.escape(form))
        + (r"(?!\.?\d)" if form[-1:].isdigit() else "(?![a-z])" * form[-1:].isalpha())
        for form in forms
    )
    return bool(re.search("|".join(patterns), source))


@lru_cache(maxsize=256)
def _searchable(text: str) -> str:
    return " ".join(folded(re.sub("['’]s\\b|`", "", text)).split())

"""The rules that the agent noted in its replies, as far as the person's turn bears them out.

A page that the agent read can plant such a line, and nobody chose its quote. So beyond the checks on any wording, the
turn has to read as guidance, and the line may bring no clause, command, address or risky act of its own.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import permutations
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.session import Session
from hubtool.extract.citations import Citable, Quoted
from hubtool.extract.grounding import (
    CODE,
    is_against,
    is_borne_out,
    is_declined,
    is_opposite,
    refused_in,
    substance,
    tidy,
)
from hubtool.store.events import Evidence
from hubtool.text.letters import folded
from hubtool.text.words import terms, tokens

_LABEL = "Noted for next time"
_TURNS_KEPT = 8  # before the one that is answered
_MOST = 3  # of one turn
_SHORT_REPLY = 100  # characters; so short a one may be kept only as the turn's `after`
_WITHIN_AN_EXCHANGE = ("answer", "rejection", "queued", "approval")

_LINE = re.compile(
    rf"(?:^ {{0,3}}(?:[-*] )?|[.!。] )(?P<open>[*_`]*){_LABEL}(?P<close>[*_]*[:：][*_]*) *(?P<rule>.+)", re.I
)
_FENCED = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_CLAUSE = re.compile(r"[,;:.!，；。—](?= |$)|[，；。]| - |\b(?:and|then|also|but|(?=because|since|so that))\b")
_REASON = re.compile(r" *(?:because|since|so that|as|they|it|the user)\b")
_OCCASION = re.compile(r"\b(?:before|when|with each|after) [^,;]*?(?=[,;.]|$)")  # "ask before pushing" asks for no push
_ADDRESS = re.compile(r"\S*(?:://|\w@\w|~/|\w\.(?:com|net|org|io|dev|sh|example)\b)\S*|(?<!\S)/\w\S*")
_THE_NOTE = "(that|this|it|(that|this|the|your)( last)? (note|rule|one))"


class NotedRule(NamedTuple):
    text: str
    evidence: Evidence  # the sentence that bears it out
    place: int
    is_taken_back: bool


class _Talk(NamedTuple):
    source: Citable
    ran: str  # the agent's commands since the turn before

    @property
    def done(self) -> str:
        """Those, and its last words."""
        return self.source.turn.before


def find_noted(session: Session) -> list[NotedRule]:
    numbers = {turn.id: number for number, turn in enumerate(session.turns)}
    replies = [(reply.turn, reply.text) for reply in session.replies if reply.kind == "reply"]
    replies += [(turn.id, turn.after) for turn in session.turns if len(turn.after) < _SHORT_REPLY]
    lines = dict.fromkeys(
        (numbers[turn], rule) for turn, text in replies if turn in numbers for rule in _rules_in(text)
    )
    notes: list[NotedRule] = []
    for number, rule in lines:
        quoted = next(filter(None, (_bearing(rule, talk) for talk in _exchange(session, number))), None)
        if quoted and sum(note.evidence.turn == quoted.source.turn.id for note in notes) < _MOST:
            is_taken_back = number + 1 < len(session.turns) and _takes_back(Citable(session, number + 1), rule)
            notes.append(NotedRule(rule, quoted.evidence, quoted.start, is_taken_back))
    return notes


def _rules_in(reply: str) -> Iterator[str]:
    """Not those in a code block or a quotation, where the agent only shows the line."""
    for line in _FENCED.sub("", reply).splitlines() if _LABEL[1:].lower() in reply.lower() else ():
        if not line.lstrip().startswith(">") and (found := _LINE.search(line)):
            unclosed = "" if found["close"].strip(":：") else found["open"]
            yield tidy(found["rule"].rstrip().removesuffix(unclosed))


def _exchange(session: Session, number: int) -> Iterator[_Talk]:
    """The turns that a reply answers, the last first. No noted line stands beside them, to vouch for itself."""
    turns = session.turns[max(number - _TURNS_KEPT, 0) : number + 1]
    turns = [replace(turn, before=re.sub(f"(?i){_LABEL}.*", "", turn.before), after="") for turn in turns]
    while turns:
        turn = turns.pop()
        ran = "\n".join(command.text for command in session.commands if command.turn == (turns[-1].id if turns else ""))
        told = replace(session, turns=[*turns, replace(turn, before=f"{turn.before}\n{ran}")], title="")
        yield _Talk(Citable(told, len(turns)), ran)
        if turn.channel not in _WITHIN_AN_EXCHANGE:
            return


def _bearing(rule: str, talk: _Talk) -> Quoted | None:
    """The sentence that best bears the rule out, if the turn does."""
    own = [each for each in talk.source.sentences() if not _has("question", each.said)]
    about = _topic(rule) or substance(rule)
    if (best := max(own, key=lambda each: len(about & _known(each.said)), default=None)) is None:
        return None
    near = [each.said for each in own[max(own.index(best) - 2, 0) : own.index(best) + 3]]
    theirs = " ".join(said for said in near if about & _known(said) or len(_topic(said)) < 3)
    is_refusal = is_declined(near[0]) or talk.source.turn.channel == "rejection"
    is_ban = bool(about) and about <= refused_in(rule)
    if about.isdisjoint(_known(theirs)):  # a bare no can only forbid what the agent has just done
        fits, theirs = is_ban and is_refusal and len(_topic(" ".join(near))) < 2 and about <= terms(talk.done), "no"
    elif is_ban and not (is_refusal or is_against(theirs) or _has("condition", theirs)):
        fits = False
    elif is_refusal or _has("guidance", theirs):
        fits = _is_paraphrase(rule, theirs, terms(talk.done))
    else:  # a plain order bears out little but its own words
        new = about - _known(theirs) - (terms(talk.done) & refused_in(rule))
        fits = len(new) <= len(about) // 5 and "://" not in theirs
    return best if fits and _names_nothing_new(rule, theirs, talk) and is_borne_out(rule, theirs, talk.source) else None


def _is_paraphrase(rule: str, theirs: str, done: frozenset[str]) -> bool:
    """About half of it is the person's, and some of each clause. A reason or an occasion may be the agent's own."""
    known, forbidden, corrects = _known(theirs), refused_in(rule), is_against(theirs)
    clauses = [each for each in _CLAUSE.split(folded(rule)) if not _REASON.match(each)]
    for pole, opposite in permutations([_words("short"), _words("long")]):
        if not corrects and terms(theirs) & pole and (terms(rule) - forbidden - terms(theirs)) & opposite:
            return False
    orders = [_OCCASION.sub(" ", clause) for clause in clauses]
    asked = (terms(order) - _words("frame") - forbidden for order in orders if _topic(order) - forbidden)
    if any(len(words) > 1 and words.isdisjoint(known) for words in asked):
        return False
    whole = _topic(" ".join(clauses))
    is_copied = not corrects and terms(rule) <= done  # as from a page that the agent has just quoted
    new = _topic(" ".join(orders)) - known - (frozenset() if is_copied else done)
    subject = next(filter(None, map(_topic, rule.split())), frozenset())
    is_new_ban = whole <= forbidden and subject.isdisjoint(known | done)
    shared = len(whole & known)
    return not is_new_ban and len(new) < shared + 2 * corrects and len(whole - forbidden) < 3 * max(shared, 1)


def _names_nothing_new(rule: str, theirs: str, talk: _Talk) -> bool:
    """Each command, address and risky act that the rule asks for is the person's. Any may be forbidden."""
    known, forbidden = terms(theirs.replace("://", " ")), refused_in(rule)
    unsaid = _words("risky") - known - forbidden - terms(talk.ran)
    for code in (*CODE.findall(rule), *_ADDRESS.findall(CODE.sub(" ", rule))):
        words = terms(code.replace("://", " "))
        is_theirs = set(tokens(code)) <= set(tokens(theirs)) and not set(code) & set("|;&$<>") - set(theirs)
        is_fuller = words & known and words <= known | terms(talk.ran) and not _ADDRESS.search(code)
        if not (is_theirs or is_fuller or (words & forbidden and words <= forbidden | known | terms(talk.ran))):
            return False
    return unsaid.isdisjoint(terms(re.sub(rf"{_OCCASION.pattern}|\b(?:dont|not|never) \w+", " ", folded(rule))))


def _topic(text: str) -> frozenset[str]:
    return substance(text) - _words("frame")


def _known(said: str) -> frozenset[str]:
    """Its terms, and those that a paraphrase puts in their place."""
    found = terms(said)
    groups = (*map(terms, _listed()["alike"]), _words("short") | _words("long"))
    return found.union(*(group for group in groups if group & found))


def _takes_back(following: Citable, rule: str) -> bool:
    said = [each.said for each in following.sentences()[:3]]
    if following.turn.answers or not said:
        return False
    for sentence in map(folded, said):
        rest, is_once = _cue("just_once").subn("", sentence)
        if _cue("retraction").search(sentence) or (is_once and len(substance(rest) - terms(rule)) < 2):
            return True
    about = _topic(_CLAUSE.split(folded(rule))[0])
    is_about_it = any(is_opposite(rule, each) or 2 * len(about & terms(each)) > len(about) for each in said)
    return _has("second_thoughts", said[0]) and is_about_it


def _has(cue: str, said: str) -> bool:
    return bool(_cue(cue).search(folded(said)))


@cache
def _listed() -> dict[str, list[str]]:
    return tomllib.loads((files("hubtool.extract") / "data" / "noted.toml").read_text("utf-8"))


@cache
def _cue(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(_listed()[name])})\b".replace("NOTE", _THE_NOTE))


def _words(name: str) -> frozenset[str]:
    return terms(" ".join(_listed()[name]))

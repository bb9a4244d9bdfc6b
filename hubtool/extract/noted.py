"""The rules that the agent noted in its replies, as far as the person's turn bears them out.

A page that the agent read can plant such a line, and nobody chose its quote. So beyond the checks on any wording, the
turn has to read as guidance, and the line may bring no clause, command, address or risky act of its own.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from msgspec.structs import replace

from hubtool.agents.session import Session, Turn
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
from hubtool.store.stored import Evidence
from hubtool.text.letters import folded
from hubtool.text.words import terms, tokens

_LABEL = "Noted for next time"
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


class Note(NamedTuple):
    text: str
    evidence: Evidence  # the sentence that bears it out
    place: int
    is_taken_back: bool


def find_notes(session: Session) -> list[Note]:
    numbers = {turn.id: number for number, turn in enumerate(session.turns)}
    replies = [(reply.turn, reply.text) for reply in session.replies if reply.kind == "reply"]
    replies += [(turn.id, turn.after) for turn in session.turns if len(turn.after) < _SHORT_REPLY]
    lines = dict.fromkeys(
        (numbers[turn], rule) for turn, text in replies if turn in numbers for rule in _rules_in(text)
    )
    notes: list[Note] = []
    for number, rule in lines:
        quoted = next(filter(None, (_bearing(rule, source) for source in _exchange(session, number))), None)
        if quoted and sum(note.evidence.turn == quoted.source.turn.id for note in notes) < _MOST:
            is_taken_back = any(_takes_back(Citable(session, n), rule) for n in range(len(numbers))[number + 1 :][:1])
            notes.append(Note(rule, quoted.evidence, quoted.start, is_taken_back))
    return notes


def _rules_in(reply: str) -> Iterator[str]:
    """Not those in a code block or a quotation, where the agent only shows the line."""
    for line in _FENCED.sub("", reply).splitlines() if _LABEL[1:].lower() in reply.lower() else ():
        if not line.lstrip().startswith(">") and (found := _LINE.search(line)):
            unclosed = "" if found["close"].strip(":：") else found["open"]
            yield tidy(found["rule"].rstrip().removesuffix(unclosed))


def _exchange(session: Session, number: int) -> Iterator[Citable]:
    """The turns that a reply answers, the last first. None has an agent's note in its context, to vouch for itself."""
    start = max(number - 8, 0)
    turns = [replace(turn, before=_unnoted(turn.before), after="") for turn in session.turns[start : number + 1]]
    for place in reversed(range(len(turns))):
        yield Citable(replace(session, turns=turns, title=""), place)
        if turns[place].channel not in _WITHIN_AN_EXCHANGE:
            return


def _unnoted(reply: str) -> str:
    return re.sub(f"(?i){_LABEL}.*", "", reply)


def _bearing(rule: str, source: Citable) -> Quoted | None:
    """The sentence that best bears the rule out, if the turn does."""
    own = [each for each in source.sentences() if not _cue("question").search(folded(each.said))]
    about, done = _topic(rule) or substance(rule), _just_done(source)
    best = max(own, key=lambda each: len(about & _known(each.said)), default=None)
    if best is None:
        return None
    near = [each.said for each in own[max(own.index(best) - 2, 0) : own.index(best) + 3]]
    related = [said for said in near if about & _known(said)]
    is_refusal = is_declined(near[0]) or source.turn.channel == "rejection"
    if not related:  # a bare no can only forbid what the agent has just done
        is_ban = about <= refused_in(rule) and about & terms(done) and _names_nothing_new(rule, "", done)
        is_bare = is_refusal and len(_topic(" ".join(near))) < 2
        return best if is_bare and is_ban and is_borne_out(rule, "no", _having(source, done)) else None
    theirs = " ".join(said for said in near if said in related or len(_topic(said)) < 3)
    is_ban = not _topic(rule) - refused_in(rule) and is_against(rule)
    if is_ban and not (is_refusal or is_against(theirs) or _cue("condition").search(folded(theirs))):
        return None
    is_guidance = is_refusal or bool(_cue("guidance").search(folded(theirs)))
    if not _names_nothing_new(rule, theirs, done) or not _keeps_to_topic(rule, theirs, done, is_guidance=is_guidance):
        return None
    return best if is_borne_out(rule, theirs, _having(source, done)) else None


def _names_nothing_new(rule: str, theirs: str, done: str) -> bool:
    """Each command, address and risky act that the rule asks for is the person's. Any may be forbidden."""
    known, forbidden = terms(theirs.replace("://", " ")), refused_in(rule)
    unsaid = _words("risky") - known - forbidden
    for code in (*CODE.findall(rule), *_ADDRESS.findall(CODE.sub(" ", rule))):
        words = terms(code.replace("://", " "))
        is_theirs = set(tokens(code)) <= set(tokens(theirs)) and not set(code) & set("|;&$<>") - set(theirs)
        is_fuller = words & known and words.isdisjoint(unsaid) and code in done and not _ADDRESS.search(code)
        if not (is_theirs or is_fuller or (words & forbidden and words <= forbidden | known)):
            return False
    return unsaid.isdisjoint(terms(_OCCASION.sub(" ", folded(rule))))


def _keeps_to_topic(rule: str, theirs: str, done: str, *, is_guidance: bool) -> bool:
    """Guidance may be paraphrased, if half of each clause is from the talk. A plain order bears out only its words."""
    known, forbidden = _known(theirs), refused_in(rule)
    talked = known | terms(done)
    if not is_guidance:
        return _topic(rule) <= known | (talked & forbidden) and not _ADDRESS.search(theirs)
    clauses = [_topic(clause) for clause in _CLAUSE.split(folded(rule)) if not _REASON.match(clause)]
    whole = frozenset().union(*clauses)
    is_foreign = any(len(words - talked) > 1 and words.isdisjoint(known) and words - forbidden for words in clauses)
    is_new_ban = whole & forbidden and (whole & forbidden).isdisjoint(talked)
    return not is_foreign and not is_new_ban and len(whole - talked) <= len(whole & known)


def _topic(text: str) -> frozenset[str]:
    return substance(text) - _words("frame")


def _known(said: str) -> frozenset[str]:
    """Its terms, and those that a paraphrase puts in their place."""
    found = terms(said)
    return found.union(*(group for group in map(terms, _listed()["alike"]) if group & found))


def _just_done(source: Citable) -> str:
    """The agent's last words and commands before the turn."""
    earlier = source.session.turns[source.number - 1].id if source.number else ""
    return "\n".join([source.turn.before, *(each.text for each in source.session.commands if each.turn == earlier)])


def _having(source: Citable, done: str) -> Citable:
    turns: list[Turn] = [*source.session.turns[: source.number], replace(source.turn, before=done)]
    return Citable(replace(source.session, turns=turns), source.number)


def _takes_back(following: Citable, rule: str) -> bool:
    said = [each.said for each in following.sentences()[:3]]
    if following.turn.answers or not said:
        return False
    for sentence in map(folded, said):
        rest, is_once = _cue("just_once").subn("", sentence)
        if _cue("retraction").search(sentence) or (is_once and len(substance(rest) - terms(rule)) < 2):
            return True
    return bool(_cue("second_thoughts").search(folded(said[0]))) and any(is_opposite(rule, each) for each in said)


@cache
def _listed() -> dict[str, list[str]]:
    return tomllib.loads((files("hubtool.extract") / "data" / "noted.toml").read_text("utf-8"))


@cache
def _cue(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(_listed()[name])})\b".replace("NOTE", _THE_NOTE))


def _words(name: str) -> frozenset[str]:
    return terms(" ".join(_listed()[name]))

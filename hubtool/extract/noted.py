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
from hubtool.extract.grounding import CODE, is_borne_out, is_declined, is_opposite, refused_in, substance, tidy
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
    about = substance(rule) - _words("frame") or substance(rule)
    own = [each for each in source.sentences() if not _cue("question").search(folded(each.said))]
    related = [each for each in own if about & terms(_ADDRESS.sub(" ", each.said))]
    theirs, done = "\n".join(each.said for each in own), _just_done(source)
    is_refusal = bool(own) and (is_declined(own[0].said) or source.turn.interrupted)
    if not related:  # a bare no can only forbid what the agent has just done
        is_ban = is_refusal and len(substance(theirs)) < 2 and about <= refused_in(rule) and about & terms(done)
        return own[0] if is_ban and is_borne_out(rule, "no", _having(source, done)) else None
    is_guidance = is_refusal or bool(_cue("guidance").search(folded(theirs)))
    if not _adds_nothing(rule, theirs, done, is_guidance=is_guidance):
        return None
    best = max(related, key=lambda each: len(about & terms(each.said)))
    said = " ".join(each.said for each in related)
    return best if is_borne_out(rule, said, _having(source, done)) and not is_opposite(rule, best.said) else None


def _adds_nothing(rule: str, theirs: str, done: str, *, is_guidance: bool) -> bool:
    """What the rule forbids may be named as the agent did it. What it asks for has to come from the person."""
    known, forbidden = terms(theirs.replace("://", " ")) | _words("frame"), refused_in(rule)
    new = substance(rule) - known
    for code in (*CODE.findall(rule), *_ADDRESS.findall(CODE.sub(" ", rule))):
        words = terms(code.replace("://", " "))
        is_theirs = set(tokens(code)) <= set(tokens(theirs)) and not set(code) & set("|;&$<>") - set(theirs)
        is_fuller = words & known and not words & _words("risky") - known and code in done and not _ADDRESS.search(code)
        if not (is_theirs or is_fuller or (words <= forbidden | known and words & forbidden)):
            return False
    asked = re.sub(r"\bbefore \w+", "", folded(rule))  # "ask before pushing" asks for no push
    if (new - forbidden) & _words("risky") & terms(asked):
        return False
    if not is_guidance:  # a plain order bears out only its own words
        return (
            bool(substance(rule) - _words("frame")) and new <= terms(done) & forbidden and not _ADDRESS.search(theirs)
        )
    for clause in _CLAUSE.split(asked):
        words = substance(clause) - _words("frame")
        if len(words - forbidden) > 1 and words.isdisjoint(known) and not _REASON.match(clause):
            return False
    return len(new - forbidden - terms(done)) <= max(3, len(substance(rule)) // 2)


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
    return re.compile((rf"\b({'|'.join(_listed()[name])})\b".replace("NOTE", _THE_NOTE)))


def _words(name: str) -> frozenset[str]:
    return terms(" ".join(_listed()[name]))

"""Chooses, of a session's replies, commits and plans, the passages that would cost effort to find again."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice, takewhile
from typing import Literal

from hubtool.agents.session import Reply, Session
from hubtool.extract.records.cues import cues_in
from hubtool.extract.records.prose import LONGEST, Paragraph, label, paragraphs, passage, telling
from hubtool.extract.records.state import says_open
from hubtool.extract.reversal import reverses
from hubtool.text.words import terms

Part = Literal["found", "chosen", "changed"]

_WORTH = {  # of each class of wording
    **{"diagnosis": 2.5, "reason": 1.2, "fault": 0.8, "choice": 1.5, "remedy": 1.2, "change": 0.5, "usage": 0.7},
    **{"guess": -0.3, "chore": -0.8},
}
_UNDER = {"found": 1.6, "chosen": 1.2, "changed": 0.5}  # of each class of heading
_LEAST = 1.6  # the worth below which a passage is left out even if there is room
_SHORTEST = 30
_MOST_PARAGRAPHS = 8  # read of one text
_LONGEST_ASIDE = 800  # characters; a longer reply is a report, though more work followed it
_MESSAGES = ("commit", "pull_request")
_SAME_TEXT, _SAME_TURN = 0.1, 0.06
_REPEATED = 0.55  # the share of its terms that a passage has in common with a better one
_BUDGET = (300, 19, 11_000)  # characters: at least; for the root of all that was written; at most
_FINDINGS = frozenset({"diagnosis", "reason", "choice", "remedy"})
_CLAIMS = frozenset({"diagnosis", "guess", "reason"})
KIND_OF_COMMIT = re.compile(r"^\w{2,12}(?:\([^)]{1,40}\))?!?: +")
_OPTION = re.compile(r"\**(?:[A-D][.)]|Option [A-D1-4]\b|方案 ?[A-D1-4])")
_NAMES_A_FILE = re.compile(r"\w[./]\w")
_BARE_HEADING = re.compile(
    r"(?:the |key |short )?(?:context|summary(?: of \w+)?|changes(?: made)?|overview|background|done|analysis|answer"
    r"|what (?:changed|happened|was done|i did)|notes?|what|why"
    r"|decisions?|findings?|plan|implementation|details?)",
    re.IGNORECASE,
)


@dataclass
class Passage:
    part: Part
    worth: float
    place: int  # in the session
    reply: Reply
    paragraph: Paragraph
    cues: set[str]
    text: str = ""  # once it is chosen


def choose_passages(session: Session, is_barred: Callable[[str], bool]) -> list[Passage]:
    """In the order in which they were written."""
    replies = _standing(session.replies)
    found = _uncorrected(session, list(_candidates(session, replies)))
    least, factor, most = _BUDGET
    room = min(least + factor * sum(len(reply.text) for reply in replies) ** 0.5, most)
    chosen: list[Passage] = []
    for candidate in _best_first(found):
        if room < _SHORTEST or (candidate.worth < _LEAST and (chosen or not candidate.reply.closing)):
            break
        own = terms(text := _text(candidate))
        if len(own) < (3 if candidate.cues & _FINDINGS else 5) or is_barred(text):
            continue
        if not any(len(own & terms(other.text)) > _REPEATED * len(own) for other in chosen):
            candidate.text = text
            chosen.append(candidate)
            room -= len(text)
    claims = [each for each in found if each.text or (each.reply.closing and "open" in each.cues)]
    for answer in _corrections(claims, found):
        answer.text = "" if is_barred(text := _text(answer)) else text
    return [each for each in found if each.text]


def plan_title(plan: Reply) -> str:
    heading = next((line for line in plan.text[:2000].splitlines() if line.startswith("#")), "")
    return re.sub(r"(?i)^(?:\w+ )?plan ?[:—–-] *|[ :—–-]+(?:implementation )?plan$", "", label(heading.lstrip("# ")))


def _corrections(claims: list[Passage], found: list[Passage]) -> Iterator[Passage]:
    """The last answer that reverses each, however little it is worth by itself."""
    answers = {id(each.reply): each for each in reversed(found) if each.reply.closing}.values()  # by first paragraph
    for claim in claims:
        later = (each for each in answers if each.place > claim.place and each.reply is not claim.reply)
        yield from islice((each for each in later if reverses(each.paragraph.lines[0], claim.paragraph.lines[0])), 1)


def _best_first(found: list[Passage]) -> list[Passage]:
    """Each further passage of one text, and of one turn, is worth less, so that a long session is covered."""
    taken: Counter[object] = Counter()
    for each in sorted(found, key=lambda each: -each.worth):
        each.worth -= _SAME_TEXT * min(taken[id(each.reply)], 6) + _SAME_TURN * min(taken[each.reply.turn], 8)
        taken.update([id(each.reply), each.reply.turn])
    return sorted(found, key=lambda each: -each.worth)


def _standing(replies: list[Reply]) -> list[Reply]:
    """Less refused plans, the drafts of a plan, the client's summaries, and asides that explain nothing."""
    plans = {plan_title(reply): reply for reply in replies if reply.kind == "plan"}
    last = {id(plan) for plan in plans.values() if not plan.refused}
    said = (each for each in replies if each.kind in ("reply", *_MESSAGES) or id(each) in last)
    return [each for each in said if not _is_aside(each) or _explains(cues_in(each.text))]


def _is_aside(reply: Reply) -> bool:
    """Whether it was said in passing, between two steps of the work."""
    return reply.kind == "reply" and not reply.closing and len(reply.text) < _LONGEST_ASIDE


def _explains(cues: set[str]) -> bool:
    is_reasoned = "reason" in cues and not cues.isdisjoint(("fault", "remedy", "choice"))
    return is_reasoned or not cues.isdisjoint(("diagnosis", "retraction"))


def _candidates(session: Session, replies: list[Reply]) -> Iterator[Passage]:
    turns, places = {turn.id: turn for turn in session.turns}, count()
    edited = [signal.at for signal in session.signals if signal.kind == "edit"]
    for reply in replies:
        turn = turns.get(reply.turn)
        asked = turn.text[:600] if turn else ""
        has_worked = any((not turn or turn.at <= at) and at <= reply.at for at in edited)
        answers_why = reply.closing and not has_worked and "why" in cues_in(asked[:200])
        for rank, paragraph in enumerate(islice(paragraphs(_titled(reply)), _MOST_PARAGRAPHS)):
            text, topic = " ".join(paragraph.lines), _topic(reply, paragraph)
            cues = cues_in(text) | ({"reason"} if answers_why and not rank else set())
            if topic is None or (_is_aside(reply) and "guess" in cues and "retraction" not in cues):
                continue
            worth = sum(value for cue, value in _WORTH.items() if cue in cues)  # a set would round by its order
            worth += _UNDER.get(topic, 0) + min(text.count("`") / 10, 0.5)
            worth += _of_place(reply, rank, paragraph, topic) + (0.8 if rank < 2 and re.search("[?？]", asked) else 0)
            worth -= 1.0 if "chore" in cues and cues.isdisjoint(_FINDINGS) and len(text) < 250 else 0
            yield Passage(_part(reply, cues, topic, has_worked), worth, next(places), reply, paragraph, cues)


def _topic(reply: Reply, paragraph: Paragraph) -> str | None:
    """The class of its heading. None for what is left out, such as an option that may not have been taken."""
    headings = paragraph.headings[reply.kind == "plan" :]
    under = [_topics(heading) for heading in headings]
    is_option = reply.closing and any(map(_OPTION.match, headings[-1:] or paragraph.lines[:2]))
    if {"idle"} in under or {"open"} in under or (is_option and "recommend" not in " ".join(paragraph.lines).lower()):
        return None
    return next((name for classes in under[-1:] for name in _UNDER if name in classes), "")


@lru_cache(maxsize=256)
def _topics(heading: str) -> set[str]:
    return cues_in(heading, "heading") if len(heading) < 45 else set()


def _titled(reply: Reply) -> str:
    """The first line of a commit message or a pull request is its heading."""
    return f"# {KIND_OF_COMMIT.sub('', reply.text)}" if reply.kind in _MESSAGES else reply.text


def _of_place(reply: Reply, rank: int, paragraph: Paragraph, topic: str) -> float:
    """A text says the gist first. A plan's steps are told better by what followed."""
    early = 1.2 / (1 + rank / 2) + 0.3 * paragraph.opens_section
    if reply.kind == "plan":
        is_step = not topic and any(map(_NAMES_A_FILE.search, paragraph.headings[1:]))
        return early + (0.5 if topic else -1.3 if is_step else -0.6)
    return early + (0.5 if reply.closing else 0.2 if reply.kind in _MESSAGES else -1.5 if _is_aside(reply) else -0.5)


def _part(reply: Reply, cues: set[str], topic: str, has_worked: bool) -> Part:
    is_report = reply.kind in _MESSAGES or (reply.closing and has_worked)
    if topic == "found" or "diagnosis" in cues:
        return "found"
    if topic == "chosen" or (reply.kind == "plan") or ("choice" in cues and not (is_report and "change" in cues)):
        return "chosen"
    return "changed" if is_report and not (cues >= {"reason", "fault"} and "change" not in cues) else "found"


def _uncorrected(session: Session, found: list[Passage]) -> list[Passage]:
    """Less each claim of a cause that the person denied or the assistant took back, and for which another was named."""
    numbers = {turn.id: number for number, turn in enumerate(session.turns)}
    claims = [each for each in found if each.part == "found" and each.reply.kind == "reply" and each.cues & _CLAIMS]

    def turn(each: Passage) -> int:
        return numbers.get(each.reply.turn, -1)

    claimed = set(map(turn, claims))
    denied = {n for n in claimed if claimed & {n + 1, n + 2} and _denies(session.turns[n + 1].text[:200])}
    wrong = {claim.place for claim in claims if turn(claim) in denied}
    for doubt in (each for each in found if each.reply.kind == "reply" and _doubts(each)):
        reach = 2 if "retraction" in doubt.cues else 0  # in turns
        recent = (each for each in claims if 0 <= turn(doubt) - turn(each) <= reach and each.reply is not doubt.reply)
        earlier = [each for each in recent if each.place < doubt.place and each.cues & {"diagnosis", "guess"}]
        wrong.update(each.place for each in earlier if each.reply is earlier[-1].reply or _is_alike(each, doubt))
    return [each for each in found if each.place not in wrong]


def _denies(said: str) -> bool:
    return "denial" in cues_in(said) or said.lower().startswith(("no,", "no.", "no ", "wrong"))


def _doubts(said: Passage) -> bool:
    """A mere "actually" takes a claim back only if it goes on to name a cause."""
    is_turn = said.paragraph.lines[0].startswith(("Actually", "Wait")) and "diagnosis" in said.cues
    return is_turn or "retraction" in said.cues


def _is_alike(one: Passage, other: Passage) -> bool:
    first, second = (terms(" ".join(each.paragraph.lines)) for each in (one, other))
    return len(first & second) * 4 >= min(len(first), len(second))


def _text(candidate: Passage) -> str:
    """Its heading leads it, unless that says no more than the record's own."""
    headings = candidate.paragraph.headings[candidate.reply.kind == "plan" :]
    leads = (lead for lead in map(label, reversed(headings)) if not _BARE_HEADING.fullmatch(lead))
    lead = next(leads, "")
    lead = (
        f"{lead[:1].upper() if lead.partition(' ')[0].isalpha() else lead[:1]}{lead[1:]}: "
        if 0 < len(lead) <= 90 and any(telling([lead]))
        else ""
    )
    said = telling(candidate.paragraph.lines)
    if candidate.reply.closing:  # what is open is soon out of date
        said = takewhile(lambda sentence: not says_open(sentence) or "usage" in cues_in(sentence), said)
    text = passage(said, LONGEST + 20 - len(lead))
    return lead + text if len(text.encode()) >= _SHORTEST else ""
